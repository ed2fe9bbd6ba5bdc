package problem

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"
)

// plainName matches a name that can stand in a sentence. A conversation may hold
// any name that a model made up.
var plainName = regexp.MustCompile(`^[\pL\d_./:-]+$`)

const maxNameBytes = 64

// nextAction is the default hint of the brief form.
func (p *Problem) nextAction(tool string) string {
	if len(tool) > maxNameBytes || !plainName.MatchString(tool) {
		tool = "the tool"
	}
	return strings.NewReplacer("{tool}", tool, "{wait}", spell(p.RetryAfter)).Replace(p.action())
}

// action is the next action, with the blanks of an advice.
func (p *Problem) action() string {
	switch {
	case p.MayHaveRun && p.OwnerActionRequired:
		return "Do not call {tool} again: it may have taken effect. Tell the user that a person has to check."
	case p.MayHaveRun:
		return "Do not call {tool} again yet: it may have taken effect. Check with another tool, or else tell the user."
	}
	return p.advice().brief
}

// typical has, for each action, the problem that it implies where nothing else is stated.
// Saved conversations hold these sentences, so an entry keeps its meaning.
var typical = []Problem{
	{Category: Internal, MayHaveRun: true, OwnerActionRequired: true},
	{Category: Unavailable, MayHaveRun: true, Retryable: true},
	{Category: RateLimit, Retryable: true, RetryAfter: time.Second}, // the sentence has the wait
	{Category: RateLimit, Retryable: true},
	{Category: Unavailable, Retryable: true},
	{Category: Auth, OwnerActionRequired: true},
	{Category: Permission, OwnerActionRequired: true},
	{Category: Quota, OwnerActionRequired: true},
	{Category: Unavailable, OwnerActionRequired: true},
	{Category: InvalidInput, Status: http.StatusPaymentRequired},
	{Category: InvalidInput, Status: http.StatusRequestEntityTooLarge},
	{Category: InvalidInput},
	{Category: NotFound},
	{Category: Conflict},
	{Category: Internal},
}

// anyAction finds an action anywhere, and lastAction one that ends a text. Each has two
// groups for every typical problem: its action, and that action's wait.
var anyAction, lastAction = func() (*regexp.Regexp, *regexp.Regexp) {
	blanks := strings.NewReplacer(`\{tool\}`, `(?:the tool|\S+)`, `\{wait\}`, `(\d+ (?:second|minute|hour)s?)`)
	var patterns []string
	for _, p := range typical {
		pattern := blanks.Replace(regexp.QuoteMeta(p.action()))
		if p.RetryAfter == 0 {
			pattern += "()"
		}
		patterns = append(patterns, "("+pattern+")")
	}
	either := ` (?:` + strings.Join(patterns, "|") + `)`
	return regexp.MustCompile(either), regexp.MustCompile(either + `$`)
}()

// impliedByEnd returns the problem that a text's last action implies, with that action
// as its hint, or nil if the text ends in none.
func impliedByEnd(text string) *Problem {
	const longestAction = 200
	match := lastAction.FindStringSubmatch(text[max(len(text)-longestAction, 0):])
	if match == nil {
		return nil
	}
	groups := match[1:]
	i := slices.IndexFunc(groups, func(group string) bool { return group != "" })
	p := typical[i/2]
	p.Title, p.Hint = kinds[p.Category].title, groups[i]
	if wait := groups[i+1]; wait != "" {
		p.RetryAfter = unspell(wait)
	}
	return &p
}
