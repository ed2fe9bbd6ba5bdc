package lcclient

import (
	"context"
	"strings"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/internal/wire"
	"github.com/redraft-go/redraft/middleware/retry"
)

// Watch returns llm for use inside a chain or an agent, which keep nothing of a reply
// but its text. Its tokens count against the run, and a reply that was cut off or
// refused is an *EndedError. It changes no request, and asks nothing again.
func Watch(llm llms.Model) llms.Model {
	if _, isWrapped := findWrapped(llm); isWrapped || llm == nil {
		return llm
	}
	return decorated{llm, func(ctx context.Context, messages []llms.MessageContent, options ...llms.CallOption) (response *llms.ContentResponse, err error) {
		err = retry.Metered(ctx, func(ctx context.Context) (reply retry.Reply, err error) {
			response, reply, err = sendWatched(ctx, llm, messages, options)
			return reply, err
		})
		return response, err
	}}
}

// An EndedError stops a chain at a reply that is no answer, for the wrapper around it to ask again.
type EndedError struct{ Answer retry.Answer }

func (*EndedError) Error() string { return "redraft: the model's reply was cut off, refused or empty" }

func sendWatched(ctx context.Context, llm llms.Model, messages []llms.MessageContent, options []llms.CallOption) (*llms.ContentResponse, retry.Reply, error) {
	inner := scope.Of(ctx)
	inner.Request = &wire.Call{}
	response, end, err := send(inner.In(ctx), llm, messages, options)
	read, err := readResponse(response, end, err)
	target := targetOf(llm, CallOptions(options).Model)
	reply := retry.Reply{Output: read.Text, Usage: retry.Usage(read.Usage), Provider: target.Provider, Model: target.Model}

	// A step of a chain may rightly say nothing, which takes a token or two. With more, the client has dropped a refusal.
	const silentTokens = 2
	isBlank := strings.TrimSpace(read.Text) == "" && !read.IsInterim()
	read.End.Empty = isBlank && read.Usage.OutputTokens > silentTokens
	if err == nil && read.End.IsModelsFault() {
		return nil, reply, &EndedError{retry.Answer{Reply: retry.Reply{Output: read.Text}, End: read.End}}
	}
	return response, reply, read.End.Explain(err)
}
