package subset

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
)

// A node is a JSON value that keeps the order of its keys and the digits of its
// numbers. Its accessors accept a nil receiver, which stands for an absent value.
type node struct {
	id     int
	kind   string // a JSON Schema type name, never "integer"
	text   string // a string's content, or another scalar's literal
	keys   []string
	values []*node // of an array, or of an object in the order of keys
	index  map[string]*node
}

func (n *node) get(key string) *node {
	if n == nil {
		return nil
	}
	return n.index[key]
}

func (n *node) is(kind string) bool { return n != nil && n.kind == kind }

func (n *node) isFalse() bool { return n.is("boolean") && n.text == "false" }

// str returns a string's content, and "" for any other value.
func (n *node) str() string {
	if !n.is("string") {
		return ""
	}
	return n.text
}

func (n *node) names() []string {
	if n == nil {
		return nil
	}
	return n.keys
}

func (n *node) children() []*node {
	if n == nil {
		return nil
	}
	return n.values
}

func (n *node) hasAny(keys ...string) bool {
	for _, key := range keys {
		if n.get(key) != nil {
			return true
		}
	}
	return false
}

type parser struct {
	tokens *json.Decoder
	count  int
}

// parse returns the document's root, and how many nodes it has.
func parse(document []byte) (*node, int, error) {
	p := parser{tokens: json.NewDecoder(bytes.NewReader(document))}
	p.tokens.UseNumber()
	root, err := p.value(0)
	if err != nil {
		return nil, 0, err
	}
	if _, err := p.tokens.Token(); !errors.Is(err, io.EOF) {
		return nil, 0, errors.New("text follows the schema")
	}
	return root, p.count, nil
}

func (p *parser) value(depth int) (*node, error) {
	if depth > maxDepth {
		return nil, errors.New("the schema nests too deeply")
	}
	token, err := p.tokens.Token()
	if err != nil {
		return nil, err
	}
	p.count++
	n := &node{id: p.count, kind: "null", text: "null"}
	switch t := token.(type) {
	case string:
		n.kind, n.text = "string", t
	case json.Number:
		n.kind, n.text = "number", t.String()
	case bool:
		n.kind, n.text = "boolean", "false"
		if t {
			n.text = "true"
		}
	case json.Delim:
		n.kind = "array"
		if t == '{' {
			n.kind, n.index = "object", map[string]*node{}
		}
		return n, p.fill(n, depth)
	}
	return n, nil
}

func (p *parser) fill(n *node, depth int) error {
	for p.tokens.More() {
		var key string
		if n.is("object") {
			token, err := p.tokens.Token()
			if err != nil {
				return err
			}
			key, _ = token.(string)
			if n.index[key] != nil {
				return errors.New("the schema repeats a key")
			}
		}
		child, err := p.value(depth + 1)
		if err != nil {
			return err
		}
		n.values = append(n.values, child)
		if n.is("object") {
			n.keys, n.index[key] = append(n.keys, key), child
		}
	}
	_, err := p.tokens.Token()
	return err
}
