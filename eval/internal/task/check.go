package task

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/redraft-go/redraft/validators"
)

// Check says why an output is not valid, in the words of jsonschema/v5, the
// source check or the rule. It judges every strategy's final output.
func (t *Task) Check(output string) error {
	if t.Schema == nil {
		return t.checkProse(output)
	}
	value, err := decode(output)
	if err != nil {
		return err
	}
	err = t.compiled.Validate(value)
	notCopied := t.checkCopied(value)
	var invalid *jsonschema.ValidationError
	if errors.As(err, &invalid) {
		texts := slices.Sorted(slices.Values(leaves(invalid)))
		return errors.Join(errors.New(strings.Join(texts, "\n")), notCopied)
	}
	err = errors.Join(err, notCopied)
	for _, rule := range t.Rules {
		err = errors.Join(err, rule.Check(output))
	}
	return err
}

func compile(document []byte) (*jsonschema.Schema, error) {
	const name = "mem:schema" // a file name would bring the working directory into errors
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat = true
	if err := compiler.AddResource(name, bytes.NewReader(document)); err != nil {
		return nil, err
	}
	return compiler.Compile(name)
}

func decode(text string) (any, error) {
	var raw json.RawMessage
	if err := json.Unmarshal([]byte(text), &raw); err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	var value any
	err := decoder.Decode(&value)
	return value, err
}

// leaves gives v5's text for every failure. Its Error method gives only one,
// chosen by map order, which would be weaker feedback and could not be replayed.
func leaves(e *jsonschema.ValidationError) []string {
	var texts []string
	for _, cause := range e.Causes {
		texts = append(texts, leaves(cause)...)
	}
	if texts != nil {
		return texts
	}
	const before, after = "additionalProperties '", "' not allowed"
	if names, ok := strings.CutPrefix(e.Message, before); ok {
		sorted := slices.Sorted(strings.SplitSeq(strings.TrimSuffix(names, after), "', '"))
		e.Message = before + strings.Join(sorted, "', '") + after
	}
	return []string{e.Error()}
}

// Prose is the check of a task without a schema. Markdown has no validator to
// stand for the standard, so the library's defines validity for every strategy.
func (t *Task) Prose() validators.Validator {
	return validators.All(validators.Sections(t.Sections...), validators.Words(0, t.MaxWords))
}

func (t *Task) checkProse(output string) error {
	verdict, err := t.Prose().Validate(context.Background(), output)
	for _, failure := range verdict.Failures {
		err = errors.Join(err, &failure)
	}
	return err
}
