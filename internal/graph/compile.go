package graph

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/redraft-go/redraft/internal/graph/pattern"
	"github.com/redraft-go/redraft/internal/jsontree"
)

// maxNodes bounds a graph, which dynamic references can make larger than its document.
const maxNodes = 200_000

// Options say how to read a document.
type Options struct {
	// Draft applies to a document without $schema.
	Draft         int
	IgnoreFormats bool
	FS            fs.FS
	Documents     map[string][]byte
}

type compiler struct {
	Options
	documents []*document
	schemas   []*jsontree.Value
	places    map[*jsontree.Value]place
	resources map[string][]*jsontree.Value
	nicknames map[string][]*jsontree.Value // ids under the keyword of another draft
	members   map[*jsontree.Value]map[string]*jsontree.Value
	targets   map[*jsontree.Value]*jsontree.Value // what each $ref resolved to
	crossed   map[*jsontree.Value]bool            // what the pointers of references lead through
	reached   map[*jsontree.Value]bool            // the schemas that have a node, once all are made
	nodes     map[instance]*Node
	patterns  map[string]*pattern.Pattern
	ignores   bool
	err       error
}

// An instance is a schema in a dynamic scope. It gets a node for each scope,
// which makes $dynamicRef an ordinary edge.
type instance struct {
	schema *jsontree.Value
	scope  string
}

// A scope binds each dynamic anchor to its outermost schema.
type scope struct {
	bound map[string]*jsontree.Value
	key   string
}

// Compile reads a document. The error for a broken one says where the fault is.
func Compile(root *jsontree.Value, opts Options) (*Graph, error) {
	c := &compiler{
		Options:   opts,
		places:    map[*jsontree.Value]place{},
		resources: map[string][]*jsontree.Value{},
		nicknames: map[string][]*jsontree.Value{},
		members:   map[*jsontree.Value]map[string]*jsontree.Value{},
		targets:   map[*jsontree.Value]*jsontree.Value{},
		crossed:   map[*jsontree.Value]bool{},
		nodes:     map[instance]*Node{},
		patterns:  map[string]*pattern.Pattern{},
	}
	c.addDocument(root, "", home+"root.schema", dialect{draft: opts.Draft})
	g := &Graph{Root: c.node(root, c.places[root], scope{})}
	c.reached = c.reachedSchemas()
	c.checkUnused()
	if c.err != nil {
		return nil, c.err
	}
	state := map[*Node]progress{}
	for _, n := range g.survey(g.Root, map[*Node]progress{}, nil) {
		if err := n.sumTypes(state); err != nil {
			return nil, err
		}
	}
	g.Source, g.Ignores = c.bundle(root), c.ignores
	hadForeignNotes := c.dropForeignNotes()
	g.Surplus = hadForeignNotes || c.hasUnused(root)
	g.stated = sync.OnceValue(g.state)
	return g, nil
}

// checkUnused finds malformed keywords in definitions that nothing refers to.
func (c *compiler) checkUnused() {
	for _, schema := range c.schemas {
		at := c.places[schema]
		if !c.reached[schema] && schema.Kind == jsontree.Object && schema.Get("$ref") == nil {
			r := reader{compiler: c, schema: at.inForce(schema), place: at, n: &Node{}}
			r.assertions()
		}
	}
}

func (c *compiler) fail(at place, format string, args ...any) {
	if c.err == nil {
		c.err = &Fault{Location: at.location(), Err: fmt.Errorf(format, args...)}
	}
}

func (c *compiler) enter(outer scope, r *resource) scope {
	inner := outer
	for _, name := range slices.Sorted(maps.Keys(r.dynamic)) {
		if inner.bound[name] == nil {
			bound := map[string]*jsontree.Value{name: r.dynamic[name]}
			maps.Copy(bound, inner.bound)
			inner = scope{bound, inner.key + c.places[bound[name]].String() + "\n"}
		}
	}
	return inner
}

