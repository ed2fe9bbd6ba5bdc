package redact

import (
	"regexp"
	"strings"
)

// These rules label the value of a record that names a credential in another
// member, in any order: {"value":"…","msg":"too short","field":"password"}.

var (
	valueNames = set(`value input rejectedvalue rejected_value parametervalue`)
	// namingMember captures the field that a record is about, which is the last step of a path.
	namingMember = regexp.MustCompile(`(?i)(?:name|field|key|path|param|property|pointer|loc)["']?\s*(?:=>|[:=>])\s*` +
		`(?:\[(?:[^\[\]]*,)?\s*)?["']?[\w./#-]*?([\w-]+)(?:["'<,\]\r\n]|\s*$| \w+[:=])`)
	// recordEdge is a brace, or the start of an item in YAML.
	recordEdge = regexp.MustCompile(`[{}]|(?:^|\s)- `)
)

// recordLabel is the label that the other members of its record give to a member such as "value".
func recordLabel(s string, member span) label {
	lead := memberEnd.FindString(probe(s, member.end))
	if lead == "" || at(s, member.start-1) == '/' {
		return noLabel
	}
	earlier, rest := s[max(member.start-maxProbe, 0):member.start], probe(s, endOfMember(s, member.end+len(lead)))
	if !namesCredential(earlier) && !namesCredential(rest) { // far quicker than the patterns
		return noLabel
	}
	pieces := recordEdge.Split(earlier, -1)
	before := namingMember.FindAllStringSubmatch(pieces[len(pieces)-1], -1)
	names := append(before, namingMember.FindAllStringSubmatch(recordEdge.Split(rest, 2)[0], -1)...)
	if len(pieces) == 1 && len(names) > 0 {
		// Nothing parts this record from the next, so only the nearest name counts.
		names = names[max(len(before)-1, 0):][:1]
	}
	kind := noLabel
	for _, name := range names {
		if Field(name[1]) {
			kind = max(kind, outerLabel(name[1], labelOf(name[1])))
		}
	}
	return kind
}

func namesCredential(s string) bool {
	for word := range words(s) {
		if Field(word.of(s)) {
			return true
		}
	}
	return false
}

// endOfMember passes over the value at i if it is in quotes or brackets, where a brace ends no record.
func endOfMember(s string, i int) int {
	s = s[:min(i+longestValue, len(s))]
	i = len(s) - len(strings.TrimLeft(s[i:], "> \t"))
	switch {
	case isQuote(at(s, i)):
		return quoted(s, i).end
	case oneOf(at(s, i), "{["):
		return bracketEnd(s, i+1)
	}
	return i
}
