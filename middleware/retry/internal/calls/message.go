package calls

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/redact"
	"github.com/redraft-go/redraft/internal/text/quote"
	"github.com/redraft-go/redraft/middleware/internal/check"
	"github.com/redraft-go/redraft/middleware/retry/internal/wording"
	"github.com/redraft-go/redraft/validators"
)

// Feedback asks for the failed calls of the batch again. The model is not
// shown them as a turn of its own, since it would copy them, and providers
// refuse a call in the history that has no result. last is the verdict on the latest reply.
func (c *Checker) Feedback(ctx context.Context, last validators.Verdict) (message string, failures []validators.Failure) {
	if c.replies == 0 { // the calls are not this loop's own, so tools refused them
		return c.refusalFeedback()
	}
	// An answer that held no call leaves the batch as it was.
	ofAnswer := slices.DeleteFunc(check.Rejecting(last), func(f validators.Failure) bool {
		return f.Criterion != check.CutOff && f.Criterion != check.CallAsText
	})
	points := wording.Points(ofAnswer, nil, "")
	var notes, subjects []string
	for _, s := range c.batch.only((*slot).failed) {
		subject := c.batch.subject(s)
		subjects = append(subjects, subject)

		known := []string{"The arguments were: " + shownArguments(s.Call)}
		plan := c.planForCall(ctx, s)
		if plan != nil {
			known = plan.Surroundings()
		}
		points = append(points, wording.Points(check.Rejecting(check.OfArguments(s.verdict)), plan, subject)...)
		for _, line := range known {
			notes = append(notes, subject+": "+line)
		}
	}
	if kept := c.batch.only((*slot).passed); len(kept) > 0 {
		notes = append(notes, "Your other calls have not run yet, and are kept. Do not send them again: "+listCalls(kept))
	}
	closing := "The call to " + subjects[0] + " did not run. Make it again now, corrected."
	if len(subjects) > 1 {
		closing = "The calls to " + strings.Join(subjects, ", ") + " did not run. Make them again now, corrected."
	}
	lines := slices.Concat([]string{wording.List(points, c.FeedbackBytes)}, notes, []string{closing + " If you lack a value, say so, and do not guess."})
	return strings.Join(lines, "\n"), append(ofAnswer, check.Rejecting(c.batch.verdict())...)
}

// refusalFeedback asks for other arguments than those that tools refused. It gives
// each tool's own reason last, and offers no null: the value was wanted, in another form.
func (c *Checker) refusalFeedback() (message string, failures []validators.Failure) {
	lines := []string{chat.FeedbackOpening}
	for i, s := range c.batch.slots {
		reason := quote.Clip(reasonIn(s.verdict), c.FeedbackBytes/len(c.batch.slots))
		lines = append(lines, fmt.Sprintf("%d. You called %s with %s, and it failed: %s", i+1, quote.Line(s.Name), shownArguments(s.Call), quote.String(reason)))
	}
	which := "it"
	if len(c.batch.slots) > 1 {
		which = "each"
	}
	closing := "Call " + which + " again with the allowed value that is closest to what the task asks. " +
		"If the task rules that out, say why instead. Do not guess."
	return strings.Join(append(lines, closing), "\n"), check.Rejecting(c.batch.verdict())
}

func reasonIn(v validators.Verdict) string {
	var reasons []string
	for _, f := range v.Failures {
		reason := f.Hint
		if f.Path != "" {
			reason = strings.TrimPrefix(f.Path, "/") + ": " + reason
		}
		if len(f.Allowed) > 0 {
			reason += " (allowed: " + strings.Join(f.Allowed, ", ") + ")"
		}
		reasons = append(reasons, reason)
	}
	return strings.Join(reasons, "; ")
}

// subject names a call for the model: by its tool, and its number if that has several.
func (b *batch) subject(s *slot) string {
	name := quote.Line(s.Name)
	if s.parameters == nil {
		name = chat.QuotedName(s.Name)
	}
	alike := b.only(func(other *slot) bool { return other.Name == s.Name })
	if len(alike) == 1 {
		return name
	}
	return fmt.Sprintf("%s #%d", name, slices.Index(alike, s)+1)
}

func listCalls(slots []*slot) string {
	const listBytes = 600
	return wording.Listed(len(slots), listBytes, func(i int) string { return quote.Line(slots[i].Name) + " " + shownArguments(slots[i].Call) })
}

func shownArguments(call chat.Call) string {
	const argumentBytes = 300
	return quote.Show(redact.Text(redact.Bound(call.Arguments)), argumentBytes)
}
