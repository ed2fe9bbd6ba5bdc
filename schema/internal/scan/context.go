package scan

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// reach is how far around a value its context is read.
const reach = 120

const quotedKey = `(?:"[^"\n]*"|'[^'\n]*'|“[^”\n]*”)`

var (
	// The rest of an object or array that was closed too early.
	continuation = regexp.MustCompile(`^(?:,\s*(?:["'“‘]|-?[\d.]+\s*(?:[,\]]|$)|[\pL_$][\pL\pN_$-]*\s*:)|` + quotedKey + `\s*:\s*(?:["'“\d\[{-]|true|false|null|$))`)
	// The start of an object whose opening brace is missing.
	memberKey = regexp.MustCompile(`(?:^|[\n,{])\s*` + quotedKey + `\s*:$`)
	// A key that the parser cannot read, as in {first name: or {\"name\":.
	looseKey = regexp.MustCompile(`^\{\s*(?:\\"|(?:[^\s{}:]+ ?){1,3}[:=])`)
	// Code that makes another value of this one, as in [0] * 3.
	operation  = regexp.MustCompile(`^(?: ?[*+] ?[\d\[{]|\.\w+\()`)
	numberList = regexp.MustCompile(`^\[[1-9]\d{0,2}(?:, ?[1-9]\d{0,2})*\]$`)
)

// lastWord returns the text's last word in lower case, and the marks after it.
func lastWord(text string) (word, marks string) {
	end := len(strings.TrimRightFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }))
	start := len(strings.TrimRightFunc(text[:end], unicode.IsLetter))
	return strings.ToLower(text[start:end]), strings.TrimRight(text[end:], " \t\r\n*`")
}

// labelsSources reports whether the text ends as in "Sources:".
func labelsSources(text string) bool {
	word, marks := lastWord(text)
	return !strings.ContainsAny(marks, ".!") &&
		slices.Contains([]string{"source", "see", "ref", "reference", "citation", "footnote"}, strings.TrimSuffix(word, "s"))
}

// introduces reports whether the text ends as in "The answer is".
func introduces(text string) bool {
	word, marks := lastWord(text)
	if marks == "" {
		return slices.Contains([]string{"is", "are", "was", "were", "be", "get", "gives", "return", "returns", "answer", "array"}, word)
	}
	last, _ := utf8.DecodeLastRuneInString(marks)
	return strings.ContainsRune(":：=→", last)
}

// before returns the text before the offset, without the white space at its end.
func (s *scanner) before(at int) string {
	return strings.TrimRight(s.text[max(0, at-reach):at], " \t\r\n")
}

// onOwnLines reports whether nothing shares a line with the stretch.
func (s *scanner) onOwnLines(start, end int) bool {
	before := strings.TrimRight(s.text[max(0, start-reach):start], " \t")
	after := strings.TrimLeft(s.text[end:min(len(s.text), end+reach)], " \t\r")
	return (start == s.content || strings.HasSuffix(before, "\n")) && (after == "" || after[0] == '\n')
}

// fills reports whether the value is all that the reply or its wrapper holds.
func (s *scanner) fills(c *Candidate) bool {
	closer := s.fence
	if closer == "" && s.tagged {
		closer = "</"
	}
	return c.Start == s.content && s.closes(c.End, closer)
}

