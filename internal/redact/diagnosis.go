package redact

import (
	"regexp"
	"strings"
)

var (
	// quantity starts a remark such as "12 characters at least".
	quantity = regexp.MustCompile(`^\d{1,4}(?:\+|[-–]\d+)? (?:or|to|of|more|failed|char|character|digit|bit|bits|days|[a-z]{4,}s)\b`)
	// requirement is a remark even in quotes, where a password may be a phrase.
	requirement = regexp.MustCompile(`^(?i:(?:must|should|cannot) (?:be|not|have|contain|match) |is (?:required|too )|(?:at least )?\d+ characters)`)
	// tally stands beside a count of passed checks.
	tally    = regexp.MustCompile(`(?i)\b(?:fail|failed|skip|total)[=:] ?\d`)
	notFound = regexp.MustCompile(`^["']? (?:(?:was )?not found|does not exist|already exists)`)
)

// isDiagnosis reports whether what stands in a secret's place says something
// about the failure instead: a state, a count, a sentence or a thing's name.
func isDiagnosis(s string, name, value span, kind label) bool {
	word, text := strings.ToLower(name.of(s)), value.of(s)
	before, after := s[max(name.start-maxName, 0):name.start], probe(s, value.end)
	bare := !isQuote(at(s, value.start-1))
	switch {
	case bare && states[strings.ToLower(text)], requirement.MatchString(text):
		return true
	case kind == tokenLabel && all(text, isDigit):
		return len(text) <= 2 || word == "pass" && tally.MatchString(before+after)
	case word == "token" && strings.HasSuffix(strings.ToLower(before), "unexpected "): // a parser's token
		return isName(text) || len(text) < 16 && all(strings.TrimRight(text, "0123456789"), isLetter)
	case strings.HasSuffix(s[:value.start], ": "):
		return startsSentence(probe(s, value.start), before, kind)
	}
	return word == "secret" && isName(text) && notFound.MatchString(after)
}
