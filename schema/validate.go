package schema

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/schema/internal/explain"
	"github.com/redraft-go/redraft/schema/internal/gotype"
	"github.com/redraft-go/redraft/schema/internal/validity"
	"github.com/redraft-go/redraft/validators"
)

// Validate reads the JSON in a reply and judges it. If the reply needed repair,
// the verdict's Output is the JSON that was judged. An error means that the
// context ended or that the check itself broke.
//
// Grounded fields are looked for in the source of the call whose output is being
// checked, which the retry loop supplies. A direct call has no source, and
// checks none of them.
func (s *Schema) Validate(ctx context.Context, output string) (validators.Verdict, error) {
	return s.check(ctx, output, reflect.Value{})
}

// Decode is Validate, and also returns the value: the zero T unless the verdict
// is OK. The schema need not come from T. What passes it but has no faithful
// form in a T, such as null for an int, is then a failure at its path;
// properties that T has no field for are left out.
func Decode[T any](ctx context.Context, s *Schema, output string) (T, validators.Verdict, error) {
	var decoded T
	verdict, err := s.check(ctx, output, reflect.ValueOf(&decoded).Elem())
	if err != nil || !verdict.OK() {
		var zero T
		return zero, verdict, err
	}
	return decoded, verdict, nil
}

// A check is the judging of one reply.
type check struct {
	*Schema
	session *validity.Session
	reply   string
	// room is set if no part of the tree outlives the check.
	room *jsontree.Room
	// foreign is the type that the reply is decoded into, unless it is the schema's own.
	foreign *gotype.Plan
	// unquoted has the numbers that the reply gave as strings, for types that write them so.
	unquoted gotype.Unquoted
}

// check judges the output and, if target is valid, decodes into it.
func (s *Schema) check(ctx context.Context, output string, target reflect.Value) (validators.Verdict, error) {
	if s.isEmpty() {
		return validators.Verdict{}, compiled.ErrEmpty
	}
	c := check{Schema: s, reply: output}
	if !s.graph.Grounded { // The notes of a search keep values of the tree.
		c.room = jsontree.NewRoom()
		defer c.room.Free()
	}
	isOwnType := target.IsValid() && s.plan != nil && s.plan.Type() == target.Type()
	if target.IsValid() && !isOwnType {
		c.foreign = s.planner.Of(target.Type())
	}
	r, err := c.run(ctx, func(r *reading) error {
		ungrounded, err := c.ground(ctx, r)
		if err != nil {
			return err
		}
		err = c.decodeAll(ctx, r, target)
		r.addAtNewPlaces(c.miscopied(ctx, r.value))
		r.addAtNewPlaces(ungrounded)
		return err
	})
	return r.verdict(), err
}

// run reads the reply within the limits on size and work. If it holds one
// value, valid or not, that goes on to finish, which may add failures.
func (c *check) run(ctx context.Context, finish func(*reading) error) (reading, error) {
	if err := ctx.Err(); err != nil {
		return reading{}, err
	}
	if len(c.reply) > jsontree.MaxBytes {
		expected := fmt.Sprintf("a size of at most %d bytes", jsontree.MaxBytes)
		return failed(validators.Failure{Criterion: validators.Unreadable, Expected: expected}), nil
	}
	whole := c.room.Whole(c.reply)
	values := whole.Count
	if whole.Err != nil {
		// The values are not counted yet, and each takes two bytes or more.
		values = min(len(c.reply)/2, jsontree.MaxValues)
	}
	var (
		r         reading
		finishErr error
	)
	runErr := c.checker.Run(ctx, values, func(session *validity.Session) {
		c.session = session
		r = c.read(whole)
		// An echoed schema may be valid, and has no parts worth checking.
		if r.fits() || r.invalid && r.isAnswer() {
			finishErr = finish(&r)
		}
	})
	if runErr == nil && finishErr == nil {
		return r, nil
	}
	var limit *validity.LimitError
	if errors.As(runErr, &limit) {
		if r.invalid {
			return r, nil // Only the search for further failures was cut short.
		}
		return failed(validators.Failure{Criterion: "limit", Expected: limit.Expected}), nil
	}
	return reading{}, fmt.Errorf("schema: %w", errors.Join(runErr, finishErr))
}

// decodeAll decodes into the schema's own type, and then into a foreign one.
func (c *check) decodeAll(ctx context.Context, r *reading, target reflect.Value) error {
	if c.plan != nil {
		own := target
		if c.foreign != nil || !own.IsValid() {
			own = reflect.New(c.plan.Type()).Elem()
		}
		known := len(r.failures)
		err := c.decode(ctx, r, c.plan, own)
		if err != nil || !(validators.Verdict{Failures: r.failures[known:]}).OK() {
			return err // The two types may share parts, whose faults would come twice.
		}
	}
	if c.foreign != nil {
		return c.decode(ctx, r, c.foreign, target)
	}
	return nil
}

func (c *check) decode(ctx context.Context, r *reading, plan *gotype.Plan, target reflect.Value) error {
	d := gotype.Decoder{Strict: c.strict, Foreign: plan != c.plan, Unquoted: c.unquoted}
	if r.invalid {
		d.Standings = explain.Standings(c.session, c.graph.Root, r.value)
	}
	if err := d.Decode(ctx, plan, r.value, target); err != nil {
		return err
	}
	r.failures = append(r.failures, d.Failures...)
	if d.Rounded != nil {
		c.checkRounded(r, r.value.Replace(d.Rounded))
	}
	if d.Respelt != nil {
		r.value = r.value.Replace(d.Respelt)
		r.repairs = append(r.repairs, d.Repairs...)
	}
	return nil
}

// checkRounded judges the value as it is stored. A float holds
// 0.99999999999999999999 as 1, which may break a bound.
func (c *check) checkRounded(r *reading, rounded *jsontree.Value) {
	// A value that is invalid anyway would get its failures twice.
	if r.invalid || c.session.Valid(c.graph.Root, rounded) {
		return
	}
	for _, f := range explain.Failures(c.session, c.graph.Root, rounded) {
		f.Hint = "The number is rounded when it is stored; use fewer digits."
		r.failures = append(r.failures, f)
	}
}
