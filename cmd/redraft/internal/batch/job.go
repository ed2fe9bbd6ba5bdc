// Package batch asks a model about each of many inputs, and can be killed at any point.
//
// An input is known by its prompt and its id, not by its line, so the file may be
// edited between runs. What is known of each input is kept on disk, not in memory.
package batch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/adapters/spec"
	"github.com/redraft-go/redraft/cmd/redraft/internal/input"
	"github.com/redraft-go/redraft/cmd/redraft/internal/results"
	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/graph/field"
	"github.com/redraft-go/redraft/internal/unwrap"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

// A Job is one spec, run on one model over a file of inputs.
type Job struct {
	Spec *spec.Spec
	// SpecCopy is kept in the folder, for a review.
	SpecCopy results.SpecCopy
	Model    llms.Model
	// ModelName tells apart the models and settings whose answers must not be mixed.
	ModelName   string
	CallOptions []llms.CallOption
	// RetryModel is nil, or the second model of a cascade.
	RetryModel     llms.Model
	RetryModelName string
	// Settings is all else that decides whether the provider takes a request.
	Settings string

	// Inputs needs only its name and the standard input.
	Inputs input.Reader
	Shard  Shard
	// Folder is for the results. DefaultFolder suggests one.
	Folder string
	CSV    bool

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
func (j Job) Run(ctx context.Context) (*results.Summary, error) {
	setup, err := j.prepare()
	if err != nil {
		return nil, err
	}
	earlier, err := results.SetupOf(j.Folder)
	if err != nil {
		return nil, err
	}
	folder, err := results.Begin(ctx, j.Folder, setup, j.Warn)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	// Sending the dead letters to a stronger model is the one way in which a folder's models may change.
	if earlier.RetryModel != j.RetryModelName && folder.Answered() > 0 && !j.RetryDead {
		return nil, fmt.Errorf("%s has results that were made with -retry-model %q, not %q; choose another -out, or give -retry-dead",
			j.Folder, earlier.RetryModel, j.RetryModelName)
	}
	todo, err := makePlan(ctx, j, folder, earlier)
	if err != nil {
		return nil, err
	}
	stopped, err := askAll(ctx, j, folder, todo)
	if err != nil {
		return nil, err
	}
	summary, err := folder.Write()
	if err != nil {
		return nil, err
	}
	summary.Stopped = stopped
	return summary, nil
}

// prepare tells the reader of the inputs what the spec needs, and returns what the folder keeps of the job.
func (j *Job) prepare() (results.Setup, error) {
	setup := results.Setup{
		Inputs: j.inputsName(), Model: j.ModelName, RetryModel: j.RetryModelName,
		Name: j.Spec.Name(), Fingerprint: j.Spec.Fingerprint(), Spec: j.SpecCopy, IsText: true, CSV: j.CSV,
	}
	if s, ok := unwrap.First[*schema.Schema, validators.Validator](j.Spec); ok {
		j.Inputs.Output, setup.IsText = field.Root(compiled.Of(s).Graph.Root), false
	}
	setup.Columns = results.Columns(j.Inputs.Output)
	fields := j.Spec.PromptFields()
	if !fields.Whole {
		setup.Fields = fields.Named
	}
	j.Inputs.Fields = fields
	j.Inputs.Skips = func(path string) bool {
		return isSameFile(path, j.Folder) || isSameFile(path, j.SpecCopy.Name) || results.IsFolder(path)
	}
	switch {
	case len(fields.Named) == 0 && !fields.Whole:
		return setup, errors.New("the spec's prompt is the same whatever the input; write a field of the input as in {{.text}}")
	case j.RetryModel != nil && j.loopConfig().Retries() == 0:
		return setup, errors.New("-retry-model answers the retries, and the spec has max_retries: 0")
	case isSameFile(j.Inputs.Name, j.Folder):
		return setup, errors.New("-out must not be the inputs themselves")
	case j.Inputs.Name == "-":
		return setup, nil
	}
	_, err := os.Stat(j.Inputs.Name) // before a folder is made for them
	return setup, err
}

func isSameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// inputsName tells a folder's inputs from others. It is their path from the folder, so the two may be moved together.
func (j Job) inputsName() string {
	name, _ := filepath.Abs(j.Inputs.Name) // Without a working directory, nothing can be opened either.
	folder, _ := filepath.Abs(j.Folder)
	if relative, err := filepath.Rel(folder, name); err == nil {
		name = filepath.ToSlash(relative)
	}
	if j.Inputs.Name == "-" {
		name = "standard input"
	}
	return name + j.Shard.String()
}

// DefaultFolder returns notes.out for notes.csv or notes.jsonl. The name keeps its extension
// where that is a part's, as in notes.1, and where the shorter one holds another file's results.
func (j Job) DefaultFolder() string {
	name := filepath.Clean(j.Inputs.Name)
	if base := filepath.Base(name); base == "." || base == ".." {
		name, _ = filepath.Abs(name)
	}
	suffix := j.Shard.String() + ".out"
	j.Folder = strings.TrimSuffix(name, filepath.Ext(name)) + suffix
	earlier, _ := results.SetupOf(j.Folder) // The run reports an error.
	isAnothers := earlier.Inputs != "" && earlier.Inputs != j.inputsName()
	isFormat := slices.Contains([]string{".csv", ".tsv", ".jsonl", ".ndjson", ".json", ".txt"}, strings.ToLower(filepath.Ext(name)))
	_, absent := os.Stat(filepath.Join(j.Folder, results.JournalFile))
	if results.IsFolder(name+suffix) || isAnothers || !isFormat && absent != nil {
		return name + suffix
	}
	return j.Folder
}
