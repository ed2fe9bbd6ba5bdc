package graph

import (
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/pattern"
)

// A reader fills a node from the keywords of one schema object. A spelling
// from another draft is read where it can mean only one thing.
type reader struct {
	*compiler
	place
	schema *jsontree.Value
	scope  scope
	n      *Node
}

func (r *reader) read() {
	r.n.Description = textOf(r.schema, "description")
	r.n.AllOf = r.references()
	if !r.noValidation {
		r.assertions()
	}
	if !r.noApplicator {
		r.objects()
		r.arrays()
		r.combinations()
	}
}

func (r *reader) expected(v *jsontree.Value, segments, what string) {
	r.fail(r.at(segments), "expected %s, not %s", what, v.Brief())
}

// get returns a keyword's value, if it is there and of the right kind.
func (r *reader) get(keyword string, kind jsontree.Kind, what string) *jsontree.Value {
	v := r.schema.Get(keyword)
	if v != nil && v.Kind != kind {
		r.expected(v, "/"+keyword, what)
		return nil
	}
	return v
}

// assertions reads the keywords that hold no schema.
func (r *reader) assertions() {
	n := r.n
	r.types()
	r.bounds()
	if enum := r.get("enum", jsontree.Array, "an array"); enum != nil {
		n.Enum = distinct(enum.Items)
	}
	if constant := r.schema.Get("const"); constant != nil && r.draft >= Draft6 {
		constant.Plain() // Fills its cache before the graph is shared.
		n.Const = constant
	}
	if format := r.get("format", jsontree.String, "a string"); format != nil && !r.IgnoreFormats {
		n.Format = format.Text
	}
	if source := r.get("pattern", jsontree.String, "a string"); source != nil {
		n.Pattern = r.compilePattern(source.Text, "/pattern")
	}
	n.UniqueItems = r.get("uniqueItems", jsontree.Bool, "true or false").IsTrue()
	n.Required = r.names(r.schema.Get("required"), "/required")
	if dependent := r.schema.Get("dependentRequired"); dependent != nil && r.draft >= Draft2019 {
		for _, d := range r.entries("dependentRequired") {
			names := r.names(d, "/dependentRequired"+jsontree.Segment(d.Key))
			n.Dependencies = append(n.Dependencies, Dependency{Name: d.Key, Required: names})
		}
	}
}

func (r *reader) types() {
	keyword := r.schema.Get("type")
	if keyword == nil {
		return
	}
	names := []*jsontree.Value{keyword}
	if keyword.Kind == jsontree.Array && len(keyword.Items) > 0 {
		names = keyword.Items
	}
	r.n.Types = 0
	for _, name := range names {
		named := typeNamed(name.Text)
		if named == 0 || name.Kind != jsontree.String {
			r.expected(name, "/type", `"object", "array", "string", "number", "integer", "boolean" or "null"`)
		}
		r.n.Types |= named
	}
	r.n.DigitsOnly = r.draft == Draft4 && r.n.Types&Number == Integer
}

func (r *reader) bounds() {
	bounds := map[string]string{}
	var exclusive []string
	for _, v := range r.schema.Items {
		var what string
		switch v.Key {
		case "exclusiveMinimum", "exclusiveMaximum":
			if v.Kind == jsontree.Bool { // Draft 4 and OpenAPI 3.0.
				if v.IsTrue() {
					exclusive = append(exclusive, v.Key)
				}
				continue
			}
		case "minimum", "maximum":
		case "multipleOf":
			if digits, _ := jsontree.Integer(v.Text); v.Kind != jsontree.Number || digits == "0" || v.Text[0] == '-' {
				what = "a number above 0"
			}
		case "minContains", "maxContains":
			if r.draft < Draft2019 {
				continue
			}
			fallthrough
		case "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties":
			if digits, whole := jsontree.Integer(v.Text); v.Kind != jsontree.Number || !whole || digits[0] == '-' {
				what = "a whole number, 0 or more"
			}
		default:
			continue
		}
		if what == "" && v.Kind != jsontree.Number {
			what = "a number"
		}
		if bounds[v.Key] = v.Text; what != "" {
			r.expected(v, "/"+v.Key, what)
		}
	}
	for _, keyword := range exclusive {
		inclusive := strings.ToLower(strings.TrimPrefix(keyword, "exclusive"))
		if limit, ok := bounds[inclusive]; ok {
			bounds[keyword] = limit
			delete(bounds, inclusive)
		}
	}
	r.n.Bounds = bounds
}

