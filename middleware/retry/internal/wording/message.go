// Package wording writes what a model is told of its failures. The same failures
// give the same bytes, and those bytes are tuned against the evaluation.
package wording

import (
	"fmt"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/text"
	"github.com/redraft-go/redraft/internal/text/quote"
	"github.com/redraft-go/redraft/middleware/retry/internal/mend"
	"github.com/redraft-go/redraft/validators"
)

const (
	closing = "Send the corrected output, with these changes made."
	// leastPointBytes keeps a point useful when many compete for room.
	leastPointBytes = 240
	// footerBytes is the room kept for the count of points left out.
	footerBytes = 40
)

// Whole asks for the whole output again, in less than limit bytes.
func Whole(failures []validators.Failure, limit int, describe func(path string) compiled.Place) string {
	advise := func(f validators.Failure) advice {
		place := describe(f.Path)
		a := advice{hasForm: hasForm(place)}
		if isOptional(f, place) {
			a.wayOut = "leave it out"
		}
		return a
	}
	return List(fold(failures, advise), limit-len(closing)-1) + "\n" + closing
}

// isOptional reports whether leaving a failure's place out would mend it, and is not yet what it asks for.
func isOptional(f validators.Failure, place compiled.Place) bool {
	return f.Path != "" && place.Optional && !place.Forbidden && f.Received != quote.Nothing && len(f.Related) == 0
}

// hasForm reports whether a place takes only a number, or text of a set form.
func hasForm(place compiled.Place) bool {
	isFormed := func(n *graph.Node) bool { return n.Format != "" || n.Pattern != nil || n.Enum != nil }
	return place.Schema != nil && (place.Schema.Allows&graph.String == 0 || slices.ContainsFunc(place.Schema.Related(), isFormed))
}

// List writes the opening and the numbered points in less than limit bytes.
// The same points give the same bytes.
func List(points []Point, limit int) string {
	const numberBytes = len("\n999. ")
	room := limit - len(chat.FeedbackOpening) - footerBytes - 1

	var b strings.Builder
	b.WriteString(chat.FeedbackOpening)
	for i, p := range points {
		p.instructs = true
		share := max(room/(len(points)-i)-numberBytes, leastPointBytes)
		line := fmt.Sprintf("\n%d. %s", i+1, p.Text(share))
		if len(line) > room {
			fmt.Fprintf(&b, "\n(%s left out.)", text.Count(len(points)-i, "more point"))
			break
		}
		b.WriteString(line)
		room -= len(line)
	}
	return b.String()
}

// Mend asks for a plan's places, whose outline is shape. limit bounds its points.
func Mend(plan *mend.Plan, failures []validators.Failure, shape string, limit int) string {
	lines := []string{List(Points(failures, plan, ""), limit)}
	lines = append(lines, plan.Surroundings()...)
	lines = append(lines, "Reply with only a JSON object of this shape, with no other keys:", shape)
	return strings.Join(lines, "\n")
}

// adviceOn returns what a plan adds to the point on each of its failures.
func adviceOn(plan *mend.Plan) func(validators.Failure) advice {
	return func(f validators.Failure) advice {
		place := plan.At(f.Path)
		if place == nil { // it lies inside a larger one
			return advice{}
		}
		a := advice{hasForm: hasForm(place.Place)}
		if place.NullRemoves && isOptional(f, place.Place) {
			a.wayOut = "use null, which leaves it out"
		} else if f.Criterion == ground.Criterion {
			a.wayOut = "use null"
		}
		return a
	}
}
