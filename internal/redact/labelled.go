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
	// notArgument is a separator, a usage line's <KEY>, or the name of the next member.
	notArgument = regexp.MustCompile(`^(?:[=:]|<[A-Za-z_-]+>|["']value["']:)`)
	forOwner    = regexp.MustCompile(`^for (?:user )?\S+(?::| is| was) `)
	// wordMember follows a name whose whole value is one word, as in YAML and Go's %+v.
	wordMember = regexp.MustCompile(`^(?::[A-Za-z]{4,}(?:[ ,}\]]|$)|["']?: [A-Za-z]{4,}(?:\r?\n|$| ?[}\]]|, \w+:))`)
	// stringList follows a name that holds a list of texts, where "tokens" are no count.
	stringList = regexp.MustCompile(`^["']?\s*(?:=>|[:=])\s*(?:\[\s*["']|\n *- \w+(?:\s|$))`)
	// phpType stands between a name and its value in PHP's var_dump and serialize.
	phpType = regexp.MustCompile(`^(?:"\]=>\s*string\(\d+\) |";s:\d+:)`)
)

// labelled finds the secrets that a name gives away.
func labelled(s string) []span {
	var spans []span
	var around nest
	previous, furthest := span{-2, -2}, span{}
	for name := range words(s) {
		if furthest.start <= name.start && name.start < furthest.end {
			continue // a word inside a secret is no label
		}
		kind := labelInPlace(s, name, previous)
		secret := secretOf(s, name, previous, kind)
		if secret.end <= secret.start {
			secret = around.secretOfMember(s, name)
		}
		around = around.enter(s, name, kind)
		if secret.end > secret.start && !strings.HasPrefix(s[secret.start:], Mask) {
			spans = append(spans, secret)
		}
		if secret.end > furthest.end {
			furthest = secret
		}
		previous = name
	}
	return spans
}

func secretOf(s string, name, previous span, kind label) span {
	word := name.of(s)
	if word[0] == '-' {
		if secret := shortFlagSecret(s, name); secret.end > secret.start {
			return secret
		}
	}
	switch {
	case strings.HasSuffix(s[:name.start], "token_type="): // a scheme that nothing follows
		return span{}
	case strings.EqualFold(word, "bearer"), word == "Basic":
		return schemeSecret(s, name)
	case strings.EqualFold(word, "by") && previous.start >= 0 && strings.EqualFold(previous.of(s), "identified"):
		return mentioned(s, skip(s, name.end, isBlank), passwordLabel, word)
	case word == "code" && inQuery(s, name): // an OAuth grant, unless it is short
		if value := bareValue(s, name.end+1, true); value.end-value.start >= 16 {
			return value
		}
	}
	if kind == noLabel {
		return span{}
	}
	if kind == tokenLabel && holdsWord(s, name) {
		kind = keyLabel
	}
	if value := valueOf(s, name, kind); value.end > value.start {
		if isDiagnosis(s, name, value, kind) {
			return span{}
		}
		return value
	}
	kind = max(kind, indexLabel(word))
	if kind == maybeLabel {
		return span{}
	}
	return valueApart(s, name, kind)
}

// holdsWord reports whether a name is a member of structured text with one word for its value.
// In "unexpected token: comma" and "login: auth: throttled" it is a part of a sentence.
func holdsWord(s string, name span) bool {
	member := wordMember.FindString(probe(s, name.end))
	if member == "" {
		return false
	}
	before := at(s, skipBack(s, name.start, isBlank)-1)
	endsChain := before == ':' && name.end+len(member) == len(s)
	return isLetter(member[1]) || !isAlnum(before) && !endsChain
}

