package ground

import (
	"slices"
	"strconv"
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

// inWords reads the longest whole number in English words at tokens[start], and
// gives the index after it. Without one, that is the next index.
func inWords(tokens []token, start int) (values []number, end int) {
	r := wordReader{tokens: tokens, start: start, next: start}
	var total int64
	for limit := scaleWord("trillion"); ; {
		groupStart := r.next
		group, ok := r.belowThousand()
		if !ok {
			break
		}
		places := scaleWord(r.peek(0))
		if places < 3 {
			total += group
			break
		}
		if places > limit { // "one thousand and two thousand" is two numbers
			r.next = groupStart
			break
		}
		r.next++
		for range places {
			group *= 10
		}
		total += group
		limit = places - 1
		r.skipAnd()
	}
	if r.next == start {
		return nil, start + 1
	}
	return []number{newNumber(strconv.FormatInt(total, 10), "")}, r.next
}

type wordReader struct {
	tokens      []token
	start, next int
}

// peek gives a coming word, or "" if punctuation parts it from the number.
func (r *wordReader) peek(ahead int) string {
	t := at(r.tokens, r.next+ahead)
	if r.next+ahead > r.start && !joinsWords(t.gap) {
		return ""
	}
	return t.text
}

func (r *wordReader) skipAnd() {
	if r.peek(0) == "and" {
		r.next++
	}
}

// belowThousand also reads "fifteen hundred" and "two dozen".
func (r *wordReader) belowThousand() (int64, bool) {
	n, ok := r.belowHundred()
	switch {
	case ok && r.peek(0) == "dozen":
		r.next++
		return n * 12, true
	case !ok || r.peek(0) != "hundred":
		return n, ok
	}
	r.next++
	r.skipAnd()
	restStart := r.next
	rest, _ := r.belowHundred()
	if r.peek(0) == "hundred" { // "one hundred and two hundred" is two numbers
		r.next = restStart
		rest = 0
	}
	return n*100 + rest, true
}

func (r *wordReader) belowHundred() (int64, bool) {
	text := r.peek(0)
	if text == "a" && (scaleWord(r.peek(1)) > 0 || r.peek(1) == "dozen") {
		text = "one"
	}
	if n := slices.Index(belowTwenty, text); n >= 0 {
		r.next++
		return int64(n), true
	}
	tens := slices.Index(tensFromTwenty, text)
	if tens < 0 {
		return 0, false
	}
	r.next++
	n := 20 + 10*tens
	if unit := slices.Index(belowTwenty[:10], r.peek(0)); unit > 0 {
		r.next++
		n += unit
	}
	return int64(n), true
}

// ordinalDay reads a day from "first" to "thirty-first", which is length tokens
// long. The length is zero if there is none.
func ordinalDay(tokens []token, start int) (day, length int) {
	text := tokens[start].text
	if text == "thirtieth" {
		return 30, 1
	}
	if i := slices.Index(ordinals, text); i >= 0 {
		return i + 1, 1
	}
	tens := slices.Index(tensFromTwenty[:2], text)
	unit := slices.Index(ordinals[:9], at(tokens, start+1).text)
	if tens < 0 || unit < 0 {
		return 0, 0
	}
	return 20 + 10*tens + unit + 1, 2
}
