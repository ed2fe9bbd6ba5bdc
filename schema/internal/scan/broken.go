package scan

import (
	"regexp"
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/markup"
)

const quotedKey = `(?:"[^"\n]*"|'[^'\n]*'|“[^”\n]*”)`

var (
	// The rest of an object or array that was closed too early.
	continuation = regexp.MustCompile(`^(?:,\s*(?:["'“‘]|-?[\d.]+\s*(?:[,\]]|$)|[\pL_$][\pL\pN_$-]*\s*:)|` + quotedKey + `\s*:\s*(?:["'“\d\[{-]|true|false|null|$))`)
	// The start of an object whose opening brace is missing.
	memberKey = regexp.MustCompile(`(?:^|[\n,{])\s*` + quotedKey + `\s*:$`)
	// A key that the parser cannot read, as in {first name: or {\"name\":.
	looseKey = regexp.MustCompile(`^\{\s*(?:\\"|(?:[^\s{}:]+ ?){1,3}[:=])`)
	// Code that makes another value of this one, as in [0] * 3.
	operation = regexp.MustCompile(`^(?: ?[*+] ?[\d\[{]|\.\w+\()`)
)

// checkEnds spoils a well-formed value that is only part of a larger, broken one.
func (s *scanner) checkEnds(c *Candidate) {
	if c.Doubtful {
		return // It cannot be accepted anyway, and prose may go on as it likes.
	}
	next := s.skipComments(c.End)
	after := s.ahead(next, reach)
	before := s.before(c.Start)
	// As in {"text": "say "}" now, unless the whole value is in quotes.
	strayQuote := next == c.End && strings.HasPrefix(after, `"`) && !strings.HasSuffix(before, `"`)
	if strings.HasPrefix(after, ",") {
		after = "," + s.ahead(s.skipComments(next+1), reach)
	}
	followsKey := c.Start != s.content && memberKey.MatchString(before)
	followsItem := len(s.openers) > 0 && strings.HasSuffix(before, ",")
	switch {
	case strayQuote || continuation.MatchString(after):
		// {"a": 1}, "b": 2 would lose b.
		c.spoil(closedEarly(next))
	case operation.MatchString(s.ahead(c.End, reach)):
		// [0] * 3 means [0, 0, 0].
		c.spoil(&jsontree.Error{Offset: next, Expected: "nothing after the JSON value", Hint: "Write the result, not code."})
	case followsKey || followsItem:
		// "sizes": [4, 2] is a member of an object that lost its brace. Its own
		// extent is known, so the schema can tell whether it was an attempt.
		c.spoil(&jsontree.Error{Offset: c.Start, Expected: "one whole JSON value, not a part of one,", Hint: "Check the brackets."})
		c.Unbounded = false
	}
}

// skipComments skips white space and a few short comments.
func (s *scanner) skipComments(at int) int {
	for range 4 {
		at = s.commentEnd(jsontree.SkipSpace(s.text, at))
	}
	return jsontree.SkipSpace(s.text, at)
}

// commentEnd returns the end of the short comment at the offset, or the offset.
func (s *scanner) commentEnd(at int) int {
	rest := s.ahead(at, 2*reach)
	closer := "\n"
	if strings.HasPrefix(rest, "/*") {
		closer = "*/"
	} else if !strings.HasPrefix(rest, "//") && !strings.HasPrefix(rest, "# ") {
		return at
	}
	if end := strings.Index(rest, closer); end >= 0 {
		return at + end + len(closer)
	}
	return at
}

// meansJSON reports whether a bracket that does not parse opens a broken
// value, rather than a placeholder or an aside.
func (s *scanner) meansJSON(c *Candidate) bool {
	if c.Members || c.Err.CutOff || c.Err.Limit {
		return true // It got as far as {"a":, or failed only for its end or its size.
	}
	if s.text[c.Err.Offset] == ')' && c.Count == 2 {
		return false // An interval, such as [0, 1).
	}
	head := s.ahead(c.Start, reach)
	inside := strings.TrimLeft(head[1:], "[ \t\r\n")
	if jsontree.ClosingQuote(inside) != "" {
		return true // {"a" 1} or ["a" "b"].
	}
	if head[0] == '{' {
		// {first name: "Ann"} has a key before any other brace, and {first name} none.
		untilBrace := head[:strings.IndexAny(head[1:]+"}", "{}")+1]
		return strings.ContainsAny(untilBrace, `:=\`) && looseKey.MatchString(head)
	}
	// [1, 2 3], [1, two] and [{a}] began as lists, and [1st edition] did not.
	hasSecondItem := c.Count > 1 || c.Count == 1 && strings.Contains(c.Text, ",")
	return hasSecondItem || strings.HasPrefix(inside, "{")
}

// delimit finds where a broken value ends, so that no part of it is taken for
// a value. One that never closes runs to the end of the reply.
func (s *scanner) delimit(c *Candidate) {
	end, depth := s.balance(c)
	s.reread -= max(0, c.End-end)
	c.Text, c.End = s.text[c.Start:end], end
	c.Unbounded = depth > 0 || c.Err.CutOff
	// {"a", "b"} in a sentence is a set, as mathematics writes it.
	isSet := c.Text[0] == '{' && !strings.ContainsAny(c.Text, ":=")
	c.Doubtful = isSet && !c.Unbounded && !s.fills(c)
}

// balance counts brackets outside strings and comments until the candidate's
// own is closed, and at least as far as the parser read. depth is what is left open.
func (s *scanner) balance(c *Candidate) (end, depth int) {
	quote := ""           // what closes the open string
	previous := byte('[') // the latest byte outside strings that is not space
	parsedTo := max(c.End, c.Start+1)
	at := c.Start
	for ; at < len(s.text); at++ {
		if depth <= 0 && at >= parsedTo {
			break
		}
		rest := s.text[at:]
		if m, _ := markup.At(s.text, at); m.EndsReasoning() {
			// A draft that was left open ends with the reasoning: {"a": </think>.
			if quote == "" || !m.IsTag || s.endsDraft(c, at, m.End) {
				break
			}
		}
		b := rest[0]
		switch {
		case quote != "" && b == '\\':
			at++
		case quote != "":
			if strings.HasPrefix(rest, quote) {
				at += len(quote) - 1
				quote = ""
			}
			continue
		case b == '/' || b == '#':
			// The // of a URL opens no comment, and none may swallow a tag.
			after := s.commentEnd(at)
			isComment := after > at && s.text[at-1] != ':' && !strings.Contains(s.text[at:after], "<")
			if isComment {
				at = after - 1
				continue
			}
		case b == '{' || b == '[':
			depth++
		case b == '}' || b == ']':
			depth--
		case b == '"' || strings.IndexByte("{[,:", previous) >= 0:
			// Another quote opens a string only where a value can start, unlike the one in "it's".
			quote = jsontree.ClosingQuote(rest)
			at += max(len(quote)-1, 0)
		}
		if b > ' ' {
			previous = b
		}
	}
	return min(at, len(s.text)), depth
}

// endsDraft reports whether a closing reasoning tag inside a broken value's
// string is real, and the quote stray. Otherwise the tag is content.
func (s *scanner) endsDraft(c *Candidate, start, end int) bool {
	next := s.ahead(end, 1)
	touchesLineBreak := s.text[start-1] == '\n' || strings.ContainsAny(next, "\r\n")
	// As in: I will write {"a": "x</think>{"a": "y"}
	answerFollows := s.Prose && !c.Err.CutOff && strings.ContainsAny(next, "{[`")
	return touchesLineBreak || answerFollows
}
