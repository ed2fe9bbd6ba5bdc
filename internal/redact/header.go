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
	next := skip(s, end, isBlank)
	// A plain word before a secret is a scheme that the list lacks.
	unlisted := next > end && !prose[word] && !looksSecret(s[i:end]) && looksSecret(wordAt(s, next))
	if known && next > end || unlisted {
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
	// After a known scheme any word is the secret, but for "Bearer <token>" and "Bearer token".
	isExample := at(s, i) == '<' || schemes[strings.ToLower(value)]
	secret := looksSecret(value) || known && !isExample
	if !secret || isRemark(value, at(s, i+len(value))) {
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
	i = skip(s, i, isBlank)
	if i == scheme.end {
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
	encoded := all(word, isBase64) && len(word) >= 8 && (mixedCase(word) || strings.HasSuffix(word, "="))
	noWord := len(word) >= 4 && some(word, isDigit) || len(word) >= 8 && !all(word, isLetter)
	oddToken := noWord && scheme.of(s) != "Basic" // which also starts sentences, and whose secret is always encoded
	if encoded || oddToken || looksSecret(word) {
		return bareValue(s, i, false)
	}
	return span{}
}

var challengeParameters = set(`realm error error_description scope charset resource_metadata authorization_uri`)
