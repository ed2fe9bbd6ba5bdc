package batch

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strings"

	"github.com/redraft-go/redraft/internal/text"
)

// mostLineBytes bounds one input.
const mostLineBytes = 64 << 20

// A plan is a copy of the inputs with their keys. The run works from it, so the
// file is read once, may be a pipe, and may change while the run goes on.
type plan struct {
	file *os.File
	// states counts the usable inputs by how far they had come before this run.
	states map[state]int
}

// An item is one input in the plan. Its fields are exported for gob.
type item struct {
	Line int
	Text string
	Key  key
	// Fault says why the line cannot be asked about. It then has no Key.
	Fault string
}

func (p *plan) close() { _ = p.file.Close() } // it is scratch

// each visits the items in the file's order, up to the first error.
func (p *plan) each(visit func(item) error) error {
	decoder := gob.NewDecoder(io.NewSectionReader(p.file, 0, math.MaxInt64))
	for {
		var it item
		err := decoder.Decode(&it)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = visit(it)
		}
		if err != nil {
			return err
		}
	}
}

// A planner reads every input before a token is spent.
type planner struct {
	*plan
	job  Job
	past *journal
	// seen counts the inputs so far that have one prompt and id.
	seen *table

	usable, unusable int
	// firstFaults are the unusable lines that get named.
	firstFaults []error
	// fixedPrompt is what the template makes of no input, and varies means that some input made more of it.
	fixedPrompt string
	varies      bool
}

func makePlan(ctx context.Context, job Job, past *journal, scratch string) (*plan, error) {
	seen, err := newTable(scratch)
	if err != nil {
		return nil, err
	}
	defer seen.close()
	file, err := os.CreateTemp(scratch, "plan")
	if err != nil {
		return nil, err
	}
	p := planner{plan: &plan{file: file, states: map[state]int{}}, job: job, past: past, seen: seen}
	p.fixedPrompt, _ = job.Spec.Prompt(json.RawMessage("{}")) // with an error it is empty, as no usable prompt is
	err = p.read(ctx)
	if err == nil {
		err = p.review()
	}
	if err != nil {
		p.close()
		return nil, err
	}
	return p.plan, nil
}

func (p *planner) read(ctx context.Context) error {
	out := bufio.NewWriter(p.file)
	encoder := gob.NewEncoder(out)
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
			err = encoder.Encode(it)
		}
		if err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("%s:%d: the line is over %d MiB; %s", p.job.InputsName, number+1, mostLineBytes>>20, linesAdvice)
	}
	return errors.Join(context.Cause(ctx), lines.Err(), out.Flush())
}

const linesAdvice = "the file needs one JSON object on each line, which jq -c '.[]' makes of a JSON list"

func (p *planner) item(number int, line string) (item, error) {
	const mostNamed = 5
	it := item{Line: number, Text: line}
	in, fault := readInput(p.job.Spec, line)
	if fault != nil {
		it.Fault = fault.Error()
		p.unusable++
		if p.unusable <= mostNamed {
			p.firstFaults = append(p.firstFaults, fmt.Errorf("%s:%d: %w", p.job.InputsName, number, fault))
		}
		return it, nil //nolint:nilerr // it becomes a dead letter, and the others go on
	}
	p.usable++
	p.varies = p.varies || in.prompt != p.fixedPrompt

	// Equal inputs are told apart by their order, so that each is asked about once.
	question := keyOf(fmt.Appendf(nil, "%q %s", in.idText(), in.prompt))
	occurrence, err := p.seen.update(question, func(earlier uint64) uint64 { return earlier + 1 })
	if err != nil {
		return it, err
	}
	it.Key = keyOf(fmt.Append(question[:], occurrence))
	e, err := p.past.find(it.Key)
	p.states[e.state]++
	return it, err
}

func keyOf(data []byte) key {
	sum := sha256.Sum256(data)
	return key(sum[:len(key{})])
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
