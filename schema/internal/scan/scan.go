// Package scan finds the JSON values in a model's reply, in linear time. It
// knows nothing of the schema.
//
// It has two duties. A bracket that is only prose, such as the citation [1], must
// not stand in the way of the answer. And no part of a broken value, such as the
// [1, 2] in {"a": [1, 2], "b":, may come out as a value of its own.
package scan

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/markup"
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
	// Mentioned means that the reply goes on from it, as in `I thought of [4],
	// but`. It can be a rival or a failed attempt, but not the answer.
	Mentioned bool
	// Unbounded means that nobody can tell what the whole value was.
	Unbounded bool
}

// A Reply is what was found outside the reasoning.
type Reply struct {
	Candidates []Candidate
	// Reasoning, Prose and Call mean that some was skipped. Call is a tool call written as text.
	Reasoning, Prose, Call bool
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

	wantsCall  bool // see Read
	inProgram  bool // the open fence holds a program, whose brackets are not read
	final      bool // a control token has started the final answer
	beforeCall int  // how many candidates came before the latest tool call
}

// Read scans a reply. wantsCall means that the answer is itself a tool call, so
// that the tags of one are only a wrapper.
func Read(text string, wantsCall bool) Reply {
	s := scanner{text: text, wantsCall: wantsCall, reread: 4*len(text) + 4096}
	s.enter("")
	for s.at < len(text) && s.Err == nil {
		s.next()
		if len(s.Candidates) > maxCandidates || s.reread < 0 {
			expected := fmt.Sprintf("one JSON value, not over %d separate or broken ones,", maxCandidates)
			s.Err = &jsontree.Error{Offset: s.at, Expected: expected, Limit: true}
		}
	}
	return s.Reply
}

// next reads a piece of markup, a value, or one byte of prose.
func (s *scanner) next() {
	wasMarkup := s.markup()
	if wasMarkup {
		return
	}
	switch c := s.text[s.at]; {
	case !s.inProgram && (c == '{' || c == '['):
		s.bracket()
	case !s.inProgram && (c == '}' || c == ']'):
		s.closer(c)
	default:
		s.Prose = s.Prose || c > ' '
		s.at++
	}
}

// closerOf returns the bracket that closes { or [.
func closerOf(opener byte) byte {
	if opener == '{' {
		return '}'
	}
	return ']'
}

// ahead returns at most n bytes from the offset on.
func (s *scanner) ahead(at, n int) string { return s.text[at:min(len(s.text), at+n)] }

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
// a word if that is all there is before the closer. A scalar is taken nowhere
// else: in "I count 3, or perhaps 4" neither number is the answer.
func (s *scanner) enter(closer string) {
	s.at = s.skipBlank(s.at)
	s.content = s.at
	rest := s.text[s.at:]
	opensInlineCode := strings.HasPrefix(rest, "`") && !strings.HasPrefix(rest, "``")
	if opensInlineCode && closer == "" {
		s.inlineCode()
		return
	}
	m, isMarker := markup.At(s.text, s.at)
	if m.Kind != markup.Quote && (rest == "" || isMarker || strings.IndexByte("{[<`~", rest[0]) >= 0) {
		return // A container or more markup follows, which next reads.
	}
	c := s.parse(s.at)
	s.reread -= len(c.Text)
	if c.Err != nil || !s.closes(c.End, closer) {
		// It is no scalar, but a short line such as "in progress" may be an enum's value.
		word := s.word()
		isTooLarge := c.Err != nil && c.Err.Limit
		if !isTooLarge && !s.closes(s.at+len(word), closer) {
			// It is prose. In a wrapper, that is where an answer should have been.
			s.Unread = s.Unread || closer != ""
			return
		}
		if c.Err == nil { // As in "42 apples".
			c.Err = &jsontree.Error{Offset: c.End, Expected: "nothing after the JSON value"}
		}
		c.Value = nil
		c.Text, c.End = strings.TrimRightFunc(word, isBlank), s.at+len(word)
	}
	// <answer>12 may be the start of 125. A string or true shows its own end.
	endsInWrapper := closer != "" && c.End == len(s.text)
	mayGoOn := c.Value == nil || c.Value.Kind == jsontree.Number
	if endsInWrapper && mayGoOn {
		c.spoil(jsontree.CutOff(c.End))
	}
	c.Alone = true
	s.Candidates = append(s.Candidates, c)
	s.at = c.End
}

// word returns the text up to the end of the line, a bracket or markup.
func (s *scanner) word() string {
	const longestWord = 200
	word := s.ahead(s.at, longestWord)
	for i := range len(word) {
		_, isMarker := markup.At(s.text, s.at+i)
		if isMarker || strings.IndexByte("\n{}[]<`", word[i]) >= 0 {
			return word[:i]
		}
	}
	return word
}

