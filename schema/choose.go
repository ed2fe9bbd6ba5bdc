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
// attempt at the answer. Where two things could be meant it takes neither, since
// asking again costs less than a wrong value.
//
// The examples in this file are for a schema of one integer, {"qty": 1}, unless
// they name another.
func (c *check) choose(reply scan.Reply) reading {
	if reply.Err != nil {
		return failed(explain.Unreadable(reply.Err, c.reply))
	}
	var (
		answer  *reading // the first that fits, and is neither doubtful nor only mentioned
		rival   *reading // the same, even if the reply only mentions it
		fitting *reading // the latest that fits, doubtful or not
		attempt *reading // the latest that does not fit, and may have been meant
		other   *reading // the latest that is neither, to word a failure by
	)
	for _, candidate := range reply.Candidates {
		r := c.interpret(candidate)
		r.repairs = append(c.envelope(reply, candidate), r.repairs...)
		var (
			fault   validators.Failure
			unmeant bool
		)
		if r.fits() {
			fault, unmeant = c.unmeant(r.value)
		}
		switch {
		case unmeant && c.isEcho(r.value):
			// A schema with no required property admits its own text. A model
			// may repeat that before it answers, so it is no rival.
			other = &reading{value: r.value, failures: []validators.Failure{fault}}
		case unmeant:
			// {"order": {"qty": 1}} would be decoded with no qty at all.
			attempt = &reading{failures: []validators.Failure{fault}}
		case r.fits() && candidate.Alone && reply.Unread:
			// For a number: one fence holds 42, and another "about 50".
			return failed(several(r.value, nil))
		case r.fits():
			if fitting != nil && !jsontree.Equal(fitting.value, r.value) {
				// {"qty": 1} or {"qty": 2}. The same value twice is one answer.
				return failed(several(fitting.value, r.value))
			}
			fitting = &r
			// For a list: the [2, 5] of "as shown in [2, 5]" can contradict an
			// answer, but is never taken for one.
			if rival == nil && !candidate.Doubtful {
				rival = &r
			}
			if answer == nil && !candidate.Doubtful && !candidate.Mentioned {
				answer = &r
			}
		case c.isAttempt(candidate):
			attempt = &r
		case candidate.Doubtful, candidate.Alone && r.value == nil:
			// A remark, or a word such as "Sorry", says nothing of what is wrong.
		default:
			// {"note": "x"} beside an answer is passed over. Alone, it gets its failures.
			other = &r
		}
	}
	switch {
	case attempt != nil && rival != nil:
		// In `Like {"qty": 1}. Mine: {"qty": "many"}` only the sample fits.
		attempt.failures = append([]validators.Failure{several(rival.value, attempt.value)}, attempt.failures...)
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
		r = c.repaired(candidate.Parsed, reading{})
	}
	if c.isWord(candidate) {
		word := jsontree.Parsed{Value: jsontree.NewString(candidate.Text), Slips: []jsontree.Slip{{Kind: "bare_word"}}}
		asWord := c.repaired(word, reading{})
		if !r.fits() {
			return asWord // The reply paid, for an enum that has "paid".
		}
		if asWord.fits() {
			return failed(several(r.value, asWord.value)) // None, where both null and "none" are allowed.
		}
	}
	if candidate.Err != nil {
		return failed(explain.Unreadable(candidate.Err, c.reply))
	}
	return r
}

// isWord reports whether the text is an enum's value without its quotes.
func (c *check) isWord(candidate scan.Candidate) bool {
	if !candidate.Alone || candidate.Unbounded {
		return false // It is a word of a sentence, or may be the start of a longer one.
	}
	if candidate.Err == nil {
		// true is JSON, and 'paid' has quotes of a kind. True could be either.
		isPlainValue := len(candidate.Slips) == 0 || candidate.Value.Kind == jsontree.String
		if isPlainValue {
			return false
		}
	}
	return c.graph.Root.Words().Has(candidate.Text)
}

// isAttempt reports whether a candidate that does not fit may have been meant
// as the answer. If so, no other value of the reply is accepted in its place.
func (c *check) isAttempt(candidate scan.Candidate) bool {
	root, v := c.graph.Root, candidate.Value
	wantsObject, wantsArray := root.Allows&graph.Object != 0, root.Allows&graph.Array != 0
	isTooLarge := candidate.Err != nil && candidate.Err.Limit
	switch {
	case candidate.Unbounded || isTooLarge:
		// The rest of `{"note": "x",` is unknown, and may have been the answer.
		return true
	case candidate.Doubtful || c.isEcho(v):
		return false
	case candidate.Alone:
		return c.isScalarAttempt(candidate)
	case !wantsObject && !wantsArray:
		// For a number, {"answer": 7} and [7] may be it, wrapped. A longer list
		// in prose, as in "the sum of [1, 2, 4]", is only the working.
		return candidate.Wrapper != "" || candidate.Text[0] == '{' || candidate.Count <= 2
	case wantsArray && candidate.Text[0] == '[':
		return true
	}

	// With no declared names to go by, as for a map, any object may be meant. So may {}.
	isEmpty := v != nil && len(v.Items) == 0
	cannotTell := len(root.Names().All) == 0 || isEmpty
	if wantsObject && candidate.Text[0] == '{' && cannotTell {
		return true
	}
	// What is left was meant if it holds a part of an answer somewhere: a
	// declared name, as in [{"qty": "x"}], or the list, as in {"items": [1]}.
	if v == nil {
		holdsList := wantsArray && strings.Contains(candidate.Text, "[")
		return holdsList || slices.ContainsFunc(possibleKeys(candidate.Text), c.declares)
	}
	return v.Contains(func(inner *jsontree.Value) bool {
		isList := wantsArray && inner.Kind == jsontree.Array
		isDeclared := inner.Key != "" && c.declares(inner.Key)
		return isList || isDeclared
	})
}

// isScalarAttempt is isAttempt for a scalar or a word that stands alone.
func (c *check) isScalarAttempt(candidate scan.Candidate) bool {
	v := candidate.Value
	wantsScalar := c.graph.Root.Allows&^(graph.Object|graph.Array|graph.Null) != 0
	if wantsScalar {
		// A word counts only where it is set out as the answer: <answer>many</answer>.
		return v != nil || candidate.Wrapper != ""
	}
	// A string may hold the object, broken: "{\"qty\": ".
	return v != nil && v.Kind == jsontree.String && strings.ContainsAny(v.Text, "{[")
}

// possibleKeys lists what may be a key in a text that does not parse: each word,
// and each stretch between quotes and punctuation, such as "unit price".
func possibleKeys(text string) []string {
	endsWord := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }
	endsKey := func(r rune) bool { return strings.ContainsRune(`"'“”‘’{},:`, r) }
	return append(strings.FieldsFunc(text, endsWord), strings.FieldsFunc(text, endsKey)...)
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
	note("prose", reply.Prose || reply.Call)
	note("other_values", len(reply.Candidates) > 1)
	// Anything else that was dropped, such as backticks around a scalar.
	note("wrapper", repairs == nil && candidate.Text != strings.Trim(c.reply, " \t\r\n"))
	return repairs
}
