package schema

import (
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/graph"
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

func (r reading) verdict() validators.Verdict {
	v := validators.Verdict{Failures: r.failures[:min(len(r.failures), explain.MaxFailures)]}
	if len(r.repairs) > 0 && r.value != nil {
		v.Output, v.Repairs = r.value.Source(), r.repairs[:min(len(r.repairs), jsontree.MaxRepairs)]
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

// read finds the reply's one answer. whole is the reply parsed as plain JSON.
func (c *check) read(whole jsontree.Parsed) reading {
	switch {
	case whole.Err != nil && (c.strict || whole.Err.Limit && whole.Count > 0):
		return failed(explain.Unreadable(whole.Err, c.reply))
	case whole.Err != nil:
		return c.explained(c.choose(scan.Read(c.reply)))
	case whole.Conflicts != nil:
		return conflicting(whole.Conflicts)
	}
	r := reading{value: whole.Value, invalid: !c.session.Valid(c.graph.Root, whole.Value)}
	if !c.strict {
		r.repairs = repair.Slips(whole) // A key that came twice with one value.
	}
	if !r.invalid {
		return c.checkKeys(r)
	}
	if !c.strict {
		r = c.repair(whole, r)
	}
	return c.explained(r)
}

// checkKeys guards a valid value against keys that differ from a declared one
// only by case. The schema has not looked at them, but encoding/json would.
func (c *check) checkKeys(r reading) reading {
	if !c.graph.Open {
		return r
	}
	decoded := c.foreign.HasStruct() || c.plan.HasStruct()
	if !decoded && (c.strict || !r.value.Contains(hasTwinKeys)) {
		return r
	}
	guided := repair.Value(c.session, c.graph.Root, r.value)
	respelt := slices.IndexFunc(guided.Repairs, func(r validators.Repair) bool { return r.Kind == repair.KeyCase })
	switch {
	case guided.Conflicts != nil:
		return conflicting(guided.Conflicts)
	case respelt < 0 || !decoded || c.session.Valid(c.graph.Root, guided.Value) && c.strict:
		return r
	case c.strict:
		return c.explained(reading{value: guided.Value, invalid: true})
	}
	return c.explained(reading{value: guided.Value, repairs: slices.Concat(r.repairs, guided.Repairs), invalid: !c.session.Valid(c.graph.Root, guided.Value)})
}

func hasTwinKeys(v *jsontree.Value) bool {
	if v.Kind != jsontree.Object || !slices.ContainsFunc(v.Items, func(member *jsontree.Value) bool { return strings.ToLower(member.Key) != member.Key }) {
		return false
	}
	folds := make(map[string]bool, len(v.Items))
	for _, member := range v.Items {
		folds[jsontree.Fold(member.Key)] = true
	}
	return len(folds) < len(v.Items)
}

// repair reads a parsed value by the schema. known is its reading as it stands, if there is one.
func (c *check) repair(parsed jsontree.Parsed, known reading) reading {
	guided := repair.Value(c.session, c.graph.Root, parsed.Value)
	if conflicts := slices.Concat(parsed.Conflicts, guided.Conflicts); len(conflicts) > 0 {
		return conflicting(conflicts)
	}
	if guided.Value == known.value {
		return known
	}
	return reading{value: guided.Value, repairs: slices.Concat(repair.Slips(parsed), guided.Repairs), invalid: !c.session.Valid(c.graph.Root, guided.Value)}
}

// explained words the failures of an invalid value.
func (c *check) explained(r reading) reading {
	if !r.invalid {
		return r
	}
	failures := explain.Failures(c.session, c.graph.Root, r.value)
	if c.isEcho(r.value) {
		r.failures = append(r.failures, echoed(r.value))
		failures = slices.DeleteFunc(failures, func(f validators.Failure) bool { return f.Criterion == "additionalProperties" })
	}
	r.failures = append(r.failures, failures...)
	return r
}

func echoed(v *jsontree.Value) validators.Failure {
	return validators.Failure{
		Criterion: "schema_echo", Expected: "the data itself, not a schema", Received: v.Shown(),
		Hint: "Write only the real values, without the schema's keywords.",
	}
}

// isEcho reports whether the value is a schema rather than data that fits one.
func (c *check) isEcho(v *jsontree.Value) bool {
	if v == nil || v.Kind != jsontree.Object {
		return false
	}
	names := c.graph.Root.Names()
	var keyword string
	switch typ := v.Get("type"); {
	case typ == nil:
	case typ.Text == "object":
		keyword = "properties"
	case typ.Text == "array" || strings.Contains(typ.Text, `"array"`):
		keyword = "items"
	}
	if inner := v.Get(keyword); keyword != "" && inner != nil && inner.Kind == jsontree.Object && !names.Has(keyword) {
		return c.graph.Root.Allows&graph.Object == 0 ||
			slices.ContainsFunc(inner.Items, func(member *jsontree.Value) bool { return names.Has(member.Key) })
	}
	return len(v.Items) > 0 && !names.Has(v.Items[0].Key) && strings.HasPrefix(c.document, `{"`+v.Items[0].Key) && v.JSON() == c.document
}
