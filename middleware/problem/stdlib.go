package problem

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
)

// links is a run of errors that wrap one another, outermost first.
type links []error

// A meaning is what an error of a known kind says of the call.
type meaning struct {
	category Category
	title    string
	passing  bool // retryable, whatever the category
	final    bool // not retryable, whatever the category
	owner    bool
	located  bool // the fault is in a URL, an address or a path, whoever wrote that
}

func (m meaning) problem(chain links) *Problem {
	p := New(m.category, "", "")
	p.Title = cmp.Or(m.title, p.Title)
	p.Retryable = (p.Retryable || m.passing) && !m.final
	p.OwnerActionRequired = p.OwnerActionRequired || m.owner
	if m.located {
		p.suspect = suspectLocation(chain)
	}
	return p
}

// rules map errors of the standard library to their meaning. They are tried in order, so
// the specific stand before the general.
var rules = []struct {
	matches func(links) bool
	meaning
}{
	{sentinel(context.Canceled), meaning{category: Internal, title: "Cancelled"}},
	{where(func(e *url.Error) bool { return e.Op == "parse" }), meaning{category: InvalidInput, title: "Invalid URL", located: true}},
	{either(has[url.EscapeError], has[url.InvalidHostError], transportSays("unsupported protocol scheme", "no Host in request URL")), meaning{category: InvalidInput, title: "Invalid URL", located: true}},
	{either(has[*net.AddrError], has[*net.ParseError], has[net.UnknownNetworkError]), meaning{category: InvalidInput, title: "Invalid address", located: true}},
	{where(func(e *net.DNSError) bool { return e.IsNotFound }), meaning{category: NotFound, title: "Host not found"}},
	{has[*net.DNSError], meaning{category: Unavailable, title: "Name lookup failed"}},
	{either(has[*tls.CertificateVerificationError], has[x509.UnknownAuthorityError], has[x509.HostnameError],
		has[x509.CertificateInvalidError], has[x509.SystemRootsError]), meaning{category: Unavailable, title: "Certificate rejected", final: true, owner: true}},
	{either(has[tls.RecordHeaderError], has[tls.AlertError], sentinel(http.ErrSchemeMismatch),
		where(func(e *net.OpError) bool { return e.Op == "remote error" })), meaning{category: Unavailable, title: "TLS handshake failed", final: true, owner: true}},
	{either(sentinel(context.DeadlineExceeded, os.ErrDeadlineExceeded, http.ErrHandlerTimeout),
		where(func(e timeouter) bool { return e.Timeout() })), meaning{category: Timeout}},
	{either(has[*exec.Error], sentinel(exec.ErrNotFound, exec.ErrDot),
		where(func(e *fs.PathError) bool { return e.Op == "fork/exec" })), meaning{category: Internal, title: "Command could not start"}},
	{has[*exec.ExitError], meaning{category: Internal, title: "Command failed"}},
	{transportSays("stopped after", "invalid header field"), meaning{category: Internal, title: "Request failed"}},
	{either(sentinel(syscall.ECONNREFUSED), where(func(e *net.OpError) bool { return e.Op == "dial" })), meaning{category: Unavailable, title: "Could not connect"}},
	{either(has[*net.OpError], sentinel(syscall.ECONNRESET, syscall.ECONNABORTED, syscall.EPIPE, syscall.EHOSTUNREACH,
		syscall.ENETUNREACH, net.ErrClosed, io.ErrUnexpectedEOF, driver.ErrBadConn), droppedRequest), meaning{category: Unavailable, title: "Connection lost"}},
	{sentinel(fs.ErrNotExist, sql.ErrNoRows), meaning{category: NotFound}},
	{sentinel(fs.ErrExist), meaning{category: Conflict, title: "Already exists"}},
	{sentinel(fs.ErrPermission, syscall.EROFS), meaning{category: Permission}},
	{sentinel(syscall.ENOSPC, syscall.EDQUOT), meaning{category: Quota, title: "Out of disk space"}},
	{sentinel(syscall.EISDIR, syscall.ENOTDIR, syscall.ENAMETOOLONG), meaning{category: InvalidInput, title: "Invalid path", located: true}},
	{has[*http.MaxBytesError], meaning{category: InvalidInput, title: "Input too large"}},
	{sentinel(sql.ErrTxDone, sql.ErrConnDone), meaning{category: Internal}},
	// The type does not say whose JSON it was, so the model is not blamed.
	{either(has[*json.SyntaxError], has[*json.UnmarshalTypeError]), meaning{category: Internal, title: "Unreadable JSON"}},
}

type timeouter interface {
	error
	Timeout() bool
}

// classify returns nil for errors of no known kind, or that hold a nil pointer.
func classify(chain links) (p *Problem) {
	defer func() { _ = recover() }()
	if byState := fromSQLState(chain); byState != nil {
		return byState
	}
	for _, r := range rules {
		if r.matches(chain) {
			return r.problem(chain)
		}
	}
	return nil
}

func where[T error](test func(T) bool) func(links) bool {
	return func(chain links) bool {
		return slices.ContainsFunc(chain, func(link error) bool {
			typed, ok := link.(T) //nolint:errorlint // errors.As would reach into joined errors
			return ok && test(typed)
		})
	}
}

func has[T error](chain links) bool { return where(func(T) bool { return true })(chain) }

// sentinel is errors.Is on each link by itself.
func sentinel(targets ...error) func(links) bool {
	return where(func(link error) bool {
		matcher, custom := link.(interface{ Is(error) bool }) //nolint:errorlint // one link at a time
		return slices.ContainsFunc(targets, func(target error) bool {
			return link == target || custom && matcher.Is(target) //nolint:errorlint // as above
		})
	})
}

func either(tests ...func(links) bool) func(links) bool {
	return func(chain links) bool {
		return slices.ContainsFunc(tests, func(test func(links) bool) bool { return test(chain) })
	}
}

// transportSays matches the errors that net/http gives no type.
func transportSays(phrases ...string) func(links) bool {
	return where(func(e *url.Error) bool {
		return e.Err != nil && slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(e.Err.Error(), phrase) })
	})
}

func droppedRequest(chain links) bool {
	return has[*url.Error](chain) && sentinel(io.EOF)(chain) ||
		transportSays("server closed idle connection", "connection broken", "stream error", "GOAWAY", "connection lost",
			"malformed HTTP")(chain)
}
