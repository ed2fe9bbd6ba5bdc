// Package wrapper holds the settings that the loop shares with the wrappers
// around it, in whatever package they are.
package wrapper

import (
	"context"
	"fmt"
	"sync"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/journal"
	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/internal/wire"
)

// MostRetries is the highest cap that can be set.
const MostRetries = 10

const defaultFeedbackBytes = 2000

// Settings are set by the user's options, and then by the wrapper's own.
type Settings struct {
	Kind, Name    string
	MaxRetries    int
	FeedbackBytes int
	BestEffort    bool
	Idempotent    bool
	OmitSchema    bool
	Mend, Salvage bool
	// FullProblems and NoArgumentMend each turn off one thing, for the evaluation to measure it.
	FullProblems, NoArgumentMend bool
	// NotesEnding means that each attempt notes how its reply ended on the scope's
	// Request, as a native hook does, for the loop to judge.
	NotesEnding bool
	// Source is nil unless the user names one.
	Source []string

	// Material, if set, returns what the wrapper's caller gave it. That is the source by default.
	Material func() ground.Material
	// Request, if set, returns the caller's request as a JSON value, for a report that is to hold it.
	Request func() any
	// Target is where the first attempt will go, for a span that starts before it.
	Target wire.Target
	// ToolRequest, if set, says which tools the latest reply asks for.
	ToolRequest func(context.Context) journal.Request
	// ToolCalls, if set, has the loop check the calls in each reply.
	ToolCalls *chat.Checks
	// Steps, if set, makes an interim reply pause the call instead of ending it.
	Steps *Steps
}

// Steps joins the steps of an agent into one call.
type Steps struct {
	// Paused belongs to the wrapper. The loop keeps a paused call there, under
	// its id, if a run or an observer waits for the end of that call.
	Paused *sync.Map
	ID     string
}

// Read returns the settings, and an error for every bad argument among the options.
func Read(options option.List) (Settings, error) {
	s := option.Apply(Settings{MaxRetries: 1, FeedbackBytes: defaultFeedbackBytes}, options)
	if s.MaxRetries < 0 || s.MaxRetries > MostRetries {
		options = options.Require(false, fmt.Sprintf("WithMaxRetries(%d): the value must be from 0 to %d", s.MaxRetries, MostRetries))
	}
	return s, options.Err()
}

// OfKind returns the option that says which wrapper is calling the loop.
func OfKind[K ~string](kind K) option.Setting {
	return option.Set(func(s *Settings) { s.Kind = string(kind) })
}
