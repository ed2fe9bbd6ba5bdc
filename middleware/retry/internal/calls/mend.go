package calls

import (
	"cmp"
	"context"
	"slices"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/middleware/internal/check"
	"github.com/redraft-go/redraft/middleware/retry/internal/mend"
	"github.com/redraft-go/redraft/validators"
)

// mendBatch puts the calls that answer a re-ask in the places of the failed ones.
//
// A model often sends its whole batch again. What it repeats of the kept calls is
// dropped, even if reworded, since to make both would do one thing twice.
func (c *Checker) mendBatch(ctx context.Context, answers []chat.Call) error {
	b := c.batch
	kept, failed := b.only((*slot).passed), b.only((*slot).failed)
	answers = slices.DeleteFunc(slices.Clone(answers), func(answer chat.Call) bool { return isAmong(kept, answer) })
	for _, s := range failed {
		at := b.answerTo(s, answers, kept)
		if at < 0 {
			continue
		}
		mended, err := c.mendCall(ctx, s, answers[at])
		if err != nil {
			return err
		}
		if !isAmong(kept, mended.Call) {
			mended.ID = cmp.Or(s.ID, answers[at].ID)
			*s = *mended
		}
		answers = slices.Delete(answers, at, at+1)
	}
	if c.Checking == chat.ByTools {
		// The reply is an agent's ordinary step: its calls are made, and no others.
		b.slots, b.reply = b.only((*slot).passed), c.replies-1
		for _, answer := range answers {
			b.slots = append(b.slots, &slot{Call: answer})
		}
	}
	return nil
}

func isAmong(slots []*slot, call chat.Call) bool {
	return slices.ContainsFunc(slots, func(s *slot) bool { return chat.SameCall(s.Call, call) })
}

// answerTo returns the index of the call that is meant in place of a failed one, or -1.
func (b *batch) answerTo(s *slot, answers []chat.Call, kept []*slot) int {
	best, bestLikeness := -1, -1
	for i, answer := range answers {
		likeness := shared(s.Call, answer)
		isNearer := func(other *slot) bool {
			return chat.SameTool(other.Name, answer.Name) && shared(other.Call, answer) > likeness
		}
		isForTheTool := s.parameters == nil || chat.SameTool(s.Name, answer.Name)
		if isForTheTool && likeness > bestLikeness && !slices.ContainsFunc(kept, isNearer) {
			best, bestLikeness = i, likeness
		}
	}
	if best >= 0 {
		return best
	}
	// The model may have chosen another tool, such as one that looks up what it lacks.
	return slices.IndexFunc(answers, func(answer chat.Call) bool {
		return !slices.ContainsFunc(b.slots, func(other *slot) bool { return chat.SameTool(other.Name, answer.Name) })
	})
}

// shared counts the arguments that two calls have in common.
func shared(a, b chat.Call) int {
	first, second := jsontree.Unambiguous(a.Arguments), jsontree.Unambiguous(b.Arguments)
	if first == nil || second == nil || first.Kind != jsontree.Object {
		return 0
	}
	count := 0
	for _, member := range first.Items {
		if other := second.Get(member.Key); other != nil && jsontree.Equal(member, other) {
			count++
		}
	}
	return count
}

// mendCall returns a failed call as its answer corrects it: by the first reading
// of the answer that fits the tool, or else by the likeliest.
func (c *Checker) mendCall(ctx context.Context, s *slot, answer chat.Call) (*slot, error) {
	if s.parameters == nil || !chat.SameTool(s.Name, answer.Name) {
		return c.checkCall(ctx, answer)
	}
	readings, err := c.readings(ctx, s, answer.Arguments)
	if err != nil {
		return nil, check.Broken(ctx, err)
	}
	shape := validators.Validator(s.parameters)
	if stated := c.Checks.Stated(); c.isAnswer() && stated != nil {
		shape = validators.Sequence(s.parameters, stated)
	}
	fits := func(arguments string) bool {
		verdict, err := check.Run(ctx, shape, arguments)
		return err == nil && verdict.OK()
	}
	answer.Arguments = readings[max(slices.IndexFunc(readings, fits), 0)]
	return c.checkCall(ctx, answer)
}

// readings returns the arguments that an answer may stand for, the likeliest first. There is at least one.
func (c *Checker) readings(ctx context.Context, s *slot, answer string) ([]string, error) {
	reader := compiled.Of(s.parameters)
	plan := c.planForCall(ctx, s)
	if plan == nil {
		return append([]string{answer}, overlaid(s.Arguments, answer)...), nil
	}
	outputs, err := plan.Outputs(ctx, reader, answer)
	// An answer that changes none of the places may have left them out on purpose.
	changesNothing := func(arguments string) bool {
		return chat.SameCall(s.Call, chat.Call{Name: s.Name, Arguments: arguments})
	}
	readings := slices.DeleteFunc(outputs, changesNothing)
	// But a list of one item must not run the tool in place of a list of four.
	if given := jsontree.Unambiguous(answer); given != nil && plan.Shortens(given) {
		return append(readings, s.Arguments), err
	}
	return append(readings, answer), err
}

// overlaid returns the arguments with those of the answer put over them, if both are objects.
func overlaid(arguments, answer string) []string {
	merged, given := jsontree.Unambiguous(arguments), jsontree.Unambiguous(answer)
	if merged == nil || given == nil || merged.Kind != jsontree.Object || given.Kind != jsontree.Object {
		return nil
	}
	for _, member := range given.Items {
		merged = merged.With(member.Key, member)
	}
	return []string{merged.JSON()}
}

// planForCall returns the places of a call's arguments that failed, or nil if the call must be made anew.
func (c *Checker) planForCall(ctx context.Context, s *slot) *mend.Plan {
	value := jsontree.Unambiguous(s.Arguments)
	if !c.Mend || s.parameters == nil || s.isGarbled || value == nil || value.Kind != jsontree.Object {
		return nil
	}
	reader := compiled.Of(s.parameters)
	describe := func(path string) compiled.Place { return reader.At(ctx, value, path) }
	// A tool's arguments are the model's own choice, so they have no source.
	noSource := func() (*ground.Source, error) { return nil, ground.ErrNoText }
	return mend.NewPlan(value, reader.Graph.Root, check.Rejecting(s.verdict), describe, noSource)
}
