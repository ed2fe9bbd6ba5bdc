package gateway

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/redraft-go/redraft/internal/wire/format"
)

// hold runs the loop of a streamed request. If that is quick, the caller gets its response,
// status and all. Otherwise it gets a stream that shows signs of life until the loop ends.
// That stream waits for began, so that an error of the provider's at the outset keeps its status.
func hold(req *http.Request, request *format.Request, config config, began <-chan http.Header, loop func(context.Context) (*http.Response, error)) (*http.Response, error) {
	ctx, cancel := context.WithCancel(req.Context())
	s := &heldStream{req: req, api: request.Format, isProxy: config.isProxy, cancel: cancel, done: make(chan struct{}), ticks: time.NewTicker(config.keepAlive)}
	go func() {
		defer close(s.done)
		defer func() { s.panicked = recover() }()
		s.resp, s.err = loop(ctx)
	}()

	var header http.Header
	select {
	case <-s.done:
	case <-s.ticks.C:
		select {
		case <-s.done:
		case header = <-began:
		}
	}
	s.sign = request.SignOfLife(header.Get("Content-Type"))
	if header == nil || s.sign == "" {
		defer s.Close()
		return s.outcome()
	}

	resp := ownResponse(req, http.StatusOK, header, "")
	resp.Header.Del("Content-Length")
	resp.Header.Set("X-Accel-Buffering", "no") // or nginx would hold the signs back
	s.pending, s.contentType, s.trailer = strings.NewReader(s.sign), header.Get("Content-Type"), http.Header{}
	resp.Body, resp.ContentLength, resp.Trailer = s, -1, s.trailer
	return resp, nil
}

// A heldStream is the body of a response whose loop is still under way.
type heldStream struct {
	req               *http.Request
	api               *format.Format
	isProxy           bool
	sign, contentType string
	ticks             *time.Ticker
	cancel            context.CancelFunc

	// The loop sets the three fields after done, and then closes it.
	done     chan struct{}
	resp     *http.Response
	err      error
	panicked any

	pending io.Reader // what is to be read next
	ended   bool      // nothing follows pending
	// trailer gets the gateway's own headers, which come too late for the header.
	trailer http.Header
}

// outcome waits for the loop. A check's panic goes on from here, where a server can recover from it.
func (s *heldStream) outcome() (*http.Response, error) {
	<-s.done
	if s.panicked != nil {
		panic(s.panicked)
	}
	return s.resp, s.err
}

func (s *heldStream) Read(p []byte) (int, error) {
	for {
		n, err := s.pending.Read(p)
		if s.ended || !errors.Is(err, io.EOF) {
			return n, err
		}
		select {
		case <-s.ticks.C:
			s.pending = strings.NewReader(s.sign)
		case <-s.done:
			rest, err := s.rest()
			if err != nil {
				return 0, err
			}
			s.pending, s.ended = rest, true
		}
	}
}

// rest returns the accepted reply, or the error event that stands for another status.
func (s *heldStream) rest() (io.Reader, error) {
	resp, err := s.outcome()
	var own *failure
	switch {
	case errors.As(err, &own):
		resp = own.response(s.req)
	case err != nil && !s.isProxy:
		return nil, err
	case err != nil:
		resp = proxyFailure(s.req, err).response(s.req)
	}
	for name, values := range resp.Header {
		if strings.HasPrefix(name, "Redraft-") {
			s.trailer[name] = values
		}
	}
	// A re-ask may be answered without a stream, which the caller could no longer read.
	if resp.StatusCode/100 == 2 && s.api.Streams(resp.Header.Get("Content-Type")) {
		return resp.Body, nil
	}
	body, err := io.ReadAll(resp.Body) // it is in memory
	return strings.NewReader(s.api.ErrorEvent(s.contentType, resp.StatusCode, string(body))), err
}

// Close ends the loop, and waits until it has made its report.
func (s *heldStream) Close() error {
	s.ticks.Stop()
	s.cancel()
	<-s.done
	return nil
}
