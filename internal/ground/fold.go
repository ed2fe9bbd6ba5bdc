package ground

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

// folded remembers what normalize made of each character, since that is slow. Once
// a text has been spelt it has them all, so tracing a place only reads it.
type folded map[string]string

// spell is the speller of the search for values.
func (f folded) spell(text string, at int) (string, int) {
	const lowerCase = "abcdefghijklmnopqrstuvwxyz"
	size := characterLength(text[at:])
	character := text[at : at+size]
	switch first := character[0]; {
	case size == 1 && 'A' <= first && first <= 'Z':
		return lowerCase[first-'A':][:1], size
	case size == 1 && first < utf8.RuneSelf:
		return character, size
	case isPlainLetter(character):
		return character, size
	}
	spelling, known := f[character]
	if !known {
		spelling = normalize(character)
		f[character] = spelling
	}
	return spelling, size
}

// isPlainLetter quickly recognises most letters that normalize leaves alone.
func isPlainLetter(character string) bool {
	const armenian = 0x530 // From there on, case folding changes some small letters too.
	r, size := utf8.DecodeRuneInString(character)
	if size < len(character) || isLigature(r) {
		return false
	}
	if r < armenian {
		upper := unicode.ToUpper(r)
		return upper != r && unicode.ToLower(upper) == r
	}
	return unicode.Is(unicode.Lo, r) && width.LookupRune(r).Folded() == 0 && norm.NFC.QuickSpanString(character) == size
}

// characterLength spans the first rune and all that normalize may merge with it.
func characterLength(text string) int {
	const firstMark = 0x300
	first, length := utf8.DecodeRuneInString(text)
	for length < len(text) {
		next, size := utf8.DecodeRuneInString(text[length:])
		combines := next >= firstMark && !norm.NFC.PropertiesString(text[length:]).BoundaryBefore()
		isVoicing := next == 'ﾞ' || next == 'ﾟ' // These combine once their width is folded.
		endsComparison := (next == '=' || next == '＝') && strings.ContainsRune("<>＜＞", first)
		if !combines && !isVoicing && !endsComparison && text[length] != padding[0] {
			break
		}
		length += size
	}
	return length
}

// normalize removes the differences that never matter. It stops short of NFKC,
// which would turn 10² into 102.
func normalize(text string) string {
	text = strings.Map(plainRune, width.Fold.String(spellOut(withoutPadding(text))))
	text = cases.Fold().String(norm.NFD.String(text))
	return norm.NFC.String(respellings.Replace(text))
}

// spellOut writes a character that is a ligature as its letters.
func spellOut(character string) string {
	if r, _ := utf8.DecodeRuneInString(character); !isLigature(r) {
		return character
	}
	return joinedVowels.Replace(norm.NFKC.String(character))
}

// joinedVowels has the ligatures that Unicode does not decompose.
var joinedVowels = strings.NewReplacer("æ", "ae", "Æ", "AE", "œ", "oe", "Œ", "OE")

// isLigature includes the presentation forms, in which PDFs keep ﬁ and the shapes of Arabic letters.
func isLigature(r rune) bool {
	return r >= 0xfb00 && r <= 0xfdff || r >= 0xfe70 && r <= 0xfefc || r <= 'œ' && strings.ContainsRune("æÆœŒĳĲ", r)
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
	case unicode.In(r, unicode.Cf, unicode.Variation_Selector), isOptionalMark(r):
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

// isOptionalMark is true of what Arabic and Hebrew mostly leave unwritten: the
// marks of vowels, and the stroke that stretches a word. A hamza is a letter, and stays.
func isOptionalMark(r rune) bool {
	const stretch, fathatan, sukun, daggerAlef = 0x640, 0x64b, 0x652, 0x670
	return r == stretch || r >= fathatan && r <= sukun || r == daggerAlef || unicode.Is(unicode.Hebrew, r) && unicode.Is(unicode.Mn, r)
}
