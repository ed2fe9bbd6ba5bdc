// Package task loads the evaluation's tasks and scores outputs against them.
package task

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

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

	Schema   json.RawMessage `json:"schema,omitempty"`
	Rules    []Rule          `json:"rules,omitempty"`
	Expected json.RawMessage `json:"expected,omitempty"`

	Sections []string `json:"sections,omitempty"`
	MaxWords int      `json:"max_words,omitempty"`
	Mentions []string `json:"mentions,omitempty"` // what a correct answer has to say

	compiled *jsonschema.Schema
	expected any
}

//go:embed data
var data embed.FS

// Reported is the set behind the published figures: the 120 BFCL tasks whose
// index ends in 0, 3 or 6, and 80 of the project's own.
func Reported(publicData string) ([]*Task, error) {
	return builtIn(publicData, "data/reported.jsonl", 0, 3, 6)
}

// Tuning is the set on which wording is chosen: the 80 BFCL tasks whose index
// ends in 1 or 5, and 70 of the project's own, from other families.
func Tuning(publicData string) ([]*Task, error) {
	return builtIn(publicData, "data/tuning.jsonl", 1, 5)
}

func builtIn(publicData, file string, lastDigits ...int) ([]*Task, error) {
	public, err := loadBFCL(publicData, lastDigits)
	if err != nil {
		return nil, err
	}
	lines, err := data.ReadFile(file)
	if err != nil {
		return nil, err
	}
	own, err := Parse(lines)
	return append(public, own...), err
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
	case t.Schema == nil && len(t.Sections) > 0 && t.Expected == nil && t.Rules == nil:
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
	return err
}
