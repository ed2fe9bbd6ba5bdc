// Package otelredraft reports redraft's calls as OpenTelemetry spans and
// metrics, by the GenAI semantic conventions at v1.41.0. No model or tool text
// is ever recorded.
package otelredraft

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/middleware/retry"
)

const instrumentation = "github.com/redraft-go/redraft/adapters/otelredraft"

// An Option configures New.
type Option interface{ apply(*config) }

type config struct {
	tracers trace.TracerProvider
	meters  metric.MeterProvider
	model   []attribute.KeyValue
	name    string // of the model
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

// WithModel sets gen_ai.provider.name and gen_ai.request.model on model calls,
// as in "openai" and "gpt-4o". An llms.Model does not tell them.
func WithModel(provider, model string) Option {
	return optionFunc(func(c *config) {
		c.name = model
		c.model = []attribute.KeyValue{attribute.String("gen_ai.provider.name", provider), attribute.String("gen_ai.request.model", model)}
	})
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
	names, paths, words labels
}

// spanKey finds this observer's own span, though other tracers mark the context too.
type spanKey struct{ owner *observer }

func (o *observer) Begin(ctx context.Context, e retry.Event) context.Context {
	name, attrs := o.describe(e)
	if e.Type == retry.EventAttemptStart {
		name, attrs = "redraft.attempt", []attribute.KeyValue{attribute.Int("redraft.attempt.number", e.Attempt.Number)}
	}
	ctx, span := o.tracer.Start(ctx, name, trace.WithAttributes(attrs...))
	return context.WithValue(ctx, spanKey{o}, span)
}

func (o *observer) Observe(ctx context.Context, e retry.Event) {
	span, ok := ctx.Value(spanKey{o}).(trace.Span)
	if !ok { // Begin was not passed on by whatever wraps this observer
		span = trace.SpanFromContext(context.Background())
	}
	switch e.Type {
	case retry.EventAttempt:
		o.endAttempt(ctx, span, e)
	case retry.EventWait:
		_, attrs := o.describe(e)
		span.AddEvent("redraft.wait", trace.WithAttributes(attribute.Float64("redraft.wait.seconds", e.Wait.Seconds())))
		o.waits.Record(ctx, e.Wait.Seconds(), metric.WithAttributes(attrs...))
	case retry.EventStop:
		o.endCall(ctx, span, e)
	}
}

// describe returns a call's span name, and the attributes that all its metrics share.
func (o *observer) describe(e retry.Event) (string, []attribute.KeyValue) {
	name := o.names.admit(e.Name)
	operation, subject, nameKey := "chat", o.name, "redraft.name"
	switch e.Kind {
	case retry.KindTool:
		operation, subject, nameKey = "execute_tool", name, "gen_ai.tool.name"
	case retry.KindAgent:
		operation, subject, nameKey = "invoke_agent", name, "gen_ai.agent.name"
	case retry.KindChain:
		operation, subject, nameKey = "invoke_workflow", name, "gen_ai.workflow.name"
	}
	attrs := []attribute.KeyValue{attribute.String("gen_ai.operation.name", operation), attribute.String("redraft.kind", string(e.Kind))}
	if name != "" {
		attrs = append(attrs, attribute.String(nameKey, name))
	}
	if operation == "chat" {
		attrs = append(attrs, o.model...)
	}
	return strings.TrimSpace(operation + " " + subject), attrs
}

func (o *observer) endAttempt(ctx context.Context, span trace.Span, e retry.Event) {
	_, shared := o.describe(e)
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
		criterion, path := o.words.admit(f.Criterion), o.paths.admit(scope.Of(ctx).PublicPath(f.Path))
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
	span.SetAttributes(outcome, attribute.Float64("redraft.score", a.Score), attribute.Int("redraft.repairs", len(a.Verdict.Repairs)))
	end(span, errorType(e))
}

func (o *observer) endCall(ctx context.Context, span trace.Span, e retry.Event) {
	_, attrs := o.describe(e)
	r, failure := e.Report, errorType(e)
	attrs = append(attrs, attribute.String("redraft.stop", string(r.Stop)))
	if failure != "" {
		attrs = append(attrs, attribute.String("error.type", failure))
	}
	o.duration.Record(ctx, time.Since(r.Start).Seconds(), metric.WithAttributes(attrs...))

	span.SetAttributes(attribute.String("redraft.stop", string(r.Stop)), attribute.Int("redraft.attempts", len(r.Attempts)))
	if u := r.Usage; u != (retry.Usage{}) {
		span.SetAttributes(
			attribute.Int("gen_ai.usage.input_tokens", u.InputTokens),
			attribute.Int("gen_ai.usage.output_tokens", u.OutputTokens),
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
	case errors.Is(e.Err, retry.ErrRejected):
		return "rejected"
	case errors.Is(e.Err, context.Canceled):
		return "canceled"
	case errors.Is(e.Err, context.DeadlineExceeded):
		return "timeout"
	}
	return other
}
