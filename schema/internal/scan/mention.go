package scan

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// decoration is what may stand between a value and the sentence around it.
const decoration = " \t`*\"'“”$"

var (
	// Words after which a value is a sample, wherever the sentence ends.
	sampleWords = regexp.MustCompile(`(?i)\b(?:e\.g\.,?|for (?:example|instance),?|such as|instead of|rather than|not)$`)
	// Words that say outright that the answer follows.
	answerWords = regexp.MustCompile(`(?i)\b(?:(?:answer|result|output) is|here(?: is|'s| are) [\w ]+)$`)
	// Words with which a sentence goes on only to give a reason, or to be polite.
	supportingWords = []string{"as", "because", "since", "based", "per", "hope", "let", "where", "with", "for", "in"}
	// Words with which an aside takes a value back.
	denial = regexp.MustCompile(`(?i)\b(?:not?|none|neither|never|cannot|but|however|though|wrong|incorrect|invalid|example|sample|format|guess|maybe|or)\b|n['’]t\b`)
)

// isMentioned reports whether a sentence goes on after the value, and so may
// deny it: The tags on offer are ["red"], but none fits.
func (s *scanner) isMentioned(c *Candidate) bool {
	if s.fills(c) {
		return false
	}
	before := strings.TrimRight(s.text[max(0, c.Start-reach):c.Start], decoration)
	last, _ := utf8.DecodeLastRuneInString(before)
	inSentence := unicode.In(last, unicode.Letter, unicode.Digit) || strings.ContainsRune(",(，", last)
	if sampleWords.MatchString(before[max(0, len(before)-len(" for instance,")):]) {
		return true
	}

	after := strings.TrimLeft(s.ahead(c.End, reach), decoration+")")
	if strings.HasPrefix(after, "?") {
		return true // Did you mean ["red"]?
	}
	rest := strings.TrimLeft(after, decoration+",;(—–-，、")
	word := rest[:len(rest)-len(strings.TrimLeftFunc(rest, unicode.IsLetter))]
	first, _ := utf8.DecodeRuneInString(word)
	switch {
	case word == "":
		// In "for x in [3, 1]:" and "Given [3, 1]:" the rest is yet to come.
		return inSentence && strings.HasPrefix(after, ":")
	case unicode.IsUpper(first):
		// A new sentence may follow with no full stop, but not after a comma.
		return inSentence && strings.HasPrefix(after, ",")
	}
	isStated := !inSentence || answerWords.MatchString(before)
	if isStated && strings.IndexAny(after, "(—–-") == 0 {
		aside, _, _ := strings.Cut(rest, "\n")
		return denial.MatchString(aside) // Result: [4] (one is left)
	}
	return !isStated || !slices.Contains(supportingWords, word)
}
