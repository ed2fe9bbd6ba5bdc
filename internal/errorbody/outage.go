package errorbody

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"net"
	"net/url"
	"os"
	"regexp"
	"slices"
	"syscall"
)

// ErrOutage matches, for errors.Is, a problem that no other input would have avoided.
var ErrOutage = errors.New("a service is failing")

var outages = []error{
	ErrOutage, context.Canceled, context.DeadlineExceeded, os.ErrDeadlineExceeded,
	net.ErrClosed, driver.ErrBadConn, sql.ErrConnDone, sql.ErrTxDone,
	syscall.ECONNREFUSED, syscall.ECONNRESET, syscall.ECONNABORTED, syscall.EPIPE, syscall.EHOSTUNREACH, syscall.ENETUNREACH,
}

// outageWords are for an error that has no type, or has lost it to a %v.
var outageWords = regexp.MustCompile(`\b(dial|read|write) (tcp|udp|unix)[46]?[ :]` +
	`|: (connection refused|connection reset by peer|i/o timeout|no such host|broken pipe)` +
	`|context deadline exceeded|sql: (database is closed|connection is already closed)|driver: bad connection` +
	`|(^|: )(invalid connection$|database is locked|redis: (client is closed|connection pool timeout))` +
	`|rpc error: code = (Unavailable|DeadlineExceeded|ResourceExhausted|Unauthenticated|Internal)` +
	`|unexpected status code: (401|429|5\d\d)`)

// IsOutage reports whether an error tells of the network, a database or a service,
// and so says nothing of the value that was being looked up.
func IsOutage(err error) bool {
	var request *url.Error
	var database interface{ SQLState() string }
	switch {
	case errors.As(err, &request) && request != nil:
		return request.Op != "parse"
	case errors.As(err, &database):
		return !blamesStatement(database.SQLState())
	case errors.As(err, new(*net.OpError)), errors.As(err, new(*net.DNSError)):
		return true
	}
	isOutage := func(target error) bool { return errors.Is(err, target) }
	return slices.ContainsFunc(outages, isOutage) || outageWords.MatchString(err.Error())
}

// blamesStatement reports whether an SQLSTATE is about the data or the query, which a
// model may have written: no rows, too many, a bad value, a constraint, or bad syntax.
func blamesStatement(state string) bool {
	const noPrivilege = "42501"
	class := state[:min(len(state), 2)]
	return state != noPrivilege && slices.Contains([]string{"02", "21", "22", "23", "42", "P0"}, class)
}
