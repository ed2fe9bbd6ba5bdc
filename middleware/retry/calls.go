package retry

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/compiled"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/middleware/internal/check"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

// unknownTool is the criterion of a call to a name that the request does not offer.
const unknownTool = "unknown_tool"

// A batch is the tool calls of one reply. Those that pass are kept while the others are mended.
type batch struct {
	slots []*slot
	// reply is the number of the attempt that made the calls.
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

// examineCalls judges what a reply asks of tools. interim means that the attempt
// ends in calls. If it does not, and the verdict passes, the reply is an answer.
func (l *loop[T]) examineCalls(ctx context.Context, reply Reply, number int) (verdict validators.Verdict, interim bool, err error) {
	if l.ToolCalls == nil {
		return l.repeatedSideEffects(ctx, nil), reply.Interim, nil
	}
	calls := l.ToolCalls.Latest
	if len(calls) == 0 && l.batch != nil {
		calls = l.argumentsIn(ctx, reply.Output)
	}
	switch {
	case len(calls) > 0 && l.batch == nil:
		l.batch, err = l.newBatch(ctx, calls, number)
	case len(calls) > 0:
		err = l.mendBatch(ctx, calls, number)
	case reply.Interim: // it is a call of a kind that is not checked
		return l.repeatedSideEffects(ctx, nil), true, nil
	default:
		if failures := l.neitherCallNorAnswer(ctx, reply.Output); failures != nil {
			return validators.Verdict{Failures: failures}, false, nil
		}
		l.withdrawFailedCalls()
	}
	if err != nil || l.batch == nil {
		return validators.Verdict{}, false, err
	}
	return l.settleBatch(ctx), true, nil
}

// settleBatch accepts the batch if every call in it may be made.
func (l *loop[T]) settleBatch(ctx context.Context) validators.Verdict {
	b := l.batch
	if repeats := l.repeatedSideEffects(ctx, b); !repeats.OK() {
		l.batch = nil
		return repeats
	}
	verdict := b.verdict()
	if verdict.OK() {
		l.ToolCalls.Accepted, l.ToolCalls.Reply = b.calls(), b.reply
		l.batch = nil
	}
	return verdict
}

// withdrawFailedCalls takes words in place of a corrected call as the model
// declining it. Its good calls still stand. With none, the words are its answer.
func (l *loop[T]) withdrawFailedCalls() {
	if l.batch == nil {
		return
	}
	l.batch.slots = l.batch.only((*slot).passed)
	if len(l.batch.slots) == 0 {
		l.batch = nil
	}
}

// giveUpOnCalls is the end of a loop whose calls still fail. Only salvage returns
// the good ones, since half of a batch, such as a debit without its credit, may do harm.
func (l *loop[T]) giveUpOnCalls(report *Report, stop StopReason) error {
	b := l.batch
	if !l.Salvage || stop == StopFinal || l.needsValue || !slices.ContainsFunc(b.slots, (*slot).passed) {
		return &RejectedError{Report: report}
	}
	salvaged := report.Attempts[b.reply-1].clone()
	salvaged.Verdict, salvaged.Score = validators.Verdict{}, 1
	for i, s := range b.slots {
		if s.failed() {
			detail := check.Rejecting(s.verdict)[0].Criterion + ": the call to " + chat.QuotedName(s.Name)
			salvaged.Verdict.Repairs = append(salvaged.Verdict.Repairs, validators.Repair{Kind: Dropped, Path: fmt.Sprint("/", i), Detail: detail})
		}
	}
	report.Salvaged = &salvaged
	b.slots = b.only((*slot).passed)
	l.ToolCalls.Accepted, l.ToolCalls.Reply = b.calls(), b.reply
	return nil
}

func (l *loop[T]) newBatch(ctx context.Context, calls []chat.Call, number int) (*batch, error) {
	b := &batch{reply: number}
	for _, call := range calls {
		s, err := l.checkCall(ctx, call)
		if err != nil {
			return nil, err
		}
		b.slots = append(b.slots, s)
	}
	if number == 1 {
		b.chosen = b.calls()
	}
	return b, nil
}

// refusedBatch returns the calls that the first attempt is to mend, or nil.
func (l *loop[T]) refusedBatch() *batch {
	if l.ToolCalls == nil || len(l.ToolCalls.Refused) == 0 {
		return nil
	}
	b := &batch{}
	for _, use := range l.ToolCalls.Refused {
		s := &slot{Call: chat.Call{Name: use.Name, Arguments: use.Arguments}, verdict: verdictOf(use.Result)}
		_, s.parameters, _ = l.toolNamed(use.Name) // without them the call is asked for whole
		b.slots = append(b.slots, s)
	}
	b.chosen = b.calls()
	return b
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
func (l *loop[T]) checkCall(ctx context.Context, call chat.Call) (*slot, error) {
	if l.ToolCalls.LeavesCallsToTools {
		return &slot{Call: call}, nil
	}
	name, parameters, err := l.toolNamed(call.Name)
	if err != nil {
		return nil, check.Broken(ctx, err)
	}
	s := &slot{Call: call, parameters: parameters}
	if parameters == nil {
		s.verdict.Failures = []validators.Failure{{
			Criterion: unknownTool,
			Received:  chat.QuotedName(call.Name),
			Allowed:   chat.ToolNames(l.ToolCalls.Tools),
			Hint:      "There is no tool of that name.",
		}}
		return s, nil
	}
	s.Name = name
	if trimmed := strings.TrimSpace(s.Arguments); trimmed == "" || trimmed == "null" {
		s.Arguments = "{}" // what a model sends for no arguments
	}
	verdict, err := check.Run(l.withSource(ctx), validators.Sequence(parameters, anyObject()), s.Arguments)
	s.verdict = check.MaskExcerpts(verdict, s.Arguments)
	s.Arguments = cmp.Or(verdict.Output, s.Arguments)
	return s, err
}

// toolNamed returns the tool that a name means. parameters is nil if there is none.
func (l *loop[T]) toolNamed(given string) (name string, parameters *schema.Schema, err error) {
	at := chat.FindTool(l.ToolCalls.Tools, given)
	if at < 0 {
		return "", nil, nil
	}
	tool := l.ToolCalls.Tools[at]
	if tool.Parameters == nil {
		return tool.Name, anyObject(), nil
	}
	parameters, err = schema.Compile(tool.Parameters)
	if err != nil {
		return "", nil, fmt.Errorf("the parameters of the tool %q: %w", tool.Name, err)
	}
	return tool.Name, parameters, nil
}

// neitherCallNorAnswer fails a reply without calls that must not be taken for the answer.
func (l *loop[T]) neitherCallNorAnswer(ctx context.Context, text string) []validators.Failure {
	switch {
	case l.ToolCalls.LeavesCallsToTools && strings.TrimSpace(text) == "":
		return []validators.Failure{{Criterion: check.Empty, Expected: "a tool call or an answer", Hint: "The reply was empty."}}
	case len(l.ToolCalls.Tools) > 0 && chat.IsWrittenCall(text, l.ToolCalls.Tools) && !l.isAskedFor(ctx, text):
		return []validators.Failure{{
			Criterion: check.CallAsText,
			Expected:  "a real tool call",
			Hint:      "You wrote the call as text, so it did not run. Make it as a tool call.",
		}}
	}
	return nil
}

// isAskedFor reports whether text that looks like a call is JSON of the stated
// schema, as it is when an app has a model plan calls without making them.
func (l *loop[T]) isAskedFor(ctx context.Context, text string) bool {
	stated := compiled.Of(l.checks.Stated())
	if stated == nil {
		return false
	}
	value, _ := stated.Read(ctx, text) // an error leaves the value nil
	if value == nil || !stated.Valid(ctx, stated.Graph.Root, value) {
		return false
	}
	return value.Kind != jsontree.Object || declaresAll(stated, value)
}

// declaresAll reports whether a schema has a place for every key of an object, a pointer's included.
func declaresAll(s *compiled.Parts, object *jsontree.Value) bool {
	return !slices.ContainsFunc(object.Items, func(member *jsontree.Value) bool {
		name, _, _ := strings.Cut(strings.TrimPrefix(member.Key, "/"), "/")
		return !s.Graph.Root.Names().Has(member.Key) && !s.Graph.Root.Names().Has(name)
	})
}
