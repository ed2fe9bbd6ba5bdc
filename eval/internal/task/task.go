// Package task loads the evaluation's tasks and scores outputs against them.
package task

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/text"
)

// KindBFCL marks a task from the Berkeley Function Calling Leaderboard.
const KindBFCL = "bfcl"

// A Task is a prompt and what makes its output valid and correct. It has either
// a schema and an expected value, or the sections of a prose answer.
type Task struct {
	ID     string `json:"id"`
	Kind   string `json:"kind"`
	Prompt string `json:"prompt"`
	Set    string `json:"-"`

	MaxTokens int `json:"max_tokens,omitempty"` // for each reply, in place of the run's limit

	Schema   json.RawMessage `json:"schema,omitempty"`
	Rules    []Rule          `json:"rules,omitempty"`
	Expected json.RawMessage `json:"expected,omitempty"`

	Source string   `json:"source,omitempty"`
	Copied []string `json:"copied,omitempty"` // paths whose values must be found in Source

	Sections []string `json:"sections,omitempty"`
	MaxWords int      `json:"max_words,omitempty"`
	Mentions []string `json:"mentions,omitempty"` // what a correct answer has to say

	compiled *jsonschema.Schema
	expected any
	source   *ground.Source
	grounded json.RawMessage
}

// Parse reads tasks from JSON Lines. A missing id is the line's number.
func Parse(file []byte) ([]*Task, error) {
	lines, err := text.Decode(file)
	if err != nil {
		return nil, err
	}
	var tasks []*Task
	seen := map[string]bool{}
	for i, line := range strings.Split(lines, "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		t, err := parseLine([]byte(line))
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
		t.ID = cmp.Or(t.ID, strconv.Itoa(i+1))
		if seen[t.ID] {
			return nil, fmt.Errorf("line %d: the id %q is taken", i+1, t.ID)
		}
		seen[t.ID] = true
		tasks = append(tasks, t)
	}
	if len(tasks) == 0 {
		return nil, errors.New("there are no tasks")
	}
	return tasks, nil
}

func parseLine(line []byte) (*Task, error) {
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.DisallowUnknownFields()
	t := new(Task)
	if err := decoder.Decode(t); err != nil {
		return nil, err
	}
	if !json.Valid(line) {
		return nil, errors.New("text follows the task")
	}
	return t, t.prepare()
}

func (t *Task) prepare() (err error) {
	switch {
	case t.Prompt == "":
		return errors.New(`a task needs a "prompt"`)
	case t.MaxTokens < 0:
		return errors.New(`"max_tokens" must be at least 1`)
	case t.Schema == nil && len(t.Sections) > 0 && t.Expected == nil && t.Rules == nil && t.Copied == nil:
		_, err = t.Prose().Validate(context.Background(), "")
		return err
	case t.Schema == nil || t.Expected == nil || t.Sections != nil || t.Mentions != nil || t.MaxWords != 0:
		return errors.New(`a task needs either "schema" and "expected", or "sections"`)
	}
	for _, rule := range t.Rules {
		if err := rule.wellFormed(); err != nil {
			return err
		}
	}
	t.expected, err = decode(string(t.Expected))
	if err != nil {
		return err
	}
	t.compiled, err = compile(t.Schema)
	if err != nil {
		return err
	}
	return t.prepareSource()
}
