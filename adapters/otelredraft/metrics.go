package otelredraft

import (
	"errors"
	"strings"
	"sync"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/metric"

	"github.com/redraft-go/redraft/internal/text/quote"
)

type instruments struct {
	duration, waits           metric.Float64Histogram
	tokens                    metric.Int64Histogram
	attempts, failed, repairs metric.Int64Counter
}

func newInstruments(m metric.Meter) instruments {
	// The boundaries are those that the conventions advise.
	seconds := metric.WithExplicitBucketBoundaries(0.01, 0.02, 0.04, 0.08, 0.16, 0.32, 0.64, 1.28, 2.56, 5.12, 10.24, 20.48, 40.96, 81.92)
	tokens := metric.WithExplicitBucketBoundaries(1, 4, 16, 64, 256, 1024, 4096, 16384, 65536, 262144, 1048576, 4194304, 16777216, 67108864)

	var i instruments
	var errs [6]error
	i.duration, errs[0] = m.Float64Histogram("gen_ai.client.operation.duration", seconds,
		metric.WithUnit("s"), metric.WithDescription("GenAI operation duration."))
	i.tokens, errs[1] = m.Int64Histogram("gen_ai.client.token.usage", tokens,
		metric.WithUnit("{token}"), metric.WithDescription("Number of input and output tokens used."))
	i.waits, errs[2] = m.Float64Histogram("redraft.wait.duration", seconds,
		metric.WithUnit("s"), metric.WithDescription("Waits before a tool's retry."))
	i.attempts, errs[3] = m.Int64Counter("redraft.attempts",
		metric.WithUnit("{attempt}"), metric.WithDescription("Attempts, by outcome."))
	i.failed, errs[4] = m.Int64Counter("redraft.failures",
		metric.WithUnit("{attempt}"), metric.WithDescription("Attempts that failed a criterion at a path."))
	i.repairs, errs[5] = m.Int64Counter("redraft.repairs",
		metric.WithUnit("{repair}"), metric.WithDescription("Repairs made without asking the model."))
	if err := errors.Join(errs[:]...); err != nil {
		otel.Handle(err)
	}
	return i
}

// other is the conventions' word for a value outside a bounded set.
const other = "_OTHER"

// labels bounds the values of one label: the first 100 pass, and later ones become other.
type labels struct {
	mu   sync.Mutex
	seen map[string]bool
}

func (l *labels) admit(value string) string {
	const mostValues, valueBytes = 100, 100
	value = quote.Line(quote.Clip(value, valueBytes))
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case value == "" || l.seen[value]:
		return value
	case len(l.seen) == mostValues:
		return other
	case l.seen == nil:
		l.seen = map[string]bool{}
	}
	value = strings.Clone(value) // it may be a slice of a whole reply
	l.seen[value] = true
	return value
}
