package gateway

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/wire/format"
	"github.com/redraft-go/redraft/middleware/retry"
)

// audit sends a request on as it came, and returns the provider's response as it
// comes. The loop runs beside them on copies, so no fault or delay of its own reaches the caller.
func (t *transport) audit(req *http.Request, config config) (*http.Response, error) {
	if config.expected != nil {
		config.expected.served.Store(true) // or Decode would fail
	}
	req, copied, read := req.Clone(req.Context()), req.Clone(req.Context()), &bytes.Buffer{}
	if body := req.Body; body != nil && body != http.NoBody {
		copied.Body = io.NopCloser(io.TeeReader(body, read))
		req.Body = readCloser{io.MultiReader(read, body), body}
	}
	copied, request, refusal := admit(copied, config)
	if refusal != nil {
		reportUnchecked(req.Context(), config, refusal)
	}
	if request == nil || !config.checks(request) { // a refusal comes with no request
		return t.next().RoundTrip(req)
	}

	copies := &overheard{answers: make(chan overheardAnswer), done: make(chan struct{})}
	copies.heard, copies.told = io.Pipe()
	config.limit.share.join()
	go t.examine(copied, request, config, copies)
	if !request.Signed {
		acceptOnlyKnownEncodings(req.Header)
	}
	resp, err := t.next().RoundTrip(req)
	copies.tell(resp, err)
	return resp, err
}

// examine runs the loop, for its report alone, on the one answer that the caller gets.
func (t *transport) examine(req *http.Request, request *format.Request, config config, copies *overheard) {
	defer config.limit.share.leave()
	defer close(copies.done)
	defer copies.heard.Close()
	defer func() { _ = recover() }() // the report tells of a check's panic
	ctx := context.WithoutCancel(req.Context())
	config.MaxRetries = new(int)
	_, _, err := t.loop(ctx, req, request, config, copies) // the response is in memory, and needs no closing
	var refusal *failure
	if !copies.asked && errors.As(err, &refusal) && refusal.report == nil {
		reportUnchecked(ctx, config, refusal)
	}
}

// reportUnchecked reports a call that ended in the cause, since an audit must show what enforcing would refuse.
func reportUnchecked(ctx context.Context, config config, cause error) {
	fail := func(context.Context, *retry.Feedback) (retry.Answer, error) { return retry.Answer{}, cause }
	_, _ = retry.Perform[struct{}](ctx, config.Loop(), retry.Task{Kind: retry.KindModel, Ask: fail})
}

// acceptOnlyKnownEncodings takes those that readBody cannot undo, such as br, out of what a request accepts.
func acceptOnlyKnownEncodings(header http.Header) {
	if header.Get("Accept-Encoding") == "" {
		return
	}
	accepted := slices.DeleteFunc(strings.Split(header.Get("Accept-Encoding"), ","), func(offer string) bool {
		name, _, _ := strings.Cut(offer, ";")
		return decoders[strings.TrimSpace(name)] == nil
	})
	if len(accepted) == 0 {
		accepted = []string{"identity"}
	}
	header.Set("Accept-Encoding", strings.TrimSpace(strings.Join(accepted, ",")))
}

// overheard stands in for the provider, and gives the loop a copy of what the caller gets.
type overheard struct {
	answers chan overheardAnswer
	done    chan struct{} // closed when the loop has ended
	asked   bool
	// The response's body goes through this pipe.
	heard *io.PipeReader
	told  *io.PipeWriter
}

type overheardAnswer struct {
	resp *http.Response
	err  error
}

func (o *overheard) RoundTrip(*http.Request) (*http.Response, error) {
	if o.asked {
		return nil, errors.New("redraft: the reply needs a second request, which an audit does not make")
	}
	o.asked = true
	answer := <-o.answers
	return answer.resp, answer.err
}

// tell hands the loop an answer, and then each part of its body as the caller reads it.
func (o *overheard) tell(resp *http.Response, err error) {
	answer := overheardAnswer{err: err}
	if err == nil {
		copied := *resp
		copied.Header, copied.Body = resp.Header.Clone(), o.heard
		answer.resp = &copied
	}
	select {
	case o.answers <- answer:
	case <-o.done:
		return
	}
	if err == nil && resp.Body != nil && resp.StatusCode != http.StatusSwitchingProtocols {
		resp.Body = &tap{ReadCloser: resp.Body, copy: o.told}
	} else {
		o.told.Close()
	}
}

// A tap copies what is read of a body. The copy simply ends where the reading does, since
// an SDK hangs up after a stream's last event, and the loop can tell whether the reply was whole.
type tap struct {
	io.ReadCloser
	copy *io.PipeWriter
}

func (t *tap) Read(p []byte) (int, error) {
	n, err := t.ReadCloser.Read(p)
	_, _ = t.copy.Write(p[:n]) // the loop stops listening at its limit
	if err != nil {
		t.copy.Close()
	}
	return n, err
}

func (t *tap) Close() error {
	t.copy.Close()
	return t.ReadCloser.Close()
}
