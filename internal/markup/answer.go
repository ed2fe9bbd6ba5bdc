package markup

import "strings"

// Answer returns a reply without its reasoning and control tokens. A reply with
// none comes back as it is, and so do markers that it only speaks of, or shows
// in a fence or a JSON string. If the reasoning never ends there is no answer,
// and the result is empty.
func Answer(reply string) string {
	s := split(reply)
	if s.unfinished {
		return ""
	}
	if s.copied == 0 {
		return reply
	}
	answer := strings.Join(append(s.kept, reply[s.copied:]), "")
	// The first line keeps its indentation, which matters to code.
	firstWord := len(answer) - len(strings.TrimLeft(answer, blank))
	firstLine := strings.LastIndexByte(answer[:firstWord], '\n') + 1
	if firstLine == 0 {
		firstLine = firstWord
	}
	return strings.TrimRight(answer[firstLine:], blank)
}

// Unmarked returns a reply with a space for each marker, so that its reasoning reads as any other text.
func Unmarked(reply string) string {
	var plain strings.Builder
	for at := 0; at < len(reply); at++ {
		if m, ok := At(reply, at); ok && !m.Ordinary {
			plain.WriteByte(' ')
			at = m.End - 1
		} else {
			plain.WriteByte(reply[at])
		}
	}
	return plain.String()
}

// AnswerStart is for a reply that is still growing. It returns the offset after
// the reasoning and control tokens that lead the prefix, and false while the
// prefix ends inside reasoning, or in what may become its first marker.
//
// If the prompt opened the reasoning, nothing shows that until it ends. The
// offset then moves on, and what was read before it was not the answer. Each
// call takes time linear in the prefix.
func AnswerStart(prefix string) (offset int, ok bool) {
	s := split(prefix)
	rest := strings.TrimLeft(prefix[s.start:], blank)
	startsMarker := strings.HasPrefix(rest, "<") || strings.HasPrefix(rest, "◁")
	isHalfMarker := startsMarker && len(rest) < longest && !strings.ContainsAny(rest, ">▷\n")
	return s.start, !s.unfinished && !isHalfMarker
}

// EndsInReasoning reports whether reasoning opens anywhere in the text, and is not closed.
func EndsInReasoning(text string) bool {
	for at := 0; at < len(text); at++ {
		m, ok := At(text, at)
		if !ok || m.Kind != Reasoning || m.Closes || m.Ordinary {
			continue
		}
		end, closed := m.BlockEnd(text)
		if !closed {
			return true
		}
		at = end - 1
	}
	return false
}

const blank = " \t\r\n\ufeff"

// A splitter parts prose from what is not the answer.
type splitter struct {
	text       string
	kept       []string // the answer up to copied
	copied     int
	start      int  // the offset after all that was dropped before the answer began
	begun      bool // some of the answer has been seen
	reasoned   bool // reasoning has ended, so a later closing marker is only text
	mentioned  bool // an opening marker was only text, and so is its closing one
	unfinished bool
	fenced     bool
	inString   bool // the line has an odd number of double quotes so far
}

func split(text string) *splitter {
	s := &splitter{text: text}
	for at := 0; at < len(text) && !s.unfinished; {
		m, ok := At(text, at)
		if ok {
			at = s.marker(m)
		} else {
			at = s.prose(at)
		}
	}
	return s
}

// prose passes over a byte that starts no marker, and returns the next offset.
func (s *splitter) prose(at int) int {
	c := s.text[at]
	switch {
	case c == '\n':
		s.inString = false
	case c == '\\' && s.inString && strings.IndexAny(s.text[at+1:min(len(s.text), at+2)], `"\`) == 0:
		at++
	case c == '"':
		s.inString = !s.inString
	case (c == '`' || c == '~') && s.startsLine(at):
		_, isFence := FenceAt(s.text, at)
		s.fenced = s.fenced != isFence
	}
	s.begun = s.begun || strings.IndexByte(blank, c) < 0
	return at + 1
}

func (s *splitter) startsLine(at int) bool { return !s.begun || s.text[at-1] == '\n' }

// marker drops the marker and what it encloses, unless it is part of the
// answer. It returns the next offset.
func (s *splitter) marker(m Marker) int {
	endsLine := m.End == len(s.text) || strings.IndexByte("\r\n", s.text[m.End]) >= 0
	isShown := s.fenced || s.inString && !endsLine || s.begun && m.IsMention(s.text)
	switch {
	case m.Kind == Frame && s.endsReply(m):
		return s.drop(m.Start, m.End)
	case isShown:
	case m.OpensAside():
		if end, ok := s.aside(m); ok {
			return s.drop(m.Start, end)
		}
	case m.Ordinary || m.Kind == Quote:
	case m.EndsReasoning() && !s.reasoned && !s.mentioned:
		*s = splitter{text: s.text, copied: m.End, start: m.End, reasoned: true}
		return m.End
	case m.Kind == Box, m.Kind == Final, !s.begun:
		return s.drop(m.Start, m.End)
	}
	s.mentioned = s.mentioned || m.OpensAside() && !m.Ordinary
	s.begun = true
	return m.End
}

// endsReply reports whether only another marker, or nothing, follows the end of a turn.
func (s *splitter) endsReply(m Marker) bool {
	next := len(s.text) - len(strings.TrimLeft(s.text[m.End:], blank))
	if m.Ordinary {
		// In <s>old price</s> it is HTML.
		return next == len(s.text) && !strings.Contains(s.text, "<s>")
	}
	_, isMarker := At(s.text, next)
	return next == len(s.text) || isMarker && !s.fenced && !s.inString
}

// aside returns the end of the reasoning or call that m opens, and false if m
// is part of the answer.
func (s *splitter) aside(m Marker) (end int, ok bool) {
	if m.Ordinary && (s.begun || m.Kind == Call) {
		return 0, false // An app that asked for <tool_call> reads it itself.
	}
	if m.IsTag && !s.startsLine(m.Start) {
		return 0, false // Hide <think>scratch work</think> from readers.
	}
	end, closed := m.BlockEnd(s.text)
	if m.Ordinary {
		// <analysis>…</analysis> is the document, or a part of it, unless prose follows.
		rest := strings.TrimLeft(s.text[end:], blank)
		return end, rest != "" && rest[0] != '<'
	}
	isEmpty := strings.Trim(s.text[m.End:end], blank) == ""
	s.unfinished = !closed && (!isEmpty || !s.begun)
	s.reasoned = true
	return end, true
}

func (s *splitter) drop(start, end int) int {
	s.kept = append(s.kept, s.text[s.copied:start])
	s.copied = end
	if !s.begun {
		s.start = end
	}
	return end
}
