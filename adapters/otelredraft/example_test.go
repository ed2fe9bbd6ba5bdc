package otelredraft_test

import (
	"context"
	"fmt"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/redraft-go/redraft/adapters/otelredraft"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
	"github.com/redraft-go/redraft/middleware/retry"
)

func Example() {
	ctx, spans := context.Background(), tracetest.NewSpanRecorder()
	provider := sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans))
	// docs:begin otel
	telemetry := otelredraft.New(otelredraft.WithTracerProvider(provider), otelredraft.WithModel("openai", "gpt-4o"))
	ctx, _ = retry.NewRun(ctx, retry.WithObserver(telemetry))
	// docs:end
	_, _ = middleware.Generate[int](ctx, middlewaretest.NewModel("many", "3"), "How many?")
	for _, span := range spans.Ended() {
		fmt.Println(span.Name())
	}
	// Output:
	// redraft.attempt
	// redraft.attempt
	// chat gpt-4o
}
