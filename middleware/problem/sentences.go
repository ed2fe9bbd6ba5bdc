package problem

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redraft-go/redraft/internal/text"
	"github.com/redraft-go/redraft/internal/text/quote"
)

// The brief form is one line: an opening, the diagnosis, and what to do next.
//
//	error: Slow down. Wait 30 seconds, then call search again.
//	error (service unavailable, wait 30 seconds): Back soon. Wait 30 seconds, then call search again.
//	error (invalid input): Query too broad. Next: Add a status filter.
//
// The diagnosis and an author's hint are untrusted, so the state is never read from them.
// It stands in the opening, before any such text. The opening leaves it out only where
// the last words are redraft's own and imply all of it, as in the first line above.

const (
	opening   = "error"
	hintLabel = "Next:"
)

// A state is what a program must be able to read back from either form.
type state struct {
	category                          Category
	wait                              time.Duration
	retryable, needsOwner, mayHaveRun bool
}

func (p *Problem) state() state {
	return state{p.Category, p.RetryAfter, p.Retryable, p.OwnerActionRequired, p.MayHaveRun}
}

// flagWords say in the opening where a flag differs from its category's default.
var flagWords = []struct {
	flag       func(*Problem) *bool
	set, unset string
}{
	{func(p *Problem) *bool { return &p.Retryable }, "temporary", "not temporary"},
	{func(p *Problem) *bool { return &p.OwnerActionRequired }, "a person has to act", "nobody has to act"},
	{func(p *Problem) *bool { return &p.MayHaveRun }, "may have taken effect", "had no effect"},
}

// sentences writes an abridged problem, whose hint is empty unless an author wrote it.
func (p *Problem) sentences(tool string) string {
	body := p.body()
	if p.Hint != "" {
		return joinWords(p.statedOpening(), body, hintLabel, oneLine(p.Hint))
	}
	reason := body
	if reason == "" {
		reason = kinds[p.Category].title + "."
	}
	plain := joinWords(opening+":", reason, p.nextAction(tool))
	if read := readSentences(plain); read != nil && read.state() == p.state() {
		return plain
	}
	return joinWords(p.statedOpening(), body, p.nextAction(tool))
}

func (p *Problem) statedOpening() string {
	usual := New(p.Category, "", "")
	facts := []string{strings.ToLower(usual.Title)}
	for _, words := range flagWords {
		switch isSet := *words.flag(p); {
		case isSet == *words.flag(usual):
		case isSet:
			facts = append(facts, words.set)
		default:
			facts = append(facts, words.unset)
		}
	}
	if p.RetryAfter > 0 {
		facts = append(facts, "wait "+text.Count(int(p.RetryAfter/time.Second), "second"))
	}
	return opening + " (" + strings.Join(facts, ", ") + "):"
}

// body is the detail, the field errors and the extensions. An allowed value is
// quoted, since the model has to copy it exactly.
func (p *Problem) body() string {
	var fields []string
	for _, field := range p.Errors {
		said := oneLine(field.Pointer + " " + field.Detail)
		var allowed []string
		for _, value := range field.Allowed {
			allowed = append(allowed, quote.String(value))
		}
		if allowed != nil {
			said = joinWords(said, "(allowed: "+strings.Join(allowed, ", ")+")")
		}
		fields = append(fields, said)
	}
	parts := []string{oneLine(p.Detail), strings.Join(fields, "; ")}
	for _, name := range slices.Sorted(maps.Keys(p.Extensions)) {
		parts = append(parts, "("+oneLine(name)+": "+quote.Line(string(marshal(p.Extensions[name])))+")")
	}
	return joinWords(parts...)
}

func oneLine(s string) string { return strings.Join(strings.Fields(quote.Line(s)), " ") }

func joinWords(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}

var (
	openingWords = regexp.MustCompile(`^` + opening + `(?: \(([a-z\d, ]+)\))?: `)
	statedWait   = regexp.MustCompile(`^wait (\d+ seconds?)$`)
	// lastCount is an extension that counts, such as the errors left out or the repeats folded.
	lastCount = regexp.MustCompile(`^\((\w+): (0|[1-9]\d{0,8})\)$`)
)

// readSentences returns nil for a text that is not in the brief form.
func readSentences(line string) *Problem {
	match := openingWords.FindStringSubmatch(line)
	if match == nil || strings.Contains(line, "\n") {
		return nil
	}
	facts, rest := match[1], line[len(match[0])-len(" "):]
	implied := impliedByEnd(rest)
	var p *Problem
	switch {
	case facts != "":
		p = readFacts(strings.Split(facts, ", "))
	case implied != nil && !anyAction.MatchString(rest[:len(rest)-1]):
		// With another action in the diagnosis, the line could have been cut to end there.
		p = implied
	}
	if p == nil {
		return nil
	}
	if implied != nil && !strings.HasSuffix(rest, hintLabel+" "+implied.Hint) {
		rest = strings.TrimSuffix(rest, implied.Hint)
		p.Status, p.Hint, p.derivedHint = implied.Status, implied.Hint, implied.Hint
	} else {
		rest, p.Hint, _ = strings.Cut(rest, " "+hintLabel+" ")
	}
	p.Detail, p.Extensions = withoutCount(strings.TrimSpace(rest))
	return p
}

// readFacts returns nil unless the facts are those of a stated opening.
func readFacts(facts []string) *Problem {
	var p *Problem
	for category, kind := range kinds {
		if strings.EqualFold(kind.title, facts[0]) {
			p = New(category, "", "")
		}
	}
	if p == nil {
		return nil
	}
	for _, fact := range facts[1:] {
		known := false
		for _, words := range flagWords {
			if fact == words.set || fact == words.unset {
				*words.flag(p), known = fact == words.set, true
			}
		}
		if wait := statedWait.FindStringSubmatch(fact); wait != nil {
			p.RetryAfter, known = unspell(wait[1]), true
		}
		if !known {
			return nil
		}
	}
	return p
}

// withoutCount takes a count from the end of a body, so that whoever shortens
// the problem again can add to it.
func withoutCount(body string) (detail string, extensions map[string]any) {
	start := max(strings.LastIndexByte(body, '('), 0)
	count := lastCount.FindStringSubmatch(body[start:])
	if count == nil || isMember(count[1]) {
		return body, nil
	}
	return strings.TrimSpace(body[:start]), map[string]any{count[1]: json.Number(count[2])}
}

// unspell reads what spell wrote.
func unspell(words string) time.Duration {
	number, name, _ := strings.Cut(words, " ")
	n, _ := strconv.ParseFloat(number, 64) // infinite if too large
	unit := map[byte]time.Duration{'s': time.Second, 'm': time.Minute, 'h': time.Hour}[name[0]]
	return time.Duration(min(n, float64(maxWait/unit))) * unit
}
