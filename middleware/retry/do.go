package retry

import (
	"cmp"
	"context"
	"errors"

	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/journal"
	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/internal/wire"
	"github.com/redraft-go/redraft/middleware/internal/check"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

// A Reply is what one attempt produced.
type Reply struct {
	Output string
	Usage  Usage
	// Failures are those that only the caller knows, such as a cut-off. If one
	// rejects, the validator is not run.
	Failures []validators.Failure
	// Interim marks a reply that is no final answer, such as a tool call. It
	// ends the loop as a success without being validated.
	Interim bool
	// Provider and Model say who was asked, as in "openai" and "gpt-4o", for the
	// report and for telemetry. They are kept also beside an error, and may be empty.
	Provider, Model string
}

// Feedback is what the next attempt must tell the model.
type Feedback struct {
	// Output is the rejected output, to show before the message. It is empty in a
	// mend, because a model that sees its rejected reply tends to copy it.
	Output string
	// Failures are those that rejected it. Advisory ones are left out.
	Failures []validators.Failure
	// Message words the failures for the model.
	Message string
	// Shape is set only in a mend. It is the schema of the answer that Message asks
	// for, so leave the whole output's schema out of that request.
	Shape *schema.Schema
}

// Do is the loop itself, around any client or agent: attempt, validate, and
// attempt again with feedback, which is nil the first time. v may be nil.
//
// The report comes back with or without an error, and on success its Best
// attempt holds the output. Giving up is a *RejectedError. An error from attempt
// or from v, or the end of ctx, ends the call at once and keeps its cause.
func Do(ctx context.Context, v validators.Validator, attempt func(context.Context, *Feedback) (Reply, error), opts ...Option) (*Report, error) {
	config := Config{}.With(option.ListOf(opts))
	config.Checks.Before = []validators.Validator{v}
	result, err := performOwn[struct{}](ctx, config, attempt, false)
	return result.Report, err
}

// Value is Do for a value of type T. It checks each reply against T's schema,
// and then against any WithValidator. With an error it returns the zero T.
//
// The prompt is the caller's, so put schema.MustFor[T]().Instruction() in it.
func Value[T any](ctx context.Context, attempt func(context.Context, *Feedback) (Reply, error), opts ...Option) (T, *Report, error) {
	config := Config{}.With(option.ListOf(opts))
	config.Err = errors.Join(config.Err, check.DeriveSchema[T](&config.Checks))
	result, err := performOwn[T](ctx, config, attempt, true)
	return result.Value, result.Report, err
}

// performOwn runs the loop around an attempt of the user's own. A native hook
// under that attempt sends the schema, and says how its last request ended.
func performOwn[T any](ctx context.Context, config Config, attempt func(context.Context, *Feedback) (Reply, error), needsValue bool) (Result[T], error) {
	if attempt == nil {
		config.Err = errors.Join(config.Err, errors.New("redraft: the attempt function is nil"))
	}
	if config.watching.request {
		config.Err = errors.Join(config.Err, errors.New("redraft: WithRequestInReport: Do and Value never see the request; name it with WithLabel"))
	}
	// A tool that a second attempt calls again must get the key that it had, also outside a run.
	calls := cmp.Or(scope.Of(ctx).Journal, &journal.Journal{})
	ask := func(ctx context.Context, feedback *Feedback) (Answer, error) {
		inner := scope.Of(ctx)
		inner.Journal = calls
		inner.Request = &wire.Call{Schema: compiled.Of(config.Wanted(feedback)).Offered(true)}
		reply, err := attempt(inner.In(ctx), feedback)
		end := inner.Request.Dropped()
		if err != nil && (end.Refused || end.Malformed) { // it is the client's way to say that there is no answer
			reply, err = Reply{Output: end.Output(), Usage: reply.Usage}, nil
		}
		return Answer{Reply: reply, End: end}, err
	}
	return Perform[T](ctx, config, Task{Kind: KindLoop, Ask: ask, NeedsValue: needsValue})
}
