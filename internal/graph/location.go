package graph

import (
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

// A Location is where a schema or a keyword was written.
type Location struct {
	// Document is empty for the one that was compiled, and else the path or URL of one that it refers to.
	Document string
	Pointer  string
}

func (l Location) String() string { return l.Document + "#" + l.Pointer }

// Location says where the node was written. It is zero for one that was composed.
func (n *Node) Location() Location { return n.where }

// A Fault is the error for a broken document.
type Fault struct {
	Location Location
	Err      error
}

func (f *Fault) Error() string { return f.Location.String() + ": " + f.Err.Error() }

func (f *Fault) Unwrap() error { return f.Err }

// Nodes lists every node that the root leads to, once each.
func (g *Graph) Nodes() []*Node {
	nodes, seen := []*Node{g.Root}, map[*Node]bool{g.Root: true}
	for i := 0; i < len(nodes); i++ {
		for _, next := range nodes[i].edges() {
			if !seen[next] {
				seen[next] = true
				nodes = append(nodes, next)
			}
		}
	}
	return nodes
}

// IsKeyword reports whether a draft, OpenAPI or a common editor gives the name a meaning in a schema.
func IsKeyword(name string) bool {
	role, _ := roleOf(name)
	return role != annotates || slices.Contains(strings.Fields(annotations), name)
}

// UsualKeywords lists the keywords that a misspelt one may stand for.
func UsualKeywords() []string { return strings.Fields(usualKeywords + " " + annotations) }

// Formats lists the standard values of the format keyword.
func Formats() []string { return slices.Sorted(maps.Keys(jsonschema.Formats)) }

const (
	annotations = `title description default examples deprecated readOnly writeOnly contentEncoding contentMediaType
		contentSchema nullable example discriminator externalDocs xml components markdownDescription enumDescriptions
		enumNames propertyOrdering ` + GroundedKeyword
	usualKeywords = `type enum const required format pattern uniqueItems minimum maximum exclusiveMinimum exclusiveMaximum
		multipleOf minLength maxLength minItems maxItems minProperties maxProperties minContains maxContains properties
		patternProperties additionalProperties unevaluatedProperties propertyNames dependentRequired dependentSchemas
		items prefixItems unevaluatedItems contains allOf anyOf oneOf not if then else $ref $defs definitions $schema $id`
)
