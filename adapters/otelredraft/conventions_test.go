package otelredraft_test

import (
	"context"
	"testing"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	"github.com/redraft-go/redraft/adapters/otelredraft"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/loopback"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
	"github.com/redraft-go/redraft/middleware/retry"
)

func last(spans *tracetest.SpanRecorder) sdktrace.ReadOnlySpan {
	ended := spans.Ended()
	return ended[len(ended)-1]
}

func expectSpan(t *testing.T, span sdktrace.ReadOnlySpan, name string, kind trace.SpanKind, attrs map[attribute.Key]string) {
	t.Helper()
	expect.Equal(t, "name", span.Name(), name)
	expect.Equal(t, name+": kind", span.SpanKind(), kind)
	for key, want := range attrs {
		expect.Equal(t, name+": "+string(key), label(attribute.NewSet(span.Attributes()...), key), want)
	}
}

func TestSpansHaveTheKindsAndAttributesOfTheConventions(t *testing.T) {
	spans, reader := tracetest.NewSpanRecorder(), sdkmetric.NewManualReader()
	ctx, _ := retry.NewRun(t.Context(), retry.WithLabel("doc", "17"), retry.WithObserver(otelredraft.New(
		otelredraft.WithTracerProvider(sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans))),
		otelredraft.WithMeterProvider(sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader))))))

	cheap := loopback.Script(t, loopback.OpenAI, loopback.Reply{Text: "many"}, loopback.Reply{Status: 429}).Client(t)
	strong := loopback.Script(t, loopback.Anthropic, loopback.Reply{Text: "3"}).Client(t)
	_, err := middleware.Generate[int](ctx, cheap, "?", middleware.WithRetryModel(strong))
	expect.NoError(t, err)
	expectSpan(t, last(spans), "chat test", trace.SpanKindClient, map[attribute.Key]string{
		"gen_ai.operation.name": "chat", "gen_ai.provider.name": "openai", "gen_ai.request.model": "test",
		"gen_ai.output.type": "json", "redraft.label.doc": "17",
	})
	expectSpan(t, spans.Ended()[1], "redraft.attempt", trace.SpanKindInternal, map[attribute.Key]string{"redraft.provider": "anthropic"})

	var collected metricdata.ResourceMetrics
	expect.NoError(t, reader.Collect(ctx, &collected))
	tokens := map[string]int64{}
	for _, m := range collected.ScopeMetrics[0].Metrics {
		if histogram, ok := m.Data.(metricdata.Histogram[int64]); ok {
			for _, point := range histogram.DataPoints {
				tokens[label(point.Attributes, "gen_ai.provider.name")] += point.Sum
			}
		}
	}
	expect.Equal(t, "tokens by provider", tokens, map[string]int64{"openai": 15, "anthropic": 15})

	_, _ = middleware.Generate[int](ctx, cheap, "?")
	expectSpan(t, last(spans), "chat test", trace.SpanKindClient, map[attribute.Key]string{"error.type": "rate_limit"})

	_, _ = retry.Do(ctx, nil, func(context.Context, *retry.Feedback) (retry.Reply, error) {
		return retry.Reply{Provider: "groq", Model: "own"}, nil
	})
	expectSpan(t, last(spans), "chat own", trace.SpanKindClient, map[attribute.Key]string{"gen_ai.provider.name": "groq", "gen_ai.output.type": ""})

	_, _ = middleware.Generate[int](ctx, middlewaretest.NewModel("3"), "?")
	expectSpan(t, last(spans), "chat", trace.SpanKindClient, map[attribute.Key]string{"gen_ai.provider.name": "_OTHER"})

	_, _ = middleware.NewTool("search", "", func(context.Context, string) (string, error) { return "", nil }).Call(ctx, "")
	expectSpan(t, last(spans), "execute_tool search", trace.SpanKindInternal, map[attribute.Key]string{
		"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "search",
	})
}

func TestAPanicInAClientEndsItsSpans(t *testing.T) {
	ctx, spans, _ := observed(t)
	llm := middlewaretest.NewFunc(func(middlewaretest.Request) middlewaretest.Reply { panic("boom") })
	defer func() {
		expect.Equal(t, "panic", recover(), any("boom"))
		expect.Equal(t, "spans begun and ended", []int{len(spans.Started()), len(spans.Ended())}, []int{4, 4})
		for _, span := range spans.Ended() {
			expect.Equal(t, span.Name()+": status", span.Status().Code, codes.Error)
		}
		expectSpan(t, last(spans), "chat small", trace.SpanKindClient, map[attribute.Key]string{"error.type": "panic"})
	}()
	_, _ = retry.Do(ctx, nil, func(ctx context.Context, _ *retry.Feedback) (retry.Reply, error) {
		_, err := middleware.Generate[int](ctx, llm, "?")
		return retry.Reply{}, err
	})
}
