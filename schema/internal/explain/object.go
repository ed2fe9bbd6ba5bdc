package explain

import (
	"slices"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/text/quote"
	"github.com/redraft-go/redraft/validators"
)

func (e *explainer) object(n *graph.Node, v *jsontree.Value, broken []string) {
	if slices.Contains(broken, "required") {
		for _, name := range n.Required {
			if !v.Has(name) {
				e.report(n, "required", func() validators.Failure { return e.missing(n, v, name, "") })
			}
		}
	}
	for i, member := range v.Items {
		if e.done() {
			return
		}
		if n.PropertyNames != nil {
			if key := jsontree.NewString(member.Key); !e.session.Valid(n.PropertyNames, key) {
				e.report(n, "propertyNames", func() validators.Failure { return e.badName(n.PropertyNames, key) })
			}
		}
		schemas, additional := n.Member(member.Key, e.session.Matches)
		if additional && schemas[0].Never {
			e.report(n, "additionalProperties", func() validators.Failure { return e.unknown(n, v, i) })
			continue
		}
		for _, schema := range schemas {
			e.descend(schema, v, i)
		}
	}
	for _, d := range n.Dependencies {
		if !v.Has(d.Name) {
			continue
		}
		for _, name := range d.Required {
			if !v.Has(name) {
				e.report(n, "dependentRequired", func() validators.Failure {
					return e.missing(n, v, name, "It must come with "+quote.String(d.Name)+".")
				})
			}
		}
		if d.Schema != nil {
			e.walk(d.Schema, v)
		}
	}
}

func (e *explainer) missing(n *graph.Node, object *jsontree.Value, name, advice string) validators.Failure {
	f := validators.Failure{Path: jsontree.Segment(name), Expected: "the property " + jsontree.NewString(name).Brief(), Received: quote.Nothing}
	schema := n.Declared(name)
	if schema != nil {
		if choices, finite := schema.Choices(); finite {
			f.Allowed = e.choices(choices, nil)
		} else if schema.Allows != graph.All {
			f.Expected += ", " + typeWords(schema.Allows)
		}
	}
	if advice == "" {
		var strays []string
		for _, member := range object.Items[:min(len(object.Items), maxAllowed)] {
			if !n.Names().HasExactly(member.Key) {
				strays = append(strays, member.Key)
			}
		}
		if stray, ok := e.speller.Nearest(name, strays); ok {
			advice = "Rename " + jsontree.NewString(stray).Brief() + " to " + jsontree.NewString(name).Brief() + "."
		}
	}
	f.Hint = hint(advice, description(schema))
	return f
}

// unknown words member i, which the object may not have.
func (e *explainer) unknown(n *graph.Node, object *jsontree.Value, i int) validators.Failure {
	member := object.Items[i]
	f := validators.Failure{Path: object.Segment(i), Expected: "a declared property name", Received: jsontree.NewString(member.Key).Shown(), Hint: "Remove it."}
	var names, absent []string
	for _, name := range n.Names().All {
		// A name that only a branch declares is still additional to n.
		if n.AdditionalProperties == nil || n.Property(name) != nil {
			names = append(names, name)
			if !object.Has(name) {
				absent = append(absent, name)
			}
		}
	}
	if len(names) == 0 {
		f.Expected = "no properties"
	}
	if len(n.PatternProperties) > 0 {
		f.Expected = "a name that matches " + n.PatternProperties[0].Pattern.Source
		for _, p := range n.PatternProperties[1:] {
			f.Expected += " or " + p.Pattern.Source
		}
		f.Expected, f.Hint = quote.Clip(f.Expected, maxExpectedBytes), "Rename or remove it."
		f.Related = []string{""}
	}
	// Related says where its value may have to go: to another key, or anywhere in the object.
	if slices.ContainsFunc(absent, func(name string) bool { return member.Get(name) != nil }) {
		f.Hint = "Remove it, and move its properties up one level."
		f.Related = []string{""}
	} else if name, ok := e.speller.Nearest(member.Key, absent); ok {
		f.Hint = "Rename it to " + jsontree.NewString(name).Brief() + "."
		f.Related = []string{jsontree.Segment(name)}
	}
	if !slices.Contains(names, member.Key) {
		f.Allowed = e.choices(jsontree.NewStrings(names).Items, jsontree.NewString(member.Key))
	}
	return f
}

func (e *explainer) badName(names *graph.Node, key *jsontree.Value) validators.Failure {
	inner := newExplainer(e.session)
	inner.walk(names, key)
	f := validators.Failure{Path: jsontree.Segment(key.Text), Expected: "another property name", Received: key.Shown(), Hint: "Rename or remove it."}
	f.Related = []string{""}
	if len(inner.failures) > 0 {
		f.Allowed = inner.failures[0].Allowed
		if f.Allowed == nil {
			f.Expected = "as the property's name " + inner.failures[0].Expected
		}
	}
	return f
}
