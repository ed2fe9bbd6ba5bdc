package gateway

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/internal/unwrap"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

// An expectation is what Expect puts in a context.
type expectation struct {
	validator validators.Validator
	options   option.List
	// served is set once a gateway has delivered a reply that it checked for this expectation.
	served atomic.Bool
}

type expectationKey struct{}

// Expect returns a context whose requests, through a Client or a Handler, must get
// a reply that v accepts. With a nil v, a cut-off or a refusal is still rejected. The
// options come after the gateway's own, and a later Expect replaces an earlier one.
//
// The first schema in v is stated in the prompt, unless the request declares an
// output schema of its own; then both are checked. A grounded field is looked for
// in the request's messages, but not in the model's own turns or in examples: see retry.WithSource.
func Expect(ctx context.Context, v validators.Validator, opts ...Option) context.Context {
	return context.WithValue(ctx, expectationKey{}, &expectation{validator: v, options: option.ListOf(opts)})
}

// expectationOf returns nil if there is none.
func expectationOf(ctx context.Context) *expectation {
	e, _ := ctx.Value(expectationKey{}).(*expectation)
	return e
}

var errNotServed = errors.New("redraft: no reply was checked for this context: " +
	"give the SDK gateway.Client, and make the request with the context from Expect")

// Decode returns the value in the text of a reply. It reads it by the schema that
// ctx expects, or else by that of T, and so keeps every digit and refuses what does
// not fit. With an error it returns the zero T.
//
// It does not run the other checks again. So it is an error if ctx comes from
// Expect and no gateway has checked a reply for it, as when the SDK lacks the client.
func Decode[T any](ctx context.Context, text string) (T, error) {
	var zero T
	var expected *schema.Schema
	if e := expectationOf(ctx); e != nil {
		if !e.served.Load() {
			return zero, errNotServed
		}
		expected, _ = unwrap.First[*schema.Schema](e.validator)
	}
	if expected == nil {
		derived, err := schema.For[T]()
		if err != nil {
			return zero, err
		}
		expected = derived
	}
	// The reply has come, and is worth having even if its request's time is now up.
	value, verdict, err := schema.Decode[T](context.WithoutCancel(ctx), expected, text)
	if err != nil {
		return zero, err
	}
	for _, f := range verdict.Failures {
		if !f.Advisory {
			return zero, fmt.Errorf("redraft: the text holds no valid %T: %w", zero, &f)
		}
	}
	return value, nil
}
