package together_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/openai"

	"github.com/redraft-go/redraft/adapters/gateway"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/upstream"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/validators"
)

// An ask is what an app wants of a model, whichever way it goes.
type ask struct {
	// url is the scripted server's.
	url   string
	turns []turn
	// rule runs after the schema. It may be nil.
	rule    validators.Validator
	options []gateway.Option
}

// modelOptions returns the options and the rule, as the wrappers of a langchaingo client take them.
func (a ask) modelOptions() []middleware.ModelOption {
	var options []middleware.ModelOption
	for _, o := range a.options {
		options = append(options, o.(middleware.ModelOption))
	}
	if a.rule != nil {
		options = append(options, retry.WithValidator(a.rule))
	}
	return options
}

func (a ask) client(t *testing.T) llms.Model {
	llm, err := openai.New(openai.WithBaseURL(a.url), openai.WithModel("m"), openai.WithToken("test"))
	expect.NoError(t, err)
	return llm
}

// A way is one way into the loop. Where the loop gives up, its error matches retry.ErrRejected.
type way struct {
	name string
	get  func(ctx context.Context, t *testing.T, a ask) (invoice, error)
	// isTyped means that the way delivers a Go value, where the others deliver text.
	isTyped        bool
	namesNoRefusal bool
}

// ways lists them all. The first is the one that the others are compared with.
func ways() []way {
	all := []way{
		{name: "Generate", get: byGenerate, isTyped: true},
		{name: "Stream", get: byStream, isTyped: true},
		{name: "Model", get: byModel},
	}
	for _, f := range formats {
		all = append(all,
			way{name: "gateway " + f.name, get: byGateway(f, false), namesNoRefusal: f.namesNoRefusal},
			way{name: "gateway " + f.name + " streamed", get: byGateway(f, true), namesNoRefusal: f.namesNoRefusal})
	}
	return all
}

func byGenerate(ctx context.Context, t *testing.T, a ask) (invoice, error) {
	return middleware.GenerateContent[invoice](ctx, a.client(t), messagesOf(a.turns), a.modelOptions()...)
}

func byStream(ctx context.Context, t *testing.T, a ask) (invoice, error) {
	for partial, err := range middleware.Stream[invoice](ctx, a.client(t), messagesOf(a.turns), a.modelOptions()...) {
		if err != nil || partial.Done {
			return partial.Value, err
		}
	}
	return invoice{}, errors.New("the stream ended with neither a value nor an error")
}

func byModel(ctx context.Context, t *testing.T, a ask) (invoice, error) {
	return answerOf(ctx, middleware.Model(a.client(t), invoiceSchema, a.modelOptions()...), a.turns)
}

func answerOf(ctx context.Context, llm llms.Model, turns []turn) (invoice, error) {
	response, err := llm.GenerateContent(ctx, messagesOf(turns))
	if err != nil {
		return invoice{}, err
	}
	return invoiceIn(response.Choices[0].Content)
}

func byGateway(f format, streams bool) func(context.Context, *testing.T, ask) (invoice, error) {
	return func(ctx context.Context, t *testing.T, a ask) (invoice, error) {
		options := slices.Clone(a.options)
		if a.rule != nil {
			options = append(options, retry.WithValidator(a.rule))
		}
		return post(gateway.Expect(ctx, invoiceSchema, options...), t, f, streams, a)
	}
}

// post sends a conversation through a gateway, as an SDK would.
func post(ctx context.Context, t *testing.T, f format, streams bool, a ask) (invoice, error) {
	path, body := f.request(a.turns, streams)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, a.url+path, strings.NewReader(body))
	expect.NoError(t, err)
	response, err := gateway.Client(nil).Do(request)
	if err != nil {
		return invoice{}, err
	}
	defer response.Body.Close()
	raw, err := io.ReadAll(response.Body)
	expect.NoError(t, err)

	switch response.StatusCode {
	case http.StatusOK:
		return invoiceIn(f.textOf(string(raw), streams))
	case http.StatusUnprocessableEntity:
		return invoice{}, fmt.Errorf("%w: %s", retry.ErrRejected, raw)
	}
	return invoice{}, fmt.Errorf("status %d: %s", response.StatusCode, raw)
}

// An outcome is all that the app and the model saw of one call.
type outcome struct {
	value invoice
	err   error
	// report is the call's, or nil if the observer got none.
	report *retry.Report
	// requests has, for each request, the strings in its body.
	requests [][]string
}

// follow takes a scenario one way, against a server of its own.
func (w way) follow(t *testing.T, s scenario) outcome {
	var o outcome
	keepReport := retry.ObserverFunc(func(_ context.Context, e retry.Event) {
		if e.Type == retry.EventStop {
			o.report = e.Report
		}
	})
	ctx := t.Context()
	if s.run != nil {
		ctx, _ = retry.NewRun(ctx, s.run...)
	}
	server := upstream.Script(t, s.replies...)
	options := append(slices.Clone(s.options), retry.WithObserver(keepReport))
	o.value, o.err = w.get(ctx, t, ask{url: server.URL, turns: s.conversation(), rule: s.rule, options: options})
	for _, request := range server.Requests() {
		o.requests = append(o.requests, stringsAt(decoded(request.Body), nil))
	}
	return o
}

// verdicts words each attempt's failures, as in "/status (enum), /total (minimum)". It is "passed" for none.
func (o outcome) verdicts() []string {
	var verdicts []string
	for _, attempt := range o.attempts() {
		var failures []string
		for _, f := range attempt.Verdict.Failures {
			failures = append(failures, strings.TrimSpace(f.Path+" ("+f.Criterion+")"))
		}
		switch {
		case attempt.Broken:
			failures = []string{"broken"}
		case len(failures) == 0:
			failures = []string{"passed"}
		}
		verdicts = append(verdicts, strings.Join(failures, ", "))
	}
	return verdicts
}

func (o outcome) attempts() []retry.Attempt {
	if o.report == nil {
		return nil
	}
	return o.report.Attempts
}

// sent reports whether a request holds a text.
func (o outcome) sent(request int, text string) bool {
	return slices.ContainsFunc(o.requests[request], func(s string) bool { return strings.Contains(s, text) })
}

// feedback returns what a request tells the model of its last reply, or "".
func (o outcome) feedback(request int) string {
	const opening = "Your previous output failed the following criteria:"
	for _, text := range o.requests[request] {
		if at := strings.Index(text, opening); at >= 0 {
			return text[at:]
		}
	}
	return ""
}
