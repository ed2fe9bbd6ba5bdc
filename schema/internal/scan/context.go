package scan

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// reach is how far around a value its context is read.
const reach = 120

var numberList = regexp.MustCompile(`^\[[1-9]\d{0,2}(?:, ?[1-9]\d{0,2})*\]$`)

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
	after := strings.TrimLeft(s.ahead(end, reach), " \t\r")
	startsLine := start == s.content || strings.HasSuffix(before, "\n")
	endsLine := after == "" || after[0] == '\n'
	return startsLine && endsLine
}

// fills reports whether the value is all that the reply or its wrapper holds.
func (s *scanner) fills(c *Candidate) bool {
	closer := s.fence
	if closer == "" && s.tagged {
		closer = boxEnd
	}
	return c.Start == s.content && s.closes(c.End, closer)
}

func isWordByte(text string, at int) bool {
	if at < 0 || at >= len(text) {
		return false
	}
	c := text[at]
	return c == '_' || isASCIIAlphanumeric(rune(c))
}

func isASCIIAlphanumeric(r rune) bool {
	return r < utf8.RuneSelf && unicode.In(r, unicode.Letter, unicode.Digit)
}

// A standing is the part that a well-formed value plays in the text around it.
type standing uint8

const (
	meant    standing = iota
	doubtful          // see Candidate.Doubtful
	remark            // part of a sentence: a citation, a checkbox, an index or a link; or of a program
)

// standingOf tells a value from the brackets that prose is full of.
func (s *scanner) standingOf(c *Candidate) standing {
	if !s.fills(c) && s.isOperand(c) {
		return remark
	}
	if c.Members || s.fills(c) {
		// Prose has no use for {"a": 1}, and what fills a reply or fence is no aside.
		return meant
	}
	if c.Value.Kind == jsontree.Object {
		// {} is a placeholder in a sentence or in code, and may be more on its own line.
		if s.fence == "" && s.onOwnLines(c.Start, c.End) {
			return doubtful
		}
		return remark
	}
	items := c.Value.Items
	isAttached := isWordByte(s.text, c.Start-1) || strings.HasPrefix(s.text[c.End:], "(")
	if len(items) <= 1 && isAttached {
		return remark // row["a"], or the link [1](https://example.com).
	}
	mayCite := len(items) == 0 || c.Text == "[0]" || numberList.MatchString(c.Text)
	if !mayCite {
		return meant // ["a"] and [1.5, 2] look like nothing else.
	}
	return s.standingOfShortList(c)
}

// standingOfShortList judges [], or a list of small whole numbers, by the words before it.
func (s *scanner) standingOfShortList(c *Candidate) standing {
	before := s.before(c.Start)
	if labelsSources(before) {
		return remark // Sources: [1, 2]
	}
	if s.onOwnLines(c.Start, c.End) {
		return meant
	}
	isIntroduced := introduces(before)
	switch items := c.Value.Items; len(items) {
	case 0:
		if c.Text != "[]" || isWordByte(s.text, c.End) {
			return remark // The checkbox [ ], or the type []int.
		}
		if isIntroduced && endsSentence(s.text[c.End:]) {
			return meant // The answer is [].
		}
		return doubtful // The list [] is wrong.
	case 1:
		opensLine := strings.Contains(s.text[max(0, c.Start-2):c.Start], "\n")
		if isIntroduced && !opensLine {
			return doubtful // "The answer is [3]" may still be a citation.
		}
		return remark // As Smith showed [3].
	default:
		if ascends(items) && !isIntroduced {
			return doubtful // As others showed [2, 5].
		}
		return meant // The primes are [2, 5]. Nobody cites [5, 2].
	}
}

func endsSentence(after string) bool {
	after = strings.TrimLeft(after[:min(len(after), reach)], " `*\r")
	return after == "" || strings.IndexByte(".\n(", after[0]) >= 0
}

// ascends reports whether the numbers rise, as those of a citation do.
func ascends(numbers []*jsontree.Value) bool {
	for i := 1; i < len(numbers); i++ {
		a, b := numbers[i-1].Text, numbers[i].Text
		// Without leading zeros, the longer of two numbers is the greater.
		if cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) >= 0 {
			return false
		}
	}
	return true
}

// isBareList reports whether brackets in prose are set out like an answer, as
// in "Answer: [dill, sage]" or {colour: dark red}.
func (s *scanner) isBareList(start, end int) bool {
	text := s.text[start:end]
	if text[0] == '{' {
		return strings.Contains(text, ":")
	}
	before := s.before(start)
	isLink := strings.HasPrefix(s.text[end:], "(")
	if isLink || labelsSources(before) {
		return false
	}
	isSetApart := strings.Contains(text, ",") && s.onOwnLines(start, end)
	return isSetApart || introduces(before)
}

// isOrnament reports whether the closing bracket is a smiley or a quoted character.
func isOrnament(text string, at int) bool {
	return strings.HasSuffix(text[:at], " :") || strings.HasSuffix(text[:at], ":-") || isQuoted(text, at) || inQuotation(text, at)
}

// isQuoted reports whether the character stands alone in quotes, as a word of a sentence.
func isQuoted(text string, at int) bool {
	if at < 2 || at+1 >= len(text) {
		return false
	}
	inQuotes := text[at-1] == text[at+1] && strings.IndexByte("`'\"", text[at-1]) >= 0
	return inQuotes && text[at-2] == ' ' && !isWordByte(text, at+2)
}

// inQuotation reports whether the bracket is part of a few words that a
// sentence quotes, as in: the lines start with "W, [" in this log.
func inQuotation(text string, at int) bool {
	const longestQuotation = 40
	before, after := text[max(0, at-longestQuotation):at], text[at+1:min(len(text), at+longestQuotation)]
	for _, marks := range [][2]string{{`"`, `"`}, {"'", "'"}, {"`", "`"}, {"“", "”"}} {
		open, end := strings.LastIndex(before, marks[0]), strings.Index(after, marks[1])
		if open < 0 || end < 0 || strings.Contains(before[open:]+after[:end], "\n") {
			continue
		}
		rest := after[end+len(marks[1]):]
		if opensQuotation(text, at-len(before)+open) && (rest == "" || strings.IndexAny(rest, " .,;)\r\n") == 0) {
			return true
		}
	}
	return false
}

// opensQuotation reports whether the mark stands where a sentence would open a
// quotation, and not where JSON has a string: after {, [, a comma or a quoted key.
func opensQuotation(text string, at int) bool {
	before := text[max(0, at-reach):at]
	if before == "" || strings.HasSuffix(before, "(") {
		return true
	}
	words := strings.TrimRight(before, " \r\n")
	isSpaced := len(words) < len(before)
	words = strings.TrimRight(words, ".:")
	return isSpaced && isWordByte(words, len(words)-1)
}

// endsQuotation reports whether the bracket is the last character of such words.
func endsQuotation(text string, at int) bool {
	return jsontree.ClosingQuote(text[at+1:]) != "" && inQuotation(text, at)
}

// endsItem reports whether the text ends as an item of JSON would.
func endsItem(text string) bool {
	text = strings.TrimRight(text[max(0, len(text)-reach):], " \t\r\n")
	return text == "" || strings.IndexByte(`}]",.`, text[len(text)-1]) >= 0
}
