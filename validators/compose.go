package validators

import (
	"context"
	"slices"

	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/unwrap"
)

// All runs the validators in order and gathers every failure. It stops only at
// an Unreadable one, since later checks would have nothing to read. Each
// validator sees the output as repaired so far; nil ones are skipped. The
// result has an Unwrap() []Validator method that lists the parts.
func All(vs ...Validator) Validator {
	return newGroup(vs, func(v Verdict) bool {
		return slices.ContainsFunc(v.Failures, func(f Failure) bool {
			return f.Criterion == Unreadable && !f.Advisory
		})
	})
}

// Sequence is like All, but stops at the first validator that rejects. Put
// cheap checks before costly ones.
func Sequence(vs ...Validator) Validator {
	return newGroup(vs, func(v Verdict) bool { return !v.OK() })
}

type group struct {
	parts   []Validator
	stopsAt func(Verdict) bool
}

func newGroup(vs []Validator, stopsAt func(Verdict) bool) *group {
	parts := slices.DeleteFunc(slices.Clone(vs), func(v Validator) bool { return v == nil })
	return &group{parts: parts, stopsAt: stopsAt}
}

func (g *group) Unwrap() []Validator { return slices.Clone(g.parts) }

func (g *group) Validate(ctx context.Context, output string) (Verdict, error) {
	var all Verdict
	for i, part := range g.parts {
		verdict, err := part.Validate(ctx, output)
		if err != nil {
			return Verdict{}, err
		}
		ctx = compiled.Decoding(ctx, part)
		all.Failures = append(all.Failures, verdict.Failures...)
		all.Repairs = append(all.Repairs, verdict.Repairs...)
		all.Scores = append(all.Scores, verdict.Scores...)
		all.Unreached += verdict.Unreached
		if verdict.Output != "" {
			output, all.Output = verdict.Output, verdict.Output
		}
		if g.stopsAt(verdict) {
			all.Unreached += unwrap.Count(g.parts[i+1:]...)
			break
		}
	}
	return all, nil
}

// Advisory records v's failures without letting them reject the output.
func Advisory(v Validator) Validator {
	return &marked{Role: unwrap.Advisory, inner: All(v)}
}

// Final makes any failure of v end the call without another attempt. Best effort
// never returns an output that v rejects, wherever in a Sequence it stands.
//
// v is a guard on the other text that would reach the caller too. The words beside
// a tool call and a chain's other outputs must hold nothing that it forbids, and no stream
// shows anything before it has passed. It does not read a tool's arguments, or reasoning
// that a provider returns apart from the text.
func Final(v Validator) Validator {
	return &marked{Role: unwrap.Final, inner: All(v)}
}

type marked struct {
	unwrap.Role
	inner Validator
}

func (m *marked) Unwrap() []Validator { return []Validator{m.inner} }

func (m *marked) Validate(ctx context.Context, output string) (Verdict, error) {
	verdict, err := m.inner.Validate(ctx, output)
	for i := range verdict.Failures { // the group's own copy
		f := &verdict.Failures[i]
		f.Final = f.Final || m.Role == unwrap.Final
		f.Advisory = f.Advisory || m.Role == unwrap.Advisory
	}
	if m.Role == unwrap.Advisory {
		verdict.Unreached = 0
	}
	return verdict, err
}
