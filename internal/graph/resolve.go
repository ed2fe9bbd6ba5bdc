package graph

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// home is the directory of a document that has no $id.
const home = "mem:///"

// A document is the schema being compiled, or one that it refers to.
type document struct {
	name string // empty for the first
	root *resource
}

// A resource is a schema with an id of its own, and what it holds.
type resource struct {
	dialect
	document *document
	uri      string
	root     *jsontree.Value
	anchors  map[string][]*jsontree.Value
	dynamic  map[string]*jsontree.Value // $recursiveAnchor has the empty name
}

// A place is where a schema stands.
type place struct {
	*resource
	pointer string
}

func (p place) location() Location { return Location{p.document.name, p.pointer} }

func (p place) String() string { return p.location().String() }

func (p place) at(segments string) place { return place{p.resource, p.pointer + segments} }

// addDocument indexes a document that was found at the URI.
func (c *compiler) addDocument(root *jsontree.Value, name, uri string, inherited dialect) {
	d := &document{name: name}
	d.root = &resource{dialect: c.dialectOf(root, inherited), document: d, uri: uri, root: root}
	c.documents = append(c.documents, d)
	c.resources[uri] = append(c.resources[uri], root)
	c.index(root, place{resource: d.root})
}

// index records the place, the id and the anchors of a schema and of those in it.
func (c *compiler) index(schema *jsontree.Value, at place) {
	if _, done := c.places[schema]; done {
		return
	}
	at.resource = c.identify(schema, at.resource)
	c.places[schema] = at
	c.schemas = append(c.schemas, schema)
	if schema.Kind != jsontree.Object {
		return
	}
	for _, member := range schema.Items {
		inner := at.at(jsontree.Segment(member.Key))
		role := roleOf(member.Key)
		byName := holdsSchemasByName(member.Key)
		holdsSeveral := byName && member.Kind == jsontree.Object || !byName && member.Kind == jsontree.Array
		switch {
		case role != applies && !byName:
		case holdsSeveral:
			for i, item := range member.Items {
				if item.Kind == jsontree.Object {
					c.index(item, inner.at(member.Segment(i)))
				}
			}
		case member.Kind == jsontree.Object:
			c.index(member, inner)
		}
	}
}

func textOf(schema *jsontree.Value, keyword string) string {
	if v := schema.Get(keyword); v != nil && v.Kind == jsontree.String {
		return v.Text
	}
	return ""
}

// identify registers a schema's names and returns the resource it belongs to.
func (c *compiler) identify(schema *jsontree.Value, r *resource) *resource {
	id, foreignID := textOf(schema, "$id"), textOf(schema, "id")
	if r.draft == Draft4 {
		id, foreignID = foreignID, id
	}
	if r.draft < Draft2019 && schema.Get("$ref") != nil {
		id, foreignID = "", id
	}
	if foreignID != "" {
		c.nicknames[foreignID] = append(c.nicknames[foreignID], schema)
	}
	base, anchor, _ := strings.Cut(id, "#")
	if uri := resolveURI(r.uri, base); base != "" && uri != r.uri {
		c.resources[uri] = append(c.resources[uri], schema)
		if schema != r.root {
			r = &resource{dialect: c.dialectOf(schema, r.dialect), document: r.document, root: schema}
		}
		r.uri = uri
	}
	if r.anchors == nil {
		r.anchors, r.dynamic = map[string][]*jsontree.Value{}, map[string]*jsontree.Value{}
	}
	dynamic := textOf(schema, "$dynamicAnchor")
	for _, name := range []string{anchor, textOf(schema, "$anchor"), dynamic} {
		if name != "" {
			r.anchors[name] = append(r.anchors[name], schema)
		}
	}
	isRecursiveAnchor := schema == r.root && schema.Get("$recursiveAnchor").IsTrue()
	if dynamic != "" || isRecursiveAnchor {
		r.dynamic[dynamic] = schema
	}
	return r
}

var errNotGiven = errors.New("it is not in the document; hand it over with WithDocuments or WithFS")

