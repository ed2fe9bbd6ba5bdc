package native_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"
	"time"
)

// A transport answers in memory.
type transport func(*http.Request) (*http.Response, error)

func (f transport) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// recording returns a client that keeps the body of its last request, and answers 204.
func recording(body *string) *http.Client {
	return &http.Client{Transport: transport(func(r *http.Request) (*http.Response, error) {
		var sent strings.Builder
		var err error
		if r.Body != nil {
			_, err = io.Copy(&sent, r.Body)
		}
		if *body = sent.String(); err != nil {
			return nil, err
		}
		return &http.Response{StatusCode: http.StatusNoContent, Body: http.NoBody}, nil
	})}
}

func post(ctx context.Context, url string, body io.Reader) *http.Request {
	return must(http.NewRequestWithContext(ctx, http.MethodPost, url, body))
}

func TestWhatCannotBeEditedGoesUnchanged(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		const editable = `{ "messages": [] }`
		tests := []struct{ method, path, body string }{
			{"POST", "/embeddings", editable},
			{"POST", p.path + "/count_tokens", editable},
			{"PUT", p.path, editable},
		}
		for _, body := range []string{``, `null`, `[]`, `{"messages":`, `{"messages":[]`, `{} {}`, `{"a":1,"a":2}`, "\x1f\x8b"} {
			tests = append(tests, struct{ method, path, body string }{"POST", p.path, body})
		}
		for _, test := range tests {
			s := serve(t, response{})
			ctx, _ := calling(t, citySchema)
			must(p.hook(nil).Do(must(http.NewRequestWithContext(ctx, test.method, s.url+test.path, strings.NewReader(test.body))))).Body.Close()
			if got := s.requests()[0]; got != test.body {
				t.Errorf("%+v: sent %s", test, got)
			}
		}
	})
}

func TestHugeRequestGoesUnchanged(t *testing.T) {
	p, body := openAIProvider(), `{"image":"`+strings.Repeat("x", 64<<20)+`"}`
	var sent string
	ctx, _ := calling(t, citySchema)
	must(p.hook(recording(&sent)).Do(post(ctx, "http://test.invalid"+p.path, strings.NewReader(body)))).Body.Close()
	if sent != body {
		t.Errorf("sent %d bytes for %d", len(sent), len(body))
	}
}

func TestReadErrorKeepsItsCause(t *testing.T) {
	p, broken := openAIProvider(), errors.New("broken")
	var sent string
	ctx, _ := calling(t, citySchema)
	_, err := p.hook(recording(&sent)).Do(post(ctx, "http://test.invalid"+p.path, io.MultiReader(strings.NewReader(`{}`), iotest.ErrReader(broken))))
	if !errors.Is(err, broken) || sent != `{}` {
		t.Errorf("sent %q, got %v", sent, err)
	}
}

type closeCounter struct {
	io.Reader
	closed int
}

func (c *closeCounter) Close() error { c.closed++; return nil }

func TestBaseAndRequestAreLeftAlone(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		refusal, requests := &closeCounter{Reader: strings.NewReader("bad json_schema")}, 0
		base := &http.Client{Timeout: time.Hour, Transport: transport(func(r *http.Request) (*http.Response, error) {
			body, again := must(io.ReadAll(r.Body)), must(io.ReadAll(must(r.GetBody())))
			if r.ContentLength != int64(len(body)) || string(again) != string(body) || r.Header.Get("Authorization") != "key" {
				t.Errorf("sent %s with length %d, GetBody %s and header %v", body, r.ContentLength, again, r.Header)
			}
			if requests++; requests == 1 {
				return &http.Response{StatusCode: http.StatusBadRequest, Body: refusal}, nil
			}
			return &http.Response{StatusCode: http.StatusNoContent, Body: http.NoBody}, nil
		})}
		client := p.hook(base)
		if _, same := base.Transport.(transport); !same || client == base || client.Timeout != time.Hour {
			t.Errorf("base is %+v, and the hook %+v", base, client)
		}
		ctx, _ := calling(t, citySchema)
		body := &closeCounter{Reader: strings.NewReader(`{}`)}
		req := post(ctx, "http://test.invalid"+p.path+"?api-version=1", body)
		req.ContentLength, req.Header = 2, http.Header{"Authorization": {"key"}, "Content-Length": {"2"}}
		must(client.Transport.RoundTrip(req)).Body.Close()
		if req.Body != body || req.ContentLength != 2 || len(req.Header) != 2 || req.GetBody != nil {
			t.Errorf("the request became %+v", req)
		}
		if requests != 2 || body.closed != 1 || refusal.closed != 1 {
			t.Errorf("%d requests; the body was closed %d times, the refusal %d", requests, body.closed, refusal.closed)
		}
	})
}

// A request goes out as it came, or as valid JSON with the same model.
func FuzzRequest(f *testing.F) {
	f.Add(`{"model":1e400,"messages":[{"role":"user","content":[{"type":"tool_result","content":"{}"},null,1]}],"output_config":{"effort":"low"}}`)
	f.Add(`{"messages":12345678901234567890,"output_config":[],"tools":{}}`)
	f.Fuzz(func(t *testing.T, body string) {
		for _, p := range []provider{openAIProvider(), anthropicProvider(), ollamaProvider()} {
			var sent string
			ctx, _ := calling(t, citySchema)
			must(p.hook(recording(&sent)).Do(post(ctx, "http://test.invalid"+p.path, strings.NewReader(body)))).Body.Close()
			if sent != body && (!json.Valid([]byte(body)) || !json.Valid([]byte(sent)) || at(sent, "model") != at(body, "model")) {
				t.Errorf("%s: sent %s", p.name, sent)
			}
		}
	})
}
