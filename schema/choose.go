package schema

import (
	"slices"
	"strings"
	"unicode"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/schema/internal/explain"
	"github.com/redraft-go/redraft/schema/internal/scan"
	"github.com/redraft-go/redraft/validators"
)

// choose takes the one value that fits, if nothing else in the reply is an
// attempt at the answer.
func (c *check) choose(reply scan.Reply) reading {
	if reply.Err != nil {
		return failed(explain.Unreadable(reply.Err, c.reply))
	}
	var answer, rival, attempt, other *reading
	for _, candidate := range reply.Candidates {
		r := c.interpret(candidate)
		switch {
		case r.fits() && c.isEcho(r.value):
			r.failures = []validators.Failure{echoed(r.value)}
			other = &r
		case r.fits() && c.isWrapped(r.value):
			attempt = &reading{failures: []validators.Failure{wrapped(r.value)}}
		case r.fits() && candidate.Alone && reply.Unread:
			return failed(several(r.value, nil))
		case r.fits():
			if rival != nil && !jsontree.Equal(rival.value, r.value) {
				return failed(several(rival.value, r.value))
			}
			if rival = &r; answer == nil && !candidate.Doubtful {
				r.repairs = append(c.envelope(reply, candidate), r.repairs...)
				answer = &r
			}
		case c.isAttempt(candidate):
			r.repairs = append(c.envelope(reply, candidate), r.repairs...)
			attempt = &r
		case !candidate.Doubtful && (r.value != nil || !candidate.Alone):
			r.repairs = append(c.envelope(reply, candidate), r.repairs...)
			other = &r
		}
	}
	switch {
	case attempt != nil && answer != nil:
		attempt.failures = append([]validators.Failure{several(answer.value, attempt.value)}, attempt.failures...)
		attempt.repairs = nil
		return *attempt
	case attempt != nil:
		return *attempt
	case answer != nil:
		return *answer
	case other != nil:
		return *other
	}
	return failed(c.noValue(reply))
}

// interpret reads one candidate by the schema.
func (c *check) interpret(candidate scan.Candidate) reading {
	var r reading
	if candidate.Err == nil {
		r = c.repair(candidate.Parsed, reading{})
	}
	if candidate.Alone && !candidate.Unbounded && c.isWord(candidate) {
		word := jsontree.Parsed{
			Value: &jsontree.Value{Kind: jsontree.String, Text: candidate.Text},
			Slips: []jsontree.Slip{{Kind: "bare_word"}},
		}
		asWord := c.repair(word, reading{})
		if r.fits() && asWord.fits() {
			return failed(several(r.value, asWord.value)) // None, where both null and "none" are allowed.
		}
		if !r.fits() {
			return asWord
		}
	}
	if candidate.Err != nil {
		return failed(explain.Unreadable(candidate.Err, c.reply))
	}
	return r
}

// isWord reports whether the text is an enum's value without its quotes.
func (c *check) isWord(candidate scan.Candidate) bool {
	isJSON := candidate.Err == nil && (len(candidate.Slips) == 0 || candidate.Value.Kind == jsontree.String)
	return !isJSON && c.graph.Root.Words().Has(candidate.Text)
}

