package spec

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/adapters/spec/internal/rule"
	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/graph/field"
	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/internal/unwrap"
	"github.com/redraft-go/redraft/validators"
)

// mostFailures bounds the failures of one criterion.
const mostFailures = 100

// wording is what a file says in place of a check's own words. Any of it may be empty.
type wording struct{ name, expected, hint string }

// reworded gives a ready-made check's failures the file's words.
type reworded struct {
	inner validators.Validator
	wording
}

func (w reworded) Unwrap() validators.Validator { return w.inner }

func (w reworded) Validate(ctx context.Context, output string) (validators.Verdict, error) {
	verdict, err := w.inner.Validate(ctx, output)
	verdict.Failures = slices.Clone(verdict.Failures)
	for i, f := range verdict.Failures {
		if f.Criterion == validators.Unreadable {
			continue
		}
		f.Expected, f.Hint = cmp.Or(w.expected, f.Expected), cmp.Or(w.hint, f.Hint)
		// The criterion stays, since the feedback is worded by it.
		if w.name != f.Criterion {
			f.Rule = cmp.Or(w.name, f.Rule)
		}
		verdict.Failures[i] = f
	}
	return verdict, err
}

// sourced has a ready-made check search the source of each call.
type sourced struct {
	kind string
	ground.Searcher[validators.Validator]
	unwrap.Needs
}

func (s sourced) Validate(ctx context.Context, output string) (validators.Verdict, error) {
	index := scope.Of(ctx).Source
	if index == nil {
		return validators.Verdict{}, fmt.Errorf("spec: %s has no source to search: check the output in a wrapper or in retry.Do", s.kind)
	}
	source, err := index()
	if err != nil {
		return validators.Verdict{}, fmt.Errorf("spec: %s: %w", s.kind, err)
	}
	return s.In(source).Validate(ctx, output)
}

func notJSON(output string) validators.Verdict {
	return validators.Verdict{Failures: []validators.Failure{{
		Criterion: validators.Unreadable,
		Expected:  "one JSON value and nothing else, with each key once",
		Received:  jsontree.NewString(output).Shown(),
	}}}
}

// placed runs a check of prose on each text at its paths.
type placed struct {
	inner validators.Validator
	paths []string
}

// needTexts refuses a place at which the check would never find a text, and so always pass.
func (r *reader) needTexts(e entry) {
	for _, path := range e.at {
		f, err := r.output.Follow(path)
		if err == nil && f.Types()&graph.String == 0 {
			r.fail(e.all.Get("at"), "%s checks text, but %s is %s in the schema", e.own.Key, path, field.Describe(f.Types()))
		}
	}
}

func (p placed) Validate(ctx context.Context, output string) (validators.Verdict, error) {
	value := jsontree.Unambiguous(output)
	if value == nil {
		return notJSON(output), nil
	}
	var all validators.Verdict
	for _, path := range p.paths {
		for _, part := range value.Select(path) {
			// Whether a value must be there is for the schema to say.
			if part.Missing != "" || part.Value.Kind == jsontree.Null || len(all.Failures) >= mostFailures {
				continue
			}
			text := part.Value.Text
			if part.Value.IsContainer() {
				text = part.Value.JSON()
			}
			verdict, err := p.inner.Validate(ctx, text)
			if err != nil {
				return validators.Verdict{}, err
			}
			for _, f := range verdict.Failures {
				f.Path = part.Path
				all.Failures = append(all.Failures, f)
			}
		}
	}
	return all, nil
}

// ruleCheck is a rule across fields.
type ruleCheck struct {
	rule *rule.Rule
	wording
	// at is nil if the file names no places, which are then the fields that the rule reads.
	at []string
}

func (c ruleCheck) Validate(_ context.Context, output string) (validators.Verdict, error) {
	value := jsontree.Unambiguous(output)
	if value == nil {
		return notJSON(output), nil
	}
	breaches, err := c.rule.Check(value)
	if err != nil {
		return validators.Verdict{}, fmt.Errorf("spec: the rule %w", err)
	}
	var verdict validators.Verdict
	for _, breach := range breaches[:min(len(breaches), mostFailures)] {
		verdict.Failures = append(verdict.Failures, c.failure(breach, value))
	}
	return verdict, nil
}

func (c ruleCheck) failure(breach rule.Breach, value *jsontree.Value) validators.Failure {
	f := validators.Failure{Criterion: cmp.Or(c.name, "rule"), Expected: c.expected, Hint: cmp.Or(c.hint, c.ownHint(breach))}
	if c.name == "" {
		f.Rule = c.rule.Text // which keeps two rules apart in a digest
	}
	f.Path, f.Related = c.places(breach)
	// "12 is wrong. Change it to ..." is true only of a place that the file blames, and blames alone.
	if blamed := value.At(f.Path); len(c.at) == 1 && f.Path != "" && c.expected != "" && blamed != nil {
		f.Received = blamed.Shown()
	}
	return f
}

// places returns the first place that is one value, and the others. With neither, the whole output is at fault.
func (c ruleCheck) places(breach rule.Breach) (path string, related []string) {
	named := c.at
	if named == nil {
		named = c.rule.Reads
	}
	if slices.Contains(named, "") {
		return "", nil
	}
	for _, place := range named {
		place = breach.Narrow(place)
		if path == "" && !slices.Contains(strings.Split(place, "/"), "*") {
			path = place
		} else {
			related = append(related, place)
		}
	}
	return path, related
}

// ownHint states the rule, unless the file has words for it, and what was found.
func (c ruleCheck) ownHint(breach rule.Breach) string {
	stated := "`" + c.rule.Text + "`"
	switch {
	case breach.Unworkable:
		return stated + " cannot be checked: " + breach.Finding
	case c.expected != "" && breach.Finding == "":
		return ""
	case c.expected != "":
		return "Now " + breach.Finding
	case breach.Finding == "":
		return stated + " must hold"
	}
	return stated + " must hold, but " + breach.Finding
}
