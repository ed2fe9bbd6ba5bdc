package reports

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/redact"
	"github.com/redraft-go/redraft/internal/text/quote"
	"github.com/redraft-go/redraft/middleware/internal/check"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/validators"
)

const (
	mostDigestRows  = 2000
	countedValues   = 32 // per row
	overflow        = "(other)"
	shownValues     = 3
	digestTextBytes = 120
	// leastRetriesToBlame keeps one unlucky retry from blaming the prompt.
	leastRetriesToBlame = 3
)

// A Digest adds reports up by criterion, to show what a prompt or schema should
// say better, and counts the calls that did not pass by their cause. As an Observer it adds each call's report. The zero Digest is
// ready, and is safe for concurrent use.
//
// A resumed report holds its earlier attempts, so add it or the earlier one, not both.
//
// Its memory is bounded: past 2,000 rows, new kinds of failure share one row
// whose criterion is "(other)", and so do new causes past 200. It keeps no
// part of a report alive.
type Digest struct {
	mu    sync.Mutex
	rows  map[rowKey]*rowTally
	stops map[stopKey]*DigestStop
	calls callTally
}

// A DigestRow is one criterion at one path, under one wrapper's name.
type DigestRow struct {
	Name string
	// Path has a * for each array index.
	Path      string
	Criterion string
	// Rule is the failures' Rule, which tells apart those of one criterion.
	Rule string
	// Advisory means that these failures rejected nothing. So it is of the doubts on returned
	// answers, whose Criterion is retry.Doubted and whose Rule is their kind.
	Advisory bool
	// Failed counts the attempts that failed it.
	Failed int
	// Retried counts those whose retry failed it again or mended it, and Mended the
	// latter. A retry that failed something new instead shows neither.
	Retried, Mended int
	// Tokens is the cost of those retries. Criteria that failed together share it evenly.
	Tokens int
	// Values are the commonest wrong values, commonest first. Among more than 32
	// different ones, a count may be too low, but never too high.
	Values []DigestValue
}

// A DigestValue is a wrong value, as a Failure's Received, and how often it came.
type DigestValue struct {
	Received string
	Count    int
}

// NeverMended reports that three or more retries all left the failure standing:
// a sign that the prompt or the schema is at fault, not the model's luck.
func (r DigestRow) NeverMended() bool { return r.Retried >= leastRetriesToBlame && r.Mended == 0 }

type rowKey struct {
	name, path, criterion, rule string
	advisory                    bool
}

type rowTally struct {
	DigestRow
	values []valueTally
}

// valueTally is a counter of the space-saving algorithm: a new value takes over
// the weakest counter, and inherits its weight but not its count.
type valueTally struct {
	DigestValue
	weight int
}

type callTally struct{ all, atOnce, afterRetry, failed, doubted int }

// Observe adds the report of each EventStop.
func (d *Digest) Observe(_ context.Context, e retry.Event) {
	if e.Type == retry.EventStop {
		d.Add(e.Report)
	}
}

