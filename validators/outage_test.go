package validators_test

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/url"
	"strings"
	"syscall"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

type sqlState string

func (s sqlState) Error() string    { return "state " + string(s) }
func (s sqlState) SQLState() string { return string(s) }

func TestAnOutageIsNoFailure(t *testing.T) {
	refused := &net.OpError{Op: "dial", Net: "tcp", Err: syscall.ECONNREFUSED}
	_, badURL := url.Parse("http://a b") //nolint:staticcheck // the test needs its error
	judge := func(err error) (validators.Verdict, error) {
		return validators.Rule("known", func(string) error { return err }).Validate(t.Context(), "A-1")
	}
	for _, outage := range []error{
		refused, &url.Error{Op: "Get", Err: io.EOF}, &net.DNSError{IsNotFound: true}, context.DeadlineExceeded,
		fmt.Errorf("lookup: %w", driver.ErrBadConn), sql.ErrConnDone, errors.New("sql: database is closed"),
		errors.New("lookup: " + refused.Error()), errors.Join(&validators.Failure{Path: "/sku"}, refused),
		sqlState("57P01"), sqlState("08006"), sqlState("42501"), problem.FromStatus(503), problem.FromStatus(401),
		errors.New("rpc error: code = Unavailable desc = no route"), fmt.Errorf("lookup: %w", io.ErrUnexpectedEOF),
	} {
		verdict, err := judge(outage)
		if !errors.Is(err, outage) || verdict.Failures != nil {
			t.Errorf("%v gave %v and the error %v", outage, verdict.Failures, err)
		}
	}
	for _, failure := range []error{
		sql.ErrNoRows, fs.ErrNotExist, badURL, sqlState("42601"), sqlState("23505"), problem.FromStatus(404),
		errors.New("the timeout must be under 30 s"), errors.New(`"connection refused" is no category`),
		&validators.Failure{Hint: "The link is dead: " + refused.Error()},
	} {
		verdict, err := judge(failure)
		if err != nil || verdict.OK() {
			t.Errorf("%v gave %v and the error %v", failure, verdict.Failures, err)
		}
	}
}

func TestAnOutputThatEndsEarlyIsNoOutage(t *testing.T) {
	parses := validators.Rule("parses", func(output string) error { return json.NewDecoder(strings.NewReader(output)).Decode(new(any)) })
	for _, output := range []string{`{"a":{}`, `[1,`, `"a\"b`} {
		verdict, err := parses.Validate(t.Context(), output)
		expect.NoError(t, err)
		expect.Equal(t, output, verdict.Failures[0].Hint, "unexpected EOF")
	}
}

func TestAPathThatLeadsNowhereIsNotPassedOver(t *testing.T) {
	const output = `{"prices":[5],"lines":[{"sku":"A1"}],"shop":null}`
	for path, want := range map[string]string{"/lines/*/skus": `the output has "sku"`, "/lines/sku": "write /*/sku", "/lines/-1": "leads nowhere", "/price": `the output has "prices"`} {
		_, err := validators.Grounded("A1 for 5", path).Validate(t.Context(), output)
		expect.Error(t, err, want)
	}
	priced, err := schema.Compile([]byte(`{"properties":{"price":{},"prices":{}}}`))
	expect.NoError(t, err)
	for _, leftOut := range []validators.Validator{
		validators.Grounded("A1 for 5", "/note", "/shop/name", "/lines/3/sku"),
		validators.Grounded("A1 for 5", "/price", "/prices"),
		validators.Sequence(priced, validators.Grounded("A1 for 5", "/price")),
	} {
		verdict, err := leftOut.Validate(t.Context(), output)
		expect.NoError(t, err)
		expect.Equal(t, "failures", verdict.Failures, nil)
	}
	_, err = validators.Sequence(priced, validators.Grounded("A1 for 5", "/total")).Validate(t.Context(), output)
	expect.Error(t, err, `no field "total"`)
}
