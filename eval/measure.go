package main

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/redraft-go/redraft/adapters/native"
	"github.com/redraft-go/redraft/eval/internal/results"
	"github.com/redraft-go/redraft/internal/provider"
	"github.com/redraft-go/redraft/internal/recording"
)

// A connection reaches the model through its recording.
type connection struct {
	provider.Config
	recording *recording.Recording
	close     func()
}

func (s *settings) connect() (*connection, error) {
	name := s.tasks
	if !slices.Contains([]string{reportedSet, tuningSet, toolsSet}, name) {
		// The prefix keeps a recording from taking the place of the task file or a built-in set's.
		name = "tasks-" + strings.TrimSuffix(filepath.Base(name), filepath.Ext(name))
	}
	path := filepath.Join(s.recordings, name+".jsonl")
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
		c.Config, c.close = c.recording.Replay()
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
	c.Config, c.close = c.recording.Record(live)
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

// An answerer gives the outcome of one strategy on the task at an index.
type answerer func(ctx context.Context, strategy string, index int) (results.Outcome, error)

// measure runs every strategy on every task, and stops at the first error. One
// task's strategies run in turn, so that the first reply is asked for once.
func (s *settings) measure(ctx context.Context, c *connection, ids, strategies []string, answer answerer) ([]results.Series, error) {
	series := make([]results.Series, len(strategies))
	for i, name := range strategies {
		series[i] = results.Series{Strategy: name, Outcomes: make([]results.Outcome, len(ids))}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var (
		workers sync.WaitGroup
		mu      sync.Mutex
		done    int
	)
	slots, start := make(chan struct{}, s.parallel), time.Now()
	for index, id := range ids {
		slots <- struct{}{}
		if ctx.Err() != nil {
			break
		}
		workers.Go(func() {
			defer func() { <-slots }()
			for _, column := range series {
				outcome, err := answer(ctx, column.Strategy, index)
				if err != nil {
					cancel(fmt.Errorf("task %s, strategy %s: %w", id, column.Strategy, err))
					return
				}
				column.Outcomes[index] = outcome
			}
			mu.Lock()
			defer mu.Unlock()
			done++
			if !s.replay {
				fmt.Fprintf(s.stderr, "%d/%d %s %s\n", done, len(ids), time.Since(start).Round(time.Second), id)
			}
		})
	}
	workers.Wait()
	if err := context.Cause(ctx); err != nil {
		if !s.replay {
			err = fmt.Errorf("%w\nThe replies so far are recorded, and the same command resumes", err)
		}
		return nil, err
	}
	if s.prune {
		if err := c.recording.Prune(); err != nil {
			return nil, err
		}
	}
	return series, s.saveOutcomes(ids, series)
}
