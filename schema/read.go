package schema

import (
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/schema/internal/explain"
	"github.com/redraft-go/redraft/schema/internal/repair"
	"github.com/redraft-go/redraft/schema/internal/scan"
	"github.com/redraft-go/redraft/validators"
)

// A reading is what one stretch of a reply was taken to mean.
type reading struct {
	// value is nil if none could be read.
	value    *jsontree.Value
	repairs  []validators.Repair
	failures []validators.Failure
	// invalid means that v5 rejected the value, which is explained only on demand.
	invalid bool
}

func (r reading) fits() bool { return r.value != nil && !r.invalid && len(r.failures) == 0 }

// isAnswer reports whether the reply holds this one value, valid or not. One
// with two answers keeps one of them, only to word its failures.
func (r reading) isAnswer() bool {
	isUnreadable := func(f validators.Failure) bool { return f.Criterion == validators.Unreadable }
	return r.value != nil && !slices.ContainsFunc(r.failures, isUnreadable)
}

// addAtNewPlaces adds the failures whose places have not failed already.
func (r *reading) addAtNewPlaces(failures []validators.Failure) {
	for _, f := range failures {
		isThere := func(known validators.Failure) bool { return known.Path == f.Path && !known.Advisory }
		if !slices.ContainsFunc(r.failures, isThere) {
			r.failures = append(r.failures, f)
		}
	}
}

// verdict has an Output only if the reply was changed to get the value.
func (r reading) verdict() validators.Verdict {
	v := validators.Verdict{Failures: r.failures[:min(len(r.failures), explain.MaxFailures)]}
	if len(r.repairs) > 0 && r.value != nil {
		v.Output = r.value.Source()
		v.Repairs = r.repairs[:min(len(r.repairs), jsontree.MaxRepairs)]
	}
	return v
}

func failed(failures ...validators.Failure) reading { return reading{failures: failures} }

func conflicting(conflicts []jsontree.Conflict) reading {
	var r reading
	for _, conflict := range conflicts {
		r.failures = append(r.failures, explain.Conflict(conflict))
	}
	return r
}

// judged returns the reading of a value as it stands.
func (c *check) judged(v *jsontree.Value, repairs []validators.Repair) reading {
	v = c.plan.Unquote(v, &c.unquoted)
	return reading{value: v, repairs: repairs, invalid: !c.session.Valid(c.graph.Root, v)}
}

// read finds the reply's one answer. whole is the reply parsed as plain JSON.
func (c *check) read(whole jsontree.Parsed) reading {
	// {"text": "\frac{1}{2}"} is JSON, but not for the form feed that JSON makes of it.
	if whole.Err != nil || whole.Suspect && !c.strict {
		// A reply that began as JSON and passed a limit, such as an array of two
		// million items, is refused at once: a second look would hit it again.
		isTooLarge := whole.Err != nil && whole.Err.Limit && whole.Count > 0
		if c.strict || isTooLarge {
			return failed(explain.Unreadable(whole.Err, c.reply))
		}
		// The value may stand in a fence or in prose, or have slips: {a: 1,}.
		return c.explained(c.choose(scan.Read(c.reply, c.wantsCall())))
	}
	if whole.Conflicts != nil {
		// Nobody can tell which value {"qty": 1, "qty": 2} means.
		return conflicting(whole.Conflicts)
	}

	r := c.judged(whole.Value, nil)
	if !c.strict {
		// The only slip that plain JSON can have is {"qty": 1, "qty": 1}.
		r.repairs = repair.Slips(whole)
	}
	if !r.invalid && !c.strict {
		if f, unmeant := c.unmeant(r.value); unmeant {
			return failed(f)
		}
	}
	if !r.invalid {
		// What is valid as sent is not repaired: "42" stays a string where the
		// schema allows one.
		return c.checkKeys(r)
	}
	if !c.strict {
		r = c.repaired(whole, r)
	}
	if r.fits() {
		if f, unmeant := c.unmeant(r.value); unmeant {
			return failed(f)
		}
	}
	return c.explained(r)
}

