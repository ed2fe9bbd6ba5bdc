// Package otelredraft reports redraft's calls as OpenTelemetry spans and
// metrics, by the GenAI semantic conventions at v1.41.0. No model or tool text
// is ever recorded.
//
// Failures are redraft.failure events on an attempt's span, and scores are
// gen_ai.evaluation.result events. An invoke_agent span covers the executor's
// whole call, with an attempt for each step. A call's span has its labels as
// redraft.label.KEY, and the Kind of its retry.Cause as error.type. Where the
// context has no span, the label "traceparent", which gateway.Handler sets, names the parent.
//
// The metrics, with their own attributes:
//
//	gen_ai.client.operation.duration  redraft.stop, error.type
//	gen_ai.client.token.usage         gen_ai.token.type; a token counts once, however wrappers nest
//	redraft.attempts                  redraft.outcome: passed, rejected or error
//	redraft.failures                  redraft.criterion (a tool's category), redraft.path, redraft.advisory
//	redraft.repairs                   redraft.repair
//	redraft.wait.duration
//
// All carry gen_ai.operation.name, gen_ai.provider.name, redraft.kind and the
// name. Names, models, paths and criteria are each bounded at 100 values, and
// later ones become _OTHER. A path has a * for an array index and for any key
// that the schema does not name, since the model wrote that key.
package otelredraft

import (
	"cmp"
	"context"
	"errors"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/redraft-go/redraft/internal/wire"
	"github.com/redraft-go/redraft/middleware/retry"
)

const instrumentation = "github.com/redraft-go/redraft/adapters/otelredraft"

// An Option configures New.
type Option interface{ apply(*config) }

type config struct {
	tracers trace.TracerProvider
	meters  metric.MeterProvider
	named   wire.Target // by WithModel
}

type optionFunc func(*config)

func (f optionFunc) apply(c *config) { f(c) }

// WithTracerProvider replaces the global tracer provider.
func WithTracerProvider(p trace.TracerProvider) Option {
	return optionFunc(func(c *config) { c.tracers = p })
}

// WithMeterProvider replaces the global meter provider.
func WithMeterProvider(p metric.MeterProvider) Option {
	return optionFunc(func(c *config) { c.meters = p })
}

// WithModel sets gen_ai.provider.name and gen_ai.request.model as in "openai"
// and "gpt-4o", in place of what a retry.Attempt knows of them. It is for a client
// that is not langchaingo's own, or that speaks OpenAI's format to another
// provider. A provider that is known neither way is "_OTHER".
func WithModel(provider, model string) Option {
	return optionFunc(func(c *config) { c.named = wire.Target{Provider: provider, Model: model} })
}

// New returns an observer for retry.WithObserver. Each call is a span, with
// a child for each attempt. Make one observer for the process and share it: it
// holds the bounds on the labels.
func New(opts ...Option) retry.Observer {
	var c config
	for _, o := range opts {
		if o != nil {
			o.apply(&c)
		}
	}
	return &observer{
		config:      c,
		tracer:      cmp.Or(c.tracers, otel.GetTracerProvider()).Tracer(instrumentation),
		instruments: newInstruments(cmp.Or(c.meters, otel.GetMeterProvider()).Meter(instrumentation)),
	}
}

type observer struct {
	config
	tracer trace.Tracer
	instruments
	names, paths, words, models labels
}

// spanKey finds this observer's own span, though other tracers mark the context too.
type spanKey struct{ owner *observer }

// An openSpan has its own start, since a resumed report has that of the earlier call.
type openSpan struct {
	trace.Span
	start time.Time
}

func (o *observer) Begin(ctx context.Context, e retry.Event) context.Context {
	d := description{name: "redraft.attempt", kind: trace.SpanKindInternal, span: []attribute.KeyValue{attribute.Int("redraft.attempt.number", e.Attempt.Number)}}
	if e.Type == retry.EventStart {
		d = o.describe(e)
	}
	if !trace.SpanContextFromContext(ctx).IsValid() {
		ctx = propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier(e.Labels))
	}
	ctx, span := o.tracer.Start(ctx, d.name, trace.WithSpanKind(d.kind), trace.WithAttributes(d.span...))
	return context.WithValue(ctx, spanKey{o}, openSpan{Span: span, start: time.Now()})
}

func (o *observer) Observe(ctx context.Context, e retry.Event) {
	span, ok := ctx.Value(spanKey{o}).(openSpan)
	if !ok { // Begin was not passed on by whatever wraps this observer
		span.Span = trace.SpanFromContext(context.Background())
	}
	switch e.Type {
	case retry.EventAttempt:
		o.endAttempt(ctx, span, e)
	case retry.EventWait:
		attrs := o.describe(e).shared
		span.AddEvent("redraft.wait", trace.WithAttributes(attribute.Float64("redraft.wait.seconds", e.Wait.Seconds())))
		o.waits.Record(ctx, e.Wait.Seconds(), metric.WithAttributes(attrs...))
	case retry.EventStop:
		o.endCall(ctx, span, e)
	}
}