// labelInPlace is the label of a name, given what stands around it.
func labelInPlace(s string, name, previous span) label {
	word := name.of(s)
	switch lower := strings.ToLower(word); {
	case valueNames[lower]:
		return recordLabel(s, name)
	case strings.HasSuffix(lower, "tokens") && stringList.MatchString(probe(s, name.end)):
		return labelOf(word[:len(word)-1])
	}
	kind := labelOf(word)
	directory := word == "PWD" && strings.HasPrefix(s[name.end:], "=/")
	testResult := word == "PASS" && at(s, name.end) == ':'
	inARN := word == "secret" && at(s, name.start-1) == ':' && strings.Contains(s[max(name.start-maxName, 0):name.start], ":secretsmanager:")
	// One that is looked up or captured is a payment's, and what follows is its id.
	ofPayment := word == "authorization" && previous.start >= 0 && previous.end == name.start-1 &&
		recordWords[strings.ToLower(previous.of(s))] && at(s, name.end) != '='
	if kind == noLabel || directory || testResult || inARN || ofPayment {
		return noLabel
	}
	if kind <= tokenLabel && previous.end == name.start-1 && oneOf(s[previous.end], " .") && all(word, isLetter) {
		kind = labelOf(s[previous.start:name.end]) // "API key", but also "primary key"
	}
	if kind == maybeLabel && (inQuery(s, name) || strings.HasSuffix(word, "_KEY")) {
		return keyLabel
	}
	return kind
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
	if typed := phpType.FindString(probe(s, i)); typed != "" {
		return stated(s, i+len(typed), kind)
	}
	if phpContainer.MatchString(probe(s, i)) {
		return span{} // Its members are read as a nest.
	}
	isFlag := s[name.start] == '-'
	isTuple := at(s, name.start-2) == '(' && kind > maybeLabel && isQuote(at(s, i))
	if next := argumentAfter(s, name); next > i && (isFlag || isTuple && isQuote(at(s, next)) && s[i+1] == ',') {
		if value := argument(s, next, name, kind); value.end > value.start {
			return value
		}
	}
	if isQuote(at(s, i)) {
		i++
	}
	i += skip(probe(s, i), 0, func(c byte) bool { return oneOf(c, "[]*") }) // user[password]=…, **password**: …
	i = skip(s, i, isBlank)
	switch {
	case strings.HasPrefix(s[i:], "=>"), strings.HasPrefix(s[i:], ":="), strings.HasPrefix(s[i:], "=="):
		return assigned(s, skip(s, i+2, isBlank), name, kind)
	case at(s, i) == '=' && i == name.end:
		return assigned(s, i+1, name, kind)
	case at(s, i) == '=':
		return assigned(s, skip(s, i+1, isBlank), name, kind)
	case at(s, i) == ':' && at(s, name.start-1) != '/' && at(s, i+1) != ':': // not "/etc/passwd: denied"
		if end := skip(s, i+1, func(c byte) bool { return c == '*' || c == '_' }); end <= i+3 && isBlank(at(s, end)) {
			i = end - 1 // **password:** …
		}
		next := skip(s, i+1, isSpace)
		if at(s, next) == '{' && strings.EqualFold(name.of(s), "credentials") {
			return span{next + 1, skip(s, next, func(c byte) bool { return c != '}' })}
		}
		if !all(s[i+1:next], isBlank) && !isQuote(at(s, next)) && !looksSecret(wordAt(s, next)) {
			return span{} // the next line is about something else
		}
		return stated(s, next, kind)
	case i > name.end:
		return mentioned(s, i, kind, s[name.start:name.end])
	}
	return span{}
}

// argument reads the value at i of a flag or a tuple.
func argument(s string, i int, name span, kind label) span {
	inList := isQuote(at(s, name.end))
	anotherFlag := at(s, i) == '-' || inList && strings.HasPrefix(s[min(i+1, len(s)):], "--")
	// A quoted flag before bare words is one that a sentence names.
	named := inList && !isQuote(at(s, i))
	if anotherFlag || named || notArgument.MatchString(probe(s, i)) {
		return span{}
	}
	if word := name.of(s); kind == tokenLabel && (word == "--pass" || word == "--token") {
		kind = keyLabel // as flags, these words have no other use
	}
	return stated(s, i, kind)
}

// assigned reads the value of name=value, which is a secret whatever it looks like.
func assigned(s string, i int, name span, kind label) span {
	inQuotes := isQuote(at(s, i)) && !inQuery(s, name) // in a query, the quote may close the URL
	if variable := name.of(s); kind == innerLabel && !some(variable, isLower) && strings.Contains(variable, "PASSWORD") {
		if value := valueAt(s, i); some(value.of(s), isLetter) && at(s, value.start) != '/' {
			return value // a person's password may be a plain word
		}
	}
	switch {
	case strings.HasPrefix(s[i:], "Bearer "), strings.HasPrefix(s[i:], "Basic "):
		return headerValue(s, i, headerLabel)
	case kind <= innerLabel, kind >= headerLabel, inQuotes, at(s, i) == '[':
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
		i = skip(s, i+1, isSpace)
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
		// A password may be a phrase, but a list of phrases is a field's errors.
		mayBeRemark := kind < headerLabel && (listed || kind != passwordLabel)
		remark := mayBeRemark && isPhrase && prose[strings.ToLower(first)]
		ordinary := kind == maybeLabel && !looksRandom(head) || kind == innerLabel && !unlikeSetting(head)
		syntax := kind == tokenLabel && len(head) < 3 // unexpected token: "}"
		if remark || ordinary || syntax {
			return span{}
		}
		if listed {
			return quotedList(s, i)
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
	next := at(s, i+len(word))
	secret := !isRemark(word, next)
	switch kind {
	case maybeLabel:
		secret = looksRandom(word)
	case innerLabel:
		secret = unlikeSetting(word)
	case tokenLabel:
		code := len(word) >= 3 && some(word, isDigit) && !isBlank(next) // a count would have a noun after it
		secret = secret && (code || looksSecret(word))
	}
	if !secret {
		return span{}
	}
	return bareValue(s, i, false)
}

// mentioned reads a value that follows its name in a sentence.
func mentioned(s string, i int, kind label, name string) span {
	if owner := forOwner.FindString(probe(s, i)); owner != "" {
		i += len(owner)
	}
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
	word := valueAt(probe(s, i), 0).of(probe(s, i))
	secret := looksSecret(word)
	switch {
	case kind <= innerLabel, strings.EqualFold(name, "secret") && !some(word, isUpper): // often a resource's name
		secret = looksRandom(word)
	case kind == passwordLabel:
		noWord := len(word) >= 5 && some(word, isDigit) && some(word, isLetter)
		secret = secret || noWord || isQuote(at(s, i))
	}
	if !secret {
		return span{}
	}
	return valueAt(s, i)
}
