// Package calls judges the tool calls in a model's replies, for the loop of package
// retry. It keeps those that pass, asks again for the others, and refuses one that
// would repeat a side effect only because the model was asked again.
package calls

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/middleware/internal/check"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

// unknownTool is the criterion of a call to a name that the request does not offer.
const unknownTool = "unknown_tool"

// A Checker follows the replies of one call of the loop.
type Checker struct {
	chat.Tooling
	// Checks, Mend and FeedbackBytes are the loop's.
	Checks        check.Chain
	Mend          bool
	FeedbackBytes int

	// Accepted is set if the loop ends in calls that are to be made. They take the
	// places of the calls in one reply, whose thinking and signatures stay, and each
	// has the id that it had there. There may be fewer or more of them.
	Accepted []chat.Call
	// AcceptedIn is the index of that reply, among those that were noted.
	AcceptedIn int

	replies int
	latest  Reply
	// unasked is the reply that followed no feedback, and so is the model's own choice.
	unasked Reply
	// batch holds the calls of a reply while some of them still fail.
	batch *batch
}

// A Reply is what a Checker reads of an attempt.
type Reply struct {
	Text string
	// Calls can be checked, and OtherCalls cannot.
	Calls, OtherCalls []chat.Call
	// Interim means that the reply is no answer. WasReasked means that it followed feedback.
	Interim, WasReasked bool
}

// Note takes each attempt's reply, also one that has failed already.
func (c *Checker) Note(reply Reply) {
	c.replies++
	c.latest = reply
	if !reply.WasReasked {
		c.unasked = reply
	}
}

// Waiting reports whether some calls still fail, so that the next attempt must ask for those.
func (c *Checker) Waiting() bool { return c.batch != nil }

// Examine judges what the latest reply asks of tools. interim means that the attempt
// ends in calls. If it does not, and the verdict passes, the reply is an answer.
func (c *Checker) Examine(ctx context.Context) (verdict validators.Verdict, interim bool, err error) {
	reply := c.latest
	if c.Checking == chat.Unchecked {
		return c.repeatedSideEffects(ctx, nil), reply.Interim, nil
	}
	if c.callsAgainstChoice(ctx) {
		return c.choiceVerdict(), false, nil
	}
	if c.Choice.Single && len(reply.Calls)+len(reply.OtherCalls) > 1 {
		return severalCalls(), false, nil
	}
	calls := reply.Calls
	if len(calls) == 0 && c.batch != nil {
		calls = c.argumentsIn(ctx, reply.Text)
	}
	switch {
	case len(calls) > 0 && c.batch == nil:
		c.batch, err = c.newBatch(ctx, calls)
	case len(calls) > 0:
		err = c.mendBatch(ctx, calls)
	case reply.Interim: // it is a call of a kind that is not checked
		return c.repeatedSideEffects(ctx, nil), true, nil
	default:
		if failures := c.neitherCallNorAnswer(ctx, reply.Text); failures != nil {
			return validators.Verdict{Failures: failures}, false, nil
		}
		c.withdrawFailedCalls()
		if c.batch == nil && c.Choice.Required {
			return c.choiceVerdict(), false, nil
		}
	}
	if err != nil || c.batch == nil {
		return validators.Verdict{}, false, err
	}
	return c.settleBatch(ctx), true, nil
}

// settleBatch accepts the batch if every call in it may be made.
func (c *Checker) settleBatch(ctx context.Context) validators.Verdict {
	b := c.batch
	if repeats := c.forNamedTool(b).repeatedSideEffects(ctx, b); !repeats.OK() {
		c.batch = nil
		return repeats
	}
	verdict := b.verdict()
	if verdict.OK() {
		c.Accepted, c.AcceptedIn = b.calls(), b.reply
		c.batch = nil
	}
	return verdict
}

// withdrawFailedCalls takes words in place of a corrected call as the model
// declining it. Its good calls still stand. With none, the words are its answer.
func (c *Checker) withdrawFailedCalls() {
	if c.batch == nil {
		return
	}
	c.batch.slots = c.batch.only((*slot).passed)
	if len(c.batch.slots) == 0 {
		c.batch = nil
	}
}