// Add counts one report.
func (d *Digest) Add(r *retry.Report) {
	if r == nil {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.calls.add(r)
	if !passed(r) {
		d.countStop(r)
	}

	// A doubt is counted as an advisory failure, since it too is recorded and rejects nothing.
	var doubts []validators.Failure
	for _, doubt := range r.Doubts() {
		doubts = append(doubts, validators.Failure{Criterion: retry.Doubted, Rule: doubt.Kind, Path: doubt.Path, Advisory: true})
	}
	d.countFailures(r.Name, doubts)

	var earlier []*rowTally // the rows that rejected the attempt before
	for i, a := range r.Attempts {
		failed := d.countFailures(r.Name, a.Verdict.Failures)
		answered := !a.Broken && (r.Stop != retry.StopInterim || i < len(r.Attempts)-1)
		// A new failure may have kept a later check in a Sequence from running.
		fresh := slices.ContainsFunc(failed, func(row *rowTally) bool { return !row.Advisory && !slices.Contains(earlier, row) })
		for n, row := range earlier {
			row.Tokens += (a.Usage.TotalTokens + n) / len(earlier) // the shares add up exactly
			switch {
			case !answered:
			case slices.Contains(failed, row):
				row.Retried++
			case check.Readable(a.Verdict) && (!fresh || row.Criterion == validators.Unreadable || row.Criterion == retry.CutOff):
				row.Retried++
				row.Mended++
			}
		}
		earlier = slices.DeleteFunc(failed, func(row *rowTally) bool { return row.Advisory })
	}
}

// passed is false also for a tool call that came where a value was needed, which has a cause.
func passed(r *retry.Report) bool {
	return (r.Stop == retry.StopAccepted || r.Stop == retry.StopInterim) && r.Cause == retry.Cause{}
}

func (c *callTally) add(r *retry.Report) {
	c.all++
	c.doubted += min(len(r.Doubts()), 1)
	switch {
	case !passed(r):
		c.failed++
	case len(r.Attempts) > 1:
		c.afterRetry++
	default:
		c.atOnce++
	}
}

func (d *Digest) countFailures(name string, failures []validators.Failure) []*rowTally {
	var failed []*rowTally
	for _, f := range failures {
		row := d.row(rowKey{digestText(name), digestText(redact.Text(jsontree.StarIndexes(f.Path))), digestText(f.Criterion), digestText(f.Rule), f.Advisory})
		if !slices.Contains(failed, row) {
			failed = append(failed, row)
			row.Failed++
		}
		if f.Received != "" {
			row.countValue(digestText(redact.ValueAt(f.Path, f.Received)))
		}
	}
	return failed
}

func digestText(s string) string { return keep(s, digestTextBytes) }

// keep returns a short copy of s. A value or a key is often a slice of the reply
// that it was read from, and would keep all of that reply alive.
func keep(s string, limit int) string { return strings.Clone(quote.Clip(s, limit)) }

func (d *Digest) row(key rowKey) *rowTally {
	if d.rows == nil {
		d.rows = map[rowKey]*rowTally{}
	}
	if d.rows[key] == nil && len(d.rows) >= mostDigestRows {
		key = rowKey{criterion: overflow, advisory: key.advisory}
	}
	if d.rows[key] == nil {
		d.rows[key] = &rowTally{DigestRow: DigestRow{Name: key.name, Path: key.path, Criterion: key.criterion, Rule: key.rule, Advisory: key.advisory}}
	}
	return d.rows[key]
}

func (r *rowTally) countValue(received string) {
	at := slices.IndexFunc(r.values, func(v valueTally) bool { return v.Received == received })
	if at < 0 {
		if len(r.values) < countedValues {
			r.values = append(r.values, valueTally{})
		}
		at = slices.Index(r.values, slices.MinFunc(r.values, func(a, b valueTally) int { return cmp.Compare(a.weight, b.weight) }))
		r.values[at].DigestValue = DigestValue{Received: received}
	}
	r.values[at].Count++
	r.values[at].weight++
}

// Rows returns the criteria, the most often failed first.
func (d *Digest) Rows() []DigestRow {
	d.mu.Lock()
	defer d.mu.Unlock()
	rows := make([]DigestRow, 0, len(d.rows))
	for _, tally := range d.rows {
		row := tally.DigestRow
		for _, v := range tally.values {
			row.Values = append(row.Values, v.DigestValue)
		}
		slices.SortFunc(row.Values, func(a, b DigestValue) int {
			return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Received, b.Received))
		})
		row.Values = row.Values[:min(len(row.Values), shownValues)]
		rows = append(rows, row)
	}
	slices.SortFunc(rows, func(a, b DigestRow) int {
		return cmp.Or(cmp.Compare(b.Failed, a.Failed), cmp.Compare(b.Tokens, a.Tokens), cmp.Compare(a.label(), b.label()))
	})
	return rows
}
