package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go"
	"github.com/anthropics/anthropic-sdk-go/option"

	"github.com/redraft-go/redraft/middleware/retry"
)

const (
	right = `{"vendor":"Acme","total":129.5,"status":"paid"}`
	wrong = `{"vendor":"Acme","total":129.5,"status":"payed"}`
)

type turn struct {
	Role    string
	Content []struct{ Text string }
}

func message(text, stop string) string {
	return fmt.Sprintf(`{"content":[{"type":"thinking","thinking":"Hm."},{"type":"text","text":%q}],"stop_reason":%q,"usage":{"input_tokens":10,"output_tokens":5}}`, text, stop)
}

// serve returns the real SDK on a loopback server that gives the responses in
// turn, and then a 401. The channel gets each request's messages.
func serve(t *testing.T, responses ...string) (anthropic.Client, chan []turn) {
	requests := make(chan []turn, 16)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body struct{ Messages []turn }
		if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
			t.Error(err)
		}
		requests <- body.Messages
		w.Header().Set("Content-Type", "application/json")
		if len(requests) > len(responses) {
			w.WriteHeader(http.StatusUnauthorized)
			fmt.Fprint(w, `{"type":"error","error":{"type":"authentication_error","message":"invalid key"}}`)
			return
		}
		fmt.Fprint(w, responses[len(requests)-1])
	}))
	t.Cleanup(server.Close)
	return anthropic.NewClient(option.WithoutEnvironmentDefaults(), option.WithBaseURL(server.URL), option.WithAPIKey("test")), requests
}

func TestSecondAttemptGetsFeedback(t *testing.T) {
	for _, test := range []struct{ name, output, stop, roles, criterion string }{
		{"wrong value", wrong, "end_turn", "user assistant user", "/status (enum)"},
		{"cut off", right, "max_tokens", "user assistant user", retry.CutOff},
		{"blank", " ", "end_turn", "user user", "unreadable"},
	} {
		t.Run(test.name, func(t *testing.T) {
			client, requests := serve(t, message(test.output, test.stop), message(right, "end_turn"))
			invoice, report, err := extract(t.Context(), client, "any", "Acme, 129.50, paid")
			if err != nil || invoice != (Invoice{"Acme", 129.5, "paid"}) || report.Usage.TotalTokens != 30 {
				t.Fatalf("got %+v, %+v, %v", invoice, report.Usage, err)
			}
			first, second := <-requests, <-requests
			var roles []string
			for _, turn := range second {
				roles = append(roles, turn.Role)
			}
			if strings.Join(roles, " ") != test.roles || second[0].Content[0].Text != first[0].Content[0].Text ||
				!strings.Contains(second[len(second)-1].Content[0].Text, test.criterion) {
				t.Errorf("sent %+v", second)
			}
		})
	}
}

func TestRefusalIsNotAskedAgain(t *testing.T) {
	client, requests := serve(t, `{"content":[],"stop_reason":"refusal"}`)
	if _, _, err := extract(t.Context(), client, "any", "text"); !errors.Is(err, retry.ErrRejected) || len(requests) != 1 {
		t.Errorf("got %v after %d requests", err, len(requests))
	}
}

func TestSDKErrorKeepsItsType(t *testing.T) {
	client, requests := serve(t)
	_, _, err := extract(t.Context(), client, "any", "text")
	var apiErr *anthropic.Error
	if !errors.As(err, &apiErr) || apiErr.StatusCode != http.StatusUnauthorized || len(requests) != 1 {
		t.Errorf("got %v after %d requests", err, len(requests))
	}
}