func (r *reader) names(list *jsontree.Value, segments string) []string {
	if list == nil {
		return nil
	}
	if list.Kind != jsontree.Array || slices.ContainsFunc(list.Items, func(v *jsontree.Value) bool { return v.Kind != jsontree.String }) {
		r.expected(list, segments, "an array of property names")
		return nil
	}
	var names []string
	for _, name := range distinct(list.Items) {
		names = append(names, name.Text)
	}
	return names
}

func (r *reader) compilePattern(source, segments string) *pattern.Pattern {
	if r.patterns[source] == nil {
		compiled, err := pattern.Compile(source)
		if err != nil {
			r.fail(r.at(segments), "%q is %w", source, err)
		}
		r.patterns[source] = compiled
	}
	return r.patterns[source]
}

func (r *reader) entries(keyword string) []*jsontree.Value {
	if object := r.get(keyword, jsontree.Object, "an object"); object != nil {
		return object.Items
	}
	return nil
}

// one returns the node of a keyword that a draft introduced, or nil.
func (r *reader) one(keyword string, since int) *Node {
	if schema := r.schema.Get(keyword); schema != nil && r.draft >= since {
		return r.node(schema, r.at("/"+keyword), r.scope)
	}
	return nil
}

func (r *reader) entry(keyword string, schema *jsontree.Value) *Node {
	return r.node(schema, r.at("/"+keyword+jsontree.Segment(schema.Key)), r.scope)
}

func (r *reader) list(keyword string) []*Node {
	list := r.get(keyword, jsontree.Array, "an array of schemas")
	if list == nil {
		return nil
	}
	nodes := make([]*Node, len(list.Items))
	for i, schema := range list.Items {
		nodes[i] = r.node(schema, r.at("/"+keyword+list.Segment(i)), r.scope)
	}
	return nodes
}

func (r *reader) objects() {
	n := r.n
	n.declared = map[string]*Node{}
	for _, p := range r.entries("properties") {
		n.declared[p.Key] = r.entry("properties", p)
		n.Properties = append(n.Properties, Property{Name: p.Key, Schema: n.declared[p.Key]})
	}
	for _, p := range r.entries("patternProperties") {
		compiled := r.compilePattern(p.Key, "/patternProperties"+jsontree.Segment(p.Key))
		n.PatternProperties = append(n.PatternProperties, Property{Pattern: compiled, Schema: r.entry("patternProperties", p)})
	}
	n.AdditionalProperties = r.one("additionalProperties", Draft4)
	n.PropertyNames = r.one("propertyNames", Draft6)
	n.UnevaluatedProperties = r.one("unevaluatedProperties", Draft2019)
	for _, d := range r.entries("dependencies") {
		dependency := Dependency{Name: d.Key}
		if d.Kind == jsontree.Array {
			dependency.Required = r.names(d, "/dependencies"+jsontree.Segment(d.Key))
		} else {
			dependency.Schema = r.entry("dependencies", d)
		}
		n.Dependencies = append(n.Dependencies, dependency)
	}
	if r.draft >= Draft2019 {
		for _, d := range r.entries("dependentSchemas") {
			n.Dependencies = append(n.Dependencies, Dependency{Name: d.Key, Schema: r.entry("dependentSchemas", d)})
		}
	}
}

func (r *reader) arrays() {
	n := r.n
	if items := r.schema.Get("items"); items != nil && items.Kind == jsontree.Array {
		n.PrefixItems, n.Items = r.list("items"), r.one("additionalItems", Draft4)
	} else if n.Items = r.one("items", Draft4); r.draft >= Draft2020 {
		n.PrefixItems = r.list("prefixItems")
	}
	n.Contains, n.ContainsEvaluates = r.one("contains", Draft6), r.draft >= Draft2020
	n.UnevaluatedItems = r.one("unevaluatedItems", Draft2019)
}

func (r *reader) combinations() {
	n := r.n
	n.AllOf = append(n.AllOf, r.list("allOf")...)
	n.AnyOf, n.OneOf = r.union("anyOf"), r.union("oneOf")
	n.Not = r.one("not", Draft4)
	if n.If = r.one("if", Draft7); n.If != nil {
		n.Then, n.Else = r.one("then", Draft7), r.one("else", Draft7)
	}
}

func (r *reader) union(keyword string) []*Node {
	branches := r.list(keyword)
	if branches != nil && len(branches) == 0 {
		r.fail(r.at("/"+keyword), "expected at least one schema")
	}
	return branches
}
