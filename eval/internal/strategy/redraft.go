package strategy

import (
	"bytes"
	"context"
	"errors"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/eval/internal/meter"
	"github.com/redraft-go/redraft/eval/internal/task"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

// redraft runs the library with its defaults, but for what the strategy's name
// changes. Giving up yields an empty output.
func (r Runner) redraft(ctx context.Context, model llms.Model, name string, t *task.Task) (output string, doubts []validators.Doubt, err error) {
	v, err := validator(t, name == NoRepair)
	if err != nil {
		return "", nil, err
	}
	keepDoubts := retry.ObserverFunc(func(_ context.Context, e retry.Event) { doubts = e.Report.Doubts() })
	options := append(modelOptions(name, t), retry.WithObserver(keepDoubts))
	if name == Examples || name == Both {
		options = append(options, retry.WithExamples(r.examplesFor(t)...))
	}
	resp, err := middleware.Model(model, v, options...).GenerateContent(ctx, question(t), llms.WithMaxTokens(r.MaxTokens))
	if errors.Is(err, retry.ErrRejected) {
		return "", nil, nil
	}
	if err != nil {
		return "", nil, err
	}
	return resp.Choices[0].Content, doubts, nil
}

// examplesFor returns the other solved tasks that have the same schema, of which there may be none.
func (r Runner) examplesFor(t *task.Task) []retry.Example {
	var examples []retry.Example
	for _, other := range r.Solved {
		if other.Set == task.SGD && other.Prompt != t.Prompt && bytes.Equal(other.Schema, t.Schema) {
			examples = append(examples, retry.Example{Input: other.Prompt, Output: other.Answer()})
		}
	}
	return examples
}

func modelOptions(name string, t *task.Task) []middleware.ModelOption {
	options := []middleware.ModelOption{retry.WithName(t.Kind)}
	if len(t.Copied) > 0 {
		options = append(options, retry.WithSource(t.Source))
	}
	if name == Whole {
		options = append(options, retry.WithMending(false))
	}
	if (name == Twice || name == Both) && len(t.Copied) > 0 {
		options = append(options, retry.WithSecondReading())
	}
	return options
}

func question(t *task.Task) []llms.MessageContent {
	return []llms.MessageContent{llms.TextParts(llms.ChatMessageTypeHuman, t.Prompt)}
}

func validator(t *task.Task, strict bool) (validators.Validator, error) {
	if t.Schema == nil {
		return t.Prose(), nil
	}
	var checks []validators.Validator
	var options []schema.Option
	if strict {
		options = append(options, schema.Strict())
		checks = append(checks, validators.Func(func(_ context.Context, output string) (validators.Verdict, error) {
			return validators.Verdict{Output: read(t, output)}, nil
		}))
	}
	s, err := schema.Compile(t.GroundedSchema(), options...)
	if err != nil {
		return nil, err
	}
	var rules []validators.Validator
	for _, rule := range t.Rules {
		rules = append(rules, validators.Rule(rule.Name(), placed(rule)))
	}
	return validators.Sequence(append(checks, s, validators.All(rules...))...), nil
}

// placed tells the library where a rule is broken, in the words that every strategy gets.
func placed(rule task.Rule) func(string) error {
	return func(output string) error {
		err := rule.Check(output)
		var broken *task.BrokenRule
		if !errors.As(err, &broken) {
			return err
		}
		return &validators.Failure{Criterion: rule.Name(), Path: broken.Path, Related: broken.Related, Hint: broken.Text}
	}
}

// firstRequest is what the library sends first, so that the baselines gain as
// much from its statement of the schema as it does.
func firstRequest(ctx context.Context, t *task.Task) ([]llms.MessageContent, error) {
	v, err := validator(t, false)
	if err != nil {
		return nil, err
	}
	var spy interceptor
	_, err = middleware.Model(&spy, v, modelOptions(Redraft, t)...).GenerateContent(ctx, question(t))
	if !errors.Is(err, errIntercepted) {
		return nil, errors.Join(errors.New("the library sent no request"), err)
	}
	return spy.messages, nil
}

var errIntercepted = errors.New("intercepted")

type interceptor struct {
	meter.Model
	messages []llms.MessageContent
}

func (i *interceptor) GenerateContent(_ context.Context, messages []llms.MessageContent, _ ...llms.CallOption) (*llms.ContentResponse, error) {
	i.messages = messages
	return nil, errIntercepted
}
