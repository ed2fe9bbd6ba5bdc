package retry

import (
	"context"

	"github.com/redraft-go/redraft/internal/compiled"
	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/middleware/retry/internal/mend"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

// A mendQuestion keeps a rejected value, and asks only for the places that failed.
type mendQuestion struct {
	plan   *mend.Plan
	reader *compiled.Parts
	told   Feedback
}

// newMendQuestion reports false if the places' shape cannot be stated.
func newMendQuestion(plan *mend.Plan, reader *compiled.Parts, told Feedback, feedbackBytes int) (*mendQuestion, bool) {
	shape := shapeOf(plan)
	compiledShape, err := reader.Sub(shape)
	if err != nil {
		return nil, false
	}
	told.Output = ""
	told.Shape, _ = compiledShape.(*schema.Schema)
	told.Message = mendMessage(plan, told.Failures, reader.Outline(shape), feedbackBytes)
	return &mendQuestion{plan: plan, reader: reader, told: told}, true
}

// shapeOf returns the schema of an object with a member for each place.
func shapeOf(plan *mend.Plan) *graph.Node {
	var properties []graph.Property
	var keys []string
	for _, place := range plan.Places {
		// Where the text gives no value, null must be an answer even for a required
		// field. The call then fails, which is better than a second invention.
		node := place.Schema
		if place.Forbidden {
			node = &graph.Node{Types: graph.Null, Allows: graph.Null}
		} else if place.NullRemoves || place.Invented {
			node = graph.OrNull(node)
		}
		properties = append(properties, graph.Property{Name: plan.Key(place), Schema: node})
		keys = append(keys, plan.Key(place))
	}
	return graph.ObjectOf(properties, keys)
}

func (q *mendQuestion) feedback() *Feedback { return &q.told }

func (q *mendQuestion) places() []string {
	paths := make([]string, len(q.plan.Places))
	for i, place := range q.plan.Places {
		paths[i] = place.Path
	}
	return paths
}

func (q *mendQuestion) read(ctx context.Context, answer string) (reading, error) {
	given, err := q.parse(ctx, answer)
	if err != nil || given == nil {
		return reading{failures: []validators.Failure{unreadableMend(answer)}}, err
	}
	var r reading
	meant := q.plan.Read(given)
	if meant.IsWhole {
		r.outputs = append(r.outputs, answer)
	}
	// If a whole value fails by something that it adds, its places may still serve.
	if meant.Merged != nil && (!meant.IsWhole || !jsontree.Equal(meant.Merged, given)) {
		r.outputs = append(r.outputs, meant.Merged.Source())
	}
	return r, nil
}

// parse returns the answer's one JSON value, or nil.
func (q *mendQuestion) parse(ctx context.Context, answer string) (*jsontree.Value, error) {
	plain := jsontree.Unambiguous(answer)
	if !q.reader.Strict && jsontree.Whole(answer, jsontree.Strict).Suspect {
		plain = nil // Only the reader knows that \frac holds no form feed.
	}
	if q.reader.Strict || plain != nil && plain.Kind != jsontree.String {
		return plain, nil
	}
	lenient := anyObject
	if q.plan.Value.Kind == jsontree.Array {
		lenient = anyContainer
	}
	value, err := compiled.Of(lenient()).Read(ctx, answer)
	if err != nil || value != nil && value.IsContainer() {
		return value, err
	}
	// The output's own schema may tell a whole value from other JSON beside it. But
	// what does not fit that schema is only the last of several, and may be a sample.
	value, err = q.reader.Read(ctx, answer)
	if err != nil || value != nil && value.IsContainer() && q.reader.Valid(ctx, q.plan.Root, value) {
		return value, err
	}
	return plain, nil
}

func unreadableMend(answer string) validators.Failure {
	return validators.Failure{
		Criterion: validators.Unreadable,
		Expected:  "one complete JSON value",
		Received:  jsontree.NewString(answer).Shown(),
	}
}
