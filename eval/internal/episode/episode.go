// Package episode holds short agent transcripts that end in a failed tool call,
// and scores the model's next action.
package episode

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"slices"
	"strings"
)

// An Episode is a user's request, the call made for it, the HTTP response that
// the tool got, and the right thing to do next.
type Episode struct {
	ID      string
	Kind    string
	Tool    string // its signature and description
	Request string
	Call    json.RawMessage
	Status  int
	Headers map[string]string
	Body    string
	Right   Right
}

// Right describes the right next action. Other arguments are not checked.
type Right struct {
	Tool    string
	Equal   map[string]json.RawMessage
	Between map[string][2]float64 // inclusive bounds
}

type action struct {
	Tool      string
	Arguments map[string]json.RawMessage
}

//go:embed episodes.jsonl
var lines []byte

// All returns the episodes: twelve tools, each failing in four ways.
func All() ([]Episode, error) {
	var episodes []Episode
	for line := range bytes.Lines(lines) {
		var e Episode
		if err := json.Unmarshal(line, &e); err != nil {
			return nil, err
		}
		episodes = append(episodes, e)
	}
	return episodes, nil
}

// Score says whether output is a call to one of the tools on offer, and whether
// it is the right one.
func (e Episode) Score(output string) (valid, correct bool) {
	var next action
	if json.Unmarshal([]byte(output), &next) != nil || !slices.Contains([]string{e.toolName(), "wait", "ask_owner"}, next.Tool) {
		return false, false
	}
	for name, want := range e.Right.Equal {
		if !sameScalar(want, next.Arguments[name]) {
			return true, false
		}
	}
	for name, bounds := range e.Right.Between {
		var n float64
		if json.Unmarshal(next.Arguments[name], &n) != nil || n < bounds[0] || n > bounds[1] {
			return true, false
		}
	}
	return true, next.Tool == e.Right.Tool
}

func sameScalar(want, got json.RawMessage) bool {
	var a, b any
	return json.Unmarshal(want, &a) == nil && json.Unmarshal(got, &b) == nil && a == b
}

func (e Episode) toolName() string {
	name, _, _ := strings.Cut(e.Tool, "(")
	return name
}
