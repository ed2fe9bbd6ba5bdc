package task

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// The built-in sets that have one origin. A task of a user's file has no set.
const (
	SGD  = "sgd"  // first messages of the Schema-Guided Dialogue data set
	Own  = "own"  // short texts, model-labelled
	Long = "long" // documents whose answer has at least 25 fields, model-labelled
	BFCL = "bfcl" // the Berkeley Function Calling Leaderboard's simple tasks
)

//go:embed data
var data embed.FS

// Reported loads the tasks of some sets on which figures are published. Those of
// BFCL are the 120 whose index ends in 0, 3 or 6.
func Reported(publicData string, sets ...string) ([]*Task, error) {
	return load(sets, func(set string) ([]*Task, error) {
		switch set {
		case SGD:
			return loadSGD(publicData, "reported.jsonl")
		case BFCL:
			return loadBFCL(publicData, []int{0, 3, 6})
		case Long:
			return loadOwn("long.jsonl")
		}
		return loadOwn("reported.jsonl")
	})
}

// Tuning loads the tasks on which wording is chosen. Those of SGD come from
// another split, those of BFCL are the 80 whose index ends in 1 or 5, and the
// project's own are of other families.
func Tuning(publicData string) ([]*Task, error) {
	return load([]string{SGD, BFCL, Own}, func(set string) ([]*Task, error) {
		switch set {
		case SGD:
			return loadSGD(publicData, "tuning.jsonl")
		case BFCL:
			return loadBFCL(publicData, []int{1, 5})
		}
		return loadOwn("tuning.jsonl")
	})
}

func load(sets []string, loadSet func(string) ([]*Task, error)) ([]*Task, error) {
	var all []*Task
	for _, set := range sets {
		tasks, err := loadSet(set)
		if err != nil {
			return nil, err
		}
		for _, t := range tasks {
			t.Set = set
		}
		all = append(all, tasks...)
	}
	return all, nil
}

func loadOwn(name string) ([]*Task, error) {
	lines, err := data.ReadFile("data/" + name)
	if err != nil {
		return nil, err
	}
	return Parse(lines)
}

// loadSGD puts the tasks of one form together, since their requests start alike.
func loadSGD(publicData, name string) ([]*Task, error) {
	if publicData == "" {
		return nil, errors.New("set REDRAFT_PUBLIC_DATA to a folder that holds sgd/" + name + " (see docs/evaluation.md)")
	}
	path := filepath.Join(publicData, "sgd", name)
	lines, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	tasks, err := Parse(lines)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	slices.SortStableFunc(tasks, func(a, b *Task) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), slices.Compare(a.Schema, b.Schema))
	})
	return tasks, nil
}
