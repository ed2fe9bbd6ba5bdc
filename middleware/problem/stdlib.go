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

// rule maps errors of the standard library to a problem.
type rule struct {
	matches  func(links) bool
	category Category
	title    string
	final    bool // not retryable, whatever the category
	owner    bool
	located  bool // the fault is in a URL, an address or a path, whoever wrote that
}

// rules are tried in order, so the specific stand before the general.
var rules = []rule{
	{matches: sentinel(context.Canceled), category: Internal, title: "Cancelled"},
	{matches: where(func(e *url.Error) bool { return e.Op == "parse" }), category: InvalidInput, title: "Invalid URL", located: true},
	{matches: either(has[url.EscapeError], has[url.InvalidHostError], transportSays("unsupported protocol scheme", "no Host in request URL")), category: InvalidInput, title: "Invalid URL", located: true},
	{matches: either(has[*net.AddrError], has[*net.ParseError], has[net.UnknownNetworkError]), category: InvalidInput, title: "Invalid address", located: true},
	{matches: where(func(e *net.DNSError) bool { return e.IsNotFound }), category: NotFound, title: "Host not found"},
	{matches: has[*net.DNSError], category: Unavailable, title: "Name lookup failed"},
	{matches: either(has[*tls.CertificateVerificationError], has[x509.UnknownAuthorityError], has[x509.HostnameError],
		has[x509.CertificateInvalidError], has[x509.SystemRootsError]), category: Unavailable, title: "Certificate rejected", final: true, owner: true},
	{matches: either(has[tls.RecordHeaderError], has[tls.AlertError], sentinel(http.ErrSchemeMismatch),
		where(func(e *net.OpError) bool { return e.Op == "remote error" })), category: Unavailable, title: "TLS handshake failed", final: true, owner: true},
	{matches: either(sentinel(context.DeadlineExceeded, os.ErrDeadlineExceeded, http.ErrHandlerTimeout),
		where(func(e timeouter) bool { return e.Timeout() })), category: Timeout},
	{matches: either(has[*exec.Error], sentinel(exec.ErrNotFound, exec.ErrDot),
		where(func(e *fs.PathError) bool { return e.Op == "fork/exec" })), category: Internal, title: "Command could not start"},
	{matches: has[*exec.ExitError], category: Internal, title: "Command failed"},
	{matches: transportSays("stopped after", "invalid header field"), category: Internal, title: "Request failed"},
	{matches: either(sentinel(syscall.ECONNREFUSED), where(func(e *net.OpError) bool { return e.Op == "dial" })), category: Unavailable, title: "Could not connect"},
	{matches: either(has[*net.OpError], sentinel(syscall.ECONNRESET, syscall.ECONNABORTED, syscall.EPIPE, syscall.EHOSTUNREACH,
		syscall.ENETUNREACH, net.ErrClosed, io.ErrUnexpectedEOF, driver.ErrBadConn), droppedRequest), category: Unavailable, title: "Connection lost"},
	{matches: sentinel(fs.ErrNotExist, sql.ErrNoRows), category: NotFound},
	{matches: sentinel(fs.ErrExist), category: Conflict, title: "Already exists"},
	{matches: sentinel(fs.ErrPermission, syscall.EROFS), category: Permission},
	{matches: sentinel(syscall.ENOSPC, syscall.EDQUOT), category: Quota, title: "Out of disk space"},
	{matches: sentinel(syscall.EISDIR, syscall.ENOTDIR, syscall.ENAMETOOLONG), category: InvalidInput, title: "Invalid path", located: true},
	{matches: has[*http.MaxBytesError], category: InvalidInput, title: "Input too large"},
	{matches: sentinel(sql.ErrTxDone, sql.ErrConnDone), category: Internal},
	// The type does not say whose JSON it was, so the model is not blamed.
	{matches: either(has[*json.SyntaxError], has[*json.UnmarshalTypeError]), category: Internal, title: "Unreadable JSON"},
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
			p = New(r.category, "", "")
			p.Title = cmp.Or(r.title, p.Title)
			p.Retryable = p.Retryable && !r.final
			p.OwnerActionRequired = p.OwnerActionRequired || r.owner
			if r.located {
				p.suspect = suspectLocation(chain)
			}
			return p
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