// node returns the node of a schema. at is its place, if it is not indexed.
func (c *compiler) node(schema *jsontree.Value, at place, outer scope) *Node {
	if known, ok := c.places[schema]; ok {
		at = known
	}
	inner := c.enter(outer, at.resource)
	key := instance{schema, inner.key}
	if n := c.nodes[key]; n != nil {
		return n
	}
	n := &Node{Types: All, where: at.location()}
	c.nodes[key] = n
	switch {
	case c.err != nil:
	case len(c.nodes) > maxNodes:
		c.fail(at, "the schema has over %d parts", maxNodes)
	case schema.Kind == jsontree.Bool:
		n.Always, n.Never = schema.IsTrue(), !schema.IsTrue()
	case schema.Kind != jsontree.Object:
		c.fail(at, "expected a schema (an object, true or false), not %s", schema.Brief())
	default:
		r := reader{compiler: c, schema: at.inForce(schema), place: at, scope: inner, n: n}
		c.ignores = c.ignores || r.schema != schema
		r.read()
		if r.isBareReference() {
			// The target stands in, which saves a step for every value.
			c.nodes[key] = n.Reference()
			n.Notes = nil // A cycle may have led to n in the meantime.
		}
	}
	return c.nodes[key]
}

// admitNull applies OpenAPI's nullable.
func (n *Node) admitNull() {
	if n.Const == nil && len(n.inPlace())+len(n.tests()) == 0 {
		n.Types |= Null
		if n.Enum != nil {
			n.Enum = distinct(append(n.Enum, jsontree.NewNull()))
		}
		return
	}
	rest := &Node{
		Types: All, where: n.where, refers: n.refers, Const: n.Const, Enum: n.Enum,
		AllOf: n.AllOf, AnyOf: n.AnyOf, OneOf: n.OneOf, Not: n.Not, If: n.If, Then: n.Then, Else: n.Else,
	}
	n.Const, n.Enum, n.AllOf, n.OneOf = nil, nil, nil, nil
	n.Not, n.If, n.Then, n.Else = nil, nil, nil, nil
	n.refers = false
	n.Types |= Null
	n.AnyOf = []*Node{rest, {Types: Null}}
}

// isBareReference reports whether the schema says nothing but a $ref.
func (r *reader) isBareReference() bool {
	saysMore := func(member *jsontree.Value) bool {
		return member.Key != "$ref" && roleOf(member.Key) != identifies
	}
	return r.n.refers && !slices.ContainsFunc(r.schema.Items, saysMore)
}

// references returns the nodes that $ref and its dynamic kin lead to.
func (r *reader) references() []*Node {
	var nodes []*Node
	for _, keyword := range []string{"$ref", "$recursiveRef", "$dynamicRef"} {
		reference := r.get(keyword, jsontree.String, "a string")
		if reference == nil {
			continue
		}
		target, err := r.resolve(reference.Text, r.resource)
		if errors.Is(err, errNotGiven) {
			if meta := metaschema(reference.Text); meta != nil {
				nodes = append(nodes, &Node{Types: All, Meta: meta, Name: reference.Text})
				continue
			}
		}
		if err != nil {
			r.fail(r.at("/"+keyword), "cannot resolve %q: %w", reference.Text, err)
			continue
		}
		_, anchor, _ := strings.Cut(reference.Text, "#")
		if keyword == "$ref" {
			r.targets[reference] = target
		} else if bound := r.scope.bound[anchor]; bound != nil && r.places[target].dynamic[anchor] == target {
			target = bound
		}
		n := r.node(target, r.place, r.scope)
		if n.Name == "" {
			n.Name = r.places[target].name()
		}
		nodes = append(nodes, n)
	}
	return nodes
}

// name is what a writer may call the schema at the place. It is never empty.
func (p place) name() string {
	lastStep := p.pointer[strings.LastIndexByte(p.pointer, '/')+1:]
	return cmp.Or(jsontree.UnescapeKey(lastStep), p.document.name, "Root")
}
