// Package spec loads the criteria for a model's output from a YAML or JSON file,
// which a team can read and edit without touching Go code.
//
// The file has the keys name, prompt, schema, max_retries, criteria, examples,
// second_reading and reject_doubts. It needs only a schema or one criterion.
// The manual's page on specs lists the criteria. An unknown key, schema keyword or
// field is an error, so start a keyword of your own with x-.
//
// # Keys of a criterion
//
// Each takes name, advisory or final, and words for the model: expected, which completes "expected
// …", and hint.
//
//   - rule takes at, the places to ask for again. By default they are those that it reads.
//   - grounded and quotes have a list of paths, or true.
//   - match, no_match, chars, words and sections take at, to check the texts at those paths.
//   - fenced has a language, or true.
//   - command takes file, files, dir, env, timeout and keep_fence, as [validators.Command] does. It
//     needs [Loader.AllowCommands].
//   - judge takes threshold. It needs [Loader.Judge]. The command redraft gives it the model of
//     -model, and its proxy, which has no credentials, takes no such spec.
//
// # Rules
//
// A rule's arithmetic is exact. Use round(net * 0.19, 2) for cents, float(s) for money in a string,
// and date(s) for a date. $ is the whole output. A rule such as all(lines, .qty * .price ==
// .amount) fails only the items that break it.
//
// # Examples
//
// examples is a list, or the name of a JSON Lines file. Each entry has an input and an output, as a
// line of a batch's results does, or is an input with expected. An input that is an object fills
// the prompt. An example that fails the schema is an error. One may have 8,000 bytes, and a file's
// larger ones are left out, unless it has no other.
package spec

import (
	"context"
	"errors"
	"slices"

	"github.com/redraft-go/redraft/adapters/spec/internal/prompt"
	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

var (
	// ErrOnlySchema matches the error of a file that holds a bare schema, as a folder of specs may.
	ErrOnlySchema = errors.New("this is a schema, not a spec")
	// ErrNoPrompt is the error of Prompt for a spec that has none.
	ErrNoPrompt = errors.New("the spec has no prompt")
)

// A Spec is a loaded file. It is a validators.Validator that any wrapper takes:
// its schema is stated in the prompt, failed places are mended, and its name and
// cap apply. It is safe for concurrent use.
type Spec struct {
	name string
	// maxRetries is nil if the file sets no cap.
	maxRetries  *int
	prompt      *prompt.Template // nil if the file has none
	schema      *schema.Schema   // likewise
	criteria    []criterion
	fingerprint string
	// options are those that the keys examples, second_reading and reject_doubts stand for.
	options []retry.LoopOption
	// exampleInputs lists the inputs of the examples that have an id, by that.
	exampleInputs map[string][]string
}

// A criterion is one entry of the file's list.
type criterion struct {
	validators.Validator
	// costly means that it runs a program or a model.
	costly bool
}

var errNotLoaded = errors.New("spec: the Spec is nil or empty; make one with Load")

func (s *Spec) isEmpty() bool { return s == nil || s.schema == nil && len(s.criteria) == 0 }

// Name returns the file's name key, or else the name of the file without its extension.
func (s *Spec) Name() string {
	if s == nil {
		return ""
	}
	return s.name
}

// Options returns the spec's name, its cap, its examples and what it says of doubts, as one
// option. A wrapper that has the Spec among its checks applies them by itself, and its
// own retry.WithName and retry.WithMaxRetries then win.
func (s *Spec) Options() retry.WrapperOption {
	return option.Set(func(c *retry.Config) {
		if s.isEmpty() {
			return
		}
		*c = c.With(option.ListOf(s.options))
		c.Name, c.Template = s.name, s.prompt.FixedWords()
		if s.maxRetries != nil {
			c.MaxRetries = s.maxRetries
		}
	})
}

// Fingerprint changes when any key but the name and the cap does, so it tells whether
// saved results are still this spec's. Comments and layout do not count, nor does the
// content of a file of examples, which grows, or of a program that a command runs.
func (s *Spec) Fingerprint() string {
	if s == nil {
		return ""
	}
	return s.fingerprint
}

// ExampleInputs returns the inputs, as the model would be shown them, of the
// examples that have this id. The caller must not change the list.
func (s *Spec) ExampleInputs(id string) []string {
	if s == nil {
		return nil
	}
	return s.exampleInputs[id]
}

// Unwrap lists the schema, if there is one, and then the criteria.
func (s *Spec) Unwrap() []validators.Validator {
	if s.isEmpty() {
		return nil
	}
	var parts []validators.Validator
	if s.schema != nil {
		parts = append(parts, s.schema)
	}
	for _, c := range s.criteria {
		parts = append(parts, c.Validator)
	}
	return parts
}

// Validate checks the schema and then each criterion in order, and gathers their
// failures. The criteria never see a value that breaks the schema's keywords, and
// a command or a judge never sees an output that is already rejected.
//
// The criteria grounded and quotes search the source of the call whose output is
// being checked: see retry.WithSource. Outside a call there is none, which is an error.
func (s *Spec) Validate(ctx context.Context, output string) (validators.Verdict, error) {
	if s.isEmpty() {
		return validators.Verdict{}, errNotLoaded
	}
	var all validators.Verdict
	add := func(v validators.Validator) error {
		verdict, err := v.Validate(ctx, output)
		all.Failures = append(all.Failures, verdict.Failures...)
		all.Repairs = append(all.Repairs, verdict.Repairs...)
		all.Scores = append(all.Scores, verdict.Scores...)
		if verdict.Output != "" {
			output, all.Output = verdict.Output, verdict.Output
		}
		return err
	}
	if s.schema != nil {
		if err := add(s.schema); err != nil {
			return validators.Verdict{}, err
		}
		// A made-up value has the right shape, so one re-ask can mend it and a broken rule together.
		if slices.ContainsFunc(all.Failures, func(f validators.Failure) bool { return f.Criterion != ground.Criterion }) {
			all.Unreached = len(s.criteria)
			return all, nil
		}
	}
	for _, c := range s.criteria {
		if c.costly && !all.OK() {
			all.Unreached++
			continue
		}
		if err := add(c); err != nil {
			return validators.Verdict{}, err
		}
		if slices.ContainsFunc(all.Failures, isUnreadable) {
			break
		}
	}
	return all, nil
}

func isUnreadable(f validators.Failure) bool {
	return f.Criterion == validators.Unreadable && !f.Advisory
}
