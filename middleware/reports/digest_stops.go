package reports

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/redraft-go/redraft/internal/redact"
	"github.com/redraft-go/redraft/middleware/retry"
)

const (
	mostDigestStops = 200
	exampleBytes    = 200
)

// A DigestStop counts the calls of one wrapper's name that did not pass for one reason.
type DigestStop struct {
	Name string
	Stop retry.StopReason
	// Cause is that of the first such call. The others have its kind and status,
	// and their own messages. It is zero where the loop gave up on the output,
	// and in a report that was saved without it.
	Cause retry.Cause
	Calls int
}

type stopKey struct {
	name, stop, kind string
	status           int
	// wording tells apart the errors of which nothing else is known.
	wording string
}

// particular matches what differs between two errors of one cause: quoted text,
// and any word with a digit or an underscore, as ids, addresses and times have.
var particular = regexp.MustCompile(`"[^"]*"|[\w-]*[\d_][\w-]*`)

// countStop notes why a call did not pass.
func (d *Digest) countStop(r *retry.Report) {
	key := stopKey{name: digestText(r.Name), stop: digestText(string(r.Stop)), kind: digestText(r.Cause.Kind), status: r.Cause.Status}
	isVague := key.kind == "other" || key.kind == "broken_check" || key.kind == "panic"
	if isVague && key.status == 0 {
		key.wording = digestText(particular.ReplaceAllString(r.Cause.Message, "*"))
	}
	message := r.Cause.Message
	if d.stops[key] == nil && len(d.stops) >= mostDigestStops {
		key, message = stopKey{stop: overflow}, ""
	}
	if d.stops == nil {
		d.stops = map[stopKey]*DigestStop{}
	}
	if d.stops[key] == nil {
		example := keep(redact.Text(message), exampleBytes) // the report may come from any file
		d.stops[key] = &DigestStop{Name: key.name, Stop: retry.StopReason(key.stop), Cause: retry.Cause{Kind: key.kind, Status: key.status, Message: example}}
	}
	d.stops[key].Calls++
}

// Stops returns why calls did not pass, the commonest reason first. Errors are
// grouped by their kind and status. Those of no known kind go by their wording,
// whatever ids, numbers and quotations it holds.
func (d *Digest) Stops() []DigestStop {
	d.mu.Lock()
	defer d.mu.Unlock()
	stops := make([]DigestStop, 0, len(d.stops))
	for _, stop := range d.stops {
		stops = append(stops, *stop)
	}
	slices.SortFunc(stops, func(a, b DigestStop) int {
		return cmp.Or(cmp.Compare(b.Calls, a.Calls), cmp.Compare(a.label(), b.label()), cmp.Compare(a.Cause.String(), b.Cause.String()))
	})
	return stops
}
