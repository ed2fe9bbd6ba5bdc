package spec

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/internal/text"
	"github.com/redraft-go/redraft/middleware/retry"
)

// options reads the keys that stand for options of the loop. s has its prompt and its checks.
func (r *reader) options(s *Spec) []retry.LoopOption {
	root := r.doc.Root
	var options []retry.LoopOption
	add := func(key string, o retry.LoopOption) {
		options = append(options, o)
		if len(r.faults) > 0 { // The checks may be missing.
			return
		}
		// The loop would refuse at each call what can be refused here, with its line.
		config := retry.Config{Checks: retry.Checks{}.With(s)}.With(option.ListOf(options))
		if err := errors.Join(config.Err, config.CheckDoubting()); err != nil {
			r.fail(root.Get(key), "%s: %w", key, err)
		}
	}
	if r.flagAt(root, "second_reading") {
		add("second_reading", retry.WithSecondReading())
	}
	if r.flagAt(root, "reject_doubts") {
		add("reject_doubts", retry.RejectDoubts())
	}
	if listed := given(root, "examples"); listed != nil {
		add("examples", retry.WithExamples(r.examples(s, listed)...))
	}
	return options
}

// examples reads a list of examples, or the JSON Lines file that v names.
func (r *reader) examples(s *Spec, v *jsontree.Value) []retry.Example {
	var examples []retry.Example
	s.exampleInputs = map[string][]string{}
	if v.Kind == jsontree.Array {
		for _, item := range v.Items {
			example, err := s.example(item)
			if err != nil {
				r.fail(item, "%w", err)
			}
			examples = append(examples, example)
		}
		return examples
	}
	if v.Kind != jsontree.String {
		r.mistyped(v, "a list, or the name of a JSON Lines file")
		return nil
	}
	name := path.Join(path.Dir(r.doc.Name), strings.ReplaceAll(v.Text, `\`, "/"))
	lines, err := r.readExamples(name)
	if err != nil {
		r.fail(v, "cannot read the examples, which must be in the spec's folder or below it: %w", err)
	}
	for i, line := range strings.Split(lines, "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		example, err := s.example(jsontree.Unambiguous(line))
		if err != nil {
			r.note(fmt.Errorf("%s:%d: %w", name, i+1, err))
		}
		examples = append(examples, example)
	}
	// A review writes every decision to its file, so one long document must not spoil the rest.
	// If none is left, they all stay, and the error says what an example needs.
	if fit := slices.DeleteFunc(slices.Clone(examples), cannotBeShown); len(fit) > 0 {
		return fit
	}
	return examples
}

func cannotBeShown(e retry.Example) bool {
	return retry.Config{}.With(option.ListOf([]retry.LoopOption{retry.WithExamples(e)})).Err != nil
}

func (r *reader) readExamples(name string) (string, error) {
	const mostMiB = 64
	file, err := r.fsys.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return text.ReadFile(file, name, mostMiB)
}

// example reads an object with input and output, as a batch's result is, or an input with
// its expected value. An input that is an object fills the prompt. v may be nil.
func (s *Spec) example(v *jsontree.Value) (retry.Example, error) {
	input, output := v.Get("input"), v.Get("output")
	if expected := v.Get("expected"); expected != nil {
		input, output = v.Without("expected"), expected
	}
	if input == nil || output == nil {
		return retry.Example{}, errors.New("an example is a JSON object with input and output, or an input with expected")
	}
	example := retry.Example{Input: input.Text, Output: output.JSON()}
	if output.Kind == jsontree.String && (s.schema == nil || jsontree.Unambiguous(output.Text) != nil) {
		example.Output = output.Text
	}
	var err error
	if input.Kind != jsontree.String {
		example.Input, err = s.Prompt(json.RawMessage(input.Without("expected").JSON()))
	}
	if id := cmp.Or(v.Get("id"), input.Get("id")); id != nil && id.Text != "" {
		s.exampleInputs[id.Text] = append(s.exampleInputs[id.Text], example.Input)
	}
	return example, err
}
