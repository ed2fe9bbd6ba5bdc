package validators

import (
	"context"
	"slices"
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

// Guards lists the Final parts, which best effort must not skip.
func (g *group) Guards() []Validator {
	var guards []Validator
	for _, part := range g.parts {
		if holder, ok := part.(interface{ Guards() []Validator }); ok {
			guards = append(guards, holder.Guards()...)
		}
	}
	return guards
}

func (g *group) Validate(ctx context.Context, output string) (Verdict, error) {
	var all Verdict
	for _, part := range g.parts {
		verdict, err := part.Validate(ctx, output)
		if err != nil {
			return Verdict{}, err
		}
		all.Failures = append(all.Failures, verdict.Failures...)
		all.Repairs = append(all.Repairs, verdict.Repairs...)
		all.Scores = append(all.Scores, verdict.Scores...)
		if verdict.Output != "" {
			output, all.Output = verdict.Output, verdict.Output
		}
		if g.stopsAt(verdict) {
			break
		}
	}
	return all, nil
}

// Advisory records v's failures without letting them reject the output.
func Advisory(v Validator) Validator {
	return &marked{inner: All(v), mark: func(f *Failure) { f.Advisory = true }}
}

// Final makes any failure of v end the call without another attempt. Best effort
// never returns an output that v rejects, wherever in a Sequence it stands.
func Final(v Validator) Validator {
	return final{&marked{inner: All(v), mark: func(f *Failure) { f.Final = true }}}
}

type final struct{ *marked }

func (f final) Guards() []Validator { return []Validator{f} }

type marked struct {
	inner Validator
	mark  func(*Failure)
}

func (m *marked) Unwrap() []Validator { return []Validator{m.inner} }

func (m *marked) Validate(ctx context.Context, output string) (Verdict, error) {
	verdict, err := m.inner.Validate(ctx, output)
	for i := range verdict.Failures { // the group's own copy
		m.mark(&verdict.Failures[i])
	}
	return verdict, err
}
