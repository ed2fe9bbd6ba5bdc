// Package batch asks a model about each line of a file, and can be killed at any point.
//
// An input is known by its prompt and its id, not by its line, so the file may be
// edited between runs. What is known of each input is kept on disk, not in memory.
package batch

import (
	"context"
	"io"
	"time"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/adapters/spec"
	"github.com/redraft-go/redraft/cmd/redraft/internal/results"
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
func (j Job) Run(ctx context.Context) (*results.Summary, error) {
	_, hasSchema := unwrap.First[*schema.Schema, validators.Validator](j.Spec)
	setup := results.Setup{
		Inputs: j.InputsName, Model: j.ModelName,
		Name: j.Spec.Name(), Fingerprint: j.Spec.Fingerprint(), Spec: j.SpecCopy, IsText: !hasSchema,
	}
	folder, err := results.Begin(ctx, j.Folder, setup, j.Warn)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	states, err := makePlan(ctx, j, folder)
	if err != nil {
		return nil, err
	}
	stopped, err := askAll(ctx, j, folder, states)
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
