package gateway

import (
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// A capacity bounds the requests that are under way, and the bytes that are held for them.
type capacity struct {
	mostRequests, mostBytes int64
	requests, bytes         atomic.Int64
}

// A share is what one request has taken of a capacity. A nil share has no bounds.
type share struct {
	of         *capacity
	turnedAway bool
	bytes      atomic.Int64
	// users counts the response, and an audit that may outlast it.
	users atomic.Int32
}

func overloaded() *failure {
	return &failure{status: http.StatusServiceUnavailable, code: "overloaded", retryable: true, retryAfter: time.Second,
		detail: "The gateway is at its limit of requests or of held bytes."}
}

// enter counts a request in, until its share is left. c may be nil.
func (c *capacity) enter() *share {
	if c == nil {
		return nil
	}
	s := &share{of: c}
	s.users.Store(1)
	for {
		requests := c.requests.Load()
		s.turnedAway = requests >= c.mostRequests
		if s.turnedAway || c.requests.CompareAndSwap(requests, requests+1) {
			return s
		}
	}
}

func (s *share) isTurnedAway() bool { return s != nil && s.turnedAway }

// take reports whether n more bytes may be held. The bodies of requests may fill only
// half of the capacity, which leaves room for the replies that are being paid for. A
// request that holds all the bytes may go on, or a large one would be turned away for ever.
func (s *share) take(n int, ofRequest bool) bool {
	if s == nil {
		return true
	}
	most := s.of.mostBytes
	if ofRequest {
		most /= 2
	}
	own, all := s.bytes.Add(int64(n)), s.of.bytes.Add(int64(n))
	return all <= most || all == own
}

// join adds a user, who must leave too.
func (s *share) join() {
	if s != nil {
		s.users.Add(1)
	}
}

func (s *share) leave() {
	if s != nil && !s.turnedAway && s.users.Add(-1) == 0 {
		s.of.bytes.Add(-s.bytes.Load())
		s.of.requests.Add(-1)
	}
}

// leaveAfter leaves once the response, which may be nil, is closed.
func (s *share) leaveAfter(resp *http.Response) {
	// The body of an upgraded connection must keep its type.
	if s == nil || resp == nil || resp.Body == nil || resp.StatusCode == http.StatusSwitchingProtocols {
		s.leave()
		return
	}
	resp.Body = &watchedBody{ReadCloser: resp.Body, closed: sync.OnceFunc(s.leave)}
}

// A watchedBody tells when it is closed.
type watchedBody struct {
	io.ReadCloser
	closed func()
}

func (b *watchedBody) Close() error {
	defer b.closed()
	return b.ReadCloser.Close()
}
