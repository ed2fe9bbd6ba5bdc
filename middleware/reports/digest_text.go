package reports

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/redraft-go/redraft/internal/text"
	"github.com/redraft-go/redraft/internal/text/quote"
)

// String prints the digest for a person: the totals, why calls did not pass,
// a table of every row, and the criteria that retries never mend. The layout may change between releases.
func (d *Digest) String() string {
	const valueBytes = 32
	rows, stops := d.Rows(), d.Stops()
	d.mu.Lock()
	calls := d.calls
	d.mu.Unlock()

	var b strings.Builder
	fmt.Fprintf(&b, "%s: %d passed at once, %d after a retry, %d did not pass\n",
		text.Count(calls.all, "call"), calls.atOnce, calls.afterRetry, calls.failed)
	if calls.doubted > 0 {
		fmt.Fprintf(&b, "%s had doubts\n", text.Count(calls.doubted, "answer"))
	}
	writeStops(&b, stops, calls.all)
	if len(rows) == 0 {
		return b.String()
	}
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nCRITERION\tFAILED\tMENDED\tTOKENS\tCOMMONEST WRONG VALUES")
	var stuck []string
	for _, row := range rows {
		values := []string{"-"}
		for i, v := range row.Values {
			values = append(values[:i], fmt.Sprintf("%s ×%d", quote.Show(v.Received, valueBytes), v.Count))
		}
		fmt.Fprintf(table, "%s\t%d\t%d of %d\t%d\t%s\n", row.label(), row.Failed, row.Mended, row.Retried, row.Tokens, strings.Join(values, ", "))
		if row.NeverMended() {
			stuck = append(stuck, row.label())
		}
	}
	_ = table.Flush() // a Builder does not fail
	if len(stuck) > 0 {
		b.WriteString("\nRetries never mended these, so look at the prompt or the schema:\n  " + strings.Join(stuck, "\n  ") + "\n")
	}
	return b.String()
}

func writeStops(b *strings.Builder, stops []DigestStop, calls int) {
	if len(stops) == 0 {
		return
	}
	table := tabwriter.NewWriter(b, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nSTOPPED BY\tCALLS\tSHARE\tCAUSE")
	for _, stop := range stops {
		share := 100 * float64(stop.Calls) / float64(calls)
		fmt.Fprintf(table, "%s\t%d\t%.1f%%\t%s\n", stop.label(), stop.Calls, share, cmp.Or(stop.Cause.String(), "-"))
	}
	_ = table.Flush() // a Builder does not fail
}

func (s DigestStop) label() string {
	return quote.Line(strings.TrimSpace(s.Name + " (" + string(s.Stop) + ")"))
}

func (r DigestRow) label() string {
	criterion := r.Criterion
	if r.Rule != "" {
		criterion += " by " + r.Rule
	}
	if r.Advisory {
		criterion += ", advisory"
	}
	return quote.Line(strings.Join(strings.Fields(r.Name+" "+r.Path+" ("+criterion+")"), " "))
}
