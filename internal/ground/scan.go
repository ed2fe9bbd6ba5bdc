package ground

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// forValues folds texts and cuts them into words, numerals and signs.
func forValues(decoded []string) *plain {
	p := newPlain(decoded, folded{}.spell)
	previous, previousEnd := none, 0
	for at := 0; at < len(p.text); {
		k, size := scan(p.text, at)
		if k != none && k != walled {
			inWord := isAlphanumeric(previous) && isAlphanumeric(k) && previousEnd == at
			p.mark(at, size, k, inWord || previous == minus)
			if k == numeral && !isNumber(p.text[at:at+size]) {
				p.splitNumeral(at, size)
			}
			previous, previousEnd = k, at+size
		}
		at += size
	}
	p.joinSpacedGroups()
	p.joinAddresses()
	return p
}

// splitNumeral cuts up digits that are no number. Their commas part the items of a
// list, as in 2,19.99,39.98, and an item that is still no number becomes fragments.
func (p *plain) splitNumeral(start, size int) {
	continues := p.marks.at(start)&continued != 0
	p.marks.clear(start, start+size)
	for item := range strings.SplitSeq(p.text[start:start+size], ",") {
		if isNumber(item) {
			p.mark(start, len(item), numeral, continues)
		} else {
			for at := 0; at < len(item); at++ {
				if digits := prefixLength(item[at:], isDigit); digits > 0 {
					p.mark(start+at, digits, fragment, continues)
					at, continues = at+digits, true
				}
			}
		}
		start, continues = start+len(item)+len(","), false
	}
}

func kindOf(r rune) kind {
	switch {
	case 'a' <= r && r <= 'z':
		return word
	case r == ' ':
		return none
	case isDigit(r):
		return numeral
	case isWall(r):
		return walled
	case r >= 'ก' && isUnspaced(r):
		return character
	case unicode.IsLetter(r) || unicode.IsNumber(r):
		return word
	case strings.ContainsRune("+#%@&", r):
		return mark
	case unicode.In(r, unicode.Sc, unicode.So) && r != utf8.RuneError:
		return symbol
	}
	return none
}

func isWall(r rune) bool { return r == rune(wall[0]) || r == rune(literalWall[0]) }

func isAlphanumeric(k kind) bool { return k == word || k == numeral || k == fragment }

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

// isUnspaced includes Korean, which joins particles to the word before them. No such
// script comes before Thai in Unicode.
func isUnspaced(r rune) bool {
	return r == 'ー' || unicode.IsLetter(r) && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana,
		unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan)
}

// scan gives the kind and the length of what starts at text[i].
func scan(text string, i int) (kind, int) {
	rest := text[i:]
	r, size := utf8.DecodeRuneInString(rest)
	before, _ := utf8.DecodeLastRuneInString(text[:i])
	// In A-17, 3-5, 5%-7%, 3万-5万 and No.5, the hyphen and the dot belong to no number.
	standsFree := (r == '-' || r == '.') && kindOf(before) != word && !isDigit(before) && !strings.ContainsRune("-.%)万萬億亿만억", before)
	switch {
	case r == '-' && standsFree && startsAmount(rest[size:]):
		return minus, size
	case isComparison(before, r, rest[size:]):
		return mark, size
	case r == '.' && startsWithDigit(rest[size:]) && (standsFree || before == '-'):
		length := size + numeralLength(rest[size:])
		if item, _, _ := strings.Cut(rest[:length], ","); isNumber(item) { // The first dot of .1.50 is punctuation.
			return numeral, length
		}
	}
	switch k := kindOf(r); k {
	case numeral:
		return k, numeralLength(rest)
	case word:
		return k, prefixLength(rest, func(r rune) bool { return kindOf(r) == word || unicode.IsMark(r) })
	case character:
		return k, size + prefixLength(rest[size:], unicode.IsMark)
	default:
		return k, size
	}
}

// isComparison accepts the sign in < 5 and ≥-5. Those of an arrow, or of
// anything that no amount follows, are punctuation.
func isComparison(before, sign rune, after string) bool {
	isSign := sign == '<' || sign == '>' || sign == '≤' || sign == '≥' || sign == '≠'
	if !isSign || before == '-' || before == '=' {
		return false
	}
	return startsAmount(strings.TrimPrefix(strings.TrimLeftFunc(after, unicode.IsSpace), "-"))
}

func prefixLength(text string, in func(rune) bool) int {
	for i, r := range text {
		if !in(r) {
			return i
		}
	}
	return len(text)
}

func startsWithDigit(text string) bool { return text != "" && isDigit(rune(text[0])) }

// startsAmount accepts 5, .5 and $5.
func startsAmount(text string) bool {
	r, size := utf8.DecodeRuneInString(text)
	if r == '.' || unicode.Is(unicode.Sc, r) {
		text = text[size:]
	}
	return startsWithDigit(text)
}

// numeralLength spans digits, and the separators that stand between two digits.
func numeralLength(text string) int {
	end := prefixLength(text, isDigit)
	for end < len(text) && strings.ContainsRune(".,'", rune(text[end])) && startsWithDigit(text[end+1:]) {
		end += 1 + prefixLength(text[end+1:], isDigit)
	}
	return end
}
