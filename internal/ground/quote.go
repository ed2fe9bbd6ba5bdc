package ground

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// FindQuote gives the first place at which a passage stands word for word. Only
// white space and typography may differ, and the passage must
// not cut a word or a number: "legal" is not in "illegal".
func (s *Source) FindQuote(passage string) (first Place, found bool) {
	for x := range s.quotes.all {
		p := forQuotes(x.asWanted(strings.TrimSpace(passage)))
		fits := func(text string) bool {
			return text == p.text || tightMarks.Replace(text) == tightMarks.Replace(p.text)
		}
		keep := func(place Place) bool {
			first = place
			return false
		}
		if !x.findPhrase(newPhrase(p, fits), keep) {
			return first, true
		}
	}
	return Place{}, false
}

// tightMarks drops the spaces beside quotation marks, which French has: « Mouette ».
var tightMarks = strings.NewReplacer(` " `, `"`, ` "`, `"`, `" `, `"`)

// NearQuote gives the source from where the longest start of a passage stands, or
// "". It also gives how many bytes of that are worth showing.
func (s *Source) NearQuote(passage string) (rest string, worthShowing int) {
	const leastBytes, mostBytes, extraBytes = 12, 160, 20
	x := s.quotes.first()
	source, wanted := x.text, forQuotes(x.asWanted(strings.TrimSpace(passage))).text
	length := min(len(wanted), mostBytes)
	for end := length; end >= leastBytes; end = strings.LastIndexByte(wanted[:end], ' ') {
		if i := strings.Index(source, wanted[:end]); i >= 0 {
			return strings.TrimSpace(source[i:]), length + extraBytes
		}
	}
	return "", 0
}

// forQuotes makes a token of each word, and of each other character but a space.
func forQuotes(decoded []string) *plain {
	p := newPlain(decoded, spellQuote)
	for at := 0; at < len(p.text); {
		r, size := utf8.DecodeRuneInString(p.text[at:])
		size = max(size, prefixLength(p.text[at:], InWord))
		if r != ' ' && !isWall(r) {
			p.mark(at, size, character, splitsWord(p.text, at) || p.endsBrokenWord(at))
		}
		at += size
	}
	return p
}

// spellQuote is the speller of the search for quotes.
func spellQuote(text string, at int) (string, int) {
	r, _ := utf8.DecodeRuneInString(text[at:])
	if unicode.IsSpace(r) {
		isBlank := func(r rune) bool { return unicode.IsSpace(r) || r == rune(padding[0]) || r == rune(erased[0]) }
		return " ", prefixLength(text[at:], isBlank)
	}
	size := characterLength(text[at:])
	if size == 1 {
		return text[at : at+size], size
	}
	return norm.NFC.String(spellOut(strings.Map(plainMark, text[at:at+size]))), size
}

func plainMark(r rune) rune {
	switch r {
	case '“', '”', '„', '‟', '«', '»', '「', '」', '『', '』':
		return '"'
	case '‘', '’', '‚', '‛', '‹', '›':
		return '\''
	case '\u00ad', rune(padding[0]): // A soft hyphen is seen only at the end of a line.
		return -1
	}
	return r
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

// endsBrokenWord reports whether the second half of non-\nrefundable starts at an offset.
func (p *plain) endsBrokenWord(at int) bool {
	stem, isAfterHyphen := strings.CutSuffix(p.text[:at], "- ")
	left, _ := utf8.DecodeLastRuneInString(stem)
	right, _ := utf8.DecodeRuneInString(p.text[at:])
	if !isAfterHyphen || !unicode.IsLower(left) || !unicode.IsLower(right) {
		return false
	}
	space := p.origin(at - 1)
	return strings.Count(p.decoded[space.Source][space.Start:space.End], "\n") == 1
}
