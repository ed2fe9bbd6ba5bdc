package problem_test

import (
	"errors"
	"io/fs"
	"net"
	"net/url"
	"strings"
	"syscall"
	"testing"

	"github.com/redraft-go/redraft/middleware/problem"
)

type databaseError struct{ state, text string }

func (e databaseError) Error() string    { return e.text }
func (e databaseError) SQLState() string { return e.state }

func TestArgumentsAreBlamedOnlyForWhatTheyHold(t *testing.T) {
	noScheme := func(target string) error {
		return &url.Error{Op: "Get", URL: target, Err: errors.New(`unsupported protocol scheme ""`)}
	}
	syntax := databaseError{"42601", `syntax error at or near "FORM"`}
	column := databaseError{"42703", `column "colour" does not exist`}
	_, badEscape := url.Parse("https://example.com/orders/5%zz") //nolint:staticcheck // the test needs its error
	directory := &fs.PathError{Op: "read", Path: "/data/reports", Err: syscall.EISDIR}
	for _, c := range []struct {
		err       error
		arguments string
		blamed    bool
	}{
		{syntax, `{"sql":"SELECT * FORM items"}`, true},
		{syntax, `{"team":"platform"}`, false},
		{syntax, `{}`, false},
		{syntax, ``, true}, // nothing is known
		{databaseError{"42601", "syntax error at end of input"}, `select * from items where`, true},
		{column, `{"sort":["colour"]}`, true},
		{column, `{"id":7}`, false},
		{databaseError{"22P02", "invalid input syntax for type uuid"}, `{"id":"7"}`, true},
		{noScheme("example.com/a"), `{"host":"example.com"}`, true},
		{noScheme("/orders/A-417"), `{"id":"A-417"}`, false},
		{badEscape, `{"id":"5%zz"}`, true},
		{badEscape, `{"id":"B-2"}`, false},
		{&net.AddrError{Err: "missing port in address", Addr: "db"}, `{"customer":"Ann"}`, false},
		{directory, `{"file":"reports"}`, true},
		{directory, `{"year":2027}`, false},
	} {
		p := problem.FromCall(c.err, problem.Call{Arguments: c.arguments, Idempotent: true})
		if (p.Category == problem.InvalidInput) != c.blamed || strings.Contains(p.Hint, "arguments") != c.blamed {
			t.Errorf("%v with %s: %s", c.err, c.arguments, p.Render())
		}
	}
}
