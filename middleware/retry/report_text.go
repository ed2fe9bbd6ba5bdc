package retry

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/redact"
	"github.com/redraft-go/redraft/internal/text"
	"github.com/redraft-go/redraft/internal/text/quote"
	"github.com/redraft-go/redraft/middleware/retry/internal/wording"
)

// String shows a person what failed each time. It quotes short pieces of the output.
func (r *Report) String() string {
	const mostPoints, pointBytes = 20, 400
	if r == nil {
		return "no report"
	}
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %s after %s", strings.TrimSpace(string(r.Kind)+" "+r.Name), r.Stop, text.Count(len(r.Attempts), "attempt"))
	if r.Usage.TotalTokens > 0 {
		fmt.Fprintf(&b, ", %s", text.Count(r.Usage.TotalTokens, "token"))
	}
	for _, key := range slices.Sorted(maps.Keys(r.Labels)) {
		fmt.Fprintf(&b, ", %s=%s", quote.Line(key), quote.String(r.Labels[key]))
	}
	for _, a := range r.Attempts {
		fmt.Fprintf(&b, "\nattempt %d: %s", a.Number, a.outcome())
		if a.Model != "" {
			b.WriteString(", on " + quote.Line(a.Model))
		}
		failures := slices.Clone(a.Verdict.Failures)
		for i, f := range failures {
			failures[i].Received = redact.ValueAt(f.Path, f.Received) // before clipping, which would hide a secret's shape
		}
		points := wording.Points(failures, nil, "")
		for _, p := range points[:min(len(points), mostPoints)] {
			b.WriteString("\n  - " + p.Text(pointBytes))
			if p.Advisory {
				b.WriteString(" (advisory)")
			}
		}
		if more := len(points) - mostPoints; more > 0 {
			fmt.Fprintf(&b, "\n  - and %d more", more)
		}
	}
	if r.Salvaged != nil {
		var paths []string
		for _, repair := range r.Salvaged.Verdict.Repairs {
			if repair.Kind == Dropped {
				paths = append(paths, repair.Path)
			}
		}
		fmt.Fprintf(&b, "\nsalvaged attempt %d, without %s", r.Salvaged.Number, quote.Line(quote.Clip(strings.Join(paths, ", "), pointBytes)))
	}
	for _, d := range r.Raised[:min(len(r.Raised), mostPoints)] {
		fmt.Fprintf(&b, "\ndoubt: %s", quote.Line(quote.Clip(d.Path+" ("+d.Kind+"): "+d.Detail, pointBytes)))
	}
	if r.Cause != (Cause{}) {
		b.WriteString("\ncause: " + r.Cause.String())
	}
	return redact.Text(b.String())
}

func (a Attempt) outcome() string {
	if a.Broken {
		return "ended by an error"
	}
	outcome := "rejected"
	if a.Verdict.OK() {
		outcome = "passed"
	}
	if a.Places != nil {
		outcome += ", a mend of " + text.Count(len(a.Places), "place")
	}
	if len(a.Verdict.Scores) > 0 {
		outcome += fmt.Sprintf(", score %.2f", a.Score)
	}
	var kinds []string
	for _, repair := range a.Verdict.Repairs {
		if kind := quote.Line(repair.Kind); !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	if len(kinds) > 0 {
		outcome += ", repaired (" + strings.Join(kinds, ", ") + ")"
	}
	return outcome
}
