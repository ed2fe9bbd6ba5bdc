package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/redraft-go/redraft/eval/internal/results"
	"github.com/redraft-go/redraft/eval/internal/strategy"
	"github.com/redraft-go/redraft/eval/internal/task"
	"github.com/redraft-go/redraft/middleware/retry"
)

func (s *settings) runTasks(ctx context.Context) error {
	tasks, err := s.loadTasks()
	if err != nil {
		return err
	}
	if s.export {
		return writeLines(s.stdout, peerTasks(tasks))
	}
	c, err := s.connect()
	if err != nil {
		return err
	}
	defer c.close()
	runner, err := s.runner(c, tasks)
	if err != nil {
		return err
	}

	p := plan{strategies: s.strategies, runOrder: strategy.CacheOrder()}
	for _, t := range tasks {
		p.ids = append(p.ids, t.ID)
		p.prefixes = append(p.prefixes, t.Schema)
	}
	reports := make([][]*retry.Report, len(tasks))
	p.answer = func(ctx context.Context, name string, i int) (results.Outcome, error) {
		if name == strategy.Redraft {
			var run *retry.Run
			ctx, run = retry.NewRun(ctx)
			defer func() { reports[i] = run.Reports() }()
		}
		return runner.Run(ctx, name, tasks[i])
	}
	series, err := s.measure(ctx, c, p)
	if err != nil {
		return err
	}
	if err := s.saveReports(slices.Concat(reports...)); err != nil {
		return err
	}
	if s.chart != "" {
		title := fmt.Sprintf("%d tasks on %s, with at most one retry", len(tasks), c.Model)
		if err := os.WriteFile(s.chart, []byte(results.Chart(title, series)), 0o644); err != nil {
			return err
		}
	}
	if s.json {
		return s.printRows(series)
	}
	s.printTables(c.Model, tasks, series)
	if s.peers {
		return s.printPeers(c.Model, tasks, *find(series, strategy.Redraft))
	}
	return nil
}

func (s *settings) loadTasks() ([]*task.Task, error) {
	publicData := os.Getenv("REDRAFT_PUBLIC_DATA")
	switch s.tasks {
	case reportedSet:
		return task.Reported(publicData, task.SGD, task.Own)
	case task.SGD, task.Own, task.Long, task.BFCL:
		return task.Reported(publicData, s.tasks)
	case tuningSet:
		return task.Tuning(publicData)
	}
	lines, err := os.ReadFile(s.tasks)
	if err != nil {
		return nil, err
	}
	tasks, err := task.Parse(lines)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.tasks, err)
	}
	return tasks, nil
}

func (s *settings) runner(c *connection, tasks []*task.Task) (runner strategy.Runner, err error) {
	runner.MaxTokens = s.maxTokens
	if slices.Contains(s.strategies, strategy.Native) {
		hook := c.hook()
		if hook == nil {
			return runner, fmt.Errorf("%s has no native hook: leave %s out of -strategies", c.Provider, strategy.Native)
		}
		runner.Hooked, err = c.Client(hook)
		if err != nil {
			return runner, err
		}
	}
	showsExamples := slices.Contains(s.strategies, strategy.Examples) || slices.Contains(s.strategies, strategy.Both)
	if showsExamples && inSet(tasks, task.SGD) != nil {
		runner.Solved, err = task.Tuning(os.Getenv("REDRAFT_PUBLIC_DATA"))
		if err != nil {
			return runner, err
		}
	}
	runner.Model, err = c.Client(nil)
	return runner, err
}
