package retry

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/internal/unwrap"
	"github.com/redraft-go/redraft/middleware/internal/check"
	"github.com/redraft-go/redraft/middleware/retry/internal/doubt"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

// Doubted is the criterion of a doubt that rejects. The failure's Rule is the doubt's Kind.
const Doubted = "doubt"

// RejectDoubts makes each doubt a failure, so that an accepted answer has none. A retry
// then asks for the whole value, since a mend would be a doubt itself.
//
// With middleware.WithRetryModel that is a cascade: the first model's sure answers
// stand, and the rest go to the second. Where the two agree on a field, its doubt is settled.
//
// It is an error where nothing is grounded and there is no second reading, since no doubt could arise.
func RejectDoubts() LoopOption {
	return option.Set(func(c *Config) { c.RejectsDoubts = true })
}

// WithSecondReading asks once more when an answer has passed: one question for each field,
// without showing that answer. A field on which the two differ has a doubt. It changes no value.
//
// The retry model is asked if there is one, and its agreement settles a field's other
// doubts. The tokens count as the attempt's, and no retry is spent. Once the run has reached
// WithTokenLimit nothing is asked, and each field is unconfirmed. It is an error without a
// schema, and on Do, Value, a chain or an agent, which cannot be asked in another shape.
func WithSecondReading() LoopOption {
	return option.Set(func(c *Config) { c.ReadsTwice = true })
}

// findings is what is known of the answer that a call returned.
type findings struct {
	Found  []validators.Evidence `json:"evidence,omitempty"`
	Raised []validators.Doubt    `json:"doubts,omitempty"`
}

// Evidence returns the place in the source of each grounded value and quotation of
// the answer that was returned. It is empty if none was.
func (r *Report) Evidence() []validators.Evidence {
	if r == nil {
		return nil
	}
	return slices.Clone(r.Found)
}

// Doubts returns the reasons to think that fields of the answer that was returned are wrong
// or missing. Without a second reading there can be some only where something is grounded.
func (r *Report) Doubts() []validators.Doubt {
	if r == nil {
		return nil
	}
	return slices.Clone(r.Raised)
}

// checkTurns refuses the options that need turns, for a wrapper that has none.
func (c Config) checkTurns(task Task) error {
	const advice = " needs a wrapper that writes its own turns: use middleware.Model, Generate, Stream or the gateway"
	switch {
	case c.ReadsTwice && task.Reread == nil:
		return errors.New("redraft: WithSecondReading" + advice)
	case c.Examples != nil && task.Reread == nil:
		return errors.New("redraft: WithExamples" + advice)
	}
	return nil
}

// CheckDoubting refuses the options on doubts and examples that cannot take effect with these checks.
func (c Config) CheckDoubting() error {
	stated := c.Checks.Stated()
	switch {
	case c.ReadsTwice && stated == nil:
		return errors.New("redraft: WithSecondReading asks for each field, and so needs a schema")
	case c.RejectsDoubts && !c.ReadsTwice && !slices.ContainsFunc(c.Checks.All(), searchesSource):
		return errors.New("redraft: RejectDoubts: nothing is grounded, so no doubt can arise: ground a field, or add WithSecondReading")
	}
	return c.Examples.fit(stated)
}

func searchesSource(v validators.Validator) (searches bool) {
	unwrap.Walk(v, func(part validators.Validator) bool {
		_, isSearch := part.(ground.Searcher[validators.Validator])
		holder, _ := part.(compiled.Holder)
		parts := compiled.Of(holder)
		searches = searches || isSearch || parts != nil && parts.Graph.Grounded
		return !searches
	})
	return searches
}

// answerOf returns an output as the rules of doubt read it.
func (l *loop[T]) answerOf(ctx context.Context, value *jsontree.Value, searches []ground.Search) doubt.Answer {
	answer := doubt.Answer{Value: value, Schema: l.reader().Graph.Root, Searches: searches}
	// What the caller names as the source holds no example, even if it has the output's shape.
	if stated := compiled.Of(l.Checks.Stated()); stated != nil && l.Source == nil {
		answer.Examples = func(text string) iter.Seq2[int, int] { return stated.Examples(ctx, text) }
	}
	return answer
}

