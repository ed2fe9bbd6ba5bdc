package main

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/redraft-go/redraft/internal/text/quote"
)

// listen takes a port alone, or an address without a host, to mean loopback.
func listen(address string) (net.Listener, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		host, port = "", address
	}
	if host == "" {
		host = "127.0.0.1"
	}
	return net.Listen("tcp", net.JoinHostPort(host, port))
}

const (
	headerTimeout = 10 * time.Second
	idleTimeout   = 2 * time.Minute
	// lastWords is the time for telling a caller that its request has been ended.
	lastWords = 5 * time.Second
	// lastCall is the time for a request to arrive on a connection that was open when the listener closed.
	lastCall = 250 * time.Millisecond
)

// serverTimes are those of the flags -timeout, -drain and -grace.
type serverTimes struct{ timeout, drain, grace time.Duration }

// serve returns once the context has ended and every request has.
func (times serverTimes) serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	requests, cutShort := context.WithCancel(context.WithoutCancel(ctx))
	defer cutShort()
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			if ctx.Err() != nil {
				w.Header().Set("Connection", "close") // so the next request goes to another copy
			}
			limited, cancel := context.WithTimeout(req.Context(), times.timeout)
			defer cancel()
			handler.ServeHTTP(w, req.WithContext(limited))
		}),
		BaseContext:       func(net.Listener) context.Context { return requests },
		ReadHeaderTimeout: headerTimeout,
		// These end a client that stalls. They leave time to tell one that waits of the timeout.
		ReadTimeout:  times.timeout + lastWords,
		WriteTimeout: times.timeout + lastWords,
		IdleTimeout:  idleTimeout,
		// The server's own answer to "OPTIONS *" is a 200, whatever spec it names.
		DisableGeneralOptionsHandler: true,
	}
	ended := make(chan error, 1)
	go func() { ended <- server.Serve(listener) }()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
	}

	time.Sleep(times.drain)
	// Shutdown alone would drop, unanswered, a request that was sent but not yet read.
	_ = listener.Close() // Serve ends with it
	<-ended
	time.Sleep(lastCall)

	shutDown := func(wait time.Duration) error {
		waiting, cancel := context.WithTimeout(context.Background(), wait)
		defer cancel()
		return server.Shutdown(waiting)
	}
	if shutDown(times.grace) == nil {
		return nil
	}
	// Cancelling lets each request end its call and save its report.
	cutShort()
	if shutDown(lastWords) != nil {
		_ = server.Close() // the error below says all that there is to say
	}
	return fmt.Errorf("requests were still under way after %v, and were cut short", times.grace)
}

// watched counts each request, and writes a line for it. It leaves out the URL, whose path or query may hold a key.
func watched(next http.Handler, logger *slog.Logger, metrics requestMetrics) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		const idBytes = 200
		line := []any{"method", req.Method}
		for _, id := range [][2]string{{"request_id", "X-Request-Id"}, {"traceparent", "Traceparent"}} {
			if value := req.Header.Get(id[1]); value != "" {
				line = append(line, id[0], quote.Clip(value, idBytes))
			}
		}
		start, written := time.Now(), &statusWriter{ResponseWriter: w}
		metrics.begin(req.Context())
		defer func() { // the proxy ends a broken stream by a panic
			took := time.Since(start)
			metrics.end(req.Context(), written.status, took.Seconds())
			logger.Info("redraft request", append(line, "status", written.status, "duration", took)...)
		}()
		next.ServeHTTP(written, req)
	})
}

type statusWriter struct {
	http.ResponseWriter
	status int
}

func (w *statusWriter) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

// Unwrap lets the proxy flush a stream.
func (w *statusWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
