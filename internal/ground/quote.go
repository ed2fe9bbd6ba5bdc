package ground

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// FindQuote gives the first place at which a passage stands word for word. Only
// white space and the style of quotation marks may differ, and the passage must
// not cut a word or a number: "legal" is not in "illegal".
func (s *Source) FindQuote(passage string) (first Place, found bool) {
	p := forQuotes([]string{strings.TrimSpace(passage)})
	wanted := newPhrase(p, func(text string) bool { return text == p.text })
	s.quotes().findPhrase(wanted, func(place Place) bool {
		first, found = place, true
		return false
	})
	return first, found
}

// NearQuote gives the source from where the longest start of a passage stands, or
// "". It also gives how many bytes of that are worth showing.
func (s *Source) NearQuote(passage string) (rest string, worthShowing int) {
	const leastBytes, mostBytes, extraBytes = 12, 160, 20
	source, wanted := s.quotes().text, forQuotes([]string{strings.TrimSpace(passage)}).text
	length := min(len(wanted), mostBytes)
	for end := length; end >= leastBytes; end = strings.LastIndexByte(wanted[:end], ' ') {
		if i := strings.Index(source, wanted[:end]); i >= 0 {
			return strings.TrimSpace(source[i:]), length + extraBytes
		}
	}
	return "", 0
}

// forQuotes makes a token of each word, and of each other character but a space.
func forQuotes(texts []string) *plain {
	p := newPlain(texts, spellQuote)
	for at := 0; at < len(p.text); {
		r, size := utf8.DecodeRuneInString(p.text[at:])
		size = max(size, prefixLength(p.text[at:], InWord))
		switch {
		case isWall(r):
			p.marks[at] = walled
		case r != ' ':
			p.mark(at, size, character, splitsWord(p.text, at))
		}
		at += size
	}
	return p
}

func spellQuote(text string, at int) (string, int) {
	r, size := utf8.DecodeRuneInString(text[at:])
	switch {
	case unicode.IsSpace(r):
		return " ", prefixLength(text[at:], unicode.IsSpace)
	case r == '“' || r == '”' || r == '„':
		return `"`, size
	case r == '‘' || r == '’':
		return "'", size
	}
	return text[at : at+size], size
}

// InWord reports whether a quote may not end between two such characters. Scripts
// with no letter case mostly put no spaces between words, so their letters are not.
func InWord(r rune) bool { return unicode.IsUpper(r) || unicode.IsLower(r) || unicode.IsDigit(r) }

// splitsWord reports whether a cut between two tokens would divide 1,000.5, -5,
// can't or non-refundable.
func splitsWord(text string, at int) bool {
	joins := func(left, mark, right rune) bool {
		compound := (mark == '\'' || mark == '-') && InWord(left) && InWord(right)
		figure := unicode.IsDigit(left) && unicode.IsDigit(right) && strings.ContainsRune(".,:/", mark)
		return compound || figure
	}
	before, size := utf8.DecodeLastRuneInString(text[:at])
	earlier, _ := utf8.DecodeLastRuneInString(text[:at-size])
	after, size := utf8.DecodeRuneInString(text[at:])
	later, _ := utf8.DecodeRuneInString(text[at+size:])
	signed := unicode.IsDigit(after) && strings.ContainsRune("-−.", before) && !InWord(earlier)
	return joins(earlier, before, after) || joins(before, after, later) || signed
}
