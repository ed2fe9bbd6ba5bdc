// Package quick recognises a valid value in one pass over its tree, several
// times faster than v5. It never rejects: of a value that is invalid, that
// meets a keyword which it does not know, or that costs too much, it only says
// that v5 must be asked.
package quick

import (
	"math"
	"math/big"
	"reflect"
	"regexp"
	"slices"
	"strconv"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/jsontree"
)

// A Plan holds the nodes of one graph in the form that a Pass reads. It is
// read-only and safe for concurrent use.
type Plan struct {
	rules   map[*graph.Node]*rule
	formats map[string]func(text string) bool
}

// A rule is the plan of one node. A nil rule admits anything.
type rule struct {
	// unknown means that the node says something that this package cannot judge.
	unknown bool
	types   graph.Types
	lists   []*graph.Values // the enum and the const
	// combines means that one of allOf, anyOf, oneOf, not and condition is set.
	combines bool

	length  span
	pattern *regexp.Regexp
	format  func(text string) bool

	digitsOnly bool
	bounds     []bound
	multipleOf *big.Rat

	items       span
	prefixItems []*rule
	otherItems  *rule
	unique      bool
	contains    *rule
	contained   span

	members      span
	properties   []property
	declared     map[string]*rule
	patterned    []patterned
	otherMembers *rule
	names        *rule
	required     []string
	dependencies []dependency
	// tag is a property with one value, which is the cheapest way to rule a branch out.
	tag property

	allOf                           []*rule
	anyOf, oneOf                    union
	not, condition, then, otherwise *rule
}

type (
	property struct {
		name string
		rule *rule
	}
	patterned struct {
		pattern *regexp.Regexp
		rule    *rule
	}
	union struct {
		branches []*rule
		listing  *graph.Listing // may be nil
	}
	dependency struct {
		name     string
		required []string
		rule     *rule
	}
)

// A span is a range of counts, with both its ends.
type span struct{ least, most int }

func (s span) holds(count int) bool { return s.least <= count && count <= s.most }

// NewPlan plans root and all that it leads to. formats holds the check of each
// format that is asserted.
func NewPlan(root *graph.Node, formats map[string]func(text string) bool) *Plan {
	p := &Plan{rules: map[*graph.Node]*rule{}, formats: formats}
	p.rule(root)
	return p
}

// knownFields are the fields of a graph.Node that are either planned below or
// change no verdict.
var knownFields = []string{
	"Never", "Always", "Types", "DigitsOnly", "Enum", "Const", "Format", "Pattern", "Bounds", "UniqueItems",
	"Properties", "PatternProperties", "AdditionalProperties", "PropertyNames", "Required", "Dependencies",
	"PrefixItems", "Items", "Contains", "AllOf", "AnyOf", "OneOf", "Not", "If", "Then", "Else",

	"Name", "Notes", "Description", "Grounded", "ContainsEvaluates", "Shared", "Recursive", "Allows",
	"where", "refers", "typeNames", "declared", "summary",
}

