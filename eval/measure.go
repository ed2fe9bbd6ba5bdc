package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/redraft-go/redraft/eval/internal/results"
)

// A plan is a set of tasks and the ways to answer them.
type plan struct {
	ids []string
	// prefixes has what each task's requests start with, such as its schema.
	prefixes   [][]byte
	strategies []string // in the order of the results
	runOrder   []string // may hold others too
	answer     func(ctx context.Context, strategy string, index int) (results.Outcome, error)
}

// batches parts the tasks' indexes into runs that share a prefix. A worker takes a
// whole batch, so that a server's prompt cache serves all but its first request.
// The longest come first, and none is so long that it leaves a worker idle.
func (p plan) batches(workers int) [][]int {
	limit := (len(p.ids) + workers - 1) / workers
	var batches [][]int
	for i, prefix := range p.prefixes {
		last := len(batches) - 1
		if i > 0 && bytes.Equal(prefix, p.prefixes[i-1]) && len(batches[last]) < limit {
			batches[last] = append(batches[last], i)
		} else {
			batches = append(batches, []int{i})
		}
	}
	slices.SortStableFunc(batches, func(a, b []int) int { return cmp.Compare(len(b), len(a)) })
	return batches
}

// runTask runs one task's strategies in turn, so that the first reply is asked for once.
func (p plan) runTask(ctx context.Context, index int, series []results.Series) error {
	for _, name := range p.runOrder {
		column := find(series, name)
		if column == nil {
			continue
		}
		outcome, err := p.answer(ctx, name, index)
		if err != nil {
			return fmt.Errorf("task %s, strategy %s: %w", p.ids[index], name, err)
		}
		column.Outcomes[index] = outcome
	}
	return nil
}

// measure runs every strategy on every task, and stops at the first error.
func (s *settings) measure(ctx context.Context, c *connection, p plan) ([]results.Series, error) {
	series := make([]results.Series, len(p.strategies))
	for i, name := range p.strategies {
		series[i] = results.Series{Strategy: name, Outcomes: make([]results.Outcome, len(p.ids))}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var workers sync.WaitGroup
	slots := make(chan struct{}, s.parallel)
	finished := s.progress(len(p.ids))
	for _, batch := range p.batches(s.parallel) {
		slots <- struct{}{}
		if ctx.Err() != nil {
			break
		}
		workers.Go(func() {
			defer func() { <-slots }()
			for _, index := range batch {
				if err := p.runTask(ctx, index, series); err != nil {
					cancel(err)
					return
				}
				finished(p.ids[index])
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
	return series, s.saveOutcomes(p.ids, series)
}

// progress returns a function, safe for concurrent use, that logs each finished task of a live run.
func (s *settings) progress(total int) func(id string) {
	var mu sync.Mutex
	done, start := 0, time.Now()
	return func(id string) {
		mu.Lock()
		defer mu.Unlock()
		done++
		if !s.replay {
			fmt.Fprintf(s.stderr, "%d/%d %s %s\n", done, total, time.Since(start).Round(time.Second), id)
		}
	}
}
