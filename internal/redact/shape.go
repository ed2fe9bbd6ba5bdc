package redact

import (
	"regexp"
	"strings"
)

// packages put their names before their errors, and have digits in them.
var packages = set(`oauth2 x509 pkcs8 pkcs12 base64 http2 argon2 argon2id ed25519 s3`)

// isRemark tells a word about a secret from the secret. next follows the word.
func isRemark(word string, next byte) bool {
	if !some(word, func(c byte) bool { return isAlnum(c) || c >= 0x80 }) {
		return true // empty, or already masked with stars
	}
	structure := word[0] == '{' || word == "<nil" || word == "map[string]interface"
	nextLabel := next == ':' && (all(word, isLetter) || packages[word])
	return structure || nextLabel || prose[strings.ToLower(word)]
}

// looksSecret is true of what is no word, number, date, path or URL.
func looksSecret(word string) bool {
	location := at(word, 0) == '/' || strings.Contains(word, "://") || strings.HasPrefix(word, "arn:aws")
	switch {
	case len(word) < 8, some(word, isSpace), location, datelike.MatchString(word):
		return false
	case some(word, isDigit):
		return some(word, isLetter) || len(word) >= 12
	case len(word) >= 24:
		return true
	case identifier.MatchString(word):
		return false
	}
	separators := strings.Count(word, "-") + strings.Count(word, "_") + strings.Count(word, ".")
	unlikeWord := separators >= 2 || all(word, isUpper)
	return mixedCase(word) || len(word) >= 16 || len(word) >= 14 && unlikeWord
}

// mixedCase does not count the capital that starts a sentence.
func mixedCase(word string) bool { return some(word[1:], isUpper) && some(word, isLower) }

// identifier matches names such as TokenExpiredError, INVALID_GRANT and X-API-Key.
var identifier = regexp.MustCompile(`^(?:[a-z]*(?:[A-Z][a-z]{2,})+|[A-Z]+(?:_[A-Z]+)+|[Xx]-.*)$`)

// looksRandom is stricter: it is also false of file names and most identifiers.
func looksRandom(word string) bool {
	if len(word) < 16 || !looksSecret(word) {
		return false
	}
	encoded := all(word, func(c byte) bool { return isWord(c) || isBase64(c) })
	varied := some(word, isLetter) && !all(word, isLower)
	slug := !some(word, isUpper) && strings.ContainsAny(word, "-_/")
	return encoded && varied && !slug && !isName(word)
}

// unlikeSetting is false of what configures a secret's use: a word, a number,
// a duration, a date, a path or a URL.
func unlikeSetting(word string) bool {
	if len(word) < 6 || !some(word, isLetter) || some(word, isSpace) {
		return false
	}
	short := len(word) < 8 && isLetter(word[0]) && some(word, isDigit)
	return short || looksSecret(word) || strings.ContainsAny(word, "!#$%^*")
}

var (
	// serial matches the names in capitals: INV-2025-000987654, ADDRESS_LINE2.
	serial = regexp.MustCompile(`^[A-Z]{1,12}\d*(?:[-_/](?:[A-Z]{1,12}\d*|\d+[A-Z]?))+$`)
	// nameWord is one word of a name in any other style.
	nameWord      = regexp.MustCompile(`[A-Za-z][a-z]{2,}|[Ii][dns]|[AaOo][tfn]|To|By|No`)
	unpronounced  = regexp.MustCompile(`(?i)^[^aeiouy]+$|[^aeiouy]{5}|^[^aeiouys][^aeiouyhlrw]|q[^u]|[jvwxz]{2}|aa|ii|uu|yy`)
	numberInsides = regexp.MustCompile(`\d[A-Za-z]`)
)

// isName is true of what a person or a counter made, such as billingAddressLine2:
// it falls into words and numbers, which random characters almost never do.
func isName(s string) bool {
	if serial.MatchString(s) {
		parts := strings.FieldsFunc(s, func(r rune) bool { return r == '-' })
		isLicenceKey := len(parts) >= 3 && len(s) == len(parts)*(len(parts[0])+1)-1 // groups of one length
		return !isLicenceKey
	}
	letters, vowels := count(s, isLetter), count(s, func(c byte) bool { return oneOf(c|0x20, "aeiou") })
	inWords, longWords := 0, 0
	for _, word := range nameWord.FindAllString(s, -1) {
		if unpronounced.MatchString(word) {
			continue
		}
		inWords += len(word)
		if len(word) >= 4 {
			longWords++
		}
	}
	divided := some(s, isUpper) && len(numberInsides.FindAllString(s, 2)) < 2 && !strings.ContainsAny(s, "+=")
	commonLetters := count(s, isUpper)*4 <= letters+1 && count(s, func(c byte) bool { return oneOf(c|0x20, "jqxz") })*7 <= letters
	return divided && commonLetters && longWords >= 2 && inWords*5 >= letters*4 && vowels*4 >= letters
}

func count(s string, class func(byte) bool) int {
	n := 0
	for i := range len(s) {
		if class(s[i]) {
			n++
		}
	}
	return n
}
