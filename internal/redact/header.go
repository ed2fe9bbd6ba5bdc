package redact

import (
	"regexp"
	"strings"
)

// parameters are the name=value lists of cookies and of signed headers.
var parameters = regexp.MustCompile(`^[\w.$-]+=(?:"[^"\n]*"|[;,][ \t]+[\w.$-]+=|[^\s"'])*`)

// headerValue keeps the scheme, which helps to see what went wrong.
func headerValue(s string, i int, kind label) span {
	end := i + skip(probe(s, i), 0, isWord)
	word := strings.ToLower(s[i:end])
	known := kind == headerLabel && schemes[word]
	if next := skip(s, end, isBlank); next > end && (known || !prose[word] && !looksSecret(s[i:end]) && looksSecret(wordAt(s, next))) {
		i = next
	}
	if n := strings.IndexByte(probe(s, i), '='); n > 0 && !some(s[i:i+n], isSpace) {
		if list := parameters.FindString(s[i:]); list != "" {
			return span{i, i + len(strings.TrimRight(list, ";,]})"))}
		}
	}
	if isQuote(at(s, i)) {
		return quoted(s, i)
	}
	value := wordAt(s, i)
	if isRemark(value, at(s, i+len(value))) || !looksSecret(value) && (!known || at(s, i) == '<' || schemes[strings.ToLower(value)]) {
		return span{}
	}
	return bareValue(s, i, false)
}

// schemeSecret reads what follows "Bearer" or "Basic" outside a header.
func schemeSecret(s string, scheme span) span {
	i := scheme.end
	if at(s, i) == ':' || at(s, i) == '=' || at(s, i) == '+' {
		i++
	}
	if i = skip(s, i, isBlank); i == scheme.end {
		return span{}
	}
	if isQuote(at(s, i)) {
		i++
	}
	word := wordAt(s, i)
	name, _, _ := strings.Cut(word, "=")
	if challengeParameters[name] || at(s, i) == '<' {
		return span{}
	}
	encoded := all(word, isBase64) && len(word) >= 8 && (some(word[1:], isUpper) && some(word, isLower) || strings.HasSuffix(word, "="))
	noWord := len(word) >= 4 && some(word, isDigit) || len(word) >= 8 && !all(word, isLetter)
	if encoded || looksSecret(word) || noWord && scheme.of(s) != "Basic" {
		return bareValue(s, i, false)
	}
	return span{}
}

var challengeParameters = set(`realm error error_description scope charset resource_metadata authorization_uri`)

// userAndPassword reads the argument of curl's -u.
func userAndPassword(s string, i int) span {
	i = skip(s, i, func(c byte) bool { return isBlank(c) || isQuote(c) || c == '=' })
	if word := wordAt(s, i); strings.IndexByte(probe(s, i), ':') > 0 && strings.IndexByte(probe(s, i), ':') <= len(word) && some(word, isLetter) {
		return bareValue(s, i, false)
	}
	return span{}
}
