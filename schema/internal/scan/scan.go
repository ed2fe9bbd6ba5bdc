// Package scan finds the JSON values in a model's reply, in linear time. It
// knows nothing of the schema.
package scan

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// maxCandidates is the number of separate values that a reply may hold.
const maxCandidates = 1000

// A Candidate is a stretch of a reply that is, or tried to be, a value.
type Candidate struct {
	jsontree.Parsed
	Start int
	// Text is the stretch itself.
	Text string
	// Wrapper is "fence" or "answer_tag" if the candidate is in one.
	Wrapper string
	// Alone means that a scalar is all that the reply or a wrapper holds. Its
	// Text may be a bare word, and then it has an Err.
	Alone bool
	// Doubtful means that it could as well be a citation or a remark, so it
	// can contradict an answer but cannot be one.
	Doubtful bool
	// Unbounded means that nobody can tell what the whole value was.
	Unbounded bool
}

// A Reply is what was found outside the reasoning.
type Reply struct {
	Candidates []Candidate
	// Reasoning, and Prose, mean that some was skipped.
	Reasoning, Prose bool
	// Unread means that a fence or an answer tag began with text that is no value.
	Unread bool
	// Err, if set, makes the whole reply unreadable.
	Err *jsontree.Error
}

// An opener is a bracket in prose that is not closed yet.
type opener struct {
	closer     byte
	at         int
	candidates int // how many came before it
}

type scanner struct {
	Reply
	text    string
	at      int
	fence   string // the marker of the open fence
	tagged  bool   // inside answer tags
	content int    // where the content of the reply or the latest wrapper starts
	openers []opener
	latest  int // one more than the index of the value that a stray bracket would belong to
	values  int // how many the candidates hold
	reread  int // how many bytes may still be read a second time
}

// Read scans a reply.
func Read(text string) Reply {
	s := scanner{text: text, reread: 4*len(text) + 4096}
	s.enter("")
	for s.at < len(text) && s.Err == nil {
		switch c := text[s.at]; {
		case s.markup():
		case c == '{' || c == '[':
			s.bracket()
		case c == '}' || c == ']':
			s.closer(c)
		default:
			s.Prose = s.Prose || c > ' '
			s.at++
		}
		if len(s.Candidates) > maxCandidates || s.reread < 0 {
			expected := fmt.Sprintf("one JSON value, not over %d separate or broken ones,", maxCandidates)
			s.Err = &jsontree.Error{Offset: s.at, Expected: expected, Limit: true}
		}
	}
	return s.Reply
}

func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' }

func (s *scanner) skipBlank(at int) int {
	return len(s.text) - len(strings.TrimLeftFunc(s.text[at:], isBlank))
}

func (s *scanner) parse(at int) Candidate {
	c := Candidate{Parsed: jsontree.Prefix(s.text, at, jsontree.Lenient), Start: at}
	c.Text = s.text[at:c.End]
	if s.fence != "" {
		c.Wrapper = "fence"
	} else if s.tagged {
		c.Wrapper = "answer_tag"
	}
	return c
}

// enter starts the content of the reply or of a wrapper, and takes a scalar or
// a word if that is all there is before the closer.
func (s *scanner) enter(closer string) {
	s.at = s.skipBlank(s.at)
	s.content = s.at
	rest := s.text[s.at:]
	if inner, ok := strings.CutPrefix(rest, "`"); ok && closer == "" && !strings.HasPrefix(inner, "`") {
		s.inlineCode()
		return
	}
	if rest == "" || strings.IndexByte("{[<`~", rest[0]) >= 0 {
		return
	}
	c := s.parse(s.at)
	s.reread -= len(c.Text)
	if c.Err != nil || !s.closes(c.End, closer) {
		const longestWord = 200
		word := rest[:min(len(rest), longestWord)]
		if i := strings.IndexAny(word, "\n{}[]<`"); i >= 0 {
			word = word[:i]
		}
		limit := c.Err != nil && c.Err.Limit
		if !limit && !s.closes(s.at+len(word), closer) {
			s.Unread = s.Unread || closer != ""
			return
		}
		if c.Err == nil {
			c.Err = &jsontree.Error{Offset: c.End, Expected: "nothing after the JSON value"}
		}
		c.Value, c.Text, c.End = nil, strings.TrimRightFunc(word, isBlank), s.at+len(word)
	}
	if closer != "" && c.End == len(s.text) && (c.Value == nil || c.Value.Kind == jsontree.Number) {
		// The wrapper is open, so more digits or letters may have followed.
		c.Value, c.Err, c.Unbounded = nil, jsontree.CutOff(c.End), true
	}
	c.Alone = true
	s.Candidates = append(s.Candidates, c)
	s.at = c.End
}