// Salvage accepts the calls that passed, and returns a record of each that did not.
// It returns nil if none passed.
func (c *Checker) Salvage() []validators.Repair {
	b := c.batch
	if !slices.ContainsFunc(b.slots, (*slot).passed) {
		return nil
	}
	var drops []validators.Repair
	for i, s := range b.slots {
		if s.failed() {
			detail := check.Rejecting(s.verdict)[0].Criterion + ": the call to " + chat.QuotedName(s.Name)
			drops = append(drops, validators.Repair{Kind: check.Dropped, Path: fmt.Sprint("/", i), Detail: detail})
		}
	}
	b.slots = b.only((*slot).passed)
	c.Accepted, c.AcceptedIn = b.calls(), b.reply
	return drops
}

func (c *Checker) newBatch(ctx context.Context, calls []chat.Call) (*batch, error) {
	b := &batch{reply: c.replies - 1}
	for _, call := range calls {
		s, err := c.checkCall(ctx, call)
		if err != nil {
			return nil, err
		}
		b.slots = append(b.slots, s)
	}
	if !c.latest.WasReasked {
		b.chosen = b.calls()
	}
	return b, nil
}

// Begin makes the calls that tools have refused, if there are any, the subject of the first attempt.
func (c *Checker) Begin() {
	if len(c.Refused) == 0 {
		return
	}
	b := &batch{}
	for _, use := range c.Refused {
		s := &slot{Call: chat.Call{Name: use.Name, Arguments: use.Arguments}, verdict: verdictOf(use.Result)}
		_, s.parameters, _ = c.toolNamed(use.Name) // without them the call is asked for whole
		b.slots = append(b.slots, s)
	}
	b.chosen = b.calls()
	c.batch = b
}

// verdictOf returns what a tool's problem says of the arguments.
func verdictOf(result string) validators.Verdict {
	const criterion = string(problem.InvalidInput)
	p, ok := problem.Parse(result)
	if !ok {
		p = &problem.Problem{Detail: result}
	}
	var v validators.Verdict
	for _, field := range p.Errors {
		v.Failures = append(v.Failures, validators.Failure{Criterion: criterion, Path: field.Pointer, Hint: field.Detail, Allowed: field.Allowed})
	}
	if v.Failures == nil {
		v.Failures = []validators.Failure{{Criterion: criterion, Hint: cmp.Or(p.Detail, p.Title)}}
	}
	return v
}

// checkCall repairs and judges one call, unless its tool will.
func (c *Checker) checkCall(ctx context.Context, call chat.Call) (*slot, error) {
	if c.Checking == chat.ByTools {
		return &slot{Call: call, verdict: c.markupIn(call)}, nil
	}
	name, parameters, err := c.toolNamed(call.Name)
	if err != nil {
		return nil, check.Broken(ctx, err)
	}
	s := &slot{Call: call, parameters: parameters}
	if parameters == nil {
		s.verdict.Failures = []validators.Failure{{
			Criterion: unknownTool,
			Received:  chat.QuotedName(call.Name),
			Allowed:   chat.ToolNames(c.Offered),
			Hint:      "There is no tool of that name.",
		}}
		return s, nil
	}
	s.Name = name
	if trimmed := strings.TrimSpace(s.Arguments); trimmed == "" || trimmed == "null" {
		s.Arguments = "{}" // what a model sends for no arguments
	}
	if s.verdict = c.markupIn(s.Call); s.failed() {
		s.isGarbled = true
		return s, nil
	}
	verdict, err := check.Run(ctx, validators.Sequence(parameters, check.AnyObject()), s.Arguments)
	if err == nil && verdict.OK() && c.isAnswer() {
		var answer check.Result[struct{}]
		answer, err = check.Judge[struct{}](ctx, c.Checks, cmp.Or(verdict.Output, s.Arguments))
		verdict = check.Then(verdict, answer.Verdict)
	}
	s.verdict = check.MaskExcerpts(verdict, s.Arguments)
	s.Arguments = cmp.Or(verdict.Output, s.Arguments)
	return s, err
}

// toolNamed returns the tool that a name means. parameters is nil if there is none.
func (c *Checker) toolNamed(given string) (name string, parameters *schema.Schema, err error) {
	at := chat.FindTool(c.Offered, given)
	if at < 0 {
		return "", nil, nil
	}
	tool := c.Offered[at]
	if tool.Parameters == nil {
		return tool.Name, check.AnyObject(), nil
	}
	parameters, err = schema.Compile(tool.Parameters)
	if err != nil {
		parameters, err = schema.Compile(chat.LoosenParameters(tool.Parameters))
	}
	if err != nil {
		return "", nil, fmt.Errorf("%w %q: %w", chat.ErrParameters, tool.Name, err)
	}
	return tool.Name, parameters, nil
}
