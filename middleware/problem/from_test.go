package problem_test

import (
	"context"
	"crypto/tls"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/redraft-go/redraft/middleware/problem"
)

func second[T any](_ T, err error) error { return err }

func TestFromClassifiesTheStandardLibrary(t *testing.T) {
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/slow" {
			<-r.Context().Done()
		}
		http.Redirect(w, r, "/", http.StatusFound)
	})
	plain, secure := httptest.NewServer(handler), httptest.NewUnstartedServer(handler)
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	defer plain.Close()
	defer secure.Close()
	impatient := &http.Client{Timeout: 10 * time.Millisecond}
	absent := filepath.Join(t.TempDir(), "absent")

	for _, c := range []struct {
		err              error
		category         problem.Category
		retryable, owner bool
	}{
		{errors.New("timeout, not found, rate limit"), problem.Internal, false, false},
		{context.Canceled, problem.Internal, false, false},
		{context.DeadlineExceeded, problem.Timeout, true, false},
		{os.ErrDeadlineExceeded, problem.Timeout, true, false},
		{second(impatient.Get(plain.URL + "/slow")), problem.Timeout, true, false},
		{second(http.Get(plain.URL)), problem.Internal, false, false},
		{second(http.Get(secure.URL)), problem.Unavailable, false, true},
		{second(http.Get(strings.Replace(plain.URL, "http", "https", 1))), problem.Unavailable, false, true},
		{&tls.CertificateVerificationError{Err: io.EOF}, problem.Unavailable, false, true},
		{second(http.Get("no-scheme")), problem.InvalidInput, false, false},
		{second(http.NewRequest(http.MethodGet, "postgres://u:FAKE/x@db", nil)), problem.InvalidInput, false, false},
		{&net.OpError{Op: "dial", Err: &net.DNSError{IsNotFound: true}}, problem.NotFound, false, false},
		{&net.OpError{Op: "dial", Err: &net.DNSError{IsTimeout: true}}, problem.Unavailable, true, false},
		{&net.OpError{Op: "dial", Err: os.ErrDeadlineExceeded}, problem.Timeout, true, false},
		{&net.OpError{Op: "dial", Err: syscall.ENOENT}, problem.Unavailable, true, false},
		{&net.OpError{Op: "read", Err: syscall.ECONNRESET}, problem.Unavailable, true, false},
		{&url.Error{Op: "Post", URL: "/?token=FAKE", Err: io.EOF}, problem.Unavailable, true, false},
		{io.EOF, problem.Internal, false, false},
		{second(os.Open(absent)), problem.NotFound, false, false},
		{os.Mkdir(t.TempDir(), 0o700), problem.Conflict, false, false},
		{&fs.PathError{Op: "open", Err: syscall.EACCES}, problem.Permission, false, true},
		{exec.Command(absent).Run(), problem.Internal, false, false},
		{exec.Command("redraft-absent-command").Run(), problem.Internal, false, false},
		{exec.Command(os.Args[0], "-no-such-flag").Run(), problem.Internal, false, false},
		{sql.ErrNoRows, problem.NotFound, false, false},
		{driver.ErrBadConn, problem.Unavailable, true, false},
		{sql.ErrTxDone, problem.Internal, false, false},
		{json.Unmarshal([]byte("{"), new(int)), problem.Internal, false, false},
	} {
		for _, err := range []error{
			c.err, fmt.Errorf("step: %w", c.err), errors.Join(errors.New("other"), c.err),
			fmt.Errorf("%w: %w", errors.New("other"), fmt.Errorf("step: %w", c.err)),
		} {
			p := problem.From(err)
			if p.Category != c.category || p.Retryable != c.retryable || p.OwnerActionRequired != c.owner {
				t.Errorf("%v gives %s", err, p.Render())
			}
			if p.Title == "" || p.Hint == "" || p.Detail == "" || p.NothingRan || !errors.Is(p, err) || strings.Contains(p.Detail, "FAKE") {
				t.Errorf("%v gives %#v", err, p)
			}
		}
	}
}

