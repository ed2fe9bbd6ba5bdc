package batch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/adapters/spec"
	"github.com/redraft-go/redraft/cmd/redraft/internal/input"
	"github.com/redraft-go/redraft/cmd/redraft/internal/results"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/text"
)

// A plan counts a run's usable inputs by how far they had come before it.
type plan struct {
	// fresh and failed are to be asked about, the latter after an error. The rest are done with.
	fresh, failed, done int
	// othersAnswered means that the model had answered some input.
	othersAnswered bool
	// lastFailed is the line of the input that met the latest error.
	lastFailed int
}

// isFresh reports whether an input is to be asked about, and has met no error.
func (j Job) isFresh(s results.State) bool {
	return s == results.Unasked || s == results.CutShort || s == results.Rejected && j.RetryDead
}

// A planner reads every input before a token is spent.
type planner struct {
	plan
	job    Job
	folder *results.Folder
	// seen counts the inputs so far that have one prompt and id.
	seen *results.Table

	// usable and unusable count the inputs of all shards, so that each shard judges the file alike.
	usable, unusable int
	// answered counts the inputs that have their verdict.
	answered int
	// lastFailedAt is where the latest error stands in the journal.
	lastFailedAt int64
	// firstFaults are the unusable inputs that get named.
	firstFaults []error
}

// makePlan copies the inputs into the folder. The run works from the copy, so the
// file is read once, may be a pipe, and may change while the run goes on.
func makePlan(ctx context.Context, job Job, folder *results.Folder, earlier results.Setup) (plan, error) {
	seen, err := results.NewTable(folder.Scratch)
	if err != nil {
		return plan{}, err
	}
	defer seen.Close()
	p := planner{plan: plan{othersAnswered: folder.Answered() > 0}, job: job, folder: folder, seen: seen}
	err = folder.SetInputs(func(add func(results.Item) error) error {
		err := job.Inputs.Each(func(record input.Record) error {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			return p.add(record, add)
		})
		if err == nil {
			err = p.checkInputs()
		}
		if err == nil {
			err = p.checkNothingIsDropped(earlier)
		}
		return err
	})
	return p.plan, err
}

// add keeps an unusable input too, which becomes a dead letter.
func (p *planner) add(record input.Record, keep func(results.Item) error) error {
	const mostNamed = 5
	it := results.Item{Line: record.Line, Text: record.Text}
	var in input.Input
	var prompt string
	fault := record.Fault
	if fault == nil {
		in, fault = input.Parse(record.Text)
	}
	if fault == nil {
		prompt, fault = promptFor(p.job.Spec, in)
	}
	state := results.Unasked
	if fault == nil {
		var err error
		it.Key, err = p.keyFor(in, prompt)
		if err == nil {
			state, err = p.folder.State(it.Key)
		}
		if err != nil {
			return err
		}
		// A model that is given nothing makes its answer up.
		isFilled := func(s input.Source) bool { return strings.TrimSpace(s.Text) != "" }
		if sources := in.Sources(p.folder.Setup.Fields); !state.Finished() && len(sources) > 0 && !slices.ContainsFunc(sources, isFilled) {
			it.Key, fault = results.Key{}, errors.New("the fields that the prompt shows are empty")
		}
	}
	if fault == nil {
		p.usable++
	} else {
		it.Fault = fault.Error()
		p.unusable++
		if p.unusable <= mostNamed {
			p.firstFaults = append(p.firstFaults, fmt.Errorf("%s: %w", record.Place, fault))
		}
	}
	if !p.job.Shard.has(record, in) {
		return nil
	}
	if it.Fault == "" {
		if err := p.count(it, state); err != nil {
			return err
		}
	}
	return keep(it)
}

// keyFor tells equal inputs apart by their order, so that each is asked about once.
func (p *planner) keyFor(in input.Input, prompt string) (results.Key, error) {
	question := results.KeyOf(fmt.Appendf(nil, "%q %s", in.IDText(), prompt))
	occurrence, err := p.seen.Update(question, func(earlier uint64) uint64 { return earlier + 1 })
	return results.KeyOf(fmt.Append(question[:], occurrence)), err
}

func (p *planner) count(it results.Item, state results.State) error {
	if state.Finished() {
		p.answered++
	}
	if p.job.isFresh(state) {
		p.fresh++
		return nil
	}
	if state.Finished() {
		p.done++
		return nil
	}
	report, order, err := p.folder.Report(it.Key)
	if err != nil {
		return err
	}
	if p.job.isHopeless(report, p.othersAnswered) {
		p.done++
		return nil
	}
	p.failed++
	if order >= p.lastFailedAt {
		p.lastFailed, p.lastFailedAt = it.Line, order
	}
	return nil
}

// promptFor returns why the input cannot be asked about, if it cannot.
func promptFor(s *spec.Spec, in input.Input) (string, error) {
	prompt, err := s.Prompt(json.RawMessage(in.Fields.JSON()))
	switch {
	case err != nil && in.Fields.Kind != jsontree.Object:
		err = errors.New("the line is not an object, so it has no fields for the prompt; " + input.LinesAdvice)
	case err == nil && strings.TrimSpace(prompt) == "":
		err = errors.New("the input makes an empty prompt")
	}
	return prompt, err
}

// checkInputs refuses a file that is mostly of the wrong form. A few bad inputs only become dead letters.
func (p *planner) checkInputs() error {
	name := p.job.Inputs.Name
	switch {
	case p.unusable > p.usable:
		verdict := fmt.Errorf("%d of %s in %s cannot be used, so none was asked about", p.unusable, text.Count(p.usable+p.unusable, "input"), name)
		return errors.Join(append(p.firstFaults, verdict)...)
	case p.usable == 0:
		return fmt.Errorf("%s has no inputs", name)
	}
	for _, fault := range p.firstFaults {
		p.job.Warn(fault)
	}
	if more := p.unusable - len(p.firstFaults); more > 0 {
		p.job.Warn(fmt.Errorf("%s has %s that cannot be used", name, text.Count(more, "more input")))
	}
	return nil
}

// checkNothingIsDropped refuses to put one file's results in the place of another's. The same
// file may be edited at will, and another may take its place if it has all that were answered.
func (p *planner) checkNothingIsDropped(earlier results.Setup) error {
	isDropping := p.answered < p.folder.Answered()
	switch {
	case !isDropping:
	case earlier.Inputs != "" && earlier.Inputs != p.folder.Setup.Inputs:
		return fmt.Errorf("%s has the results of %s, which these would replace; choose another -out", p.folder.Path, earlier.Inputs)
	// Standard input has no name to go by, and a folder of version 1 does not tell it.
	case p.answered == 0 && (earlier.Inputs == "" || p.job.Inputs.Name == "-"):
		return fmt.Errorf("%s has the results of other inputs, which these would replace; choose another -out", p.folder.Path)
	}
	return nil
}
