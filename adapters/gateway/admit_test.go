package gateway_test

import (
	"bytes"
	"compress/zlib"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/redraft-go/redraft/adapters/gateway"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/upstream"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
)

// send makes a request that is given as its method, its path and its body.
func send(t *testing.T, client *http.Client, base string, request [3]string) (int, string) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), request[0], base+request[1], strings.NewReader(request[2]))
	expect.NoError(t, err)
	resp, err := client.Do(req)
	expect.NoError(t, err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	expect.NoError(t, err)
	return resp.StatusCode, string(body)
}

func checkingClient() *http.Client {
	return gateway.Client(nil, retry.WithSchema(schema.MustFor[invoice]()))
}

func TestWhatCannotBeCheckedIsRefusedOnlyIfACheckWasAskedFor(t *testing.T) {
	for cause, requests := range map[string][][3]string{
		"chat endpoint": {
			{"POST", "/v1/completions", `{"prompt":"Hi"}`},
			{"POST", "/api/generate", `{"prompt":"Hi"}`},
			{"POST", "/models/gpt2", `{"inputs":"Hi"}`},
			{"POST", "/v1/files/../completions", `{"prompt":"Hi"}`},
			{"PUT", chat.path, chat.body("")},
			{"GET", "/v1/responses/resp_1", ""},
			{"POST", chat.path, ""},
		},
		"no JSON object": {
			{"POST", "/v1/threads/t/messages", `{"role":"user","content":"Hi"}`},
			{"POST", "/sms/messages", "to=1&body=" + strings.Repeat("x", 5000)},
		},
		"must be spelt": {
			{"POST", chat.path, `{"Messages":[{"Role":"user","Content":"Hi"}]}`},
			{"POST", chat.path, chat.body("", `"Store":true`)},
		},
		"expected": {
			{"POST", chat.path, chat.body("", `"score":NaN`)},
			{"POST", chat.path, `{"messages":[`},
		},
	} {
		for _, request := range requests {
			server := upstream.Script(t, upstream.Reply{Body: "as it came"})
			status, body := send(t, checkingClient(), server.URL, request)
			expect.Equal(t, request[1], status, 400)
			expect.Contains(t, body, cause)

			_, body = send(t, gateway.Client(nil), server.URL, request)
			expect.Equal(t, request[1], body+server.Requests()[0].Body, "as it came"+request[2])
		}
	}
}

func TestUnreadableRequestThatMayDeclareACheckIsRefused(t *testing.T) {
	for _, body := range []string{
		chat.body("", chat.declared, `"score":NaN`),
		chat.body("", strings.Replace(chat.tools, "tools", "Tools", 1)),
	} {
		a, _ := chat.ask(t.Context(), t, body)
		expect.Equal(t, "status", a.StatusCode, 400)
	}
}

func TestClientWithACheckStillServesTheRestOfItsSDK(t *testing.T) {
	for _, request := range [][3]string{
		{"GET", "/v1/models", ""},
		{"GET", "/v1/models/m", ""},
		{"POST", "/v1/files", "--form"},
		{"DELETE", "/v1/responses/resp_1", ""},
		{"POST", "/v1/embeddings", chat.body("", chat.declared)},
		{"POST", "/v1/messages/count_tokens", anthropic.body("")},
		{"POST", "/v1beta/models/m:countTokens", gemini.body("")},
	} {
		server := upstream.Script(t, upstream.Reply{Body: "as it came"})
		_, body := send(t, checkingClient(), server.URL, request)
		expect.Equal(t, request[1], body+server.Requests()[0].Body, "as it came"+request[2])
	}
}

func TestRedirectLeadsToACheckedReplyOrARefusal(t *testing.T) {
	elsewhere := upstream.Script(t, says("```json\n"+right+"\n```"))
	for _, test := range []struct {
		status        int
		to            string
		client, proxy int
	}{
		{308, "/moved" + chat.path, 200, 200},
		{307, "/moved/unknown", 200, 200},
		{308, elsewhere.URL + chat.path, 200, 400},
		{308, elsewhere.URL + "/unknown", 400, 400},
		{303, "/moved" + chat.path, 400, 400},
		{307, "/again", 400, 400},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if strings.HasPrefix(r.URL.Path, "/moved") {
				says("```json\n"+right+"\n```").Write(w, upstream.Request{})
				return
			}
			http.Redirect(w, r, test.to, test.status)
		}))
		for i, route := range routes(t, server.URL) {
			a := chat.through(t.Context(), t, route.client, route.base, chat.body("", chat.declared))
			expect.Equal(t, test.to, a.StatusCode, []int{test.client, test.proxy}[i])
			if a.StatusCode == 200 {
				expect.Equal(t, "repaired text", a.text(), right)
			}
		}
		server.Close()
	}
}

func TestEncodedRequests(t *testing.T) {
	body := chat.body("", chat.declared)
	encoder, err := zstd.NewWriter(nil)
	expect.NoError(t, err)
	var deflated bytes.Buffer
	w := zlib.NewWriter(&deflated)
	_, _ = io.WriteString(w, body)
	w.Close()
	for _, test := range []struct {
		encoding, body string
		status         int
	}{
		{"zstd", string(encoder.EncodeAll([]byte(body), nil)), 200},
		{"Deflate", deflated.String(), 200},
		{"zstd", string(encoder.EncodeAll([]byte(body+strings.Repeat(" ", 1<<20)), nil)), 413},
		{"zstd", body, 400},
		{"gzip", zipped(body)[:40], 400},
		{"br", body, 415},
		{"gzip, gzip", zipped(zipped(body)), 415},
	} {
		server := upstream.Script(t, says(wrong), says(mend))
		client := gateway.Client(nil, gateway.WithMaxBodyBytes(10_000))
		a := chat.through(t.Context(), t, client, server.URL, test.body, "Content-Encoding", test.encoding)
		expect.Equal(t, test.encoding, a.StatusCode, test.status)
		if test.status == 200 {
			sameJSON(t, a.text(), right)
		}
	}
}

func TestErrorInsideASuccessIsNoSuccess(t *testing.T) {
	a, _ := chat.ask(expecting(t), t, chat.body(""), upstream.Reply{Body: `{"error":{"message":"It broke."}}`})
	expect.Equal(t, "status", a.StatusCode, 502)
	expect.Contains(t, a.raw, "It broke.")
}