// unknownFields are the indexes of all the others. A node that sets one goes
// to v5, so a field that is added to graph.Node cannot be overlooked here.
var unknownFields = func() (indexes []int) {
	node := reflect.TypeFor[graph.Node]()
	for i := range node.NumField() {
		if !slices.Contains(knownFields, node.Field(i).Name) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}()

// knownNotes are the keywords among a node's Notes that constrain, and that a
// known field stands for.
var knownNotes = []string{
	"format", "pattern", "uniqueItems", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
	"minLength", "maxLength", "minItems", "maxItems", "minContains", "maxContains", "minProperties", "maxProperties",
}

// isKnown reports whether the node has only fields and keywords that are planned here.
func isKnown(n *graph.Node) bool {
	fields := reflect.ValueOf(n).Elem()
	isSet := func(field int) bool { return !fields.Field(field).IsZero() }
	isStrange := func(note *jsontree.Value) bool {
		return graph.Keyword{Name: note.Key}.Constrains() && !slices.Contains(knownNotes, note.Key)
	}
	return !slices.ContainsFunc(unknownFields, isSet) && !slices.ContainsFunc(n.Notes, isStrange)
}

// rule plans a node once. The node may be nil.
func (p *Plan) rule(n *graph.Node) *rule {
	if n == nil || p.rules[n] != nil {
		return p.rules[n]
	}
	anyCount := span{0, math.MaxInt}
	r := &rule{
		unknown: !isKnown(n), types: n.Types, digitsOnly: n.DigitsOnly, format: p.formats[n.Format],
		length: anyCount, items: anyCount, members: anyCount, contained: span{1, math.MaxInt},
	}
	p.rules[n] = r // A cycle may lead back here.
	if n.Never {
		r.types = 0
	}
	if n.Enum != nil {
		r.lists = append(r.lists, graph.NewValues(n.Enum))
	}
	if n.Const != nil {
		r.lists = append(r.lists, graph.NewValues([]*jsontree.Value{n.Const}))
	}
	if n.Pattern != nil {
		r.pattern = r.linear(n.Pattern.Linear)
	}
	for keyword, literal := range n.Bounds {
		r.addBound(keyword, literal)
	}
	p.planObject(n, r)

	r.prefixItems, r.otherItems = p.each(n.PrefixItems), p.rule(n.Items)
	r.unique, r.contains = n.UniqueItems, p.rule(n.Contains)

	anyListing, oneListing := n.Listings()
	r.allOf, r.anyOf, r.oneOf = p.each(n.AllOf), union{p.each(n.AnyOf), anyListing}, union{p.each(n.OneOf), oneListing}
	r.not, r.condition, r.then, r.otherwise = p.rule(n.Not), p.rule(n.If), p.rule(n.Then), p.rule(n.Else)
	r.combines = len(n.AllOf)+len(n.AnyOf)+len(n.OneOf) > 0 || r.not != nil || r.condition != nil
	return r
}

func (p *Plan) each(nodes []*graph.Node) []*rule {
	var rules []*rule
	for _, n := range nodes {
		rules = append(rules, p.rule(n))
	}
	return rules
}

func (p *Plan) planObject(n *graph.Node, r *rule) {
	if len(n.Properties) > 0 {
		r.declared = make(map[string]*rule, len(n.Properties))
	}
	for _, declared := range n.Properties {
		planned := property{declared.Name, p.rule(declared.Schema)}
		r.properties = append(r.properties, planned)
		r.declared[planned.name] = planned.rule
	}
	for _, matched := range n.PatternProperties {
		r.patterned = append(r.patterned, patterned{r.linear(matched.Pattern.Linear), p.rule(matched.Schema)})
	}
	for _, d := range n.Dependencies {
		r.dependencies = append(r.dependencies, dependency{d.Name, d.Required, p.rule(d.Schema)})
	}
	r.otherMembers, r.names, r.required = p.rule(n.AdditionalProperties), p.rule(n.PropertyNames), n.Required
	tag := n.Tag()
	r.tag = property{tag.Name, p.rule(tag.Schema)}
}

// linear leaves a pattern that needs backtracking to v5, whose session limits its time.
func (r *rule) linear(pattern *regexp.Regexp) *regexp.Regexp {
	if pattern == nil {
		r.unknown = true
	}
	return pattern
}

func (r *rule) addBound(keyword, literal string) {
	limit, err := strconv.ParseFloat(literal, 64)
	if err != nil || len(literal) > longestNumber {
		r.unknown = true
		return
	}
	count := int(min(max(limit, 0), math.MaxInt32))
	switch keyword {
	case "minimum", "exclusiveMinimum":
		r.bounds = append(r.bounds, bound{literal: literal, limit: limit, isLower: true, inclusive: keyword == "minimum"})
	case "maximum", "exclusiveMaximum":
		r.bounds = append(r.bounds, bound{literal: literal, limit: limit, inclusive: keyword == "maximum"})
	case "multipleOf":
		r.multipleOf, _ = new(big.Rat).SetString(literal) // It has just been parsed as a float.
	case "minLength":
		r.length.least = count
	case "maxLength":
		r.length.most = count
	case "minItems":
		r.items.least = count
	case "maxItems":
		r.items.most = count
	case "minContains":
		r.contained.least = count
	case "maxContains":
		r.contained.most = count
	case "minProperties":
		r.members.least = count
	case "maxProperties":
		r.members.most = count
	default:
		r.unknown = true
	}
}
