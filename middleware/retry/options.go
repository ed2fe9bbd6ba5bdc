package retry

import (
	"fmt"
	"slices"

	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

// Options are sealed interfaces, typed by the wrappers that they suit. A later
// option overrides an earlier one, unless its comment says that they add up.
type (
	// Option suits Do, Value and langchain.Chain.
	Option interface {
		option.Retry
		option.Chain
	}
	// RunOption suits NewRun.
	RunOption interface{ option.Run }
	// LoopOption suits every wrapper that asks for an answer: Do, Value, a model, a chain and an agent.
	LoopOption interface {
		Option
		option.Model
		option.Agent
	}
	// ResumeOption suits Do, Value, a model and a chain.
	ResumeOption interface {
		Option
		option.Model
	}
	// EffectOption suits Do, Value, a chain and a tool.
	EffectOption interface {
		Option
		option.Tool
		option.ToolAgent
	}
	// WrapperOption suits every wrapper.
	WrapperOption interface {
		LoopOption
		EffectOption
	}
	// ObserverOption suits every wrapper and NewRun.
	ObserverOption interface {
		WrapperOption
		RunOption
	}
)

// WithMaxRetries sets the retries after the first attempt, from 0 to 10. The default is 1.
func WithMaxRetries(n int) WrapperOption {
	return option.Set(func(c *Config) { c.MaxRetries = &n }).
		Require(n >= 0 && n <= MostRetries, fmt.Sprintf("WithMaxRetries(%d): the value must be from 0 to %d", n, MostRetries))
}

// WithValidator adds a check that follows the schema. Several run in order, up
// to the first that rejects; join them with validators.All to gather every failure.
//
// They never see a value that breaks the schema's keywords. If only a Validate
// method or grounding rejected it, they do run, up to the first that is Scored
// or a Command, so that one re-ask can mend all that is wrong.
func WithValidator(v validators.Validator) LoopOption {
	return option.Set(func(c *Config) { c.Checks.After = append(slices.Clip(c.Checks.After), v) })
}

// WithSchema sets the schema of the output. In Value it replaces the schema
// derived from the type, as one made with schema.WithVariants must.
func WithSchema(s *schema.Schema) Option {
	return option.Set(func(c *Config) { c.Checks.Schema = s }).Require(s != nil, "WithSchema: the schema is nil")
}

// WithBestEffort returns the best attempt as a success when none passed. It is
// still a *RejectedError if that attempt was unreadable, cut off or Final, or
// if a typed value is wanted and none that fits the schema can be made of it.
// A validators.Final check sees that attempt even if a Sequence stopped before it.
func WithBestEffort() LoopOption {
	return option.Set(func(c *Config) { c.BestEffort = true })
}

// WithMending turns mending on or off. When a JSON value was read and every
// failure has a place in it, a mend keeps the value, asks only for those places,
// and checks the merged value in full.
//
// It is on for a model. It is off for Do, Value, a chain and an agent, whose
// attempt must be able to answer with only what Feedback.Shape asks for.
func WithMending(on bool) LoopOption {
	return option.Set(func(c *Config) { c.Mend = on })
}

// WithSalvage returns what passed, when the loop gives up. It drops the optional
// properties and list items that hold a failure, and checks the rest again in
// full. It never drops a required property from its object, nor passes a Final
// failure. Report.Salvaged records every drop.
//
// It drops the smallest part around each failure, in up to ten rounds, and is tried
// before WithBestEffort. Report.Stop keeps the reason why the loop gave up.
//
// A value that lacks a part may be as wrong as one that has it wrong, so read the drops.
func WithSalvage() LoopOption {
	return option.Set(func(c *Config) { c.Salvage = true })
}

// WithMaxFeedbackBytes bounds the feedback message, but for the shape and the
// surroundings that a mend adds. The default is 2,000 and the least is 400.
func WithMaxFeedbackBytes(n int) LoopOption {
	const least = 400
	return option.Set(func(c *Config) { c.FeedbackBytes = n }).
		Require(n >= least, fmt.Sprintf("WithMaxFeedbackBytes(%d): the least is %d", n, least))
}

// WithName labels a wrapper's reports, logs, spans and metrics. Use a fixed
// name for each task, such as "extract_invoice". A tool goes by its own name.
func WithName(name string) LoopOption {
	return option.Set(func(c *Config) { c.Name = name })
}

// Idempotent says that running again is safe. On a tool it allows retries. On
// Do, Value or a chain it allows another attempt after any tool has run.
func Idempotent() EffectOption {
	return option.Set(func(c *Config) { c.Idempotent = true })
}

// WithObserver sends events to o. Observers add up, and a wrapper's come before its run's.
func WithObserver(o Observer) ObserverOption {
	return option.Set(func(w *watching) {
		if o != nil {
			w.observers = append(slices.Clip(w.observers), o)
		}
	})
}

// WithResume goes on from an earlier call's report, which may be nil and is not
// changed. It may be one that was saved. Make the same request again: the next
// attempt adds the feedback on the last rejected one, and the new report holds
// the attempts and the labels of both calls. The earlier attempts count towards
// the cap, unless an error ended them, but one attempt is always made. A wrapper
// that is built with this option resumes in each of its calls, so build it for one.
//
// It is an error to resume a report that stopped for a side effect or for a
// Final failure, or whose last attempt was accepted. So it is if an attempt had
// a side effect, unless the loop is Idempotent.
func WithResume(earlier *Report) ResumeOption {
	over := earlier != nil && (earlier.Stop == StopSideEffect || earlier.Stop == StopFinal || earlier.Stop == StopAccepted)
	return option.Set(func(c *Config) { c.Resume = earlier }).
		Require(!over, "WithResume: that call was accepted, or stopped because no attempt may follow")
}
