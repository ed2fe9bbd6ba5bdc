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
	tally = regexp.MustCompile(`(?i)\b(?:fail|failed|skip|total)[=:] ?\d`)
	// clause is two plain words. A secret is followed by others: "swordfish was refused".
	clause     = regexp.MustCompile(`^([A-Za-z][a-z]{1,13}) ([a-z]+)\b`)
	afterValue = set(`was for and with from rejected refused`)
	openers    = set(`environment variable passwords contain include neither either there lookup parse`)
	inflected  = regexp.MustCompile(`^\w{4,}(?:ed|ing|tion|sion|ly)$`)
	// operation ends where the label starts in an error's context, as in "read the secret: …".
	operation = regexp.MustCompile(`(?i)\b(?:read|load|get|fetch|retriev|resolv|pars|decod|decrypt|encrypt|refresh|rotat|stor|sav|writ|creat|delet)` +
		`(?:e|t?ing)? (?:the )?(?:\w+ )?$`)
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

// startsSentence reports whether the text after "label: " is a sentence about the secret.
func startsSentence(text, beforeLabel string, kind label) bool {
	pair := clause.FindStringSubmatch(text)
	switch {
	case pair == nil:
		return quantity.MatchString(text)
	case afterValue[pair[2]]:
		return false
	case kind == passwordLabel: // it may be any word
		return openers[strings.ToLower(pair[1])]
	}
	return openers[strings.ToLower(pair[1])] || inflected.MatchString(pair[1]) || operation.MatchString(beforeLabel)
}
