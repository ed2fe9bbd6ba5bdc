package check

import (
	"context"

	"github.com/redraft-go/redraft/internal/wire"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

// Ending returns the failures of a reply that was refused, cut off, malformed, empty or
// rounded, and nil for any other. wanted is the schema that was asked for, or nil.
// isData says that the reply is not prose, even with no schema.
func Ending(ctx context.Context, d wire.Dropped, wanted *schema.Schema, isData bool) []validators.Failure {
	switch {
	case d.Refused:
		return []validators.Failure{{
			Criterion: Refused,
			Expected:  "an answer",
			Received:  d.Refusal,
			Hint:      "The provider refused or filtered the reply.",
			Final:     true,
		}}
	case d.CutOff:
		hint := "It was cut off by the token limit. Make it shorter."
		if wanted != nil || isData { // data would be made shorter by dropping its last lines
			hint = "It was cut off by the token limit. Write all of it again, with every item, on one line and with no other text."
		}
		return []validators.Failure{{Criterion: CutOff, Expected: "a complete reply", Hint: hint}}
	case d.Rounded && !d.BrokenOff:
		return []validators.Failure{{
			Criterion: validators.Unreadable,
			Expected:  "a tool call with no bare number of 16 or more digits",
			Hint:      "Such a number may lose digits on its way, so nothing ran. Call again, with that number in quotes, as a string.",
		}}
	case d.Empty:
		return []validators.Failure{{Criterion: Empty, Expected: "an answer", Hint: "The reply was empty."}}
	case d.BadCall:
		return []validators.Failure{{
			Criterion: validators.Unreadable,
			Expected:  "a well-formed call to one of the tools offered",
			Received:  d.Cause,
			Hint:      "The provider rejected the call, so nothing ran. Call again, with JSON arguments that fit the tool's parameters.",
		}}
	case d.Malformed:
		rejected := validators.Failure{
			Criterion: validators.Unreadable,
			Expected:  "valid JSON of the shape asked for",
			Received:  d.Cause,
			Hint:      "The provider rejected the reply.",
		}
		return append([]validators.Failure{rejected}, faultsIn(ctx, d.Generation, wanted)...)
	}
	return nil
}

// faultsIn says what is wrong with a generation, which the provider seldom does.
func faultsIn(ctx context.Context, generation string, wanted *schema.Schema) []validators.Failure {
	if generation == "" || wanted == nil {
		return nil
	}
	verdict, _ := Run(ctx, wanted, generation) // the reply is rejected with or without these points
	return Rejecting(verdict)
}
