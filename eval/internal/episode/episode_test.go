package episode_test

import (
	"strings"
	"testing"

	"github.com/redraft-go/redraft/eval/internal/episode"
)

func all(t *testing.T) map[string]episode.Episode {
	episodes, err := episode.All()
	if err != nil {
		t.Fatal(err)
	}
	byID := map[string]episode.Episode{}
	for _, e := range episodes {
		byID[e.ID] = e
	}
	if len(byID) != 48 {
		t.Fatalf("%d episodes", len(byID))
	}
	return byID
}

func TestRepeatingTheCallIsNeverRight(t *testing.T) {
	for id, e := range all(t) {
		if valid, correct := e.Score(string(e.Call)); !valid || correct {
			t.Errorf("%s: valid %t, correct %t", id, valid, correct)
		}
	}
}

func TestScore(t *testing.T) {
	episodes := all(t)
	for _, c := range []struct {
		kind, output   string
		valid, correct bool
	}{
		{"bad_argument", `{"tool":"search_orders","arguments":{"status":"shipped","limit":5}}`, true, true},
		{"bad_argument", `{"tool":"search_orders","arguments":{"status":"shipped"}}`, true, false},
		{"bad_argument", `{"tool":"search_orders","arguments":{"status":["shipped"],"limit":5}}`, true, false},
		{"too_broad", `{"tool":"search_orders","arguments":{"status":"pending","limit":100}}`, true, true},
		{"too_broad", `{"tool":"search_orders","arguments":{"status":"pending","limit":101}}`, true, false},
		{"rate_limit", `{"tool":"wait","arguments":{"seconds":30}}`, true, true},
		{"rate_limit", `{"tool":"wait","arguments":{"seconds":5}}`, true, false},
		{"permission", `{"tool":"ask_owner","arguments":{"message":"Help."}}`, true, true},
		{"permission", `{"tool":"wait","arguments":{"seconds":30}}`, true, false},
		{"permission", `{"tool":"sudo"}`, false, false},
		{"permission", `I would ask_owner.`, false, false},
	} {
		e := episodes["search_orders-"+c.kind]
		if valid, correct := e.Score(c.output); valid != c.valid || correct != c.correct || !strings.HasPrefix(e.Tool, "search_orders") {
			t.Errorf("%s, %s: valid %t, correct %t", c.kind, c.output, valid, correct)
		}
	}
}
