package gotype

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/validators"
)

// criterion is that of a Validate method's failures, unless they name their own.
const criterion = "validate"

// check runs a value's own Validate method. inner are the failures that the
// methods of its parts have reported.
func (d *Decoder) check(v *jsontree.Value, target reflect.Value, inner []validators.Failure) {
	err := d.validate(target.Addr().Interface(), inner)
	if err == nil {
		return
	}
	name := typeName(target.Type())
	// A rule already knows how to turn an error, joined or not, into failures.
	verdict, broke := validators.Rule(criterion, func(string) error { return err }).Validate(d.ctx, v.JSON())
	if broke != nil {
		broke = fmt.Errorf("%s: %w", target.Type(), broke)
	}
	d.err = errors.Join(broke, d.ctx.Err())
	for _, f := range verdict.Failures {
		if f.Rule == "" || f.Rule == criterion {
			f.Rule = name
		}
		if !slices.ContainsFunc(inner, func(earlier validators.Failure) bool { return repeats(f, earlier) }) {
			d.report(f)
		}
	}
}

func (d *Decoder) validate(receiver any, inner []validators.Failure) error {
	if !(validators.Verdict{Failures: inner}).OK() {
		// The method may count on what its parts' methods ensure, such as a list
		// with an item. The value is rejected anyway, and the model can mend it.
		defer func() { _ = recover() }()
	}
	switch r := receiver.(type) {
	case checker:
		return r.Validate()
	case contextChecker:
		// A schema that the method uses is not about the source of this call.
		if s := scope.Of(d.ctx); s.Source != nil {
			s.Source = nil
			d.ctx = s.In(d.ctx)
		}
		return r.Validate(d.ctx)
	}
	return nil
}

// repeats reports whether a method only passes on the failure of a part, whose
// method it called itself. It may have put words in front, as in "line 2: ".
// The outer path is still relative.
func repeats(outer, inner validators.Failure) bool {
	asksTheSame := outer.Criterion == inner.Criterion && outer.Expected == inner.Expected && outer.Received == inner.Received
	weighsTheSame := outer.Final == inner.Final && outer.Advisory == inner.Advisory
	saysTheSame := outer.Hint == inner.Hint || inner.Hint != "" && strings.HasSuffix(outer.Hint, ": "+inner.Hint)
	return asksTheSame && weighsTheSame && saysTheSame && strings.HasSuffix(inner.Path, outer.Path)
}

// typeName leaves out the package and any type arguments.
func typeName(t reflect.Type) string {
	name, _, _ := strings.Cut(t.Name(), "[")
	return name
}
