package ground

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

type kind uint8

const (
	none      kind = iota // spaces and punctuation, or past either end of a text
	word                  // a run of letters
	character             // one character of a script that is written without spaces
	numeral               // digits, with the separators of one number
	fragment              // digits between the dots of something else: 14.3.2025, 10.0.0.1
	minus                 // the sign of the number that follows
	symbol                // a currency sign or a picture
	mark                  // punctuation that changes a word's meaning: C++, C#, 5%, < 5
)

// A token is the unit that is compared.
type token struct {
	text string
	key  string // what is compared: the text, with a numeral's digits ungrouped
	gap  string // the spaces and punctuation before it
	kind kind
	// continues says that this token and the one before are parts of one word
	// (AB12, a.b@x.com) or one number (1 234), so that no match starts or ends between them.
	continues bool
	bracketed bool // it starts an amount that stands alone in parentheses
	dashed    bool // it is a word with a hyphen that joins it to nothing, as in the grade B-
}

func (t token) meaningful() bool { return t.kind != mark && t.kind != minus }

// at returns the zero token past either end.
func at(tokens []token, i int) token {
	if i < 0 || i >= len(tokens) {
		return token{}
	}
	return tokens[i]
}

// normalize removes the differences that never matter. It stops short of NFKC,
// which would turn 10² into 102.
func normalize(text string) string {
	text = strings.Map(plainRune, width.Fold.String(text))
	text = cases.Fold().String(norm.NFD.String(text))
	return norm.NFC.String(respellings.Replace(text))
}

// The first is what folding makes of İ.
var respellings = strings.NewReplacer("i\u0307", "i", "<=", "≤", ">=", "≥")

func plainRune(r rune) rune {
	switch {
	case r < utf8.RuneSelf:
		return r
	case r == '’' || r == 'ʼ':
		return '\''
	case r == '−' || r == '–' || r == '‐' || r == '‑':
		return '-'
	case r == '٫':
		return '.'
	case r == '٬':
		return ','
	case r == '\u200b': // a space of no width, which parts words
		return ' '
	case unicode.In(r, unicode.Cf, unicode.Variation_Selector):
		return -1
	case unicode.IsDigit(r):
		// Unicode keeps each script's digits in a run from zero to nine.
		zero := r
		for unicode.IsDigit(zero - 1) {
			zero--
		}
		return '0' + (r-zero)%10
	}
	return r
}

func kindOf(r rune) kind {
	switch {
	case isDigit(r):
		return numeral
	case r >= utf8.RuneSelf && isUnspaced(r):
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

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

// isUnspaced includes Korean, which joins particles to the word before them.
func isUnspaced(r rune) bool {
	return r == 'ー' || unicode.IsLetter(r) && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana,
		unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan)
}

func tokenize(text string) ([]token, []address) {
	text = normalize(text)
	addresses := addressesIn(text)
	inAddress := insides(addresses, len(text))
	var tokens []token
	gapStart := 0
	for i := 0; i < len(text); {
		k, size := scan(text, i)
		if k != none {
			next := token{text: text[i : i+size], gap: text[gapStart:i], kind: k, continues: inAddress[i]}
			next.dashed = k == word && startsWithLooseHyphen(text[i+size:])
			next.bracketed = k == numeral && inParentheses(text[:i], text[i:])
			tokens = appendToken(tokens, next)
			gapStart = i + size
		}
		i += size
	}
	joinSpacedGroups(tokens)
	for i, t := range tokens {
		tokens[i].key = t.text
		if t.kind == numeral {
			tokens[i].key = withoutGrouping(t.text)
		}
	}
	return tokens, addresses
}

func startsWithLooseHyphen(text string) bool {
	rest, ok := strings.CutPrefix(text, "-")
	next, _ := utf8.DecodeRuneInString(rest)
	return ok && !isAlphanumeric(kindOf(next))
}

// scan gives the kind and the length of what starts at text[i].
func scan(text string, i int) (kind, int) {
	rest := text[i:]
	r, size := utf8.DecodeRuneInString(rest)
	before, _ := utf8.DecodeLastRuneInString(text[:i])
	// In A-17, 3-5, 5%-7% and No.5, the hyphen and the dot belong to no number.
	standsFree := kindOf(before) != word && !isDigit(before) && !strings.ContainsRune("-.%)", before)
	switch {
	case r == '-' && standsFree && startsAmount(rest[size:]):
		return minus, size
	case isComparison(before, r, rest[size:]):
		return mark, size
	case r == '.' && startsWithDigit(rest[size:]) && (standsFree || before == '-'):
		return numeral, size + numeralLength(rest[size:])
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
	if !strings.ContainsRune("<>≤≥≠", sign) || before == '-' || before == '=' {
		return false
	}
	return startsAmount(strings.TrimPrefix(strings.TrimLeftFunc(after, unicode.IsSpace), "-"))
}

func prefixLength(text string, in func(rune) bool) int {
	return len(text) - len(strings.TrimLeftFunc(text, in))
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

func appendToken(tokens []token, next token) []token {
	previous := at(tokens, len(tokens)-1)
	inWord := isAlphanumeric(previous.kind) && isAlphanumeric(next.kind) && next.gap == ""
	next.continues = next.continues || inWord || previous.kind == minus
	if next.kind != numeral || len(readings(next.text)) > 0 {
		return append(tokens, next)
	}
	// It is no number, so its commas part the items of a list, as in 2,19.99,39.98.
	for item := range strings.SplitSeq(next.text, ",") {
		next.text = item
		if len(readings(item)) > 0 {
			tokens = append(tokens, next)
		} else {
			tokens = appendFragments(tokens, next)
		}
		next = token{kind: numeral, gap: ","}
	}
	return tokens
}

func appendFragments(tokens []token, whole token) []token {
	next := token{kind: fragment, gap: whole.gap, continues: whole.continues}
	for digits := range strings.FieldsFuncSeq(whole.text, func(r rune) bool { return !isDigit(r) }) {
		next.text = digits
		tokens = append(tokens, next)
		next.gap, next.continues = ".", true
	}
	return tokens
}

func isAlphanumeric(k kind) bool { return k == word || k == numeral || k == fragment }

// inParentheses recognises (5), ($5), $(5) and (1 234,50 €), given the text
// before the first digit and the text from it.
func inParentheses(before, from string) bool {
	isPadding := func(r rune) bool { return unicode.In(r, unicode.Sc, unicode.Zs) }
	if !strings.HasSuffix(strings.TrimRightFunc(before, isPadding), "(") {
		return false
	}
	inAmount := func(r rune) bool { return isDigit(r) || isPadding(r) || strings.ContainsRune(".,'%", r) }
	return strings.HasPrefix(strings.TrimLeftFunc(from, inAmount), ")")
}
