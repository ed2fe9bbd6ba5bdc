package scan

import (
	"regexp"
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
)

const (
	reasoningNames = `(?:\w{1,12}:)?(?:think|thinking|thought|thoughts|reason|reasoning|reflection|scratchpad|analysis|inner_monologue)`
	answerNames    = `(?:answer|final|final[_-]answer|output|result|response|json|solution)`
	attributes     = `(?: [^<>\n]{0,100})?`
)

var (
	reasoningOpen = regexp.MustCompile(`^(?i:<(` + reasoningNames + `)` + attributes + `>|` +
		`<\|begin_of_thought\|>|<\|start_thinking\|>|<\|channel\|>analysis|◁think▷|(?-i:\[THINK\]))`)
	reasoningClose = regexp.MustCompile(`^(?i:</(` + reasoningNames + `) ?>|` +
		`<\|end_of_thought\|>|<\|end_thinking\|>|<\|channel\|>final(?:<\|message\|>)?|◁/think▷|(?-i:\[/THINK\]))`)
	answerTag = regexp.MustCompile(`^(?i:<(/?)` + answerNames + attributes + `>)`)
	// A word straight before the closing marker is content, not a language.
	fenceLanguage = regexp.MustCompile(`^[ \t]?([A-Za-z][\w+#-]{0,20})[\s{\["]`)
	dataLanguage  = regexp.MustCompile(`^(?i:json[5cl]?|js|javascript|ts|typescript|py|python|text|txt|plaintext|)$`)
	thinkLanguage = regexp.MustCompile(`^(?i:think|thinking|thought|reasoning)$`)
)

// mayBeTag is a quick test that spares most offsets the regular expressions.
func mayBeTag(s string) bool {
	if len(s) < len("<json>") {
		return false
	}
	switch s[0] {
	case '<':
		return s[1] > '.' && s[1] != '<'
	case '[':
		return s[1] == 'T' || s[1] == '/'
	}
	return strings.HasPrefix(s, "◁")
}

// match matches a tag at the start of s.
func match(tag *regexp.Regexp, s string) []string {
	const longestTag = 140
	if !mayBeTag(s) {
		return nil
	}
	return tag.FindStringSubmatch(s[:min(len(s), longestTag)])
}

// markup consumes a fence marker, an answer tag or reasoning, if one is next.
func (s *scanner) markup() bool {
	rest := s.text[s.at:]
	if strings.HasPrefix(rest, "```") || strings.HasPrefix(rest, "~~~") {
		afterMarker := strings.TrimLeft(rest, rest[:1])
		s.fenceMarker(rest[:len(rest)-len(afterMarker)])
	} else if tag := match(reasoningOpen, rest); tag != nil {
		s.skipReasoning(tag)
	} else if tag := match(reasoningClose, rest); tag != nil {
		// The opening tag was part of the prompt: all so far was reasoning, so
		// of `Maybe {"a": 1}</think>{"a": 2}` only the second value is kept.
		*s = scanner{Reply: Reply{Reasoning: true}, text: s.text, at: s.at + len(tag[0]), reread: s.reread}
		s.enter("")
	} else if tag := match(answerTag, rest); tag != nil {
		s.at += len(tag[0])
		s.tagged = tag[1] == ""
		if s.tagged {
			s.enter("</")
		}
	} else {
		return false
	}
	return true
}

// fenceMarker opens or closes a fence. No bracket is matched across one.
func (s *scanner) fenceMarker(marker string) {
	s.at += len(marker)
	s.openers, s.latest = nil, 0
	if s.fence != "" {
		// A shorter marker, or one of another kind, is content.
		if strings.HasPrefix(marker, s.fence) {
			s.fence = ""
		}
		return
	}
	language := ""
	if m := fenceLanguage.FindStringSubmatch(s.ahead(s.at, 30)); m != nil {
		language = m[1]
		s.at += len(m[0]) - 1
	}
	if thinkLanguage.MatchString(language) {
		end := strings.Index(s.text[s.at:], marker)
		s.leaveReasoning(s.at+end+len(marker), end >= 0)
		return
	}
	s.fence = marker
	// A scalar in a fence of another language, such as sh, is a command or its output.
	if dataLanguage.MatchString(language) {
		s.enter(marker)
	}
}

// skipReasoning skips to the end of the block that the tag opens.
func (s *scanner) skipReasoning(open []string) {
	depth := 0
	doubled := s.skipBlank(s.at + len(open[0])) // A chat template may have opened the block too.
	for at := s.at; at < len(s.text); at++ {
		tag := match(reasoningClose, s.text[at:])
		// A tag in the middle of a line is only a mention.
		opensAgain := at > doubled && s.text[at-1] == '\n' && strings.HasPrefix(s.text[at:], open[0])
		if tag != nil && strings.EqualFold(tag[1], open[1]) {
			depth--
			if depth == 0 {
				s.leaveReasoning(at+len(tag[0]), true)
				return
			}
		} else if depth == 0 || opensAgain {
			depth++
		}
	}
	s.leaveReasoning(0, false)
}

func (s *scanner) leaveReasoning(end int, closed bool) {
	s.Reasoning = true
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
