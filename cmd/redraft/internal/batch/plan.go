package batch

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/redraft-go/redraft/adapters/spec"
	"github.com/redraft-go/redraft/cmd/redraft/internal/input"
	"github.com/redraft-go/redraft/cmd/redraft/internal/results"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/text"
)

// mostLineBytes bounds one input.
const mostLineBytes = 64 << 20

// A planner reads every input before a token is spent.
type planner struct {
	job    Job
	folder *results.Folder
	// states counts the usable inputs by how far they had come before this run.
	states map[results.State]int
	// seen counts the inputs so far that have one prompt and id.
	seen *results.Table

	usable, unusable int
	// firstFaults are the unusable lines that get named.
	firstFaults []error
	// fixedPrompt is what the template makes of no input, and varies means that some input made more of it.
	fixedPrompt string
	varies      bool
}

// makePlan copies the inputs into the folder, and counts them by their state. The run works
// from the copy, so the file is read once, may be a pipe, and may change while the run goes on.
func makePlan(ctx context.Context, job Job, folder *results.Folder) (map[results.State]int, error) {
	seen, err := results.NewTable(folder.Scratch)
	if err != nil {
		return nil, err
	}
	defer seen.Close()
	p := planner{job: job, folder: folder, seen: seen, states: map[results.State]int{}}
	p.fixedPrompt, _ = job.Spec.Prompt(json.RawMessage("{}")) // with an error it is empty, as no usable prompt is
	return p.states, folder.SetInputs(func(add func(results.Item) error) error {
		if err := p.read(ctx, add); err != nil {
			return err
		}
		return p.review()
	})
}

func (p *planner) read(ctx context.Context, add func(results.Item) error) error {
	lines := bufio.NewScanner(text.NewReader(p.job.Inputs))
	lines.Buffer(nil, mostLineBytes)
	number := 0
	for ctx.Err() == nil && lines.Scan() {
		number++
		// Joined files have a byte order mark at the start of each.
		line := strings.TrimSpace(strings.TrimPrefix(lines.Text(), "\ufeff"))
		if line == "" {
			continue
		}
		it, err := p.item(number, line)
		if err == nil {
			err = add(it)
		}
		if err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("%s:%d: the line is over %d MiB; %s", p.job.InputsName, number+1, mostLineBytes>>20, linesAdvice)
	}
	return errors.Join(context.Cause(ctx), lines.Err())
}

const linesAdvice = "the file needs one JSON object on each line, which jq -c '.[]' makes of a JSON list"

func (p *planner) item(number int, line string) (results.Item, error) {
	const mostNamed = 5
	it := results.Item{Line: number, Text: line}
	var prompt string
	in, fault := input.Parse(line)
	if fault == nil {
		prompt, fault = promptFor(p.job.Spec, in)
	}
	if fault != nil {
		it.Fault = fault.Error()
		p.unusable++
		if p.unusable <= mostNamed {
			p.firstFaults = append(p.firstFaults, fmt.Errorf("%s:%d: %w", p.job.InputsName, number, fault))
		}
		return it, nil //nolint:nilerr // it becomes a dead letter, and the others go on
	}
	p.usable++
	p.varies = p.varies || prompt != p.fixedPrompt

	// Equal inputs are told apart by their order, so that each is asked about once.
	question := keyOf(fmt.Appendf(nil, "%q %s", in.IDText(), prompt))
	occurrence, err := p.seen.Update(question, func(earlier uint64) uint64 { return earlier + 1 })
	if err != nil {
		return it, err
	}
	it.Key = keyOf(fmt.Append(question[:], occurrence))
	state, err := p.folder.State(it.Key)
	p.states[state]++
	return it, err
}

func keyOf(data []byte) results.Key {
	sum := sha256.Sum256(data)
	return results.Key(sum[:len(results.Key{})])
}

// promptFor returns why the input cannot be asked about, if it cannot.
func promptFor(s *spec.Spec, in input.Input) (string, error) {
	prompt, err := s.Prompt(json.RawMessage(in.Fields.JSON()))
	switch {
	case err != nil && in.Fields.Kind != jsontree.Object:
		err = errors.New("the line is not an object, so it has no fields for the prompt")
	case err == nil && strings.TrimSpace(prompt) == "":
		err = errors.New("the input makes an empty prompt")
	}
	return prompt, err
}

// review refuses a file that is mostly of the wrong form. A few bad lines only become dead letters.
func (p *planner) review() error {
	name := p.job.InputsName
	switch {
	case p.unusable > p.usable:
		verdict := fmt.Errorf("%d of %s in %s cannot be used, so none was asked about; %s",
			p.unusable, text.Count(p.usable+p.unusable, "line"), name, linesAdvice)
		return errors.Join(append(p.firstFaults, verdict)...)
	case p.usable == 0:
		return fmt.Errorf("%s has no inputs", name)
	case !p.varies:
		return errors.New("the spec's prompt is the same whatever the input; write a field of the input as in {{.text}}")
	}
	for _, fault := range p.firstFaults {
		p.job.Warn(fault)
	}
	if more := p.unusable - len(p.firstFaults); more > 0 {
		p.job.Warn(fmt.Errorf("%s has %s that cannot be used", name, text.Count(more, "more line")))
	}
	return nil
}
