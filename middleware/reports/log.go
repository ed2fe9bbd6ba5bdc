package reports

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/redact"
	"github.com/redraft-go/redraft/internal/text/quote"
	"github.com/redraft-go/redraft/middleware/retry"
)

// A LogObserver writes events to a log/slog logger: at Warn a call that did not
// pass, at Info a rejected or repaired attempt, a doubted answer and a wait, and at Debug the rest.
//
// A path has a * for an array index and for any key that the schema does not
// name, since the model wrote that key. To mask more, use the handler's ReplaceAttr.
type LogObserver struct {
	// Logger is slog.Default() if nil.
	Logger *slog.Logger
	// IncludeText adds the model's output, the values received, and the text of
	// problems and errors, clipped and with credentials masked.
	IncludeText bool
}

// Observe logs attempts, waits and stops.
func (o LogObserver) Observe(ctx context.Context, e retry.Event) {
	logger, level := cmp.Or(o.Logger, slog.Default()), levelOf(e)
	if e.Type == retry.EventStart || e.Type == retry.EventAttemptStart || !logger.Enabled(ctx, level) {
		return
	}
	attrs := []slog.Attr{slog.String("kind", string(e.Kind))}
	if e.Name != "" {
		attrs = append(attrs, slog.String("name", e.Name))
	}
	switch e.Type {
	case retry.EventAttempt:
		attrs = append(attrs, o.attemptAttrs(e)...)
	case retry.EventWait:
		attrs = append(attrs, slog.Duration("wait", e.Wait))
	case retry.EventStop:
		attrs = append(attrs, slog.String("stop", string(e.Report.Stop)),
			slog.Int("attempts", len(e.Report.Attempts)), slog.Int("tokens", e.Report.Usage.TotalTokens))
		if cause := e.Report.Cause; cause.Kind != "" { // without its message, which may hold text
			attrs = append(attrs, slog.String("cause", retry.Cause{Kind: cause.Kind, Status: cause.Status}.String()))
		}
		attrs = append(attrs, doubtAttrs(e)...)
	}
	attrs = append(attrs, labelGroup(e.Labels))
	if p := e.Problem; p != nil {
		attrs = append(attrs, slog.String("error_category", string(p.Category)), slog.Int("status", p.Status),
			slog.Bool("retryable", p.Retryable), slog.Bool("owner_action_required", p.OwnerActionRequired),
			slog.Bool("may_have_run", p.MayHaveRun))
		attrs = o.withText(attrs, "problem", p.Error())
	}
	if e.Err != nil && !errors.Is(e.Err, retry.ErrRejected) {
		attrs = o.withText(append(attrs, slog.String("error_type", fmt.Sprintf("%T", e.Err))), "error", e.Err.Error())
	}
	logger.LogAttrs(ctx, level, "redraft "+string(e.Type), attrs...)
}

func labelGroup(labels map[string]string) slog.Attr {
	var attrs []slog.Attr
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		attrs = append(attrs, slog.String(key, labels[key]))
	}
	return slog.GroupAttrs("labels", attrs...) // a record drops an empty group
}

// doubtAttrs names each doubt by its path and kind. Its sentence may quote the source, and stays out.
func doubtAttrs(e retry.Event) []slog.Attr {
	var doubts []string
	for _, d := range e.Report.Doubts() {
		doubts = appendNew(doubts, strings.TrimSpace(e.PublicPath(d.Path)+" ("+d.Kind+")"))
	}
	if doubts == nil {
		return nil
	}
	return []slog.Attr{slog.String("doubts", strings.Join(doubts, ", "))}
}

func levelOf(e retry.Event) slog.Level {
	verdict := e.Attempt.Verdict
	switch {
	case e.Report != nil && !passed(e.Report):
		return slog.LevelWarn
	case e.Type == retry.EventWait || len(verdict.Failures) > 0 || len(verdict.Repairs) > 0 || len(e.Report.Doubts()) > 0:
		return slog.LevelInfo
	}
	return slog.LevelDebug
}

func (o LogObserver) attemptAttrs(e retry.Event) []slog.Attr {
	a := e.Attempt
	var failed, received, repairs []string
	for _, f := range a.Verdict.Failures {
		failed = appendNew(failed, strings.TrimSpace(e.PublicPath(f.Path)+" ("+f.Criterion+")"))
		if f.Received != "" {
			received = appendNew(received, redact.ValueAt(f.Path, f.Received))
		}
	}
	for _, r := range a.Verdict.Repairs {
		repairs = appendNew(repairs, r.Kind)
	}
	attrs := []slog.Attr{
		slog.Int("attempt", a.Number), slog.Bool("passed", a.Verdict.OK() && !a.Broken), slog.Float64("score", a.Score),
		slog.Int("tokens", a.Usage.TotalTokens), slog.Duration("duration", a.Duration),
	}
	if a.Model != "" {
		attrs = append(attrs, slog.String("model", a.Model))
	}
	if len(failed) > 0 {
		attrs = append(attrs, slog.String("failed", strings.Join(failed, ", ")))
	}
	if len(repairs) > 0 {
		attrs = append(attrs, slog.String("repairs", strings.Join(repairs, ", ")))
	}
	return o.withText(o.withText(attrs, "received", strings.Join(received, ", ")), "output", a.Raw)
}

func (o LogObserver) withText(attrs []slog.Attr, key, text string) []slog.Attr {
	const textBytes = 2000
	if !o.IncludeText || text == "" {
		return attrs
	}
	return append(attrs, slog.String(key, quote.Clip(redact.Text(text), textBytes)))
}

// appendNew keeps the first 20 different items.
func appendNew(list []string, item string) []string {
	if len(list) == 20 || slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