// weigh finds the evidence and the doubts of an attempt's answer, and fails it for those that
// reject. ctx is the attempt's own. The usage is that of a second reading, if one was made.
func (l *loop[T]) weigh(ctx context.Context, report *Report, q question, reply Reply, o *outcome[T]) (Usage, error) {
	if o.interim || !check.Readable(o.Verdict) || len(o.searches) == 0 && !l.ReadsTwice {
		return Usage{}, nil
	}
	answer := l.answerOf(ctx, jsontree.Unambiguous(cmp.Or(o.Output, o.checked)), o.searches)
	o.Found, o.Raised = answer.Review()
	if q.plan != nil && len(o.searches) > 0 {
		o.Raised = slices.Concat(q.changes(answer.Value), o.Raised)
	}
	if first := report.firstByAnotherModel(l.task, reply); first != nil {
		o.settle(func(path string) bool { return doubt.Agree(first, answer.Value, path) })
	}

	var usage Usage
	// A reading by the same model only adds doubts, and is wasted on an answer that they already reject.
	if l.ReadsTwice && o.OK() && (l.task.RetriesElsewhere || len(l.rejecting(q, o.Raised)) == 0) {
		var err error
		usage, err = l.readAgain(ctx, answer, reply, q.feedback == nil && l.task.RetriesElsewhere, o)
		if err != nil {
			return usage, err
		}
	}
	if o.OK() {
		o.Failures = slices.Concat(o.Failures, failuresOf(l.rejecting(q, o.Raised)))
	}
	return usage, nil
}

// changes returns the doubts on what this mend and those before it changed.
func (q question) changes(mended *jsontree.Value) []validators.Doubt {
	var paths []string
	for _, place := range q.plan.Places {
		if !place.Forbidden { // a key that the schema does not have is no field
			paths = append(paths, place.Path)
		}
	}
	changes := doubt.Changes(q.plan.Value, mended, paths)
	for _, earlier := range q.kept {
		isOnIt := func(d validators.Doubt) bool { return d.Path == earlier.Path }
		if doubt.IsChange(earlier) && !slices.ContainsFunc(changes, isOnIt) {
			changes = append(changes, earlier)
		}
	}
	return changes
}

// rejecting returns the doubts that keep an answer from being accepted. An answer that needed
// a mend is often wrong elsewhere too, where no check looks, so one more sign is enough.
func (l *loop[T]) rejecting(q question, doubts []validators.Doubt) []validators.Doubt {
	switch {
	case l.RejectsDoubts:
		return doubts
	case q.plan != nil:
		return slices.DeleteFunc(slices.Clone(doubts), doubt.IsChange)
	}
	return nil
}

func failuresOf(doubts []validators.Doubt) []validators.Failure {
	var failures []validators.Failure
	for _, d := range doubts {
		failures = append(failures, validators.Failure{Criterion: Doubted, Rule: d.Kind, Path: d.Path, Hint: d.Detail})
	}
	return failures
}

// settle drops the doubts on the fields on which two models agree.
func (f *findings) settle(agree func(path string) bool) {
	f.Raised = slices.DeleteFunc(f.Raised, func(d validators.Doubt) bool { return agree(d.Path) })
}

// firstByAnotherModel returns the value of the first attempt, if the reply is another model's. Else it is nil.
func (r *Report) firstByAnotherModel(task Task, reply Reply) *jsontree.Value {
	if len(r.Attempts) == 0 {
		return nil
	}
	first := r.Attempts[0]
	isAnother := task.RetriesElsewhere || first.Model != "" && reply.Model != "" && first.Model != reply.Model
	if !isAnother || first.Broken || !check.Readable(first.Verdict) {
		return nil
	}
	return jsontree.Unambiguous(first.Output)
}