// isAttempt reports whether a candidate that does not fit may have been meant as the answer.
func (c *check) isAttempt(candidate scan.Candidate) bool {
	root, v := c.graph.Root, candidate.Value
	switch {
	case candidate.Unbounded || candidate.Err != nil && candidate.Err.Limit:
		return true
	case candidate.Doubtful || c.isEcho(v):
		return false
	case candidate.Alone:
		scalars := root.Allows&^(graph.Object|graph.Array|graph.Null) != 0
		return v != nil && (scalars || v.Kind == jsontree.String && strings.ContainsAny(v.Text, "{[")) || scalars && candidate.Wrapper != ""
	case root.Allows&(graph.Object|graph.Array) == 0:
		return candidate.Wrapper != "" || candidate.Text[0] == '{' || candidate.Count <= 2 // It may be the scalar, wrapped.
	case candidate.Text[0] == '[' && root.Allows&graph.Array != 0:
		return true
	case candidate.Text[0] == '{' && root.Allows&graph.Object != 0 && (len(root.Names().All) == 0 || v != nil && len(v.Items) == 0):
		return true
	case v == nil:
		words := strings.FieldsFunc(candidate.Text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' })
		quoted := strings.FieldsFunc(candidate.Text, func(r rune) bool { return strings.ContainsRune(`"'“”‘’{},:`, r) })
		return slices.ContainsFunc(append(words, quoted...), c.declares) || root.Allows&graph.Array != 0 && strings.Contains(candidate.Text, "[")
	}
	return v.Contains(func(inner *jsontree.Value) bool {
		return inner.Kind == jsontree.Array && root.Allows&graph.Array != 0 || inner.Key != "" && c.declares(inner.Key)
	})
}

// isWrapped reports whether an object fits only because the schema ignores
// the one key that holds the real answer.
func (c *check) isWrapped(v *jsontree.Value) bool {
	root := c.graph.Root
	if v.Kind != jsontree.Object || len(v.Items) != 1 || v.Items[0].Kind != jsontree.Object || root.Names().Has(v.Items[0].Key) {
		return false
	}
	return slices.ContainsFunc(v.Items[0].Items, func(member *jsontree.Value) bool { return root.Names().Has(member.Key) }) &&
		!slices.ContainsFunc(root.Related(), func(n *graph.Node) bool {
			return len(n.PatternProperties) > 0 || n.AdditionalProperties != nil && n.AdditionalProperties.Allows != graph.All
		})
}

func wrapped(v *jsontree.Value) validators.Failure {
	return validators.Failure{
		Criterion: "wrapper", Path: v.Segment(0), Expected: "no extra key around the answer", Received: v.Shown(),
		Hint: "Remove it, and move its properties up one level.",
	}
}

// declares reports whether the answer, or an item of it, has the property.
func (c *check) declares(name string) bool {
	root := c.graph.Root
	return root.Names().Has(name) || slices.ContainsFunc(root.Related(), func(n *graph.Node) bool {
		return n.Items != nil && n.Items.Names().Has(name)
	})
}

// envelope records what was taken from around the candidate.
func (c *check) envelope(reply scan.Reply, candidate scan.Candidate) []validators.Repair {
	var repairs []validators.Repair
	note := func(kind string, applies bool) {
		if applies {
			repairs = append(repairs, validators.Repair{Kind: kind})
		}
	}
	note("bom", strings.HasPrefix(c.reply, "\ufeff"))
	note("reasoning", reply.Reasoning)
	note(candidate.Wrapper, candidate.Wrapper != "")
	note("prose", reply.Prose)
	note("other_values", len(reply.Candidates) > 1)
	note("wrapper", repairs == nil && candidate.Text != strings.Trim(c.reply, " \t\r\n"))
	return repairs
}

func several(a, b *jsontree.Value) validators.Failure {
	f := validators.Failure{Criterion: validators.Unreadable, Expected: "exactly one JSON value", Hint: "Send only the final answer, with no sample or alternative."}
	if b != nil {
		f.Received = a.Brief() + " and " + b.Brief()
	}
	return f
}

func (c *check) noValue(reply scan.Reply) validators.Failure {
	root := c.graph.Root
	f := validators.Failure{Criterion: validators.Unreadable, Expected: "one JSON value", Hint: "Send only the JSON, with no other text."}
	switch root.Allows &^ graph.Null {
	case graph.Object:
		f.Expected = "a JSON object"
	case graph.Array:
		f.Expected = "a JSON array"
	case graph.String:
		f.Expected = "a JSON string in double quotes"
	case graph.Integer, graph.Number:
		f.Expected = "a number alone"
	case graph.Boolean:
		f.Expected = "true or false alone"
	}
	var received *jsontree.Value
	if text := strings.TrimSpace(c.reply); reply.Reasoning {
		f.Hint = "Write the JSON after the reasoning."
	} else if text != "" {
		received = &jsontree.Value{Kind: jsontree.String, Text: text}
	}
	f.Received, f.Allowed = received.Shown(), explain.Allowed(root, received)
	return f
}
