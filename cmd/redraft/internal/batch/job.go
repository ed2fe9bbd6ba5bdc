// Package batch asks a model about each line of a file, and can be killed at any point.
//
// All that it knows of past work is one file of reports, the journal, to which each
// call appends one line as it ends. The results and the dead letters are written
// anew from the journal and the inputs whenever a run ends. So no two files must
// ever agree, and a kill can at worst tear the journal's last line.
//
// An input is known by its prompt and its id, not by its line, so the file may be
// edited between runs. What is known of each input is kept on disk, not in memory.
package batch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/adapters/spec"
)

// The files in a job's folder.
const (
	ResultsFile = "results.jsonl"
	DeadFile    = "dead.jsonl"
	JournalFile = "reports.jsonl"
	lockFile    = ".lock"
	// scratchFolder holds what only one run needs. The next one clears what a kill left.
	// It bears the program's name, because the job's folder may also hold the user's files.
	scratchFolder = ".redraft-scratch"
)

// A Job is one spec, run on one model over a file of inputs.
type Job struct {
	Spec  *spec.Spec
	Model llms.Model
	// ModelName tells apart the models and settings whose answers must not be mixed.
	ModelName   string
	CallOptions []llms.CallOption

	Inputs     io.Reader
	InputsName string
	Folder     string

	Concurrency int
	// Timeout bounds all the attempts on one input.
	Timeout time.Duration
	// TokenLimit bounds this run, unless it is zero.
	TokenLimit int
	// RetryDead gives each rejected input one more attempt, with the feedback on its last.
	RetryDead bool

	// Warn and Progress are never called by two goroutines at once.
	Warn     func(error)
	Progress func(Progress)
}

// Progress counts the inputs that this run has to ask about.
type Progress struct {
	// Earlier inputs were finished by another run, and are not among the others.
	Earlier, Total, Done, Accepted int
	Tokens                         int
}

// Run asks about each input that is not finished, and then writes the results and
// the dead letters. It does that also if ctx ends or the run stops early, as the
// summary then says. With an error, the journal still has every finished input.
func (j Job) Run(ctx context.Context) (*Summary, error) {
	scratch := filepath.Join(j.Folder, scratchFolder)
	if err := os.MkdirAll(j.Folder, 0o700); err != nil {
		return nil, err
	}
	// The system frees the lock when its process dies, so a kill leaves none behind.
	lock := flock.New(filepath.Join(j.Folder, lockFile))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, err
	}
	if !locked {
		return nil, fmt.Errorf("another run is at work in %s", j.Folder)
	}
	defer lock.Close()
	if err := errors.Join(os.RemoveAll(scratch), os.Mkdir(scratch, 0o700)); err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)

	past, err := openJournal(ctx, j, scratch)
	if err != nil {
		return nil, err
	}
	defer past.close()
	todo, err := makePlan(ctx, j, past, scratch)
	if err != nil {
		return nil, err
	}
	defer todo.close()

	stopped, err := askAll(ctx, j, todo, past)
	if err = errors.Join(err, past.sync()); err != nil {
		return nil, err
	}
	summary, err := writeResults(j, todo, past, scratch)
	if err != nil {
		return nil, err
	}
	summary.Stopped = stopped
	return summary, nil
}
