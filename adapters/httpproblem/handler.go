package httpproblem

import (
	"bufio"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"runtime/debug"

	"github.com/redraft-go/redraft/internal/redact"
	"github.com/redraft-go/redraft/middleware/problem"
)

// HandlerFunc is an [http.Handler] that may fail. Its error or panic is
// answered as by [Write]; what the client is not told goes, redacted, to
// [slog.Default]. If the response has already begun, it is aborted instead, so
// that the client cannot take it for a whole one.
type HandlerFunc func(http.ResponseWriter, *http.Request) error

// ServeHTTP calls f and answers its failure.
func (f HandlerFunc) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	watched := &watchedWriter{ResponseWriter: w}
	err := f.call(watched, r)
	if problem.From(err) == nil {
		return
	}
	if _, stated := public(err); !stated || watched.begun {
		slog.ErrorContext(r.Context(), "httpproblem: handler failed", "method", r.Method, "pattern", r.Pattern, "error", redact.Text(err.Error()))
	}
	if watched.begun {
		panic(http.ErrAbortHandler)
	}
	Write(w, err)
}

func (f HandlerFunc) call(w http.ResponseWriter, r *http.Request) (err error) {
	defer func() {
		switch value := recover(); value {
		case nil:
		case http.ErrAbortHandler:
			panic(value)
		default:
			err = fmt.Errorf("panic: %v\n%s", value, debug.Stack())
		}
	}()
	return f(w, r)
}

// watchedWriter notes whether the response has begun.
type watchedWriter struct {
	http.ResponseWriter
	begun bool
}

func (w *watchedWriter) WriteHeader(status int) {
	w.begun = w.begun || status >= http.StatusOK || status == http.StatusSwitchingProtocols
	w.ResponseWriter.WriteHeader(status)
}

func (w *watchedWriter) Write(p []byte) (int, error) {
	w.begun = true
	return w.ResponseWriter.Write(p)
}

func (w *watchedWriter) Flush() { _ = w.FlushError() }

func (w *watchedWriter) FlushError() error {
	w.begun = true
	return http.NewResponseController(w.ResponseWriter).Flush()
}

func (w *watchedWriter) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffered, err := http.NewResponseController(w.ResponseWriter).Hijack()
	w.begun = w.begun || err == nil
	return conn, buffered, err
}

// Unwrap serves [http.ResponseController].
func (w *watchedWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
