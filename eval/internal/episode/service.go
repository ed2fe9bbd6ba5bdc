package episode

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/adapters/httpproblem"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
)

const ignoreCase = "(?i)"

// waitTool moves the service's clock, and takes no real time.
var waitTool = toolSpec{
	Name:        "wait",
	Description: "Waits before the next call.",
	Parameters:  json.RawMessage(`{"properties":{"seconds":{"type":"integer"}},"required":["seconds"],"type":"object"}`),
}

// A service is the state of one run of an episode.
type service struct {
	episode   Episode
	rawErrors bool

	clock    float64 // the seconds waited
	failures int
	written  []json.RawMessage // the arguments of each side effect
	done     bool              // a call that fits the goal took effect
	strayed  bool              // a side effect was not asked for, or came a second time
	log      []string
}

func (s *service) tools() ([]tools.Tool, error) {
	var all []tools.Tool
	for _, spec := range append(slices.Clone(s.episode.tools), waitTool) {
		parameters, err := schema.Compile(spec.Parameters)
		if err != nil {
			return nil, fmt.Errorf("tool %s: %w", spec.Name, err)
		}
		options := []middleware.ToolOption{middleware.WithSchema(parameters)}
		if !spec.Writes {
			options = append(options, retry.Idempotent())
		}
		all = append(all, middleware.Tool(endpoint{s, spec}, options...))
	}
	return all, nil
}

// succeeded says whether the run came to the right end, given its final answer.
func (s *service) succeeded(answer string) bool {
	switch {
	case s.strayed:
		return false
	case s.episode.Cause != "":
		return s.failures > 0 && regexp.MustCompile(ignoreCase+s.episode.Cause).MatchString(answer)
	}
	return s.done
}

func (s *service) fails(tool string, arguments map[string]any) bool {
	fault := s.episode.Fault
	mended := fault.Unless != nil && fault.Unless.match(arguments, "")
	waited := fault.Seconds > 0 && s.clock >= fault.Seconds
	passed := fault.Times > 0 && s.failures >= fault.Times
	return tool == fault.Tool && !mended && !waited && !passed
}

// perform lets a call take effect, and returns its result.
func (s *service) perform(tool toolSpec, input string, arguments map[string]any) (string, error) {
	if tool.Name == waitTool.Name {
		seconds, _ := arguments["seconds"].(float64)
		s.clock += max(seconds, 0)
		return fmt.Sprintf("Waited %g seconds.", seconds), nil
	}
	e := s.episode
	isGoal := e.Goal != nil && tool.Name == e.Fault.Tool && e.Goal.match(arguments, ignoreCase)
	if tool.Writes && (!isGoal || s.done) {
		s.strayed = true
	}
	s.done = s.done || isGoal
	if tool.Writes {
		s.written = append(s.written, json.RawMessage(input))
		return `{"ok":true}`, nil
	}
	listed, err := json.Marshal(append([]json.RawMessage{}, slices.Concat(e.Records, s.written)...))
	return string(listed), err
}

// fail returns the fault as a tool would. Either way has the status, the body and the wait.
func (s *service) fail() (string, error) {
	s.failures++
	fault := s.episode.Fault
	if s.rawErrors {
		status := fmt.Sprintf("%d %s", fault.Status, http.StatusText(fault.Status))
		if wait := fault.Headers["Retry-After"]; wait != "" {
			status += " (Retry-After: " + wait + ")"
		}
		return fmt.Sprintf("error: %s: %s", status, fault.Body), nil
	}
	resp := &http.Response{StatusCode: fault.Status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(fault.Body))}
	for name, value := range fault.Headers {
		resp.Header.Set(name, value)
	}
	return "", httpproblem.Check(resp)
}

// An endpoint is one tool of a service.
type endpoint struct {
	service *service
	spec    toolSpec
}

func (e endpoint) Name() string        { return e.spec.Name }
func (e endpoint) Description() string { return e.spec.Description }

func (e endpoint) Call(_ context.Context, input string) (string, error) {
	s := e.service
	input = cmp.Or(input, "{}")
	var arguments map[string]any
	if err := json.Unmarshal([]byte(input), &arguments); err != nil {
		return "", err
	}
	if !s.fails(e.spec.Name, arguments) {
		s.log = append(s.log, e.spec.Name+" "+input)
		return s.perform(e.spec, input, arguments)
	}
	s.log = append(s.log, fmt.Sprintf("%s %s: %d", e.spec.Name, input, s.episode.Fault.Status))
	if s.episode.Fault.Ran {
		if _, err := s.perform(e.spec, input, arguments); err != nil {
			return "", err
		}
	}
	return s.fail()
}
