// Package episode holds small tasks for a tool agent in which a simulated
// service fails, and scores a run by the state that it leaves the service in.
package episode

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
)

// The sets of episodes. They share no tool but the one that waits.
const (
	Reported = "reported"
	Tuning   = "tuning"
)

// An Episode is a user's request, the way in which the service fails, and the
// right end. It has either a Goal or a Cause.
type Episode struct {
	ID      string
	Kind    string
	Service string
	Request string
	Fault   Fault
	// Records are what the service holds at the start. A tool that reads lists
	// them, and then all that was written since.
	Records []json.RawMessage
	// Goal describes the call to the fault's tool that does the task, letter case aside.
	Goal Arguments
	// Cause is set where only a person can go on. It matches an answer that tells them why.
	Cause string

	tools []toolSpec
}

// A Fault is the HTTP response that one tool gives until the fault is lifted.
// One that has no Unless, Seconds or Times lasts for ever.
type Fault struct {
	Tool    string
	Status  int
	Headers map[string]string
	Body    string

	Unless  Arguments // a call with such arguments passes
	Seconds float64   // calls pass once the agent has waited so long
	Times   int       // calls pass after so many failures
	Ran     bool      // a failed call takes effect all the same
}

// Arguments holds a regular expression for each argument that matters. One that
// was left out is matched as empty text.
type Arguments map[string]string

func (a Arguments) match(given map[string]any, flags string) bool {
	for name, pattern := range a {
		text, _ := given[name].(string)
		if number, ok := given[name].(float64); ok {
			text = strconv.FormatFloat(number, 'f', -1, 64)
		}
		if !regexp.MustCompile(flags + pattern).MatchString(text) {
			return false
		}
	}
	return true
}

type serviceSpec struct {
	Name  string
	Tools []toolSpec
}

type toolSpec struct {
	Name, Description string
	Writes            bool
	Parameters        json.RawMessage
}

//go:embed data
var data embed.FS

// Load returns a set's episodes. Those of one service stand together.
func Load(set string) ([]Episode, error) {
	services, err := readLines[serviceSpec]("services")
	if err != nil {
		return nil, err
	}
	episodes, err := readLines[Episode](set)
	if err != nil {
		return nil, err
	}
	for i, e := range episodes {
		at := slices.IndexFunc(services, func(s serviceSpec) bool { return s.Name == e.Service })
		if at < 0 {
			return nil, fmt.Errorf("episode %s: there is no service %q", e.ID, e.Service)
		}
		episodes[i].tools = services[at].Tools
	}
	return episodes, nil
}

func readLines[T any](name string) ([]T, error) {
	lines, err := data.ReadFile("data/" + name + ".jsonl")
	if err != nil {
		return nil, err
	}
	var values []T
	for line := range bytes.Lines(lines) {
		var value T
		if err := json.Unmarshal(line, &value); err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", name, len(values)+1, err)
		}
		values = append(values, value)
	}
	return values, nil
}
