package scan

import (
	"regexp"
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/markup"
)

var dataLanguage = regexp.MustCompile(`^(?i:json[5cl]?|js|javascript|ts|typescript|py|python|text|txt|plaintext|)$`)

// boxEnd stands for the closer of any answer tag or box.
const boxEnd = "</"

// markup consumes a fence marker, a control token or what one encloses, if that is next.
func (s *scanner) markup() bool {
	if fence, ok := markup.FenceAt(s.text, s.at); ok {
		s.fenceMarker(fence)
		return true
	}
	m, ok := markup.At(s.text, s.at)
	if !ok || m.Kind == markup.Quote {
		return false
	}
	s.at = m.End
	switch {
	case m.Kind == markup.Reasoning && !m.Closes:
		end, closed := m.BlockEnd(s.text)
		s.leaveReasoning(end, closed)
	case m.Kind != markup.Reasoning && m.Kind != markup.Box && m.IsMention(s.text):
		s.Prose = true // I need no <tool_call> for this.
	case m.Kind == markup.Final && s.final:
		s.enter("") // A second final answer is a rival of the first, and does not replace it.
	case m.EndsReasoning():
		s.restart(m)
	case m.Kind == markup.Box, m.Kind == markup.Call && s.wantsCall:
		s.tagged = !m.Closes
		if s.tagged {
			s.enter(boxEnd)
		}
	case m.OpensAside():
		s.skipCall(m)
	case !s.Prose && len(s.Candidates) == 0:
		s.enter("") // The token starts the turn.
	}
	return true
}

// restart forgets all that came before the marker. The reasoning was opened in the
// prompt, so of `Maybe {"a": 1}</think>{"a": 2}` only the second value is kept.
func (s *scanner) restart(m markup.Marker) {
	reasoned := s.Reasoning || s.Prose || len(s.Candidates) > 0 || m.Kind == markup.Reasoning
	*s = scanner{
		Reply: Reply{Reasoning: reasoned},
		text:  s.text, at: m.End, reread: s.reread, wantsCall: s.wantsCall, final: m.Kind == markup.Final,
	}
	s.enter("")
}

// skipCall skips a tool call that was written as text. Its arguments are not
// the answer, and nor is a value before it: the model was not done yet.
func (s *scanner) skipCall(m markup.Marker) {
	s.Call = true
	for i := s.beforeCall; i < len(s.Candidates); i++ {
		s.Candidates[i].Mentioned = true
	}
	s.beforeCall = len(s.Candidates)
	s.at, _ = m.BlockEnd(s.text)
}

// fenceMarker opens or closes a fence. No bracket is matched across one.
func (s *scanner) fenceMarker(fence markup.Fence) {
	marker, language := fence.Marks, fence.Language
	s.openers, s.latest = nil, 0
	if s.fence != "" {
		s.at += len(marker) // A word after it is no language here.
		if fence.Closes(markup.Fence{Marks: s.fence}) {
			s.fence, s.inProgram = "", false
		}
		return
	}
	s.at = fence.End
	// A fence may be named as a tag is: ```thinking, ```tool_code.
	named, _ := markup.At("<"+language+">", 0)
	if named.Kind == markup.Reasoning && !named.Ordinary {
		end := strings.Index(s.text[s.at:], marker)
		s.leaveReasoning(s.at+end+len(marker), end >= 0)
		return
	}
	s.fence = marker
	// A scalar in a fence of another language, such as sh, is a command or its output.
	if dataLanguage.MatchString(language) {
		s.enter(marker)
	}
	isCall := named.Kind == markup.Call && !s.wantsCall
	s.Call = s.Call || isCall
	s.inProgram = isCall || s.holdsProgram(language)
}

func (s *scanner) leaveReasoning(end int, closed bool) {
	s.Reasoning = true
	isEmpty := s.skipBlank(s.at) == len(s.text)
	if !closed && isEmpty && len(s.Candidates) > 0 {
		s.at = len(s.text) // In `{"a": 1}<think>` nothing was taken back.
		return
	}
	if !closed {
		// In `<think>Maybe {"a": 1}` the model has not decided yet.
		s.Err = jsontree.CutOff(len(s.text))
		s.Err.Hint = "End the reasoning, then write the JSON."
		return
	}
	s.at = end
	// After reasoning alone the reply starts anew, so <think>…</think>42 is a scalar.
	if !s.Prose && len(s.Candidates) == 0 {
		s.enter("")
	}
}
