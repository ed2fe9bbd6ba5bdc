package graph

import (
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/graph/pattern"
	"github.com/redraft-go/redraft/internal/jsontree"
)

// A reader fills a node from the keywords in force of one schema object. A
// spelling from another draft is read where it can mean only one thing.
type reader struct {
	*compiler
	place
	schema *jsontree.Value
	scope  scope
	n      *Node
}

func (r *reader) read() {
	n := r.n
	for _, member := range r.schema.Items {
		if isNote(member.Key) {
			n.Notes = append(n.Notes, member)
		}
	}
	n.AllOf = r.references()
	n.refers = len(n.AllOf) == 1
	if !n.refers || r.draft >= Draft2019 {
		n.Description = textOf(r.schema, "description")
	}
	r.assertions()
	r.objects()
	r.arrays()
	r.combinations()
	if r.schema.Get("nullable").IsTrue() {
		n.admitNull()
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
	if constant := r.schema.Get("const"); constant != nil {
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
	n.Grounded = r.get(GroundedKeyword, jsontree.Bool, "true or false").IsTrue()
	n.Required = r.names(r.schema.Get("required"), "/required")
	for _, d := range r.entries("dependentRequired") {
		names := r.names(d, "/dependentRequired"+jsontree.Segment(d.Key))
		n.Dependencies = append(n.Dependencies, Dependency{Name: d.Key, Required: names})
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
		named := TypeNamed(name.Text)
		if named == 0 || name.Kind != jsontree.String {
			r.expected(name, "/type", `"object", "array", "string", "number", "integer", "boolean" or "null"`)
		}
		r.n.Types |= named
		r.n.typeNames = append(r.n.typeNames, name.Text)
	}
	r.n.DigitsOnly = r.draft == Draft4 && r.n.Types&Number == Integer
}

func (r *reader) bounds() {
	bounds := map[string]string{}
	for _, v := range r.schema.Items {
		isFlag := v.Kind == jsontree.Bool && strings.HasPrefix(v.Key, "exclusive")
		if !isBound(v.Key) || isFlag {
			continue
		}
		what, fits := "a number", true
		digits, whole := jsontree.Integer(v.Text)
		switch {
		case v.Key == "multipleOf":
			what, fits = "a number above 0", digits != "0" && !strings.HasPrefix(v.Text, "-")
		case slices.Contains(countBounds, v.Key):
			what, fits = "a whole number, 0 or more", whole && !strings.HasPrefix(digits, "-")
		}
		if v.Kind != jsontree.Number || !fits {
			r.expected(v, "/"+v.Key, what)
		}
		bounds[v.Key] = v.Text
	}
	// In draft 4 and OpenAPI 3.0, a flag makes the inclusive bound exclusive.
	for flag, inclusive := range map[string]string{"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"} {
		if limit, ok := bounds[inclusive]; ok && r.schema.Get(flag).IsTrue() {
			bounds[flag] = limit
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
	names := []string{}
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

// one returns the node of a keyword that holds one schema, or nil.
func (r *reader) one(keyword string) *Node {
	if schema := r.schema.Get(keyword); schema != nil {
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
	if r.schema.Get("properties") != nil {
		n.Properties, n.declared = []Property{}, map[string]*Node{}
	}
	for _, p := range r.entries("properties") {
		n.declared[p.Key] = r.entry("properties", p)
		n.Properties = append(n.Properties, Property{Name: p.Key, Schema: n.declared[p.Key]})
	}
	for _, p := range r.entries("patternProperties") {
		compiled := r.compilePattern(p.Key, "/patternProperties"+jsontree.Segment(p.Key))
		n.PatternProperties = append(n.PatternProperties, Property{Name: p.Key, Pattern: compiled, Schema: r.entry("patternProperties", p)})
	}
	n.AdditionalProperties = r.one("additionalProperties")
	n.PropertyNames = r.one("propertyNames")
	n.UnevaluatedProperties = r.one("unevaluatedProperties")
	for _, d := range r.entries("dependencies") {
		dependency := Dependency{Name: d.Key}
		if d.Kind == jsontree.Array {
			dependency.Required = r.names(d, "/dependencies"+jsontree.Segment(d.Key))
		} else {
			dependency.Schema = r.entry("dependencies", d)
		}
		n.Dependencies = append(n.Dependencies, dependency)
	}
	for _, d := range r.entries("dependentSchemas") {
		n.Dependencies = append(n.Dependencies, Dependency{Name: d.Key, Schema: r.entry("dependentSchemas", d)})
	}
}

func (r *reader) arrays() {
	n := r.n
	if items := r.schema.Get("items"); items != nil && items.Kind == jsontree.Array {
		n.PrefixItems, n.Items = r.list("items"), r.one("additionalItems")
	} else {
		n.Items = r.one("items")
		n.PrefixItems = r.list("prefixItems")
	}
	n.Contains, n.ContainsEvaluates = r.one("contains"), r.draft >= Draft2020
	n.UnevaluatedItems = r.one("unevaluatedItems")
}

func (r *reader) combinations() {
	n := r.n
	n.AllOf = append(n.AllOf, r.list("allOf")...)
	n.AnyOf, n.OneOf = r.union("anyOf"), r.union("oneOf")
	n.Not = r.one("not")
	n.If = r.one("if")
	if n.If != nil {
		n.Then, n.Else = r.one("then"), r.one("else")
	}
}

func (r *reader) union(keyword string) []*Node {
	branches := r.list(keyword)
	if branches != nil && len(branches) == 0 {
		r.fail(r.at("/"+keyword), "expected at least one schema")
	}
	return branches
}
