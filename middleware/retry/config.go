package retry

import (
	"cmp"
	"errors"

	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/internal/unwrap"
	"github.com/redraft-go/redraft/middleware/internal/check"
	"github.com/redraft-go/redraft/schema"
)

// MostRetries is the highest cap that can be set.
const MostRetries = 10

const (
	defaultRetries       = 1
	defaultFeedbackBytes = 2000
)

// Config is what options say of the loop. It is plain data, and its zero value
// has the defaults. Each of redraft's wrappers embeds it in its own configuration.
// An app gives options, and has no need of it.
type Config struct {
	Name   string
	Checks Checks
	// MaxRetries is nil for the default, which a check may bring along. See Retries.
	MaxRetries *int
	// FeedbackBytes is zero for the default.
	FeedbackBytes int
	// Source is nil unless WithSource names one.
	Source []string
	// Template has the fixed words of a spec's prompt, which are no part of the source.
	Template []string
	// Resume is the report that the call goes on from, or nil.
	Resume *Report
	// Examples is nil unless WithExamples gives some.
	Examples *Examples
	// Redact is the redactors of the call's tools, or nil. All that observers and the run get goes through it.
	Redact func(string) string
	// Err joins the bad arguments. A call with one makes no attempt.
	Err error

	Mend, Salvage, BestEffort, Idempotent bool
	RejectsDoubts, ReadsTwice             bool

	watching watching
}

// Checks are a wrapper's validators and its schema, in the order in which they run.
type Checks = check.Chain

// With returns c as the options change it.
func (c Config) With(options option.List) Config {
	c = option.Apply(c, options)
	c.watching = option.Apply(c.watching, options)
	c.Err = errors.Join(c.Err, options.Err())
	return c
}

// Unchecked returns what c says of any call, whatever output that asks for.
func (c Config) Unchecked() Config {
	return Config{MaxRetries: c.MaxRetries, FeedbackBytes: c.FeedbackBytes, Mend: c.Mend, Err: c.Err, watching: c.watching}
}

// Retries returns the cap on the retries after the first attempt.
func (c Config) Retries() int {
	if c.MaxRetries == nil {
		return defaultRetries
	}
	return *c.MaxRetries
}

// Wanted returns the schema that the attempt with this feedback asks for, or nil.
func (c Config) Wanted(feedback *Feedback) *schema.Schema {
	if feedback != nil && feedback.Shape != nil {
		return feedback.Shape
	}
	return c.Checks.Stated()
}

// Settled fills in what the options left open. A check may bring defaults along,
// as one from a spec file brings its name, its cap and its examples.
func (c Config) Settled() Config {
	c.FeedbackBytes = cmp.Or(c.FeedbackBytes, defaultFeedbackBytes)
	for v := range c.Checks.Each {
		if bringer, ok := unwrap.First[interface{ Options() WrapperOption }](v); ok {
			brought := Config{}.With(option.ListOf([]WrapperOption{bringer.Options()}))
			c.Template = brought.Template
			c.Name, c.MaxRetries = cmp.Or(c.Name, brought.Name), cmp.Or(c.MaxRetries, brought.MaxRetries)
			c.Examples = cmp.Or(c.Examples, brought.Examples)
			c.RejectsDoubts, c.ReadsTwice = c.RejectsDoubts || brought.RejectsDoubts, c.ReadsTwice || brought.ReadsTwice
		}
	}
	return c
}
