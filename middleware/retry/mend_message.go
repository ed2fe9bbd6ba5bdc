package retry

import (
	"strings"

	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/middleware/retry/internal/mend"
	"github.com/redraft-go/redraft/validators"
)

// mendMessage asks for a plan's places, whose outline is shape. limit bounds its points.
func mendMessage(plan *mend.Plan, failures []validators.Failure, shape string, limit int) string {
	offer := func(f validators.Failure) string {
		place := plan.At(f.Path)
		switch {
		case place == nil:
		case place.NullRemoves && isOptional(f, place.Place):
			return "use null, which leaves it out"
		case f.Criterion == ground.Criterion:
			return "use null"
		}
		return ""
	}
	lines := []string{listPoints(fold(failures, offer), limit)}
	lines = append(lines, plan.Surroundings()...)
	lines = append(lines, "Reply with only a JSON object of this shape, with no other keys:", shape)
	return strings.Join(lines, "\n")
}