func (o *observer) endAttempt(ctx context.Context, span trace.Span, e retry.Event) {
	shared := o.describe(e).shared
	with := func(more ...attribute.KeyValue) metric.MeasurementOption {
		return metric.WithAttributes(append(more, shared...)...)
	}
	a := e.Attempt
	outcome := attribute.String("redraft.outcome", outcomeOf(a))
	o.attempts.Add(ctx, 1, with(outcome))
	if e.Usage != (retry.Usage{}) {
		o.tokens.Record(ctx, int64(e.Usage.InputTokens), with(attribute.String("gen_ai.token.type", "input")))
		o.tokens.Record(ctx, int64(e.Usage.OutputTokens), with(attribute.String("gen_ai.token.type", "output")))
	}

	seen := map[[2]string]bool{} // a criterion counts once per attempt, however many items miss it
	for _, f := range a.Verdict.Failures {
		criterion, path := o.words.admit(f.Criterion), o.paths.admit(e.PublicPath(f.Path))
		if key := [2]string{criterion, path}; !seen[key] {
			seen[key] = true
			attrs := []attribute.KeyValue{attribute.String("redraft.criterion", criterion), attribute.String("redraft.path", path), attribute.Bool("redraft.advisory", f.Advisory)}
			span.AddEvent("redraft.failure", trace.WithAttributes(attrs...))
			o.failed.Add(ctx, 1, with(attrs...))
		}
	}
	for _, r := range a.Verdict.Repairs {
		o.repairs.Add(ctx, 1, with(attribute.String("redraft.repair", o.words.admit(r.Kind))))
	}
	for _, s := range a.Verdict.Scores {
		span.AddEvent("gen_ai.evaluation.result", trace.WithAttributes(
			attribute.String("gen_ai.evaluation.name", s.Name), attribute.Float64("gen_ai.evaluation.score.value", s.Value)))
	}
	if a.Model != "" { // not under gen_ai, where a backend would count the call twice
		span.SetAttributes(attribute.String("redraft.provider", o.models.admit(a.Provider)), attribute.String("redraft.model", o.models.admit(a.Model)))
	}
	span.SetAttributes(outcome, attribute.Float64("redraft.score", a.Score), attribute.Int("redraft.repairs", len(a.Verdict.Repairs)))
	end(span, errorType(e))
}

func (o *observer) endCall(ctx context.Context, span openSpan, e retry.Event) {
	d := o.describe(e)
	attrs := d.shared
	r, failure := e.Report, errorType(e)
	attrs = append(attrs, attribute.String("redraft.stop", string(r.Stop)))
	if failure != "" {
		attrs = append(attrs, attribute.String("error.type", failure))
	}
	o.duration.Record(ctx, time.Since(cmp.Or(span.start, r.Start)).Seconds(), metric.WithAttributes(attrs...))

	// Only now is the model known where the attempt itself says it.
	span.SetName(d.name)
	span.SetAttributes(d.span...)
	for key, value := range r.Labels {
		span.SetAttributes(attribute.String("redraft.label."+key, value))
	}
	span.SetAttributes(attribute.String("redraft.stop", string(r.Stop)), attribute.Int("redraft.attempts", len(r.Attempts)))
	doubts := r.Doubts()
	if len(doubts) > 0 {
		span.SetAttributes(attribute.Int("redraft.doubts", len(doubts)))
	}
	for _, doubt := range doubts { // its sentence may quote the source, and stays out
		path := o.paths.admit(e.PublicPath(doubt.Path))
		span.AddEvent("redraft.doubt", trace.WithAttributes(attribute.String("redraft.doubt.kind", doubt.Kind), attribute.String("redraft.path", path)))
	}
	if u := r.Usage; u != (retry.Usage{}) {
		span.SetAttributes(
			attribute.Int("gen_ai.usage.input_tokens", u.InputTokens),
			attribute.Int("gen_ai.usage.output_tokens", u.OutputTokens),
			attribute.Int("gen_ai.usage.reasoning.output_tokens", u.ReasoningTokens),
			attribute.Int("gen_ai.usage.cache_read.input_tokens", u.CacheReadTokens),
			attribute.Int("gen_ai.usage.cache_creation.input_tokens", u.CacheWriteTokens))
	}
	end(span, failure)
}

func end(span trace.Span, errorType string) {
	if errorType != "" {
		span.SetAttributes(attribute.String("error.type", errorType))
		span.SetStatus(codes.Error, errorType)
	}
	span.End()
}

func outcomeOf(a retry.Attempt) string {
	switch {
	case a.Broken:
		return "error"
	case a.Verdict.OK():
		return "passed"
	}
	return "rejected"
}

// errorType is one of a fixed set of words, or empty for a success.
func errorType(e retry.Event) string {
	switch {
	case e.Problem != nil:
		return string(e.Problem.Category)
	case e.Err == nil:
		return ""
	case e.Report != nil && e.Report.Cause.Kind != "" && e.Report.Cause.Kind != "other":
		return e.Report.Cause.Kind
	case errors.Is(e.Err, retry.ErrRejected):
		return "rejected"
	case errors.Is(e.Err, context.Canceled):
		return "canceled"
	case errors.Is(e.Err, context.DeadlineExceeded):
		return "timeout"
	}
	return other
}