func isWordByte(text string, at int) bool {
	if at < 0 || at >= len(text) {
		return false
	}
	c := text[at]
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// isRemark reports whether a well-formed value is only part of a sentence: a
// citation, a checkbox, an index or a link. It marks one that may be.
func (s *scanner) isRemark(c *Candidate) bool {
	items := c.Value.Items
	switch {
	case c.Members || s.fills(c):
		return false
	case c.Value.Kind == jsontree.Object:
		c.Doubtful = s.onOwnLines(c.Start, c.End) && s.fence == ""
		return !c.Doubtful
	case len(items) <= 1 && (isWordByte(s.text, c.Start-1) || strings.HasPrefix(s.text[c.End:], "(")):
		return true
	case len(items) > 0 && c.Text != "[0]" && !numberList.MatchString(c.Text):
		return false
	}
	before := s.before(c.Start)
	switch {
	case labelsSources(before):
		return true
	case s.onOwnLines(c.Start, c.End):
		return false
	case len(items) == 0 && (c.Text != "[]" || isWordByte(s.text, c.End)):
		return true
	case len(items) == 0:
		// "The list [] is wrong" answers nothing.
		c.Doubtful = !introduces(before) || !endsSentence(s.text[c.End:])
		return false
	case len(items) == 1:
		c.Doubtful = introduces(before) && !strings.Contains(s.text[max(0, c.Start-2):c.Start], "\n")
		return !c.Doubtful
	}
	c.Doubtful = ascends(items) && !introduces(before)
	return false
}

func endsSentence(after string) bool {
	after = strings.TrimLeft(after[:min(len(after), reach)], " `*\r")
	return after == "" || strings.IndexByte(".\n(", after[0]) >= 0
}

// ascends reports whether the numbers rise, as those of a citation do.
func ascends(numbers []*jsontree.Value) bool {
	for i := 1; i < len(numbers); i++ {
		a, b := numbers[i-1].Text, numbers[i].Text
		if len(a) > len(b) || len(a) == len(b) && a >= b {
			return false
		}
	}
	return true
}

// checkEnds spoils a well-formed value that is only part of a larger, broken one.
func (s *scanner) checkEnds(c *Candidate) {
	next := s.skipComments(c.End)
	after := s.text[next:min(len(s.text), next+reach)]
	before := s.before(c.Start)
	// As in {"text": "say "}" now, unless the whole value is in quotes.
	strayQuote := next == c.End && strings.HasPrefix(after, `"`) && !strings.HasSuffix(before, `"`)
	if strings.HasPrefix(after, ",") {
		item := s.skipComments(next + 1)
		after = "," + s.text[item:min(len(s.text), item+reach)]
	}
	switch {
	case c.Doubtful:
	case strayQuote || continuation.MatchString(after):
		c.spoil(closedEarly(next))
	case operation.MatchString(s.text[c.End:min(len(s.text), c.End+reach)]):
		c.spoil(&jsontree.Error{Offset: next, Expected: "nothing after the JSON value", Hint: "Write the result, not code."})
	case c.Start != s.content && memberKey.MatchString(before) || len(s.openers) > 0 && strings.HasSuffix(before, ","):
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
	rest := s.text[at:min(len(s.text), at+2*reach)]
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
		return true
	}
	if s.text[c.Err.Offset] == ')' && c.Count == 2 {
		return false // An interval, such as [0, 1).
	}
	head := s.text[c.Start:min(len(s.text), c.Start+reach)]
	inside := strings.TrimLeft(head[1:], "[ \t\r\n")
	if head[0] == '{' {
		return jsontree.ClosingQuote(inside) != "" || strings.ContainsAny(head[:strings.IndexAny(head[1:]+"}", "{}")+1], `:=\`) && looseKey.MatchString(head)
	}
	return c.Count > 1 || jsontree.ClosingQuote(inside) != "" || strings.HasPrefix(inside, "{") ||
		c.Count == 1 && strings.Contains(c.Text, ",")
}

// isBareList reports whether brackets in prose are set out like an answer, as
// in "Answer: [dill, sage]".
func (s *scanner) isBareList(start, end int) bool {
	text := s.text[start:end]
	if text[0] == '{' {
		return strings.Contains(text, ":")
	}
	before := s.before(start)
	return !strings.HasPrefix(s.text[end:], "(") && !labelsSources(before) &&
		(strings.Contains(text, ",") && s.onOwnLines(start, end) || introduces(before))
}

// delimit finds where a broken value ends, so that no part of it is taken for
// a value. One that never closes runs to the end of the reply.
func (s *scanner) delimit(c *Candidate) {
	depth, closer := 0, ""
	previous := byte('[') // the latest byte outside strings that is not space
	at := c.Start
	for ; at < len(s.text) && (depth > 0 || at < c.End || at == c.Start); at++ {
		rest := s.text[at:]
		if tag := match(reasoningClose, rest); tag != nil && (closer == "" || s.endsDraft(c, at, at+len(tag[0]))) {
			break
		}
		switch b := rest[0]; {
		case closer != "" && b == '\\':
			at++
		case closer != "":
			if strings.HasPrefix(rest, closer) {
				closer = ""
			}
			continue
		case b == '/' || b == '#':
			if end := s.commentEnd(at); end > at && s.text[at-1] != ':' && !strings.ContainsRune(s.text[at:end], '<') {
				at = end - 1
				continue
			}
		case b == '{' || b == '[':
			depth++
		case b == '}' || b == ']':
			depth--
		case b == '"' || strings.IndexByte("{[,:", previous) >= 0:
			closer = jsontree.ClosingQuote(rest)
		}
		if rest[0] > ' ' {
			previous = rest[0]
		}
	}
	at = min(at, len(s.text))
	s.reread -= max(0, c.End-at)
	c.Text, c.End = s.text[c.Start:at], at
	c.Unbounded = depth > 0 || c.Err.CutOff
	c.Doubtful = !c.Unbounded && c.Text[0] == '{' && !strings.ContainsAny(c.Text, ":=") && !s.fills(c)
}

// endsDraft reports whether a closing reasoning tag inside a broken value's
// string is real, and the quote stray. Otherwise the tag is content.
func (s *scanner) endsDraft(c *Candidate, start, end int) bool {
	next := s.text[end:min(len(s.text), end+1)]
	return s.text[start-1] == '\n' || strings.ContainsAny(next, "\r\n") || s.Prose && !c.Err.CutOff && strings.ContainsAny(next, "{[`")
}

// isOrnament reports whether the closing bracket is a smiley or a quoted character.
func isOrnament(text string, at int) bool {
	return strings.HasSuffix(text[:at], " :") || strings.HasSuffix(text[:at], ":-") || isQuoted(text, at)
}

// isQuoted reports whether the character stands alone in quotes, as a word of a sentence.
func isQuoted(text string, at int) bool {
	return !isWordByte(text, at+2) && at+1 < len(text) && at > 1 && text[at-2] == ' ' && text[at-1] == text[at+1] && strings.IndexByte("`'\"", text[at-1]) >= 0
}

// endsItem reports whether the text ends as an item of JSON would.
func endsItem(text string) bool {
	text = strings.TrimRight(text[max(0, len(text)-reach):], " \t\r\n")
	return text == "" || strings.IndexByte(`}]",.`, text[len(text)-1]) >= 0
}
