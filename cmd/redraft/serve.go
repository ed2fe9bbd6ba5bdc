package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/metric/noop"

	"github.com/redraft-go/redraft/adapters/gateway"
	"github.com/redraft-go/redraft/adapters/otelredraft"
	"github.com/redraft-go/redraft/middleware/reports"
	"github.com/redraft-go/redraft/middleware/retry"
)

func serveCommand() command {
	return command{
		name:      "serve",
		arguments: "-upstream URL [flags]",
		summary:   "check and mend a provider's replies, as a proxy for any language",
		help: `Serves a proxy to one provider. Point a client's base URL at it, and each reply
is checked against the output schema and the tools that its request declares,
repaired, and asked for again with feedback if it fails. Giving up is a 422.

With -specs, a request may also name a spec in the header Redraft-Spec, and its
reply must then pass that spec's schema and criteria. The prompt stays the request's.

The proxy forwards the caller's credentials and has none of its own. Its log, on
standard error, holds no prompt, reply or URL, and of the headers only X-Request-Id
and traceparent. The file of reports does hold the model's text.

A flag that is left out is read from its variable, as -max-body is from REDRAFT_MAX_BODY.

An interrupt lets the requests under way finish, for as long as -grace allows.
The exit code is 1 if some had to be cut short, or a report could not be saved.`,
		run: runServe,
	}
}

func runServe(c *console, args []string) int {
	ctx, stop := untilInterrupt()
	defer stop()
	return serveUntil(ctx, c, args)
}

// serveUntil serves until the context ends.
func serveUntil(ctx context.Context, c *console, args []string) int {
	var f serveFlags
	f.declare(&c.flags)
	positional, code, ok := c.parse(args)
	if !ok {
		return code
	}
	if len(positional) > 0 {
		return c.badUsage("it takes only flags; name a folder of specs with -specs")
	}
	if err := setFromEnvironment(&c.flags); err != nil {
		return c.badUsage(err.Error())
	}
	upstream, err := f.check()
	if err != nil {
		return c.badUsage(err.Error())
	}

	logger := slog.New(slog.NewTextHandler(c.stderr, nil))
	var specs specSet
	if f.specs != "" {
		specs, err = f.loader.loadFolder(f.specs)
		if err != nil {
			return c.cannotRun(err)
		}
		logger.Info("redraft specs", "names", specs.names())
	}
	opts := append(f.options(&c.flags), retry.WithObserver(reports.LogObserver{Logger: logger}))
	var saved *reports.Writer
	if f.reports != "" {
		file, err := os.OpenFile(f.reports, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			return c.cannotRun(err)
		}
		defer file.Close()
		saved = reports.NewWriter(file)
		opts = append(opts, retry.WithObserver(saving(saved, logger)))
	}

	var meters metric.MeterProvider = noop.NewMeterProvider()
	var adminLine string
	if f.admin != "" {
		var admin http.Handler
		admin, meters, err = newAdmin(ctx)
		if err != nil {
			return c.cannotRun(err)
		}
		listener, err := listen(f.admin)
		if err != nil {
			return c.cannotRun(fmt.Errorf("-admin: %w", err))
		}
		server := &http.Server{Handler: admin, ReadHeaderTimeout: headerTimeout, IdleTimeout: idleTimeout}
		go server.Serve(listener) //nolint:errcheck // a health check shows that it has ended
		defer server.Close()
		opts = append(opts, retry.WithObserver(otelredraft.New(otelredraft.WithMeterProvider(meters))))
		adminLine = fmt.Sprintf("redraft: health and metrics at http://%s\n", listener.Addr())
	}
	metrics, err := newRequestMetrics(meters)
	if err != nil {
		return c.cannotRun(err)
	}
	var calls openCalls // the last observer, so a call that has ended is saved too
	proxy := gateway.Handler(upstream, append(opts, retry.WithObserver(&calls))...)

	listener, err := listen(f.listen)
	if err != nil {
		return c.cannotRun(err)
	}
	fmt.Fprintf(c.stdout, "redraft: serving http://%s for %s\n%s", listener.Addr(), upstream.Host, adminLine)
	err = f.serve(ctx, listener, watched(specs.pick(proxy, f.audit, logger), logger, metrics))
	if err == nil {
		err = calls.await(f.grace)
	}
	if saved != nil {
		err = errors.Join(err, saved.Err())
	}
	if err != nil {
		c.warn(err)
		return exitFailed
	}
	return exitOK
}

// saving saves each report, and says at once when it cannot, since a server may run for months.
func saving(w *reports.Writer, logger *slog.Logger) retry.Observer {
	return retry.ObserverFunc(func(_ context.Context, e retry.Event) {
		if e.Type != retry.EventStop {
			return
		}
		if err := w.Write(e.Report); err != nil {
			logger.Error("redraft report lost", "error", err)
		}
	})
}

// openCalls counts the calls under way. That of an audit may outlast its request.
type openCalls struct{ atomic.Int64 }

func (n *openCalls) Observe(_ context.Context, e retry.Event) {
	switch e.Type {
	case retry.EventStart:
		n.Add(1)
	case retry.EventStop:
		n.Add(-1)
	}
}

func (n *openCalls) await(grace time.Duration) error {
	const pause = 10 * time.Millisecond
	for end := time.Now().Add(grace); n.Load() > 0; time.Sleep(pause) {
		if time.Now().After(end) {
			return fmt.Errorf("checks were still under way after %v, and their reports are lost", grace)
		}
	}
	return nil
}