// inlineCode takes a scalar in backticks, if that is the whole reply.
func (s *scanner) inlineCode() {
	trial := scanner{text: s.text, at: s.at + 1, reread: s.reread}
	trial.enter("`")
	if s.reread = trial.reread; len(trial.Candidates) == 1 && s.closes(min(len(s.text), trial.skipBlank(trial.at)+1), "") {
		s.Candidates, s.at = append(s.Candidates, trial.Candidates...), len(s.text)
	}
}

// closes reports whether only the closer, or the end, follows the offset.
func (s *scanner) closes(at int, closer string) bool {
	rest := s.text[s.skipBlank(at):]
	return rest == "" || closer != "" && strings.HasPrefix(rest, closer)
}

// bracket reads what starts with { or [.
func (s *scanner) bracket() {
	c := s.parse(s.at)
	switch {
	case c.Err == nil && s.isRemark(&c):
		s.Prose = true
		s.at = c.End
		return
	case c.Err == nil:
		s.checkEnds(&c)
	case !c.Members && isQuoted(s.text, s.at):
		s.reread -= len(c.Text)
		s.Prose = true
		s.at++
		return
	case s.meansJSON(&c):
		s.delimit(&c)
	default:
		s.reread -= len(c.Text)
		s.openers = append(s.openers, opener{s.text[s.at] + 2, s.at, len(s.Candidates)}) // { + 2 is }, and [ + 2 is ].
		s.Prose = true
		s.at++
		return
	}
	if s.values += c.Count; s.values > jsontree.MaxValues {
		s.Err = &jsontree.Error{Offset: c.Start, Expected: fmt.Sprintf("a size of at most %d values", jsontree.MaxValues), Limit: true}
	}
	s.Candidates = append(s.Candidates, c)
	s.latest = len(s.Candidates)
	s.at = c.End
}

// closer reads a } or ] that is not part of a value.
func (s *scanner) closer(c byte) {
	at := s.at
	s.at++
	s.Prose = true
	if last := len(s.openers) - 1; last >= 0 && s.openers[last].closer == c {
		open := s.openers[last]
		s.openers = s.openers[:last]
		s.closeProse(open)
		return
	}
	if s.latest == 0 || isOrnament(s.text, at) {
		return
	}
	if latest := &s.Candidates[s.latest-1]; latest.Err == nil && (latest.Text[0]+2 == c || endsItem(s.text[:at])) {
		latest.spoil(closedEarly(at))
	}
}

// closeProse ends brackets that did not start like JSON. A value inside them
// is a fragment, and a list of bare words may be an attempt at the answer.
func (s *scanner) closeProse(open opener) {
	inside := s.Candidates[open.candidates:]
	if len(inside) == 0 && (len(s.openers) > 0 || !s.isBareList(open.at, s.at)) {
		return
	}
	c := s.parse(open.at)
	s.reread -= len(c.Text)
	c.Text, c.End = s.text[open.at:s.at], s.at
	for _, fragment := range inside {
		c.Unbounded = c.Unbounded || fragment.Unbounded
	}
	s.Candidates = append(s.Candidates[:open.candidates], c)
	s.latest = len(s.Candidates)
}

func (c *Candidate) spoil(err *jsontree.Error) {
	c.Value, c.Err, c.Unbounded = nil, err, true
}

func closedEarly(at int) *jsontree.Error {
	return &jsontree.Error{Offset: at, Expected: "nothing after the JSON value", Hint: "A bracket closes too early, or is extra. Check the brackets."}
}
