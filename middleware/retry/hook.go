package retry

import (
	"context"
	"slices"

	"github.com/redraft-go/redraft/internal/compiled"
	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/internal/wire"
	"github.com/redraft-go/redraft/middleware/internal/check"
	"github.com/redraft-go/redraft/validators"
)

// askThroughHook makes an attempt of the user's own. A native hook under it sends
// the schema, and says how the attempt's last request ended.
//
// A wrapped model does that for itself. A chain or an agent makes requests whose
// replies are not its output, so those get no schema.
func (l *loop[T]) askThroughHook(ctx context.Context, feedback *Feedback) (Reply, error) {
	if Kind(l.Kind) != KindLoop && !l.NotesEnding {
		return l.ask(ctx, feedback)
	}
	wanted := l.checks.Stated()
	if feedback != nil && feedback.Shape != nil {
		wanted = feedback.Shape
	}
	inner := scope.Of(ctx)
	inner.Request = &wire.Call{}
	if parts := compiled.Of(wanted); parts != nil {
		offered := *parts.Graph
		offered.NullOmits = !parts.Strict // as Instruction offers it
		inner.Request.Schema = &offered
	}
	reply, err := l.ask(inner.In(ctx), feedback)

	dropped := inner.Request.Dropped()
	failures := check.Ending(ctx, dropped, wanted)
	if wanted != nil || reply.Interim {
		check.KeepEveryItem(failures)
	}
	hasNoAnswer := dropped.Refused || dropped.Malformed
	if failures == nil || err != nil && !hasNoAnswer {
		return reply, dropped.Explain(err)
	}
	if err != nil { // the client's way to say that there is no answer
		reply = Reply{Output: dropped.Output(), Usage: reply.Usage}
	}
	isKnown := func(f validators.Failure) bool { return f.Criterion == failures[0].Criterion && !f.Advisory }
	if !slices.ContainsFunc(reply.Failures, isKnown) {
		reply.Failures = slices.Concat(reply.Failures, failures)
	}
	return reply, nil
}
