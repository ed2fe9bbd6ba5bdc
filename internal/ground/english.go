package ground

import (
	"slices"
	"strings"
)

var (
	belowTwenty = strings.Fields(`zero one two three four five six seven eight nine ten
		eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen`)
	tensFromTwenty = strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety")
	ordinals       = strings.Fields(`first second third fourth fifth sixth seventh eighth ninth tenth eleventh
		twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth`)
)

// scaleWord gives the power of ten that a word names, or zero.
func scaleWord(text string) int {
	switch text {
	case "hundred":
		return 2
	case "thousand":
		return 3
	case "million":
		return 6
	case "billion":
		return 9
	case "trillion":
		return 12
	}
	return 0
}

// joinsWords reports whether a gap may stand between two words of one number.
func joinsWords(gap string) bool { return gap == "-" || strings.TrimSpace(gap) == "" }

// inWords reads the longest whole number in English words at a token, and gives
// its last token. Without a number, that is the same token.
func inWords(first token) (n number, last token, ok bool) {
	r := wordReader{next: first}
	var total int64
	for limit := scaleWord("trillion"); ; {
		beforeGroup := r
		group, ok := r.belowThousand()
		if !ok {
			break
		}
		places := scaleWord(r.peek())
		if places < 3 {
			total += group
			break
		}
		if places > limit { // "one thousand and two thousand" is two numbers
			r = beforeGroup
			break
		}
		r.take()
		total += group * tenTo(places)
		limit = places - 1
		r.skipAnd()
	}
	if r.last.kind == none {
		return number{}, first, false
	}
	return wholeNumber(total), r.last, true
}

// A wordReader has read a number up to last. An "and" may stand between that and next.
type wordReader struct{ last, next token }

// peek gives the coming word, or "" if punctuation parts it from the number.
func (r *wordReader) peek() string {
	if r.last.kind != none && !joinsWords(r.next.gap()) {
		return ""
	}
	return r.next.text()
}

func (r *wordReader) take() { r.last, r.next = r.next, r.next.next() }

func (r *wordReader) skipAnd() {
	if r.peek() == "and" {
		r.next = r.next.next()
	}
}

// belowThousand also reads "fifteen hundred" and "two dozen".
func (r *wordReader) belowThousand() (int64, bool) {
	n, ok := r.belowHundred()
	switch {
	case ok && r.peek() == "dozen":
		r.take()
		return n * 12, true
	case !ok || r.peek() != "hundred":
		return n, ok
	}
	r.take()
	r.skipAnd()
	beforeRest := *r
	rest, _ := r.belowHundred()
	if r.peek() == "hundred" { // "one hundred and two hundred" is two numbers
		*r = beforeRest
		rest = 0
	}
	return n*100 + rest, true
}

func (r *wordReader) belowHundred() (int64, bool) {
	text := r.peek()
	if text == "a" {
		ahead := wordReader{last: r.next, next: r.next.next()}
		if scaleWord(ahead.peek()) > 0 || ahead.peek() == "dozen" {
			text = "one"
		}
	}
	if n := slices.Index(belowTwenty, text); n >= 0 {
		r.take()
		return int64(n), true
	}
	tens := slices.Index(tensFromTwenty, text)
	if tens < 0 {
		return 0, false
	}
	r.take()
	n := 20 + 10*tens
	if unit := slices.Index(belowTwenty[:10], r.peek()); unit > 0 {
		r.take()
		n += unit
	}
	return int64(n), true
}

// ordinalDay reads a day from "first" to "thirty-first", and gives its last token.
// The day is zero if there is none.
func ordinalDay(t token) (day int, last token) {
	if t.text() == "thirtieth" {
		return 30, t
	}
	tens := slices.Index(tensFromTwenty[:2], t.text())
	if unit := slices.Index(ordinals[:9], t.next().text()); tens >= 0 && unit >= 0 {
		return 20 + 10*tens + unit + 1, t.next()
	}
	return slices.Index(ordinals, t.text()) + 1, t
}

// IsNumberWord reports whether a word in lower case is an English number below a hundred.
func IsNumberWord(word string) bool {
	return slices.Contains(belowTwenty, word) || slices.Contains(tensFromTwenty, word)
}
