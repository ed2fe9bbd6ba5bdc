package wording

import (
	"fmt"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/text/quote"
	"github.com/redraft-go/redraft/middleware/retry/internal/mend"
	"github.com/redraft-go/redraft/validators"
)

// A Point is a failure, with the others of its kind.
type Point struct {
	validators.Failure
	others []validators.Failure
	// subject names the tool call whose arguments the path is in, or is empty.
	subject string
	// instructs words the point as a change to make. Told only what was expected,
	// a small model mostly copies its rejected output.
	instructs bool
	advice
}

// advice is what the schema adds to a point.
type advice struct {
	// wayOut says how to give no value here, as in "leave it out". It is empty where one is required.
	wayOut string
	// hasForm means that the value cannot be quoted as it stands, as a number or an ISO date cannot.
	hasForm bool
}

// fold groups the failures that differ only in array indexes and in what came.
// Two of a kind stay apart, since each then keeps its own value. advise may be nil.
func fold(failures []validators.Failure, advise func(validators.Failure) advice) []Point {
	const leastToFold = 3
	type kind struct {
		path, criterion, expected, allowed string
		hint                               string
		advisory                           bool
	}
	kindOf := func(f validators.Failure) kind {
		k := kind{path: jsontree.StarIndexes(f.Path), criterion: f.Criterion, expected: f.Expected, advisory: f.Advisory}
		k.allowed = strings.Join(slices.Sorted(slices.Values(f.Allowed)), "\x00")
		if f.Expected == "" && len(f.Allowed) == 0 {
			k.hint = f.Hint // it is all that the failure says
		}
		return k
	}
	kinds := make([]kind, len(failures))
	sizes := map[kind]int{}
	for i, f := range failures {
		kinds[i] = kindOf(f)
		sizes[kinds[i]]++
	}
	var points []Point
	at := map[kind]int{}
	for i, f := range failures {
		if first, seen := at[kinds[i]]; seen && sizes[kinds[i]] >= leastToFold {
			points[first].others = append(points[first].others, f)
			continue
		}
		at[kinds[i]] = len(points)
		p := Point{Failure: f}
		if advise != nil {
			p.advice = advise(f)
		}
		points = append(points, p)
	}
	return points
}

// Points groups failures for List. plan, which may be nil, adds what the schema says
// of their places. subject names the tool call whose arguments they are in, or is empty.
func Points(failures []validators.Failure, plan *mend.Plan, subject string) []Point {
	var advise func(validators.Failure) advice
	if plan != nil {
		advise = adviceOn(plan)
	}
	points := fold(failures, advise)
	for i := range points {
		points[i].subject = subject
	}
	return points
}

// Text words the point on one line of at most limit bytes. Its parts shrink
// together, so that a long one cannot push out the rest.
func (p Point) Text(limit int) string {
	const leastPartBytes = 16
	for part := limit; ; part = part * 4 / 5 {
		if line := p.line(part); len(line) <= limit || part < leastPartBytes {
			return quote.Clip(line, limit)
		}
	}
}

func (p Point) line(partBytes int) string {
	const placeBytes = 120
	plain := func(s string, limit int) string { return quote.Line(quote.Clip(s, min(limit, partBytes))) }
	sentences := []string{p.mismatch(partBytes), plain(p.Hint, partBytes), p.offer(), p.alsoAt(partBytes)}

	line := strings.TrimSpace(plain(strings.TrimSpace(p.subject+" "+p.Path), placeBytes) + " (" + plain(p.Criterion, placeBytes) + "):")
	for _, s := range sentences {
		s = strings.TrimSpace(s)
		if s == "" {
			continue
		}
		line += " " + s
		if !strings.ContainsAny(s[len(s)-1:], ".?!") {
			line += "."
		}
	}
	return strings.TrimSuffix(line, ":")
}

// offer keeps the point from pressing the model for a value that it does not have.
func (p Point) offer() string {
	switch {
	case p.wayOut == "":
		return ""
	case p.Criterion == ground.Criterion:
		return "If the text does not give it, " + p.wayOut
	}
	return "If it is not given, " + p.wayOut
}

// mismatch says what was expected and what came, each in about limit bytes.
func (p Point) mismatch(limit int) string {
	const valueBytes = 200
	expected := p.expectation(limit)
	// The model has its own output before it. Text of several lines comes
	// from elsewhere, such as a compiler, and may be all there is to go on.
	if p.Path != "" || !strings.Contains(p.Received, "\n") {
		limit = min(limit, valueBytes)
	}
	received := quote.Show(p.Received, limit)
	switch {
	case expected == "" && p.Received == "":
		return ""
	case expected == "":
		return "received " + received
	case p.Received == "":
		return "expected " + expected
	case p.instructs && p.Criterion == ground.Criterion:
		return p.notFound()
	case !p.instructs || !p.replaceable():
		return "expected " + expected + "; received " + received
	case p.Received == quote.Nothing:
		return "missing. Add " + expected
	}
	return received + " is wrong. Change it to " + expected
}

// notFound words a made-up value without showing it, since a model that sees it copies it.
func (p Point) notFound() string {
	if p.hasForm {
		return "its value was not found in the text. Give it only if the text states all of it, and do not guess"
	}
	return "its value was not found in the text. Quote the text word for word, in its own format"
}

// replaceable reports whether what came is a piece of the output, and what was
// expected can take its place. That is not so for something that has to go, and
// not known for a whole output, where a score or a checker's words may have come.
func (p Point) replaceable() bool {
	switch p.Criterion {
	case validators.Unreadable, "additionalProperties", "unevaluatedProperties", "unevaluatedItems",
		"propertyNames", "uniqueItems", "false", "wrapper":
		return false
	case "sections":
		return true
	}
	return p.Path != "" || len(p.Allowed) > 0
}

func (p Point) expectation(limit int) string {
	expected := quote.Line(quote.Clip(p.Expected, limit))
	if len(p.Allowed) == 0 {
		return expected
	}
	values := Listed(len(p.Allowed), limit, func(i int) string { return quote.Show(p.Allowed[i], limit) })
	switch {
	case expected != "":
		return expected + " (allowed: " + values + ")"
	case len(p.Allowed) == 1:
		return values
	}
	return "one of " + values
}

func (p Point) alsoAt(limit int) string {
	const listBytes, valueBytes = 160, 40
	if len(p.others) == 0 {
		return ""
	}
	return "Likewise " + Listed(len(p.others), min(limit, listBytes), func(i int) string {
		other := p.others[i]
		place := quote.Line(quote.Clip(other.Path, listBytes))
		switch {
		case p.instructs && p.Criterion == ground.Criterion:
			return place
		case other.Received == "" || other.Received == p.Received && place != "":
			return place
		case place == "":
			return quote.Show(other.Received, valueBytes)
		}
		return place + " (" + quote.Show(other.Received, valueBytes) + ")"
	})
}

// Listed joins the first of n items that fit in limit bytes, and counts the rest.
func Listed(n, limit int, item func(i int) string) string {
	list := item(0)
	for i := 1; i < n; i++ {
		next := item(i)
		if len(list)+len(next) > limit {
			return fmt.Sprintf("%s and %d more", list, n-i)
		}
		list += ", " + next
	}
	return list
}
