package middleware

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/redraft-go/redraft/internal/effect"
	"github.com/redraft-go/redraft/internal/prompt"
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
}

// Feedback is what the next attempt must tell the model.
type Feedback struct {
	// Output is the rejected output, as the model wrote it.
	Output string
	// Failures are those that rejected it. Advisory ones are left out.
	Failures []validators.Failure
	// Message words the failures for the model.
	Message string
}

// Retry is the loop itself, around any client or agent: attempt, validate, and
// attempt again with feedback, which is nil the first time. v may be nil.
//
// The report comes back with or without an error, and on success its Best
// attempt holds the output. Giving up is a *RejectedError. An error from attempt
// or from v, or the end of ctx, ends the call at once and keeps its cause.
func Retry(ctx context.Context, v validators.Validator, attempt func(ctx context.Context, feedback *Feedback) (Reply, error), opts ...RetryOption) (*Report, error) {
	c := configure(defaultConfig(KindLoop), opts)
	c.require(attempt != nil, "Retry: the attempt function is nil")
	c.Schema = prompt.FirstSchema(v)
	return loop{config: &c, validator: v, ask: attempt}.run(ctx)
}

type loop struct {
	*config
	validator validators.Validator
	ask       func(context.Context, *Feedback) (Reply, error)
}

func (l loop) run(ctx context.Context) (*Report, error) {
	if l.err != nil {
		return &Report{Kind: Kind(l.Kind), Name: l.name, Stop: StopError}, l.err
	}
	ctx, call := beginCall(ctx, l.config)
	var feedback *Feedback
	for {
		stop, err := l.attempt(ctx, call, feedback)
		if stop != "" {
			if err == nil {
				err = l.rejection(ctx, call.report, stop)
			}
			return call.end(ctx, stop, nil, err), err
		}
		feedback = newFeedback(call.report.last(), l.feedbackBytes)
	}
}

// attempt makes one attempt and returns why it must be the last, if it must.
func (l loop) attempt(ctx context.Context, call *call, feedback *Feedback) (StopReason, error) {
	if err := cancellation(ctx, nil); err != nil {
		return StopError, err
	}
	ctx, pending := call.beginAttempt(ctx)
	askCtx, effects := effect.Track(pending.metered(ctx))
	reply, err := l.ask(askCtx, feedback)

	var verdict validators.Verdict
	if err = cancellation(ctx, err); err == nil {
		verdict, err = l.judge(ctx, reply)
	}
	pending.end(ctx, reply, verdict, nil, err)

	switch {
	case err != nil:
		return StopError, err
	case verdict.OK() && reply.Interim:
		return StopInterim, nil
	case verdict.OK():
		return StopAccepted, nil
	case hasFinal(verdict):
		return StopFinal, nil
	case len(call.report.Attempts) > l.MaxRetries:
		return StopMaxRetries, nil
	case effects.Happened() && !l.idempotent:
		return StopSideEffect, nil
	case call.report.lastRepeats():
		return StopRepeated, nil
	case !call.run.spendRetry(true):
		return StopBudget, nil
	}
	return "", nil
}

func (l loop) judge(ctx context.Context, reply Reply) (validators.Verdict, error) {
	known := validators.Verdict{Failures: slices.Clone(reply.Failures)}
	if l.validator == nil || reply.Interim || !known.OK() {
		return known, nil
	}
	verdict, err := validate(ctx, l.validator, reply.Output)
	verdict.Failures = append(known.Failures, verdict.Failures...)
	return verdict, err
}

// validate runs v, and turns each way in which it can break into an error.
func validate(ctx context.Context, v validators.Validator, output string) (verdict validators.Verdict, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = panicError("the validator", cause)
		}
		if err != nil {
			verdict, err = validators.Verdict{}, cancellation(ctx, fmt.Errorf("redraft: the check broke: %w", err))
		}
	}()
	if verdict, err = v.Validate(ctx, output); err != nil {
		return verdict, err
	}
	for _, score := range verdict.Scores {
		if !(score.Value >= 0 && score.Value <= 1) {
			return verdict, fmt.Errorf("score %q is %v, outside 0 to 1", score.Name, score.Value)
		}
	}
	return verdict, nil
}

// cancellation makes err match the context's end, if it has ended. Some clients
// replace that error with their own, or return none with a part of the reply.
func cancellation(ctx context.Context, err error) error {
	if ctx.Err() == nil {
		return err
	}
	for _, ended := range []error{context.Cause(ctx), ctx.Err()} {
		switch {
		case err == nil:
			err = ended
		case !errors.Is(err, ended):
			err = fmt.Errorf("%w: %w", ended, err)
		}
	}
	return err
}

func panicError(who string, cause any) error {
	if err, ok := cause.(error); ok {
		return fmt.Errorf("%s panicked: %w", who, err)
	}
	return fmt.Errorf("%s panicked: %v", who, cause)
}
