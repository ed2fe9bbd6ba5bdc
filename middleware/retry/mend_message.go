package retry

import (
	"strings"

	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/middleware/retry/internal/mend"
	"github.com/redraft-go/redraft/validators"
)

// mendMessage asks for a plan's places, whose outline is shape. limit bounds its points.
func mendMessage(plan *mend.Plan, failures []validators.Failure, shape string, limit int) string {
	lines := []string{listPoints(fold(failures, adviceOn(plan)), limit)}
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
