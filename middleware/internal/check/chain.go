package check

import (
	"cmp"
	"context"
	"slices"

	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/unwrap"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

// A Chain is a wrapper's checks. They run in order, up to the first that rejects.
type Chain struct {
	// Before and After stand on either side of the schema.
	Before, After []validators.Validator
	// Schema may be nil.
	Schema *schema.Schema
	// Shown, if set, describes the output in place of any other schema. It is not run.
	Shown *schema.Schema
}

// Each yields the checks in order, without the nil ones.
func (c Chain) Each(yield func(validators.Validator) bool) {
	var own []validators.Validator
	if c.Schema != nil {
		own = []validators.Validator{c.Schema}
	}
	for _, checks := range [][]validators.Validator{c.Before, own, c.After} {
		for _, v := range checks {
			if v != nil && !yield(v) {
				return
			}
		}
	}
}

// All lists what Each yields.
func (c Chain) All() []validators.Validator {
	var all []validators.Validator
	for v := range c.Each {
		all = append(all, v)
	}
	return all
}

// Empty reports whether there is no check.
func (c Chain) Empty() bool {
	for range c.Each {
		return false
	}
	return true
}

// Stated returns the schema that describes the output: the chain's own, else
// the first one inside its checks, else nil.
func (c Chain) Stated() *schema.Schema {
	if own := cmp.Or(c.Shown, c.Schema); own != nil {
		return own
	}
	first, _ := unwrap.First[*schema.Schema](validators.Sequence(c.All()...))
	return first
}

// A Result is a verdict, with the value that it is about.
type Result[T any] struct {
	validators.Verdict
	// Value is set if Decoded, which means that the output, as the last check
	// left it, passed the schema.
	Value   T
	Decoded bool
}

// Judge runs the chain for its verdict alone. The result's Value stays zero.
func Judge[T any](ctx context.Context, c Chain, output string) (Result[T], error) {
	verdict, err := inOrder(compiled.Decoding(ctx, c.Stated()), c.All(), output)
	return Result[T]{Verdict: verdict, Decoded: true}, err
}

// Decode runs the chain, whose schema decodes the output as it checks it.
func Decode[T any](ctx context.Context, c Chain, output string) (Result[T], error) {
	ctx = compiled.Decoding(ctx, c.Schema)
	before, err := inOrder(ctx, c.Before, output)
	if err != nil || !before.OK() {
		before.Unreached += 1 + unwrap.Count(c.After...)
		return Result[T]{Verdict: before}, err
	}
	result, err := decodeAfter[T](ctx, c.Schema, before, output)
	if err != nil {
		return Result[T]{}, err
	}
	decoded := cmp.Or(result.Output, output)
	if !result.Decoded {
		result.Verdict, err = gather(ctx, c.Schema, result.Verdict, c.After, decoded)
		return result, err
	}
	after, err := inOrder(ctx, c.After, decoded)
	if err != nil {
		return Result[T]{}, err
	}
	result.Verdict = Then(result.Verdict, after)
	switch {
	case after.Output == "" || after.Output == decoded:
		return result, nil
	case !after.OK():
		return Result[T]{Verdict: result.Verdict}, nil
	}
	// A later check rewrote the output, and only what was validated is decoded.
	return decodeAfter[T](ctx, c.Schema, result.Verdict, output)
}

// decodeAfter decodes the output as the checks so far have left it.
func decodeAfter[T any](ctx context.Context, s *schema.Schema, soFar validators.Verdict, output string) (Result[T], error) {
	value, verdict, err := schema.Decode[T](ctx, s, cmp.Or(soFar.Output, output))
	if err != nil {
		return Result[T]{}, Broken(ctx, err)
	}
	return Result[T]{Verdict: Then(soFar, verdict), Value: value, Decoded: verdict.OK()}, nil
}

// With returns the chain with a wrapper's main check, which may be nil, before those of its options.
func (c Chain) With(v validators.Validator) Chain {
	if v == nil {
		return c
	}
	c.After = slices.Concat([]validators.Validator{v}, c.After)
	if first, _ := unwrap.First[*schema.Schema](v); first != nil && first == c.Schema {
		c.Schema, c.Shown = nil, c.Schema // v runs it, and once is enough
	}
	return c
}

// DeriveSchema gives the chain the schema of T, unless it has one.
func DeriveSchema[T any](c *Chain) (err error) {
	if c.Schema == nil {
		c.Schema, err = schema.For[T]()
	}
	return err
}
