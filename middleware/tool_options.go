package middleware

import (
	"context"
	"time"

	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/validators"
)

const (
	defaultMaxWait = 10 * time.Second
	defaultBackoff = 250 * time.Millisecond
)

// toolConfig is what options say of a tool.
type toolConfig struct {
	// Config has the cap, the observers, and the schema of WithSchema or of the input's type.
	retry.Config
	timeout, maxWait, backoff time.Duration

	inputChecks, outputChecks []validators.Validator
	classifiers               []problem.Classifier
	rendering                 []problem.RenderOption
	hooks                     []func(ctx context.Context, tool string, p *problem.Problem) error
	gates                     []func(ctx context.Context, tool, input string) error

	resultBytes int // 0 for no limit
	clipHint    string
}

func (c toolConfig) with(options option.List) toolConfig {
	c.Config = c.With(options)
	return option.Apply(c, options)
}

// WithTimeout bounds each attempt; there is no bound by default. The attempt's
// context ends then, and a tool that ignores it is left to finish on its own.
func WithTimeout(d time.Duration) ToolOption {
	return option.Set(func(c *toolConfig) { c.timeout = d }).
		Require(d >= 0, "WithTimeout: the timeout is negative")
}

// WithMaxWait sets the longest wait before a retry, 10 s by default. A failure
// that asks for a longer one goes to the model instead.
func WithMaxWait(d time.Duration) ToolOption {
	return option.Set(func(c *toolConfig) { c.maxWait = d }).
		Require(d >= 0, "WithMaxWait: the wait is negative")
}

// WithBackoff sets the wait before the first retry of a failure that states
// none, 250 ms by default. It doubles each time, and jitter takes up to half off.
func WithBackoff(first time.Duration) ToolOption {
	return option.Set(func(c *toolConfig) { c.backoff = first }).
		Require(first >= 0, "WithBackoff: the wait is negative")
}

// WithInputValidator checks a tool's input, after its schema. What it rejects
// never reaches the tool, and comes back as invalid_input. Validators add up.
func WithInputValidator(v validators.Validator) ToolOption {
	return option.Set(func(c *toolConfig) { c.inputChecks = extend(c.inputChecks, v) })
}

// WithOutputValidator checks a tool's result. The model gets a problem in place
// of a rejected one, and the tool is not run again. Validators add up.
func WithOutputValidator(v validators.Validator) ToolOption {
	return option.Set(func(c *toolConfig) { c.outputChecks = extend(c.outputChecks, v) })
}

// WithClassifier turns an SDK's errors into problems. Classifiers add up: the
// last one given is asked first, and problem.From takes what none knows.
func WithClassifier(classify problem.Classifier) ToolOption {
	return option.Set(func(c *toolConfig) { c.classifiers = extend(c.classifiers, classify) }).
		Require(classify != nil, "WithClassifier: the classifier is nil")
}

// WithRendering sets how a problem is written for the model: its form, its size,
// and redactors besides the built-in one. The options add up.
func WithRendering(opts ...problem.RenderOption) ToolOption {
	return option.Set(func(c *toolConfig) { c.rendering = extend(c.rendering, opts...) })
}

// WithProblemHook calls hook with each call's problem, after its retries and
// before the model sees it. The hook may alert a person or edit p. If it returns
// an error, the tool returns that error, which ends an agent's run; see
// langchain.InterruptedError. Hooks add up, and run in the order given.
func WithProblemHook(hook func(ctx context.Context, tool string, p *problem.Problem) error) ToolOption {
	return option.Set(func(c *toolConfig) { c.hooks = extend(c.hooks, hook) }).
		Require(hook != nil, "WithProblemHook: the hook is nil")
}

// WithMaxResultBytes keeps the first n bytes of a longer result, after a notice
// that says so. howToGetMore ends the notice, as in "Pass offset for the next
// page."; if empty, the notice suggests a narrower request.
func WithMaxResultBytes(n int, howToGetMore string) ToolOption {
	return option.Set(func(c *toolConfig) { c.resultBytes, c.clipHint = n, howToGetMore }).
		Require(n > 0, "WithMaxResultBytes: the limit must be above 0")
}
