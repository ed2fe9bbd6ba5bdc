package retry

import (
	"fmt"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/compiled"
	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/text"
	"github.com/redraft-go/redraft/internal/text/quote"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

const (
	feedbackOpening = "Your previous output failed the following criteria:"
	feedbackClosing = "Send the corrected output, with these changes made."
	// leastPointBytes keeps a point useful when many compete for room.
	leastPointBytes = 240
	// footerBytes is the room kept for the count of points left out.
	footerBytes = 40
)

// Feedback is what the next attempt must tell the model.
type Feedback struct {
	// Output is the rejected output, to show before the message. It is empty in a
	// mend, because a model that sees its rejected reply tends to copy it.
	Output string
	// Failures are those that rejected it. Advisory ones are left out.
	Failures []validators.Failure
	// Message words the failures for the model.
	Message string
	// Shape is set only in a mend. It is the schema of the answer that Message asks
	// for, so leave the whole output's schema out of that request.
	Shape *schema.Schema
}

// wholeMessage asks for the whole output again, in less than limit bytes.
func wholeMessage(failures []validators.Failure, limit int, describe func(path string) compiled.Place) string {
	advise := func(f validators.Failure) advice {
		place := describe(f.Path)
		a := advice{hasForm: hasForm(place)}
		if isOptional(f, place) {
			a.wayOut = "leave it out"
		}
		return a
	}
	return listPoints(fold(failures, advise), limit-len(feedbackClosing)-1) + "\n" + feedbackClosing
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

// listPoints writes the opening and the numbered points in less than limit bytes.
// The same points give the same bytes.
func listPoints(points []point, limit int) string {
	const numberBytes = len("\n999. ")
	room := limit - len(feedbackOpening) - footerBytes - 1

	var b strings.Builder
	b.WriteString(feedbackOpening)
	for i, p := range points {
		p.instructs = true
		share := max(room/(len(points)-i)-numberBytes, leastPointBytes)
		line := fmt.Sprintf("\n%d. %s", i+1, p.text(share))
		if len(line) > room {
			fmt.Fprintf(&b, "\n(%s left out.)", text.Count(len(points)-i, "more point"))
			break
		}
		b.WriteString(line)
		room -= len(line)
	}
	return b.String()
}
