package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/adapters/native"
	"github.com/redraft-go/redraft/eval/internal/task"
	"github.com/redraft-go/redraft/internal/provider"
	"github.com/redraft-go/redraft/internal/recording"
)

// A connection reaches the model through its recording.
type connection struct {
	provider.Config
	recording *recording.File
	close     func()
}

func (s *settings) connect() (*connection, error) {
	path := filepath.Join(s.recordings, recordingName(s.tasks)+".jsonl")
	c := new(connection)
	if s.replay {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("%w (run from the repository's root, or give -recordings)", err)
		}
		c.recording, err = recording.Parse(data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		server := c.recording.Serve("")
		c.Config = provider.Config{Provider: c.recording.Provider(), Model: c.recording.Model(), URL: server.URL, Key: provider.NoKey}
		c.close = server.Close
		return c, nil
	}
	live, err := s.live.Resolve()
	if err != nil {
		return nil, err
	}
	c.recording, err = recording.Open(path, live.Provider, live.Model)
	if err != nil {
		return nil, fmt.Errorf("%w (-recordings sets the folder)", err)
	}
	server := c.recording.Serve(live.URL)
	c.Config, c.close = live, server.Close
	c.URL = server.URL
	return c, nil
}

// hook returns the provider's native schema hook, or nil if it has none.
func (c *connection) hook() *http.Client {
	switch c.Provider {
	case "openai":
		return native.OpenAI(nil)
	case "anthropic":
		return native.Anthropic(nil)
	case "ollama":
		return native.Ollama(nil)
	}
	return nil
}

func recordingName(tasks string) string {
	switch {
	case isPartOfReported(tasks):
		return reportedSet
	case slices.Contains([]string{reportedSet, tuningSet, toolsSet, toolsTuningSet, task.Long, task.BFCL}, tasks):
		return tasks
	}
	// The prefix keeps a recording from taking the place of the task file or a built-in set's.
	return "tasks-" + strings.TrimSuffix(filepath.Base(tasks), filepath.Ext(tasks))
}
