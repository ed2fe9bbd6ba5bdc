package graph

import (
	"slices"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// A document may hold far more than the schema that is wanted of it, as an
// OpenAPI file does. This file finds what the root reaches.

// Stated returns the schema as a prompt states it in full: the author's own
// text where that is just what gets checked, and else the graph written anew.
func (g *Graph) Stated() string { return g.stated() }

func (g *Graph) state() string {
	// The author's text would ask for what is never checked, hold a keyword that
	// means nothing to a model, or describe other values than the answer.
	if g.Ignores || g.Grounded || g.Surplus {
		return Document(g.Root).JSON()
	}
	return g.Source.JSON()
}

// reachedSchemas returns the schemas that have a node.
func (c *compiler) reachedSchemas() map[*jsontree.Value]bool {
	reached := make(map[*jsontree.Value]bool, len(c.nodes))
	for instance := range c.nodes {
		reached[instance.schema] = true
	}
	return reached
}

// fewUnusedBytes is how much of unused definitions may stay in a prompt, for
// the sake of keeping the author's own text.
const fewUnusedBytes = 2 << 10

// hasUnused reports whether there is a schema that the root does not reach: any
// in another document, or more than a few in its own.
func (c *compiler) hasUnused(root *jsontree.Value) bool {
	hasOwn := false
	for _, schema := range c.schemas {
		if c.reached[schema] {
			continue
		}
		if c.places[schema].document != c.documents[0] {
			return true
		}
		hasOwn = true
	}
	return hasOwn && len(root.JSON())-len(c.pruned(root).JSON()) > fewUnusedBytes
}

// dropForeignNotes takes out of the nodes' notes what is there for the sake of
// other schemas, and reports whether there was any.
func (c *compiler) dropForeignNotes() (dropped bool) {
	for instance, n := range c.nodes {
		isAPI := describesAPI(instance.schema)
		notes := len(n.Notes)
		n.Notes = slices.DeleteFunc(n.Notes, func(note *jsontree.Value) bool {
			// Under "components", say, which a reference passes through, stand other schemas.
			return roleOf(note.Key) == annotates && (c.crossed[note] || isAPI && isAboutAPI(note))
		})
		dropped = dropped || len(n.Notes) < notes
	}
	return dropped
}

// describesAPI recognises an OpenAPI file that was given a $ref to one of its own schemas.
func describesAPI(schema *jsontree.Value) bool {
	return schema.Get("$ref") != nil && (schema.Get("openapi") != nil || schema.Get("swagger") != nil)
}

func isAboutAPI(note *jsontree.Value) bool { return note.Key != "title" && note.Key != "description" }

// pruned returns the schemas in v that the root reaches, each at its old
// pointer, or nil if there is none.
func (c *compiler) pruned(v *jsontree.Value) *jsontree.Value {
	if c.reached[v] {
		return c.withoutUnusedDefinitions(v)
	}
	var kept []*jsontree.Value
	holdsSome := false
	for _, item := range v.Items {
		part := c.pruned(item)
		switch {
		case part != nil:
			kept, holdsSome = append(kept, part), true
		case v.Kind == jsontree.Array:
			kept = append(kept, jsontree.NewObject()) // The items after it keep their indexes.
		}
	}
	if !holdsSome {
		return nil
	}
	return v.WithItems(kept)
}

// withoutUnusedDefinitions prunes the keywords of a reached schema that only store others.
func (c *compiler) withoutUnusedDefinitions(schema *jsontree.Value) *jsontree.Value {
	var kept []*jsontree.Value
	for _, member := range schema.Items {
		role := roleOf(member.Key)
		if member.Key == "$defs" || member.Key == "definitions" || role == annotates && c.crossed[member] {
			member = c.pruned(member)
		}
		if member != nil {
			kept = append(kept, member)
		}
	}
	if slices.Equal(kept, schema.Items) {
		return schema
	}
	trimmed := schema.WithItems(kept)
	c.places[trimmed] = c.places[schema] // It is still a schema, whose id must go in a bundle.
	return trimmed
}
