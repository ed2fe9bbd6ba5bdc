package main

import (
	"io"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/eval/internal/results"
	"github.com/redraft-go/redraft/eval/internal/task"
)

// The files in testdata/version1 hold lines that the first release recorded from
// a real model. The task is prose, whose first request has not changed since.
func TestVersion1RecordingStillReplays(t *testing.T) {
	out, err := evaluate(t, "-replay", "-strategies", "none", "-tasks", "testdata/version1/notes.jsonl", "-recordings", "testdata/version1")
	if err != nil || !strings.Contains(out, "| `none` | 0 | 0 | 1 | 128 |") {
		t.Errorf("got %v\n%s", err, out)
	}
}

func TestVersion1PeerAnswersStillScore(t *testing.T) {
	tasks, err := task.Reported("", task.Own)
	if err != nil {
		t.Fatal(err)
	}
	series, err := scorePeer("testdata/version1/peers/pydantic-ai.jsonl", "SmolLM2-1.7B-Instruct-Q4_0", tasks[:2])
	want := results.Row{Strategy: "pydantic-ai 2.82.0", Tasks: 2, Valid: 1, Wrong: 1, Calls: 3, Tokens: 1452,
		SureWrong: 1, Fields: results.Fields{SureRight: 3, SureWrong: 1}}
	if err != nil || series.Sum() != want {
		t.Errorf("got %+v, %v", series.Sum(), err)
	}
}

func TestTheSourceCheckIsLent(t *testing.T) {
	var out strings.Builder
	questions := `{"source":"To Oslo","value":"oslo"} {"source":"To Oslo","value":2}`
	err := serveSourceCheck(strings.NewReader(questions), &out)
	if want := "\"\"\n\"2 was not found in the source text\"\n"; err != nil || out.String() != want {
		t.Errorf("got %q, %v", out.String(), err)
	}
	if serveSourceCheck(strings.NewReader("{"), io.Discard) == nil {
		t.Error("a broken question passed")
	}
}