// fetch reads a document that the user handed over. It opens nothing else.
func (c *compiler) fetch(uri string) (*jsontree.Value, error) {
	names := []string{uri, uri + "#"}
	directory := home
	if len(c.documents) > 0 {
		base := c.documents[0].root.uri
		directory = base[:strings.LastIndexByte(base, '/')+1]
	}
	path, relative := strings.CutPrefix(uri, directory)
	if unescaped, err := url.PathUnescape(path); err == nil {
		path = unescaped
	}
	if relative {
		names = append(names, path, "./"+path)
	}
	for _, name := range names {
		if data, ok := c.Documents[name]; ok {
			return Parse(data)
		}
	}
	if c.FS == nil || !relative || !fs.ValidPath(path) {
		return nil, errNotGiven
	}
	data, err := fs.ReadFile(c.FS, path)
	if err != nil {
		return nil, err
	}
	return Parse(data)
}

// resolve finds the schema that a reference names.
func (c *compiler) resolve(reference string, from *resource) (*jsontree.Value, error) {
	base, fragment, _ := strings.Cut(reference, "#")
	target, err := c.resolveIn(base, fragment, from)
	if err == nil {
		return target, nil
	}
	// Generators stamp an id on subschemas and still point from the top, or
	// use the id keyword of another draft.
	if base == "" {
		if target, rootErr := c.resolveIn(base, fragment, from.document.root); rootErr == nil {
			return target, nil
		}
	}
	if named := c.nicknames[reference]; named != nil {
		return only(named)
	}
	if named := append(c.nicknames[base], c.nicknames[base+"#"]...); len(named) == 1 && base != "" {
		return c.follow(named[0], fragment)
	}
	return nil, err
}

func (c *compiler) resolveIn(base, fragment string, from *resource) (*jsontree.Value, error) {
	uri := resolveURI(from.uri, base)
	if base == "" || uri == from.uri {
		return c.follow(from.root, fragment)
	}
	if c.resources[uri] == nil {
		fetched, err := c.fetch(uri)
		if err != nil {
			return nil, err
		}
		c.addDocument(fetched, strings.TrimPrefix(uri, home), uri, from.dialect)
	}
	root, err := only(c.resources[uri])
	if err != nil {
		return nil, err
	}
	return c.follow(root, fragment)
}

// only returns the one schema that bears an id.
func only(schemas []*jsontree.Value) (*jsontree.Value, error) {
	for _, other := range schemas[1:] {
		if !jsontree.Equal(schemas[0], other) {
			return nil, errors.New("two different schemas have that id")
		}
	}
	return schemas[0], nil
}

// follow finds a fragment, which is a JSON Pointer or an anchor.
func (c *compiler) follow(root *jsontree.Value, fragment string) (*jsontree.Value, error) {
	decoded, err := url.PathUnescape(fragment)
	if err != nil {
		decoded = fragment
	}
	anchored := c.places[root].anchors[decoded]
	if anchored == nil || strings.HasPrefix(decoded, "/") {
		for _, pointer := range []string{decoded, fragment, "/" + decoded} {
			if target := c.point(root, pointer); target != nil {
				return target, nil
			}
		}
	}
	if anchored != nil {
		return only(anchored)
	}
	if fragment == "/" {
		return root, nil
	}
	return nil, fmt.Errorf("there is nothing at #%s", fragment)
}

func (c *compiler) point(v *jsontree.Value, pointer string) *jsontree.Value {
	segments := strings.Split(pointer, "/")
	if segments[0] != "" {
		return nil
	}
	at := c.places[v]
	for _, segment := range segments[1:] {
		v = c.step(v, segment)
		if v == nil {
			return nil
		}
		c.crossed[v] = true
		if known, ok := c.places[v]; ok {
			at = known
		} else {
			at = at.at("/" + segment)
		}
	}
	c.index(v, at)
	return v
}

// step is At for one segment, with an index, since one object may hold thousands of definitions.
func (c *compiler) step(v *jsontree.Value, segment string) *jsontree.Value {
	if v.Kind != jsontree.Object {
		return v.At("/" + segment)
	}
	if c.members[v] == nil {
		c.members[v] = v.ByKey()
	}
	return c.members[v][jsontree.UnescapeKey(segment)]
}