// inlineCode takes a scalar in backticks if that is the whole reply, and so
// not from "`42` is wrong".
func (s *scanner) inlineCode() {
	trial := scanner{text: s.text, at: s.at + 1, reread: s.reread}
	trial.enter("`")
	s.reread = trial.reread
	if len(trial.Candidates) != 1 {
		return
	}
	afterBacktick := min(len(s.text), trial.skipBlank(trial.at)+1)
	if s.closes(afterBacktick, "") {
		s.Candidates = append(s.Candidates, trial.Candidates...)
		s.at = len(s.text)
	}
}

// closes reports whether only the closer, or the end, follows the offset. The
// tokens that end a turn do not count.
func (s *scanner) closes(at int, closer string) bool {
	const mostTokens = 8
	for range mostTokens {
		at = s.skipBlank(at)
		rest := s.text[at:]
		if rest == "" || closer != "" && strings.HasPrefix(rest, closer) {
			return true
		}
		isShortFence := len(rest) < reach && closer == s.fence && closer != "" && strings.Trim(rest, closer[:1]+" \r\n") == ""
		m, _ := markup.At(s.text, at)
		if isShortFence || closer == boxEnd && m.Kind == markup.Box && m.Closes {
			return true
		}
		// Reasoning that opens and holds nothing is as good as the end.
		if m.Kind != markup.Frame && (m.Kind != markup.Reasoning || m.Closes) {
			return false
		}
		at = m.End
	}
	return false
}

// bracket reads what starts with { or [.
func (s *scanner) bracket() {
	c := s.parse(s.at)
	switch {
	case !c.Members && endsQuotation(s.text, s.at):
		// In `It is between "[" and "]"` there is no list of the word "and".
		s.passBracket(c)
		return
	case c.Err == nil:
		standing := s.standingOf(&c)
		if standing == remark {
			s.Prose = true
			s.at = c.End
			return
		}
		c.Doubtful = standing == doubtful
		c.Mentioned = s.isMentioned(&c)
		s.checkEnds(&c)
	case !c.Members && (isQuoted(s.text, s.at) || inQuotation(s.text, s.at)):
		// In `It starts with "{" as usual` nothing is opened.
		s.passBracket(c)
		return
	case s.meansJSON(&c):
		// {"a": 1 "b": [2]} is skipped whole, so that [2] is never a candidate.
		s.delimit(&c)
	default:
		// {name} or [see below]. What is inside is settled when it closes.
		s.openers = append(s.openers, opener{closerOf(s.text[s.at]), s.at, len(s.Candidates)})
		s.passBracket(c)
		return
	}
	s.values += c.Count
	if s.values > jsontree.MaxValues {
		s.Err = &jsontree.Error{Offset: c.Start, Expected: fmt.Sprintf("a size of at most %d values", jsontree.MaxValues), Limit: true}
	}
	s.Candidates = append(s.Candidates, c)
	s.latest = len(s.Candidates)
	s.at = c.End
}

// passBracket takes the candidate's bracket for prose, so its text will be read again.
func (s *scanner) passBracket(c Candidate) {
	s.reread -= len(c.Text)
	s.Prose = true
	s.at++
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
	// In {"a": {"b": 1}} "c": 2} the last brace shows that the value before it
	// closed too early, and is only a part of what was meant.
	latest := &s.Candidates[s.latest-1]
	if latest.Err != nil {
		return
	}
	if closerOf(latest.Text[0]) == c || endsItem(s.text[:at]) {
		latest.spoil(closedEarly(at))
	}
}

// closeProse ends brackets that did not start like JSON. A value inside them,
// as in [first, {"a": 1}], is a fragment, and the whole replaces it. A list of
// bare words may be an attempt at the answer.
func (s *scanner) closeProse(open opener) {
	inside := s.Candidates[open.candidates:]
	if len(inside) == 0 {
		isOutermost := len(s.openers) == 0
		if !isOutermost || !s.isBareList(open.at, s.at) {
			return
		}
	}
	c := s.parse(open.at)
	s.reread -= len(c.Text)
	c.Text, c.End = s.text[open.at:s.at], s.at
	for _, fragment := range inside {
		c.Unbounded = c.Unbounded || fragment.Unbounded
	}
	s.Candidates = append(s.Candidates[:open.candidates], c)
	s.beforeCall = min(s.beforeCall, open.candidates)
	s.latest = len(s.Candidates)
}

// spoil takes the value from a candidate whose true extent is unknown.
func (c *Candidate) spoil(err *jsontree.Error) {
	c.Value, c.Err, c.Unbounded = nil, err, true
}

func closedEarly(at int) *jsontree.Error {
	return &jsontree.Error{Offset: at, Expected: "nothing after the JSON value", Hint: "A bracket closes too early, or is extra. Check the brackets."}
}
