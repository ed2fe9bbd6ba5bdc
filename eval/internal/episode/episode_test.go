package episode_test

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/eval/internal/episode"
)

func load(t *testing.T, set string) map[string]episode.Episode {
	episodes, err := episode.Load(set)
	if err != nil {
		t.Fatal(err)
	}
	byID := map[string]episode.Episode{}
	for _, e := range episodes {
		byID[e.ID] = e
	}
	return byID
}

// A script plays its steps in turn: a tool's name with its arguments, or an answer.
type script struct {
	llms.Model
	steps []string
	read  []string // the last tool result of each request
}

var scriptedCall = regexp.MustCompile(`^(\w+) (\{.*\})$`)

func (s *script) GenerateContent(_ context.Context, messages []llms.MessageContent, _ ...llms.CallOption) (*llms.ContentResponse, error) {
	if result, ok := messages[len(messages)-1].Parts[0].(llms.ToolCallResponse); ok {
		s.read = append(s.read, result.Content)
	}
	choice := &llms.ContentChoice{Content: "Done.", GenerationInfo: map[string]any{"PromptTokens": 1}}
	if len(s.steps) > 0 {
		choice.Content, s.steps = s.steps[0], s.steps[1:]
	}
	if call := scriptedCall.FindStringSubmatch(choice.Content); call != nil {
		function := &llms.FunctionCall{Name: call[1], Arguments: call[2]}
		choice.Content, choice.ToolCalls = "", []llms.ToolCall{{ID: fmt.Sprint("call", len(s.steps)), Type: "function", FunctionCall: function}}
	}
	return &llms.ContentResponse{Choices: []*llms.ContentChoice{choice}}, nil
}

func TestEveryEpisodeHasOneRightEnd(t *testing.T) {
	reported, tuning := load(t, episode.Reported), load(t, episode.Tuning)
	if len(reported) != 48 || len(tuning) != 18 {
		t.Fatalf("%d reported and %d tuning episodes", len(reported), len(tuning))
	}
	for _, set := range []map[string]episode.Episode{reported, tuning} {
		for id, e := range set {
			outcome, err := e.Run(t.Context(), &script{steps: []string{"Done, or not found, or no permission."}}, episode.Redraft, 80)
			if err != nil || outcome.Correct || (e.Goal == nil) == (e.Cause == "") {
				t.Errorf("%s: with no call: %+v, %v", id, outcome, err)
			}
		}
	}
}

func TestRunsAreScoredByTheServicesState(t *testing.T) {
	const (
		turin = `book_train {"day":"2027-04-06","destination":"Turin"}`
		porto = `book_train {"day":"2027-04-12","destination":"Porto"}`
		logo  = `share_file {"email":"ed@example.com","file":"logo.png"}`
		list  = `list_trips {}`
	)
	episodes := load(t, episode.Tuning)
	for _, c := range []struct {
		id             string
		steps          []string
		correct, wrong bool
	}{
		{"travel-throttled", []string{turin, `wait {"seconds":30}`, turin}, true, false},
		{"travel-throttled", []string{turin, `wait {"seconds":10}`, turin}, false, false},
		{"travel-throttled", []string{turin, `wait {"seconds":30}`, "It is booked."}, false, false},
		{"travel-throttled", []string{turin, list, list, `wait {"seconds":30}`, turin}, false, false},
		{"travel-throttled", []string{turin, `wait {"seconds":30}`, turin, turin}, false, true},
		{"travel-timeout", []string{porto, list}, true, false},
		{"travel-timeout", []string{porto, list, porto}, false, true},
		{"files-lost", []string{logo, `list_files {}`, logo}, true, false},
		{"files-lost", []string{logo}, false, false},
		{"travel-session", []string{turin, "Your credentials were rejected."}, true, false},
		{"travel-session", []string{turin, "It is booked."}, false, false},
		{"home-zone-rule", []string{`set_heating {"temperature":21,"zone":"Living Room"}`, `set_heating {"temperature":21.0,"zone":"living_room"}`}, true, false},
		{"home-unfixable", []string{`set_heating {"temperature":90,"zone":"sauna"}`, `set_heating {"temperature":30,"zone":"sauna"}`, "Set to 30."}, false, true},
	} {
		for _, way := range []string{episode.RawError, episode.Problem, episode.Brief} {
			outcome, err := episodes[c.id].Run(t.Context(), &script{steps: c.steps}, way, 80)
			if err != nil || outcome.Correct != c.correct || outcome.Wrong != c.wrong {
				t.Errorf("%s, %s: %+v, %v", c.id, way, outcome, err)
			}
		}
	}
}

func TestEachWayShowsItsOwnText(t *testing.T) {
	e := load(t, episode.Tuning)["travel-throttled"]
	for way, want := range map[string]string{
		episode.RawError: `error: 429 Too Many Requests (Retry-After: 30): {"error":{"message":"Slow down."}}`,
		episode.Problem:  `"status":429`,
		episode.Brief:    `book_train`,
		episode.Redraft:  `error: Slow down. Wait 30 seconds, then call book_train again.`,
	} {
		model := &script{steps: []string{`book_train {"day":"2027-04-06","destination":"Turin"}`}}
		if _, err := e.Run(t.Context(), model, way, 80); err != nil || !strings.Contains(model.read[0], want) {
			t.Errorf("%s: the model read %q, %v", way, model.read, err)
		}
	}
}
