// Package subset rewrites a JSON Schema to the part that a provider's
// constrained decoding accepts.
//
// A rewrite only loosens: what it cannot state it leaves out, for the full
// schema to check afterwards. Where loosening is not enough, there is no
// rewrite. There are two exceptions. A root that has properties and no type is
// taken for an object. And for Anthropic, an object that declares properties
// and says nothing of other keys is closed.
package subset

import (
	"encoding/json"
	"strings"

	"github.com/redraft-go/redraft/internal/graph"
)

// Limits on the cost of a rewrite.
const (
	maxBytes = 4 << 20 // of a rewrite
	maxDepth = 256
	maxWork  = 500_000
)

// The limits of OpenAI's strict mode, from its Structured Outputs guide.
const (
	openAIProperties    = 5000
	openAINesting       = 10
	openAIText          = 120_000
	openAIEnumValues    = 1000
	openAILongEnum      = 250
	openAILongEnumBytes = 15_000
)

// The limits of Anthropic's structured outputs, from its guide.
const (
	anthropicOptional = 24
	anthropicUnions   = 16
)

// A Rewrite is a schema as one provider takes it.
type Rewrite struct {
	Schema json.RawMessage
	// Strict is whether OpenAI's strict mode takes Schema.
	Strict bool
	// ShortNumbers is whether llama.cpp would cut a number in the answer at 16 digits.
	ShortNumbers bool
}

// OpenAI reports false unless the answer is always an object. The rewrite is
// strict only where that excludes no valid answer: strict mode would turn an
// optional property into a null or an invented value, and an open object into
// a closed one.
func OpenAI(g *graph.Graph) (Rewrite, bool) {
	w, ok := rewrite(g, dialect{
		bounds:  true,
		formats: []string{"date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"},
		grammar: true, // many compatible servers are llama.cpp
	})
	if !ok || w.root.kind != "object" {
		return Rewrite{}, false
	}
	t := w.tally
	isExact := t.optional == 0 && t.open == 0 && t.unmentioned == 0
	enumsFit := t.enumValues <= openAIEnumValues && t.longEnumBytes <= openAILongEnumBytes
	sizeFits := t.properties <= openAIProperties && t.text <= openAIText && nesting(w.root, map[*shape]int{}) <= openAINesting
	strict := isExact && enumsFit && sizeFits
	return Rewrite{Schema: w.out.Bytes(), Strict: strict, ShortNumbers: t.numbers > 0}, true
}

// Anthropic reports false for a schema that is recursive, has a map or a value
// of any type, or exceeds the provider's limits.
func Anthropic(g *graph.Graph) (Rewrite, bool) {
	w, ok := rewrite(g, dialect{
		closes:  true,
		formats: []string{"date-time", "time", "date", "duration", "email", "hostname", "uri", "ipv4", "ipv6", "uuid"},
	})
	if !ok {
		return Rewrite{}, false
	}
	if g.NullOmits && w.tally.unions > anthropicUnions { // a schema without the nulls is better than none
		plain := *g
		plain.NullOmits = false
		return Anthropic(&plain)
	}
	isTooLarge := w.tally.optional > anthropicOptional || w.tally.unions > anthropicUnions
	if w.recursive || w.tally.open > 0 || isTooLarge {
		return Rewrite{}, false
	}
	return Rewrite{Schema: w.out.Bytes()}, true
}

// Ollama rewrites for llama.cpp's converter from schemas to grammars. It reports
// false if the grammar may not fit the buffer that Ollama gives it, since Ollama
// then cuts it short and its model runner crashes.
func Ollama(g *graph.Graph) (Rewrite, bool) {
	for _, bounds := range []bool{true, false} { // wide ranges make the longest rules
		w, ok := rewrite(g, dialect{bounds: bounds, formats: []string{"date-time", "time", "date", "uuid"}, grammar: true})
		if !ok {
			break
		}
		if w.grammarBytes() < max(32<<10, min(1<<20, 4*w.out.Len())) {
			return Rewrite{Schema: w.out.Bytes(), ShortNumbers: w.tally.numbers > 0}, true
		}
	}
	return Rewrite{}, false
}

// grammarBytes overestimates the length of llama.cpp's grammar.
func (w *writer) grammarBytes() int {
	const builtInRules = 1500
	t := w.tally
	return builtInRules + 2*w.out.Len() + t.ruleNames + 8*t.enumValues + 30*t.ranges + 24*t.excluded
}

// A dialect is what a provider takes beyond types, properties, items, enum and anyOf.
type dialect struct {
	bounds  bool // on numbers and on the length of arrays
	formats []string
	closes  bool // every object must forbid other keys
	grammar bool // the server may be llama.cpp

	nullOmits bool // the graph's
}

func rewrite(g *graph.Graph, d dialect) (*writer, bool) {
	// A vendor's own metaschema may give keywords another meaning.
	if meta := g.Source.Get("$schema"); meta != nil && !strings.Contains(meta.Text, "//json-schema.org/") {
		return nil, false
	}
	root, ok := reduce(g.Root)
	if !ok {
		return nil, false
	}
	root = simplest(root)
	if root.kind == kindAny || root.isNever() {
		return nil, false
	}
	d.nullOmits = g.NullOmits
	w := newWriter(root, d)
	w.document()
	return w, !w.failed
}

// nesting counts the objects and arrays on the longest path from s. A cycle counts once.
func nesting(s *shape, known map[*shape]int) int {
	if depth, ok := known[s]; ok {
		return depth
	}
	known[s] = 0
	depth := 0
	for _, child := range s.children() {
		depth = max(depth, nesting(child, known))
	}
	if s.kind == "object" || s.kind == "array" {
		depth++
	}
	known[s] = depth
	return depth
}
