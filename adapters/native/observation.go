package native

import (
	"encoding/json"
	"slices"

	"github.com/redraft-go/redraft/internal/wire"
)

// An observation is what a response has said so far.
type observation struct {
	wire.Dropped
	began bool   // the model has written something
	ended bool   // the response has said that it is over
	fault []byte // the error that it reported, whole

	reasoning  []byte // nil unless the provider sent the field
	calls      []seenCall
	signatures []string
}

type seenCall struct {
	wire.TurnCall
	id        string
	arguments []byte
}

// finish takes a finish reason, which is empty until the reply ends.
func (o *observation) finish(reason string) {
	if reason != "" && reason != "null" {
		o.Dropped, o.ended = o.With(wire.Finish(reason)), true
	}
}

// fail takes the member "error", which is absent unless the reply failed.
func (o *observation) fail(member json.RawMessage) {
	if failure := wire.Failure(member); failure != (wire.Dropped{}) {
		o.Dropped, o.ended, o.fault = failure.With(o.Dropped), true, member
	}
}

// turn returns a copy of what the client will lose.
func (o *observation) turn() *wire.Turn {
	turn := &wire.Turn{ThinkingSignatures: slices.Clone(o.signatures)}
	if o.reasoning != nil {
		reasoning := string(o.reasoning)
		turn.Reasoning = &reasoning
	}
	for _, call := range o.calls {
		call.Arguments = string(call.arguments)
		turn.Calls = append(turn.Calls, call.TurnCall)
	}
	return turn
}
