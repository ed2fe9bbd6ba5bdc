package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.opentelemetry.io/otel/attribute"
	exporter "go.opentelemetry.io/otel/exporters/prometheus"
	"go.opentelemetry.io/otel/metric"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
)

// newAdmin returns the handler of health and metrics, and the provider whose metrics it shows.
// The proxy is ready until the context ends.
func newAdmin(serving context.Context) (http.Handler, metric.MeterProvider, error) {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	reader, err := exporter.New(exporter.WithRegisterer(registry), exporter.WithoutScopeInfo(), exporter.WithoutTargetInfo())
	if err != nil {
		return nil, nil, err
	}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if serving.Err() != nil {
			http.Error(w, "draining", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	return mux, sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader)), nil
}

// requestMetrics count every request, also one that is refused or has nothing to check.
// Their names are those of OpenTelemetry's conventions for an HTTP server.
type requestMetrics struct {
	active   metric.Int64UpDownCounter
	duration metric.Float64Histogram
}

func newRequestMetrics(meters metric.MeterProvider) (requestMetrics, error) {
	meter := meters.Meter("github.com/redraft-go/redraft/cmd/redraft")
	active, err := meter.Int64UpDownCounter("http.server.active_requests",
		metric.WithUnit("{request}"), metric.WithDescription("Requests under way."))
	duration, err2 := meter.Float64Histogram("http.server.request.duration",
		metric.WithUnit("s"), metric.WithDescription("Requests, by status."),
		metric.WithExplicitBucketBoundaries(0.01, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300))
	return requestMetrics{active: active, duration: duration}, errors.Join(err, err2)
}

func (m requestMetrics) begin(ctx context.Context) { m.active.Add(ctx, 1) }

func (m requestMetrics) end(ctx context.Context, status int, seconds float64) {
	m.active.Add(ctx, -1)
	m.duration.Record(ctx, seconds, metric.WithAttributes(attribute.Int("http.response.status_code", status)))
}