func TestFromJoinedErrors(t *testing.T) {
	wait := func(d time.Duration) error {
		return &problem.Problem{Category: problem.RateLimit, Retryable: true, RetryAfter: d}
	}
	if p := problem.From(errors.Join(context.DeadlineExceeded, fs.ErrNotExist, fs.ErrPermission)); p.Category != problem.Permission {
		t.Errorf("category %s", p.Category)
	}
	if p := problem.From(errors.Join(wait(time.Second), wait(time.Minute), context.DeadlineExceeded)); p.RetryAfter != time.Minute {
		t.Errorf("wait %v", p.RetryAfter)
	}
	p := problem.From(errors.Join(
		&problem.Problem{Category: problem.InvalidInput, Detail: "a", Errors: []problem.FieldError{{Pointer: "/a"}}},
		&problem.Problem{Category: problem.InvalidInput, Detail: "b", Errors: []problem.FieldError{{Pointer: "/b"}}, MayHaveRun: true}))
	if p.Detail != "a\nb" || len(p.Errors) != 2 || !p.MayHaveRun {
		t.Errorf("got %s", p.Render())
	}
}

func TestNothingRan(t *testing.T) {
	marked := problem.NothingRan(io.EOF)
	for i, c := range []struct {
		err  error
		want bool
	}{
		{marked, true},
		{fmt.Errorf("step: %w", marked), true},
		{problem.From(marked), true},
		{problem.NothingRan(problem.New(problem.Timeout, "", "")), true},
		{errors.Join(marked, &problem.Problem{NothingRan: true}), true},
		{problem.NothingRan(errors.Join(io.EOF, io.EOF)), true},
		{errors.Join(marked, io.EOF), false},
		{fmt.Errorf("%w after %w", marked, io.EOF), false},
		{&problem.Problem{Cause: marked}, false},
		{driver.ErrBadConn, false},
	} {
		if got := problem.From(c.err).NothingRan; got != c.want {
			t.Errorf("case %d: NothingRan = %v", i, got)
		}
	}
	if !errors.Is(marked, io.EOF) || problem.NothingRan(nil) != nil || problem.NothingRan((*problem.Problem)(nil)) != nil {
		t.Error("the mark changed an error")
	}
}

func TestFromGivesAFreshCopy(t *testing.T) {
	shared := &problem.Problem{
		Status: 429, Errors: []problem.FieldError{{Allowed: []string{"a"}}},
		Extensions: map[string]any{"nested": map[string]any{"n": 1}},
	}
	before := fmt.Sprintf("%#v", shared)
	p := problem.From(shared)
	p.Errors[0].Allowed[0], p.Extensions["more"], p.Extensions["nested"].(map[string]any)["n"] = "b", 1, 2
	if after := fmt.Sprintf("%#v", shared); after != before {
		t.Errorf("%s became %s", before, after)
	}
	if !errors.Is(p, shared) || p.Category != problem.RateLimit || !p.Retryable || p.Title != "Too Many Requests" {
		t.Errorf("got %#v", p)
	}
}

func TestAProblemWithOnlyACauseTakesItsCategory(t *testing.T) {
	p := problem.From(&problem.Problem{Detail: "No stock figures.", Cause: context.DeadlineExceeded})
	if p.Category != problem.Timeout || !p.Retryable || p.Detail != "No stock figures." {
		t.Errorf("got %s", p.Render())
	}
}

type loop struct{}

func (loop) Error() string   { return "loop" }
func (l loop) Unwrap() error { return l }

type unhashable []string

func (unhashable) Error() string { return "unhashable" }

func TestFromOddErrors(t *testing.T) {
	var none *problem.Problem
	if problem.From(nil) != nil || problem.From(none) != nil || none.Render() != "" || none.Unwrap() != nil || none.Error() == "" {
		t.Error("nil is not a success")
	}
	circular := &problem.Problem{}
	circular.Cause = circular
	for _, err := range []error{loop{}, circular, unhashable{}, (*url.Error)(nil), &net.OpError{}, fmt.Errorf("step: %w", none), &problem.Problem{Category: "odd"}} {
		if _, ok := problem.Parse(problem.From(err).Render()); !ok {
			t.Errorf("%T gives no problem", err)
		}
	}
}

func TestFromStatus(t *testing.T) {
	for category, statuses := range map[problem.Category][]int{
		problem.Auth: {401}, problem.Quota: {402}, problem.Permission: {403, 451}, problem.NotFound: {404, 410},
		problem.Conflict: {409, 412}, problem.Timeout: {-408, -504, -524}, problem.RateLimit: {-429},
		problem.InvalidInput: {400, 413, 422}, problem.Internal: {0, 200, -500, 501}, problem.Unavailable: {-502, -529, 525, 526},
	} {
		for _, status := range statuses { // a minus marks the retryable
			if p := problem.FromStatus(max(status, -status)); p.Category != category || p.Retryable != (status < 0) || p.Title == "" {
				t.Errorf("status %d gives %s", status, p.Render())
			}
		}
	}
}
