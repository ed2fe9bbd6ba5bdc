package retry

import (
	"fmt"
	"strings"

	"github.com/redraft-go/redraft/internal/text"
	"github.com/redraft-go/redraft/middleware/internal/check"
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
	// Output is the rejected output, as the model wrote it.
	Output string
	// Failures are those that rejected it. Advisory ones are left out.
	Failures []validators.Failure
	// Message words the failures for the model.
	Message string
}

func newFeedback(rejected Attempt, limit int) *Feedback {
	failures := check.Rejecting(rejected.clone().Verdict)
	return &Feedback{Output: rejected.Raw, Failures: failures, Message: feedbackMessage(failures, limit)}
}

// feedbackMessage stays under limit bytes. The same failures give the same bytes.
func feedbackMessage(failures []validators.Failure, limit int) string {
	const numberBytes = len("\n999. ")
	points := fold(failures)
	room := limit - len(feedbackOpening) - len(feedbackClosing) - footerBytes - 2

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
	return b.String() + "\n" + feedbackClosing
}
