package validity

import (
	"math/big"
	"regexp"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/redraft-go/redraft/internal/graph"
)

// A variant is one way to hand a node to v5.
type variant struct {
	node  *graph.Node
	depth depth
}

type depth uint8

const (
	// shallow has only the keywords that hold no schema. The zero depth has all.
	shallow depth = iota + 1
	// tracked has all, and lets an unevaluated keyword above see what it evaluates.
	tracked
)

func blank() *jsonschema.Schema {
	return &jsonschema.Schema{
		MinProperties: -1, MaxProperties: -1, MinItems: -1, MaxItems: -1,
		MinContains: 1, MaxContains: -1, MinLength: -1, MaxLength: -1,
	}
}

func extend(s *jsonschema.Schema, keyword string, extension jsonschema.ExtSchema) *jsonschema.Schema {
	if s.Extensions == nil {
		s.Extensions = map[string]jsonschema.ExtSchema{}
	}
	s.Extensions[keyword] = extension
	return s
}

// schema builds v5's form of a node, once. Gates break every cycle.
func (s *Session) schema(v variant) *jsonschema.Schema {
	if built := s.schemas[v]; built != nil {
		return built
	}
	n, out := v.node, blank()
	switch {
	case n.Meta != nil:
		out = n.Meta
	case n.Never:
		out.Always = new(bool)
	default:
		s.assertions(n, out)
		if v.depth != shallow {
			s.members(n, out)
			s.items(n, out)
			s.inPlace(n, out, v.depth == tracked || n.UnevaluatedProperties != nil || n.UnevaluatedItems != nil)
		}
	}
	s.schemas[v] = out
	return out
}

func (s *Session) assertions(n *graph.Node, out *jsonschema.Schema) {
	if n.Types != graph.All {
		out.Types = n.Types.Names()
	}
	if !looksUpEnum(n) {
		for _, v := range n.Enum {
			out.Enum = append(out.Enum, v.Plain())
		}
	}
	if n.Const != nil {
		out.Constant = []any{n.Const.Plain()}
	}
	out.Required = n.Required
	out.DependentRequired = map[string][]string{}
	for _, d := range n.Dependencies {
		out.DependentRequired[d.Name] = append(out.DependentRequired[d.Name], d.Required...)
	}
	limits := n.Limits()
	fields := map[string]**big.Rat{
		"minimum": &out.Minimum, "maximum": &out.Maximum, "multipleOf": &out.MultipleOf,
		"exclusiveMinimum": &out.ExclusiveMinimum, "exclusiveMaximum": &out.ExclusiveMaximum,
	}
	for _, b := range limits.Numbers {
		*fields[b.Keyword] = b.Exact
	}
	out.MinLength, out.MaxLength = limits.Length.Least, limits.Length.Most
	out.MinItems, out.MaxItems = limits.Items.Least, limits.Items.Most
	out.MinProperties, out.MaxProperties = limits.Properties.Least, limits.Properties.Most
	out.MinContains, out.MaxContains = limits.Contains.Least, limits.Contains.Most
	if n.Pattern != nil {
		out.Pattern = n.Pattern.Linear
	}
	for keyword, passes := range s.supplements(n) {
		extend(out, keyword, assertion{keyword, passes})
	}
}

// child is an edge into the value. repeated means that it serves many items.
func (s *Session) child(n *graph.Node, repeated bool) *jsonschema.Schema {
	stopsEarly := repeated && s.large
	switch {
	case n == nil:
		return nil
	case s.remembers(n) || stopsEarly:
		return s.gate(gate{node: n, decisive: true})
	}
	return s.schema(variant{node: n})
}

func (s *Session) gate(g gate) *jsonschema.Schema {
	if g.node == nil {
		return nil
	}
	g.session = s
	return extend(blank(), "gate", &g)
}

// located gives a gate's failure the place of the value.
func located(gate *jsonschema.Schema) *jsonschema.Schema {
	if gate == nil {
		return nil
	}
	out := blank()
	out.AllOf = []*jsonschema.Schema{gate}
	return out
}

func (s *Session) members(n *graph.Node, out *jsonschema.Schema) {
	out.Properties = make(map[string]*jsonschema.Schema, len(n.Properties))
	for _, p := range n.Properties {
		out.Properties[p.Name] = s.child(p.Schema, false)
	}
	out.PropertyNames = s.child(n.PropertyNames, true)
	out.UnevaluatedProperties = located(s.gate(gate{node: n.UnevaluatedProperties}))
	if slices.ContainsFunc(n.PatternProperties, func(p graph.Property) bool { return p.Pattern.Linear == nil }) {
		extend(out, "patternProperties", backtrackingNames{s, n})
		return
	}
	out.PatternProperties = map[*regexp.Regexp]*jsonschema.Schema{}
	for _, p := range n.PatternProperties {
		out.PatternProperties[p.Pattern.Linear] = s.child(p.Schema, true)
	}
	if additional := n.AdditionalProperties; additional != nil && additional.Never {
		out.AdditionalProperties = false
	} else if additional != nil {
		out.AdditionalProperties = s.child(additional, true)
	}
}

func (s *Session) items(n *graph.Node, out *jsonschema.Schema) {
	for _, item := range n.PrefixItems {
		out.PrefixItems = append(out.PrefixItems, s.child(item, false))
	}
	out.Items2020 = s.child(n.Items, true)
	out.Contains, out.ContainsEval = s.gate(gate{node: n.Contains}), n.ContainsEvaluates
	out.UnevaluatedItems = located(s.gate(gate{node: n.UnevaluatedItems}))
}

func (s *Session) inPlace(n *graph.Node, out *jsonschema.Schema, track bool) {
	edge := func(n *graph.Node, decisive bool) *jsonschema.Schema {
		return s.gate(gate{node: n, decisive: decisive, track: track})
	}
	for _, part := range n.AllOf {
		out.AllOf = append(out.AllOf, edge(part, true))
	}
	union := func(keyword string, branches []*graph.Node, listing *graph.Listing) (edges []*jsonschema.Schema) {
		if listing != nil {
			extend(out, keyword, listedUnion{s, listing, keyword == "oneOf"})
			return nil
		}
		for _, branch := range branches {
			edges = append(edges, edge(branch, false))
		}
		return edges
	}
	out.AnyOf, out.OneOf = union("anyOf", n.AnyOf, n.Limits().AnyOf), union("oneOf", n.OneOf, n.Limits().OneOf)
	out.Not = s.gate(gate{node: n.Not})
	out.If, out.Then, out.Else = edge(n.If, false), edge(n.Then, true), edge(n.Else, true)
	for _, d := range n.Dependencies {
		if d.Schema != nil {
			dependent := blank()
			dependent.DependentSchemas = map[string]*jsonschema.Schema{d.Name: edge(d.Schema, true)}
			out.AllOf = append(out.AllOf, dependent)
		}
	}
}
