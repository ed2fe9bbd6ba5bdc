package released_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
)

// The recordings of 34fd799 are tested in middleware/middlewaretest and eval.

// An exchange is a request and the response that the sample has for it. No request
// holds redraft's wording, which may change.
type exchange struct {
	target, request       string
	status                int
	contentType, response string
}

var exchanges = []exchange{
	{"/v1/chat/completions", `{"say":"hello"}`, 200, "application/json", `{"text":"héllo <b>"}`},
	{"/v1/messages", `{"stream":true}`, 200, "text/event-stream", "data: one\n\ndata: two\n\n"},
	{"/v1/models/m:generateContent?alt=json&key=any", `{}`, 200, "application/json", `{"candidates":[]}`},
	{"/v1/chat/completions", `{"say":7}`, 400, "application/json", `{"error":{"message":"say must be a string"}}`},
}

// send makes the exchange's request, and returns the exchange as it went.
func (e exchange) send(t *testing.T, client *http.Client, host string) exchange {
	response, err := client.Post(host+e.target, "application/json", strings.NewReader(e.request))
	expect.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	expect.NoError(t, err)
	return exchange{e.target, e.request, response.StatusCode, response.Header.Get("Content-Type"), string(body)}
}

func TestARecordingReplaysWhole(t *testing.T) {
	replay := middlewaretest.Replay(t, samples+"recording.jsonl")
	for _, want := range exchanges {
		expect.Equal(t, "exchange", want.send(t, replay, "http://provider.invalid"), want)
	}
}
