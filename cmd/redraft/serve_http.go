package main

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"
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

// serve returns once the context has ended and every request has.
func serve(ctx context.Context, listener net.Listener, handler http.Handler, timeout, grace time.Duration) error {
	const headerTimeout, idleTimeout, lastWords = 10 * time.Second, 2 * time.Minute, 5 * time.Second
	requests, cutShort := context.WithCancel(context.WithoutCancel(ctx))
	defer cutShort()
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			limited, cancel := context.WithTimeout(req.Context(), timeout)
			defer cancel()
			handler.ServeHTTP(w, req.WithContext(limited))
		}),
		BaseContext:       func(net.Listener) context.Context { return requests },
		ReadHeaderTimeout: headerTimeout,
		// These end a client that stalls. They leave time to tell one that waits of the timeout.
		ReadTimeout:  timeout + lastWords,
		WriteTimeout: timeout + lastWords,
		IdleTimeout:  idleTimeout,
	}
	ended := make(chan error, 1)
	go func() { ended <- server.Serve(listener) }()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
	}

	shutDown := func(wait time.Duration) error {
		waiting, cancel := context.WithTimeout(context.Background(), wait)
		defer cancel()
		return server.Shutdown(waiting)
	}
	if shutDown(grace) == nil {
		return nil
	}
	// Cancelling lets each request end its call and save its report.
	cutShort()
	if shutDown(lastWords) != nil {
		_ = server.Close() // the error below says all that there is to say
	}
	return fmt.Errorf("requests were still under way after %v, and were cut short", grace)
}

// logged writes a line for each request. It leaves out the URL, whose path or query may hold a key.
func logged(next http.Handler, logger *slog.Logger) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		start, watched := time.Now(), &statusWriter{ResponseWriter: w}
		defer func() { // the proxy ends a broken stream by a panic
			logger.Info("redraft request", "method", req.Method, "status", watched.status, "duration", time.Since(start))
		}()
		next.ServeHTTP(watched, req)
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
