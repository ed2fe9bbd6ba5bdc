package calls

import (
	"slices"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/middleware/internal/check"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

// A batch is the tool calls of one reply. Those that pass are kept while the others are mended.
type batch struct {
	slots []*slot
	// reply is the index of the reply that made the calls.
	reply int
	// chosen are the calls as the model first made them, if it did so unasked.
	chosen []chat.Call
}

// A slot is a call, as repaired, with its verdict.
type slot struct {
	chat.Call
	verdict validators.Verdict
	// parameters is nil if there is no such tool.
	parameters *schema.Schema
	// isGarbled means that one argument may have swallowed others, so the call is asked for whole.
	isGarbled bool
}

func (s *slot) passed() bool { return s.verdict.OK() }

func (s *slot) failed() bool { return !s.verdict.OK() }

func (b *batch) only(wanted func(*slot) bool) []*slot {
	return slices.DeleteFunc(slices.Clone(b.slots), func(s *slot) bool { return !wanted(s) })
}

func (b *batch) calls() []chat.Call {
	calls := make([]chat.Call, len(b.slots))
	for i, s := range b.slots {
		calls[i] = s.Call
	}
	return calls
}

// verdict joins those of the calls. A path is in the arguments of the tool that the failure's Rule names.
func (b *batch) verdict() validators.Verdict {
	var all validators.Verdict
	for _, s := range b.slots {
		own := check.OfArguments(s.verdict)
		for i := range own.Failures {
			if s.parameters != nil {
				own.Failures[i].Rule = s.Name
			}
		}
		all.Failures = append(all.Failures, own.Failures...)
		all.Repairs = append(all.Repairs, own.Repairs...)
	}
	return all
}
