package exchange

import (
	"context"
	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/middleware/problem"
	"slices"
	"strings"
)

// Source returns what a grounded field may be found in: all that the conversation
// says, but for the model's own turns and the failures of tools.
func Source(c chat.Conversation) ground.Material {
	source := ground.Material{Unsearchable: c.Remote}
	for _, turn := range append([]chat.Turn{c.System}, c.Turns...) {
		if turn.Role == chat.RoleModel {
			continue
		}
		source.Texts = append(source.Texts, turn.Texts...)
		source.Unsearchable = source.Unsearchable || turn.Opaque
		for _, result := range turn.Results {
			// A failure quotes the arguments that the model made up.
			_, isProblem := problem.Parse(result.Text)
			if !isProblem && !result.Failed {
				source.Texts = append(source.Texts, result.Text)
			}
		}
	}
	return source
}

func (x exchange) source(ctx context.Context) ground.Material {
	return Source(withoutExamples(ctx, x.request.Conversation, compiled.Of(x.config.Checks.Stated())))
}

// withoutExamples returns a conversation less the turns that only show how to answer:
// a system turn that shows a value of the schema, and an earlier question that was
// answered with one. The user's last turn always stays. schema may be nil.
func withoutExamples(ctx context.Context, c chat.Conversation, schema *compiled.Parts) chat.Conversation {
	if schema == nil {
		return c
	}
	showsValue := func(turn chat.Turn) bool {
		return slices.ContainsFunc(turn.Texts, func(text string) bool { return schema.HasExample(ctx, text) })
	}
	if showsValue(c.System) {
		c.System = chat.Turn{}
	}
	c.Turns = slices.Clone(c.Turns)
	var question []int // the turns since the last answer
	last := c.LastUserTurn()
	for i, turn := range c.Turns {
		switch {
		case turn.Role == chat.RoleSystem:
			if showsValue(turn) {
				c.Turns[i] = chat.Turn{}
			}
		case turn.Role != chat.RoleModel:
			question = append(question, i)
		case i > last || len(turn.Calls) > 0 || isFeedback(c.Turns[i+1]):
			// The question is still open: this turn is a step, or an answer that a loop outside has rejected.
		case showsValue(turn) || schema.Accepts(ctx, strings.Join(turn.Texts, "")):
			for _, at := range question {
				c.Turns[at] = chat.Turn{}
			}
			question = nil
		default:
			question = nil
		}
	}
	return c
}

func isFeedback(turn chat.Turn) bool {
	return slices.ContainsFunc(turn.Texts, func(text string) bool { return strings.Contains(text, chat.FeedbackOpening) })
}
