package recording

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
)

// Serve answers from the recording on loopback, so that the real client runs in a
// replay too, even one that takes no HTTP client. A request that it lacks goes to the
// live base URL, or is an error if that is empty. Only successful responses are saved.
func (f *File) Serve(live string) *httptest.Server {
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		e, err := f.respond(req, live)
		if err != nil {
			e = Refusal(req.URL.Path, err.Error())
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(cmp.Or(e.Status, http.StatusOK))
		_, _ = io.WriteString(w, e.Response) // fails only if the client has gone
	}))
}

func (f *File) respond(req *http.Request, live string) (Exchange, error) {
	request, err := ReadBody(req.Body)
	if err != nil {
		return Exchange{}, err
	}
	key := Key(req.URL.Path, request)
	if saved, ok := f.Find(key); ok {
		return saved, nil
	}
	if live == "" {
		return Exchange{}, fmt.Errorf("no recording of request %s: it is new or its wording has changed, so it needs a live model", key[:12])
	}
	status, body, err := forward(req, request, live)
	if err != nil || status != http.StatusOK {
		return Exchange{Status: status, Response: body}, err
	}
	return f.Add(Exchange{Request: key, Response: body})
}

func forward(req *http.Request, request []byte, live string) (status int, response string, err error) {
	out, err := http.NewRequestWithContext(req.Context(), req.Method, live+req.URL.RequestURI(), bytes.NewReader(request))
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
	body, err := ReadBody(resp.Body)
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
