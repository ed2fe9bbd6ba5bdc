package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/eval/internal/results"
	"github.com/redraft-go/redraft/eval/internal/strategy"
	"github.com/redraft-go/redraft/eval/internal/task"
)

// peerTasks is the subset that the peers run. It is all of SGD, if the tasks hold
// it. Otherwise it is every second BFCL task, and the first four of each other
// family that has a schema. A family's ids differ only after their last hyphen.
func peerTasks(tasks []*task.Task) []*task.Task {
	const perFamily = 4
	subset := slices.DeleteFunc(slices.Clone(tasks), func(t *task.Task) bool { return t.Set != task.SGD })
	if len(subset) > 0 {
		return subset
	}
	public, seen := 0, map[string]int{}
	for _, t := range tasks {
		family := t.ID
		if i := strings.LastIndexByte(t.ID, '-'); i >= 0 {
			family = t.ID[:i]
		}
		if t.Kind == task.KindBFCL {
			public++
			if public%2 == 1 {
				subset = append(subset, t)
			}
			continue
		}
		seen[family]++
		if t.Schema != nil && seen[family] <= perFamily {
			subset = append(subset, t)
		}
	}
	return subset
}

func (s *settings) printPeers(model string, tasks []*task.Task, redraft results.Series) error {
	subset := peerTasks(tasks)
	if len(subset) == 0 {
		return fmt.Errorf("no task in %s has a schema for the peers", s.tasks)
	}
	indexes := make([]int, len(subset))
	for i, t := range subset {
		indexes[i] = slices.Index(tasks, t)
	}
	series := []results.Series{redraft.Pick(indexes)}
	for _, name := range []string{"instructor", "pydantic-ai"} {
		path := filepath.Join(s.recordings, "peers", name+".jsonl")
		peer, err := scorePeer(path, model, subset)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		series = append(series, peer)
	}
	if len(series) == 1 {
		return fmt.Errorf("%s holds no answers of a peer: run eval/peers/run.py", filepath.Join(s.recordings, "peers"))
	}
	fmt.Fprintf(s.stdout, "\n### Peers\n\n%d tasks.\n\n%s\n%s",
		len(subset), results.Answers(series, nil), results.Comparisons(series[0], series[1:], nil))
	return nil
}

// scorePeer scores the answers that peers/run.py saved, as any strategy's are.
func scorePeer(path, model string, tasks []*task.Task) (results.Series, error) {
	var series results.Series
	data, err := os.ReadFile(path)
	if err != nil {
		return series, err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	var header struct {
		Version              int
		Peer, Release, Model string
	}
	if err := decoder.Decode(&header); err != nil || header.Version != 1 || header.Model != model {
		return series, fmt.Errorf("these are not version 1 answers from %s", model)
	}
	type answer struct {
		ID, Output    string
		Calls, Tokens int
		OutputTokens  int `json:"output_tokens"` // older files lack it
	}
	answers := map[string]answer{}
	for decoder.More() {
		var a answer
		if err := decoder.Decode(&a); err != nil {
			return series, err
		}
		answers[a.ID] = a
	}
	series.Strategy = header.Peer + " " + header.Release
	for _, t := range tasks {
		a, ok := answers[t.ID]
		if !ok {
			return series, fmt.Errorf("task %s has no answer: run eval/peers/run.py", t.ID)
		}
		outcome := strategy.Score(t, a.Output)
		outcome.Calls, outcome.Tokens, outcome.OutputTokens = a.Calls, a.Tokens, a.OutputTokens
		series.Outcomes = append(series.Outcomes, outcome)
	}
	return series, nil
}
