package redact

import (
	"regexp"
	"strings"
)

// maxProbe bounds the look at a value that may prove to be no secret, which
// keeps the scan linear.
const maxProbe = 200

var (
	datelike = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)
	// parameters are the name=value lists of cookies and of signed headers.
	parameters = regexp.MustCompile(`^[\w.$-]+=(?:"[^"\n]*"|[;,][ \t]+[\w.$-]+=|[^\s"'])*`)
)

// labelled finds the secrets that follow a name for one.
func labelled(s string) []span {
	var spans []span
	previous := span{-2, -2}
	for i := 0; i < len(s); {
		if !isWord(s[i]) {
			i++
			continue
		}
		name := span{i, skip(s, i, isWord)}
		i = name.end
		if secret := secretAfter(s, name, previous); secret.end > secret.start {
			if !strings.HasPrefix(s[secret.start:], Mask) {
				spans = append(spans, secret)
			}
			i = secret.end
		}
		previous = name
	}
	return spans
}

func secretAfter(s string, name, previous span) span {
	word := s[name.start:name.end]
	switch {
	case strings.EqualFold(word, "bearer"), word == "Basic":
		return schemeSecret(s, name)
	case word == "-u" || word == "--user":
		return userAndPassword(s, name.end)
	case word == "code" && inQuery(s, name): // an OAuth grant, unless it is short
		if value := bareValue(s, name.end+1, true); value.end-value.start >= 16 {
			return value
		}
	}
	kind := labelOf(word)
	if kind == noLabel {
		return span{}
	}
	if previous.end == name.start-1 && oneOf(s[previous.end], " .") && all(word, isLetter) {
		if joint := labelOf(s[previous.start:name.end]); kind <= tokenLabel {
			kind = joint // "API key", but also "primary key"
		}
	}
	if kind == maybeLabel && (inQuery(s, name) || strings.HasSuffix(word, "_KEY")) {
		kind = keyLabel
	}
	if kind == noLabel || word == "PWD" && strings.HasPrefix(s[name.end:], "=/") || word == "PASS" && at(s, name.end) == ':' {
		return span{}
	}
	return valueOf(s, name, kind)
}

func inQuery(s string, name span) bool {
	return oneOf(at(s, name.start-1), "?&") && at(s, name.end) == '='
}

// valueOf finds the secret after a name, by what stands between the two.
func valueOf(s string, name span, kind label) span {
	i := name.end
	if at(s, i) == '>' && oneOf(at(s, name.start-1), "<:") && kind > maybeLabel {
		return elementText(s, i+1)
	}
	if isQuote(at(s, i)) {
		i++
	}
	if at(s, i) == ']' { // user[password]=…
		i++
	}
	i = skip(s, i, isBlank)
	switch {
	case strings.HasPrefix(s[i:], "=>"), strings.HasPrefix(s[i:], ":="), strings.HasPrefix(s[i:], "=="):
		return assigned(s, skip(s, i+2, isBlank), name, kind)
	case at(s, i) == '=' && i == name.end:
		return assigned(s, i+1, name, kind)
	case at(s, i) == '=':
		return assigned(s, skip(s, i+1, isBlank), name, kind)
	case at(s, i) == ':' && at(s, name.start-1) != '/' && at(s, i+1) != ':': // not "/etc/passwd: denied"
		return stated(s, skip(s, i+1, isBlank), kind)
	case i > name.end && strings.HasPrefix(s[name.start:], "--") && kind > maybeLabel && at(s, i) != '-':
		return stated(s, i, kind)
	case i > name.end:
		return mentioned(s, i, kind, s[name.start:name.end])
	}
	return span{}
}

// assigned reads the value of name=value, which is a secret whatever it looks like.
func assigned(s string, i int, name span, kind label) span {
	switch {
	case kind == maybeLabel || kind >= headerLabel || isQuote(at(s, i)) && !inQuery(s, name) || at(s, i) == '[':
		return stated(s, i, kind)
	case at(s, i) == '{': // ODBC
		return span{i, min(skip(s, i, func(c byte) bool { return c != '}' && c != '\n' })+1, len(s))}
	case isQuote(at(s, i)) && isAlnum(at(s, i+1)):
		return quoted(s, i)
	case at(s, skipBack(s, name.start, isBlank)-1) == ';': // a connection string, whose values may hold spaces
		if n := strings.IndexAny(probe(s, i), ";\n\""); n >= 0 && s[i+n] == ';' {
			return span{i, max(i+n, bareValue(s, i, false).end)}
		}
	}
	return bareValue(s, i, inQuery(s, name))
}

// stated reads the value of "name: value", which may be a remark instead.
func stated(s string, i int, kind label) span {
	listed := at(s, i) == '[' && !strings.HasPrefix(s[i:], Mask)
	if listed {
		i = skip(s, i+1, isBlank)
		if strings.HasPrefix(s[i:], `]string{`) { // Go's %#v
			i += len(`]string{`)
		}
	}
	if at(s, i) == 'b' && isQuote(at(s, i+1)) { // Python's bytes
		i++
	}
	if isQuote(at(s, i)) {
		head := quoted(probe(s, i), 0).of(probe(s, i))
		first, _, isPhrase := strings.Cut(head, " ")
		remark := isPhrase && kind < headerLabel && prose[strings.ToLower(first)] && (listed || kind != passwordLabel)
		if remark || kind == maybeLabel && !looksRandom(head) || kind == tokenLabel && len(head) < 3 {
			return span{}
		}
		return quoted(s, i)
	}
	if kind >= headerLabel {
		return headerValue(s, i, kind)
	}
	word := bareValue(probe(s, i), 0, false).of(probe(s, i))
	if schemes[strings.ToLower(word)] && !prose[strings.ToLower(word)] {
		return headerValue(s, i, headerLabel)
	}
	switch remark := isRemark(word, at(s, i+len(word))); {
	case kind == maybeLabel && looksRandom(word),
		kind == tokenLabel && !remark && (looksSecret(word) || len(word) >= 3 && some(word, isDigit) && !isBlank(at(s, i+len(word)))),
		kind > tokenLabel && !remark:
		return bareValue(s, i, false)
	}
	return span{}
}

// mentioned reads a value that follows its name in a sentence.
func mentioned(s string, i int, kind label, name string) span {
	for range 3 {
		end := skip(probe(s, i), 0, isLetter) + i
		if !fillers[strings.ToLower(s[i:end])] || !oneOf(at(s, end), " :") {
			break
		}
		if s[end] == ':' {
			return stated(s, skip(s, end+1, isBlank), min(kind, tokenLabel))
		}
		i = skip(s, end, isBlank)
	}
	if oneOf(at(s, i), "([") && !strings.HasPrefix(s[i:], Mask) {
		i++
	}
	read := func(s string, i int) span { return bareValue(s, i, false) }
	if isQuote(at(s, i)) {
		read = quoted
	}
	word := read(probe(s, i), 0).of(probe(s, i))
	secret := looksSecret(word)
	switch {
	case kind == maybeLabel, strings.EqualFold(name, "secret") && !some(word, isUpper): // often a resource's name
		secret = looksRandom(word)
	case kind == passwordLabel:
		secret = secret || isQuote(at(s, i)) || len(word) >= 5 && some(word, isDigit) && some(word, isLetter)
	}
	if !secret {
		return span{}
	}
	return read(s, i)
}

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
	if encoded || s[scheme.start:scheme.end] != "Basic" && (looksSecret(word) || len(word) >= 4 && some(word, isDigit)) {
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
