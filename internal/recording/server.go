package recording

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"

	"github.com/redraft-go/redraft/internal/provider"
	"github.com/redraft-go/redraft/internal/recording/store"
)

// Replay serves the recording on loopback until stop is called, and returns the
// configuration of a client for it. A request with no recording is an error.
func (r *Recording) Replay() (client provider.Config, stop func()) {
	return r.Record(provider.Config{Provider: r.Provider(), Model: r.Model(), Key: provider.NoKey})
}

// Record is Replay for a recording from Open, except that a request with no
// recording goes to the live server. Only successful responses are saved.
func (r *Recording) Record(live provider.Config) (client provider.Config, stop func()) {
	server := httptest.NewServer(&handler{recording: r, live: live})
	client = live
	client.URL = server.URL
	return client, server.Close
}

type handler struct {
	recording *Recording
	live      provider.Config // with no URL in a replay
}

func (h *handler) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	status, body, err := h.respond(req)
	if err != nil {
		// A status that no client retries.
		status, body = http.StatusFailedDependency, h.errorBody(err)
	}
	w.WriteHeader(status)
	_, _ = io.WriteString(w, body) // fails only if the client has gone
}

func (h *handler) respond(req *http.Request) (status int, body string, err error) {
	request, err := store.ReadBody(req.Body)
	if err != nil {
		return 0, "", err
	}
	key := store.Key(req.URL.Path, request)
	if saved, ok := h.recording.Find(key); ok {
		return http.StatusOK, saved.Response, nil
	}
	if h.live.URL == "" {
		return 0, "", fmt.Errorf("no recording of request %s: it is new or its wording has changed, so it needs a live model", key[:12])
	}
	status, body, err = h.forward(req, request)
	if err != nil || status != http.StatusOK {
		return status, body, err
	}
	saved, err := h.recording.Add(store.Exchange{Request: key, Response: body})
	return status, saved.Response, err
}

func (h *handler) forward(req *http.Request, request []byte) (int, string, error) {
	out, err := http.NewRequestWithContext(req.Context(), req.Method, h.live.URL+req.URL.RequestURI(), bytes.NewReader(request))
	if err != nil {
		return 0, "", err
	}
	out.Header = req.Header.Clone()
	out.Header.Del("Accept-Encoding") // so that the transport decompresses
	resp, err := http.DefaultClient.Do(out)
	if err != nil {
		return 0, "", err
	}
	defer resp.Body.Close()
	body, err := store.ReadBody(resp.Body)
	if err != nil {
		return 0, "", err
	}
	// A proxy's page, or an error in a stream, would be replayed for good.
	var reply struct{ Error any }
	last := body[bytes.LastIndexByte(bytes.TrimSpace(body), '\n')+1:]
	isJSON := json.Unmarshal(body, &reply) == nil || json.Unmarshal(last, &reply) == nil
	hiddenError := resp.StatusCode == http.StatusOK && reply.Error != nil
	if !isJSON || hiddenError {
		return 0, "", fmt.Errorf("the server answered %s with no reply: %.200q", resp.Status, body)
	}
	return resp.StatusCode, string(body), nil
}

// errorBody has the shape from which the provider's client takes a message.
func (h *handler) errorBody(err error) string {
	message, _ := json.Marshal(err.Error()) // a string cannot fail
	if h.live.Provider == "ollama" {
		return fmt.Sprintf(`{"error":%s}`, message)
	}
	return fmt.Sprintf(`{"error":{"message":%s}}`, message)
}
