package otelredraft_test

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"testing"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/redraft-go/redraft/adapters/otelredraft"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/validators"
)

func observed(t *testing.T) (context.Context, *tracetest.SpanRecorder, func() map[string]metricdata.Aggregation) {
	spans, reader := tracetest.NewSpanRecorder(), sdkmetric.NewManualReader()
	ctx, _ := retry.NewRun(t.Context(), retry.WithObserver(otelredraft.New(
		otelredraft.WithTracerProvider(sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans))),
		otelredraft.WithMeterProvider(sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader))),
		otelredraft.WithModel("openai", "small"))))
	return ctx, spans, func() map[string]metricdata.Aggregation {
		var collected metricdata.ResourceMetrics
		expect.NoError(t, reader.Collect(t.Context(), &collected))
		metrics := map[string]metricdata.Aggregation{}
		for _, m := range collected.ScopeMetrics[0].Metrics {
			metrics[m.Name] = m.Data
		}
		return metrics
	}
}

func label(set attribute.Set, key attribute.Key) string {
	value, _ := set.Value(key)
	return value.AsString()
}

func TestSpansNestAndTokensCountOnce(t *testing.T) {
	ctx, spans, collect := observed(t)
	llm := middlewaretest.NewScript(
		middlewaretest.Reply{Text: `{"private key":"private"}`, InputTokens: 10, OutputTokens: 3},
		middlewaretest.Reply{Text: "```json\n{\"private key\":1}\n```", InputTokens: 20, OutputTokens: 4})
	tool := middleware.NewTool("search", "", func(context.Context, string) (string, error) {
		return "", problem.New(problem.RateLimit, "private", "")
	}, retry.Idempotent(), middleware.WithBackoff(0))
	_, err := retry.Do(ctx, nil, func(ctx context.Context, _ *retry.Feedback) (retry.Reply, error) {
		_, modelErr := middleware.Generate[map[string]int](ctx, llm, "?")
		_, toolErr := tool.Call(ctx, "private")
		return retry.Reply{}, errors.Join(modelErr, toolErr)
	})
	expect.NoError(t, err)

	ended := tracetest.SpanStubsFromReadOnlySpans(spans.Ended())
	expect.Equal(t, "spans left open", len(spans.Started())-len(ended), 0)
	var tree []string
	for _, span := range ended {
		for _, parent := range ended {
			if parent.SpanContext.SpanID() == span.Parent.SpanID() {
				tree = append(tree, parent.Name+" > "+span.Name)
			}
		}
	}
	expect.Equal(t, "tree", tree, []string{
		"chat small > redraft.attempt", "chat small > redraft.attempt", "redraft.attempt > chat small",
		"execute_tool search > redraft.attempt", "execute_tool search > redraft.attempt", "redraft.attempt > execute_tool search",
		"chat small > redraft.attempt",
	})
	toolSpan := attribute.NewSet(ended[5].Attributes...)
	expect.Equal(t, "tool's status", ended[5].Status.Code, codes.Error)
	expect.Equal(t, "tool's labels", label(toolSpan, "gen_ai.tool.name")+" "+label(toolSpan, "error.type"), "search rate_limit")

	metrics := collect()
	tokens := map[string]int64{}
	for _, point := range metrics["gen_ai.client.token.usage"].(metricdata.Histogram[int64]).DataPoints {
		tokens[label(point.Attributes, "gen_ai.token.type")] += point.Sum
	}
	expect.Equal(t, "tokens", tokens, map[string]int64{"input": 30, "output": 7})
	failures := map[string]int64{}
	for _, point := range metrics["redraft.failures"].(metricdata.Sum[int64]).DataPoints {
		failures[label(point.Attributes, "redraft.path")+" "+label(point.Attributes, "redraft.criterion")] = point.Value
	}
	expect.Equal(t, "failures", failures, map[string]int64{"/* type": 1, " rate_limit": 2})
	expect.Equal(t, "instruments", len(metrics), 6)
	expect.Lacks(t, fmt.Sprint(ended, metrics), "private")
}

func TestLabelsAreBounded(t *testing.T) {
	ctx, _, collect := observed(t)
	for i := range 300 {
		_, _ = retry.Do(ctx, nil, func(context.Context, *retry.Feedback) (retry.Reply, error) {
			n := strconv.Itoa(i)
			return retry.Reply{Failures: []validators.Failure{{Criterion: "rule" + n, Path: "/key" + n, Final: true}}}, nil
		}, retry.WithName("task"+strconv.Itoa(i)))
	}
	expect.Equal(t, "series", len(collect()["redraft.failures"].(metricdata.Sum[int64]).DataPoints), 101)
}

func TestTraceparentLabelNamesTheParent(t *testing.T) {
	const traceID, spanID = "0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"
	ctx, spans, _ := observed(t)
	llm := middlewaretest.NewScript(middlewaretest.Reply{Text: "1"})
	_, err := middleware.Generate[int](ctx, llm, "?", retry.WithLabel("traceparent", "00-"+traceID+"-"+spanID+"-01"))
	expect.NoError(t, err)
	attempt, call := spans.Ended()[0], spans.Ended()[1]
	expect.Equal(t, "trace", call.SpanContext().TraceID().String(), traceID)
	expect.Equal(t, "the call's parent", call.Parent().SpanID().String(), spanID)
	expect.Equal(t, "the attempt's parent", attempt.Parent().SpanID(), call.SpanContext().SpanID())
}

func TestADoubtIsOnItsCallsSpanWithoutText(t *testing.T) {
	ctx, spans, _ := observed(t)
	_, err := middleware.Model(middlewaretest.NewModel(`["private","private"]`), validators.Grounded("private")).Call(ctx, "?")
	expect.NoError(t, err)
	call := spans.Ended()[1]
	expect.Contains(t, fmt.Sprint(call.Attributes()), "redraft.doubts")
	event := attribute.NewSet(call.Events()[0].Attributes...)
	expect.Equal(t, "event", fmt.Sprint(call.Events()[0].Name, " ", event.Len(), " ", label(event, "redraft.path"), " ", label(event, "redraft.doubt.kind")), "redraft.doubt 2 /* shared")
}
