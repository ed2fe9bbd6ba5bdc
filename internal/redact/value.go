package redact

import (
	"regexp"
	"strings"
)

func (found span) of(s string) string { return s[found.start:found.end] }

func probe(s string, i int) string { return s[min(i, len(s)):min(i+maxProbe, len(s))] }

// wordAt is the start of the unquoted value at i.
func wordAt(s string, i int) string { return bareValue(probe(s, i), 0, false).of(probe(s, i)) }

// quoted is the inside of the quotes that open at i, or the rest of the line
// if they never close.
func quoted(s string, i int) span {
	end := i + 1
	for end < len(s) && s[end] != '\n' {
		switch {
		case s[end] == '\\', s[end] == s[i] && at(s, end+1) == s[i] && end > i+1: // an escaped or doubled quote
			end++
		case s[end] == s[i]:
			return span{i + 1, end}
		}
		end++
	}
	return span{i + 1, min(end, len(s))}
}

// bareValue is the unquoted value at i. A password may hold any punctuation,
// so only what plainly starts something else ends it.
func bareValue(s string, i int, query bool) span {
	if strings.HasPrefix(s[i:], Mask) {
		return span{i, i + len(Mask)}
	}
	end := i
	for end < len(s) && !endsValue(s, end, query) {
		end++
	}
	for end > i && oneOf(s[end-1], `.,:;)]}>\`) {
		end--
	}
	return span{i, end}
}

func endsValue(s string, i int, query bool) bool {
	switch c := s[i]; c {
	case '"', '\'', '`':
		return !isAlnum(at(s, i+1)) || c == '"' && query
	case '<':
		return at(s, i+1) == '/' || strings.HasPrefix(s[i:], "<br")
	case '&', ';', ',':
		next := at(s, skip(s, i+1, isWord))
		nextParameter := c == '&' && query || next == '='
		nextClause := c == ';' && next == ' '
		nextMember := c == ',' && (next == ':' || next == '"')
		return nextParameter || nextClause || nextMember
	default:
		return isSpace(c)
	}
}

// quotedList is the inside of the strings that follow one another from i on.
func quotedList(s string, i int) span {
	list := quoted(s, i)
	for at(s, list.end+1) == ',' {
		next := skip(s, list.end+2, isSpace)
		if at(s, next) != s[i] {
			break
		}
		list.end = quoted(s, next).end
	}
	return list
}

// elementText is the text of an XML element, if the element is closed.
func elementText(s string, i int) span {
	if strings.HasPrefix(s[i:], "<![CDATA[") {
		i += len("<![CDATA[")
		return span{i, skip(s, i, func(c byte) bool { return c != ']' })}
	}
	end := skip(s, i, func(c byte) bool { return c != '<' })
	if at(s, end+1) != '/' {
		return span{}
	}
	return span{i, end}
}

// isRemark tells a word about a secret from the secret. next follows the word.
func isRemark(word string, next byte) bool {
	if !some(word, func(c byte) bool { return isAlnum(c) || c >= 0x80 }) {
		return true // empty, or already masked with stars
	}
	structure := word[0] == '{' || word == "<nil"
	nextLabel := next == ':' && all(word, isLetter)
	return structure || nextLabel || prose[strings.ToLower(word)]
}

// looksSecret is true of what is no word, number, date, path or URL.
func looksSecret(word string) bool {
	location := at(word, 0) == '/' || strings.Contains(word, "://")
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
	return encoded && varied && !slug
}