// checkKeys guards a valid value against keys that differ from a declared one
// only by case. To a schema that is open to other keys, {"Qty": -1} has no qty
// and so breaks no minimum, but encoding/json would store the -1 in that field.
func (c *check) checkKeys(r reading) reading {
	if !c.graph.Open {
		return r // Every key was declared, so the schema has looked at it.
	}
	fillsStruct := c.foreign.HasStruct() || c.plan.HasStruct()
	// Without a struct the danger is only {"qty": 1, "QTY": -1}, where the
	// caller's own decoder may take either. Strict asks for the schema alone.
	mayConflict := !fillsStruct && !c.strict && r.value.Contains(hasTwinKeys)
	if !fillsStruct && !mayConflict {
		return r
	}
	result := repair.Value(c.session, c.graph.Root, r.value)
	if result.Conflicts != nil {
		return conflicting(result.Conflicts)
	}
	isKeyCase := func(r validators.Repair) bool { return r.Kind == repair.KeyCase }
	if !fillsStruct || !slices.ContainsFunc(result.Repairs, isKeyCase) {
		return r
	}

	// The value is judged again with its keys as the struct will read them.
	respelt := c.judged(result.Value, slices.Concat(r.repairs, result.Repairs))
	if c.strict {
		if !respelt.invalid {
			return r // {"Qty": 1} is right in both spellings, and passes unchanged.
		}
		respelt.repairs = nil // {"Qty": -1} is refused, and no repair is reported.
	}
	return c.explained(c.withoutNulls(respelt))
}

// hasTwinKeys reports whether two keys of an object differ only by case.
func hasTwinKeys(v *jsontree.Value) bool {
	hasCapital := func(member *jsontree.Value) bool { return strings.ToLower(member.Key) != member.Key }
	if v.Kind != jsontree.Object || !slices.ContainsFunc(v.Items, hasCapital) {
		return false
	}
	folds := make(map[string]bool, len(v.Items))
	for _, member := range v.Items {
		folds[jsontree.Fold(member.Key)] = true
	}
	return len(folds) < len(v.Items)
}

// repaired reads a parsed value by the schema, as {"qty": 2} for {"Qty": "2"}.
// known is its reading as it stands, if there is one, and spares a second check.
func (c *check) repaired(parsed jsontree.Parsed, known reading) reading {
	result := repair.Value(c.session, c.graph.Root, parsed.Value)
	if conflicts := slices.Concat(parsed.Conflicts, result.Conflicts); len(conflicts) > 0 {
		return conflicting(conflicts)
	}
	if result.Value == known.value {
		return c.withoutNulls(known)
	}
	return c.withoutNulls(c.judged(result.Value, slices.Concat(repair.Slips(parsed), result.Repairs)))
}

// withoutNulls reads {"note": null} as {}, if the note is optional and cannot be
// null. That is how the instruction tells a model to say that it is not given.
func (c *check) withoutNulls(r reading) reading {
	if !r.invalid || c.strict {
		return r
	}
	omitted := repair.OmitNulls(c.session, c.graph.Root, r.value)
	if omitted.Value == r.value {
		return r
	}
	r = c.judged(omitted.Value, slices.Concat(r.repairs, omitted.Repairs))
	if !r.invalid || !c.graph.Branches {
		return r
	}
	// A union's branch is repaired only if that makes it fit, which the nulls prevented.
	again := repair.Value(c.session, c.graph.Root, r.value)
	if again.Conflicts != nil {
		return conflicting(again.Conflicts)
	}
	return c.judged(again.Value, slices.Concat(r.repairs, again.Repairs))
}

// explained words the failures of an invalid value.
func (c *check) explained(r reading) reading {
	if !r.invalid {
		return r
	}
	failures := explain.Failures(c.session, c.graph.Root, r.value)
	if c.isEcho(r.value) {
		// One failure says it better than one for each of the schema's keywords.
		r.failures = append(r.failures, echoed(r.value))
		failures = slices.DeleteFunc(failures, func(f validators.Failure) bool { return f.Criterion == "additionalProperties" })
	}
	r.failures = append(r.failures, failures...)
	return r
}
