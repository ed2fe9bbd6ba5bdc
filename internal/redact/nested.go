package redact

import (
	"cmp"
	"regexp"
	"strings"
)

// These rules find a secret that is nested under its label, as in
// {"password":{"value":"…"}}, in any notation.

// A nest is the stretch of text that a credential's name holds.
type nest struct {
	end  int
	kind label
}

var (
	// bracketStart leads from a name to a bracket: JSON's ": {", Go's ":&T{" or ":map[", a call's "(".
	bracketStart = regexp.MustCompile(`^["']?[ \t]*(?:(?:=>|[:=])\s*(?:map\[string\]interface \{\}|map\[string\])?[&*\w.]*)?[{(\[]`)
	blockStart   = regexp.MustCompile(`^["']?:[ \t]*\r?\n`)
	elementStart = regexp.MustCompile(`^(?: [^<>]*[^<>/])?>\s*<\w`)
	// phpContainer leads to the bracket of an array or an object in print_r, var_dump and var_export.
	phpContainer = regexp.MustCompile(`^["']?\]? ?=>\s*(?:[Aa]rray|[\w\\]+ Object|object\([\w\\]+\)#\d+)\s*(?:\(\d+\) \{|\()`)
	// tableStart ends the heading of a table in TOML or of a section in an INI file.
	tableStart = regexp.MustCompile(`^(?:\.[\w.-]+)?\]\]?\r?\n`)
	// secretHolder names what holds nothing but secrets, unlike "auth" and "pin".
	secretHolder = regexp.MustCompile(`(?i)(?:tokens?|secrets|passwords|keys|credentials|creds)$`)
	// memberEnd follows the name of a member, and no word of a sentence.
	memberEnd = regexp.MustCompile(`^["']?\]?[ \t]*[:=>]`)

	// holdingMembers have the secret itself, as those named by variantWords do.
	holdingMembers = set(`values data content default input given received submitted confirm confirmation`)
	// describingMembers have a fact about it, as those named by aboutWords do.
	describingMembers = set(`code codes errors messages msg detail details description title rule rules constraint
		keyword validator pattern provider strength user username`)
)

// memberLabel is the label of a member that stands under a credential's name. It is
// what the two names would mean as one: "value" under "password" is password_value.
func memberLabel(outer label, member string) label {
	kind := labelOf("password_" + member)
	switch lower := strings.ToLower(member); {
	case outer < tokenLabel, describingMembers[lower]:
		return noLabel
	case kind == passwordLabel, holdingMembers[lower]:
		return min(outer, passwordLabel)
	case kind == innerLabel && outer >= keyLabel: // under such a name, even a plain word in quotes may be the secret
		return tokenLabel
	}
	return kind
}

// outerLabel is the label that a name passes on to its members.
func outerLabel(name string, kind label) label {
	if kind == tokenLabel && secretHolder.MatchString(name) {
		return keyLabel
	}
	return kind
}

// secretOfMember finds the secret after a name that stands in the nest.
func (n nest) secretOfMember(s string, name span) span {
	isNamespace := oneOf(at(s, name.start-1), "</") && at(s, name.end) == ':'
	if name.start >= n.end || isNamespace || !memberEnd.MatchString(probe(s, name.end)) {
		return span{}
	}
	kind := memberLabel(n.kind, name.of(s))
	// The colon of "repo:read" in quotes, or of token.go:118, follows no member.
	inWord := at(s, name.end) == ':' && (isQuote(at(s, name.start-1)) || at(s, name.start-1) == '.')
	if kind == noLabel || kind == tokenLabel && inWord {
		return span{}
	}
	if kind == tokenLabel && holdsWord(s, name) {
		kind = keyLabel
	}
	value := valueOf(s, name, kind)
	if value.end <= value.start || !kind.covers(value.of(s)) || isDiagnosis(s, name, value, kind) {
		return span{}
	}
	return value
}

// enter returns the nest that holds after a name. Inside a nest only a stronger label
// begins another, so that no text is searched for its end more than a few times.
func (n nest) enter(s string, name span, kind label) nest {
	kind = outerLabel(name.of(s), kind)
	if kind < tokenLabel || name.start < n.end && kind <= n.kind {
		return n
	}
	end := nestEnd(s, name)
	if end == name.end {
		return n
	}
	return nest{end: max(end, n.end), kind: kind}
}

// nestEnd is where all that a name holds ends. A nest that was cut off ends with the text.
func nestEnd(s string, name span) int {
	after := probe(s, name.end)
	if opening := cmp.Or(phpContainer.FindString(after), bracketStart.FindString(after)); opening != "" {
		return bracketEnd(s, name.end+len(opening))
	}
	switch {
	case blockStart.MatchString(after):
		return blockEnd(s, name)
	case oneOf(at(s, name.start-1), "[.") && tableStart.MatchString(after):
		table, _, _ := strings.Cut(s[name.end:], "\n[")
		return name.end + len(table)
	case oneOf(at(s, name.start-1), "<:") && elementStart.MatchString(after):
		inside, _, _ := strings.Cut(s[name.end:], name.of(s)+">")
		return name.end + len(inside)
	case at(after, 0) == '.' && isLetter(at(after, 1)): // password.value=…
		return skip(s, name.end, func(c byte) bool { return isWord(c) || c == '.' })
	}
	return name.end
}

// bracketEnd is the end of the brackets whose inside starts at i.
func bracketEnd(s string, i int) int {
	for depth := 1; depth > 0 && i < len(s); i++ {
		switch c := s[i]; {
		case isQuote(c) && !isAlnum(s[i-1]):
			i = quoted(s, i).end
		case oneOf(c, "{(["):
			depth++
		case oneOf(c, "})]"):
			depth--
		}
	}
	return i
}

// blockEnd is the end of the lines that YAML puts under a name: those that are indented
// further, and the items of a list.
func blockEnd(s string, name span) int {
	lineStart := strings.LastIndexByte(s[:name.start], '\n') + 1
	indent := skip(s, lineStart, func(c byte) bool { return isBlank(c) || c == '-' }) - lineStart
	end := name.end + strings.IndexByte(s[name.end:], '\n') + 1
	for line := range strings.Lines(s[end:]) {
		ownIndent := skip(line, 0, isBlank)
		isItem := ownIndent == indent && strings.HasPrefix(line[ownIndent:], "- ")
		if ownIndent <= indent && !isItem && !all(line, isSpace) {
			break
		}
		end += len(line)
	}
	return end
}

// labelAt is the label of the value at a JSON Pointer, which may stand under a credential's name.
func labelAt(pointer string) label {
	outer, kind := noLabel, noLabel
	for step := range strings.SplitSeq(pointer, "/") {
		if all(step, isDigit) {
			continue // an item of a list has the list's label
		}
		own := labelOf(step)
		kind = max(own, memberLabel(outer, step))
		outer = max(outer, outerLabel(step, own))
	}
	return kind
}