// readAgain adds the doubts of a second reading, and lets one by another model settle those on which it agrees.
func (l *loop[T]) readAgain(ctx context.Context, answer doubt.Answer, first Reply, isAnotherModel bool, o *outcome[T]) (Usage, error) {
	questions := answer.Questions()
	if questions == nil {
		return Usage{}, nil
	}
	reply, usage, err := l.secondReply(ctx, questions, first)
	if err != nil {
		return usage, check.Cancellation(ctx, err)
	}
	disputes, agreed := questions.Compare(reply)
	if isAnotherModel {
		o.settle(func(path string) bool { return agreed[path] })
	}
	o.Raised = append(o.Raised, disputes...)
	return usage, nil
}

// secondReply returns the model's answers to the questions, or nil if there are none to go by.
// The same questions are asked only once in a call.
func (l *loop[T]) secondReply(ctx context.Context, questions *doubt.Questions, first Reply) (*jsontree.Value, Usage, error) {
	feedback := &Feedback{Message: questions.Text()}
	if reply, isKnown := l.readings[feedback.Message]; isKnown || !l.mayReread(ctx, first) {
		return reply, Usage{}, nil
	}
	shape, err := l.reader().Sub(questions.Shape())
	if err != nil {
		return nil, Usage{}, check.Broken(ctx, err)
	}
	feedback.Shape, _ = shape.(*schema.Schema)
	second, err := l.task.Reread(ctx, feedback)
	if err == nil {
		err = second.End.Err()
	}
	if err != nil || second.Interim || second.End.CutOff {
		return nil, second.Usage, err
	}
	reply, err := compiled.Of(check.AnyContainer()).Read(ctx, second.Output)
	if reply == nil || !reply.IsContainer() {
		reply = jsontree.Unambiguous(second.Output) // An output that is one label may be given as just that.
	}
	l.readings = map[string]*jsontree.Value{feedback.Message: reply}
	return reply, second.Usage, err
}

// mayReread reports whether one more request may follow the attempt's own, of which first is the reply.
func (l *loop[T]) mayReread(ctx context.Context, first Reply) bool {
	// The request that has run a tool once would run it again.
	if scope.Of(ctx).Effects.Happened() && !l.Idempotent {
		return false
	}
	// The run is charged when the attempt ends, except by the wrappers inside it.
	books := accountsOf(ctx)
	nested := books.meter.read()
	own := first.Usage.totalled().beyond(nested)
	books.run.noteCounted(own.Add(nested))
	return books.run.checkLimitAfter(own) == nil
}

// advise returns a rejected attempt's failures, in which a value that was not found has the source's
// nearest words as its hint. It also returns the doubts on the other fields, as failures.
func (l *loop[T]) advise(ctx context.Context, rejected Attempt, value *jsontree.Value) (failures, doubts []validators.Failure) {
	failures = check.Rejecting(check.Clone(rejected.Verdict))
	searches := l.outcomeOf(rejected.Number).searches
	if rejected.Number <= l.earlier && slices.ContainsFunc(l.Checks.All(), searchesSource) { // the attempt is from before a resume
		if source, err := l.source(); err == nil {
			searches = []ground.Search{{Source: source}}
		}
	}
	if value == nil || searches == nil {
		return failures, nil
	}
	var lost []string
	for _, f := range failures {
		if f.Criterion == ground.Criterion {
			lost = append(lost, f.Path)
		}
	}
	nearest, others := l.answerOf(ctx, value, searches).Nearest(lost)
	for i, f := range failures {
		if f.Criterion == ground.Criterion && nearest[f.Path] != nil {
			failures[i].Hint = strings.TrimSpace(f.Hint + " The text has " + strings.Join(nearest[f.Path], " and ") + ".")
		}
	}
	hasFailed := func(d validators.Doubt) bool {
		return slices.ContainsFunc(failures, func(f validators.Failure) bool { return strings.HasPrefix(d.Path+"/", f.Path+"/") && f.Path != "" })
	}
	return failures, failuresOf(slices.DeleteFunc(others, hasFailed))
}
