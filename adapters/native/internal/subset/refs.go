package subset

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/redraft-go/redraft/internal/pointer"
)

// A source is a schema document with its references indexed.
type source struct {
	root *node
	// draft is 4, 6 or 7, or 2019 for anything later.
	draft int
	// bases holds the base URL of each node that has a $ref.
	bases map[*node]*url.URL
	// named holds resources and anchors by their absolute URL.
	named map[string]*node
}

// newSource reports false for a custom metaschema, which may give keywords another meaning.
func newSource(root *node) (*source, bool) {
	s := &source{root: root, draft: 2019, bases: map[*node]*url.URL{}, named: map[string]*node{}}
	meta := root.get("$schema").str()
	if meta != "" && !strings.Contains(meta, "//json-schema.org/") {
		return nil, false
	}
	for _, draft := range []int{4, 6, 7} {
		if strings.Contains(meta, "draft-0"+strconv.Itoa(draft)) {
			s.draft = draft
		}
	}
	base := &url.URL{Scheme: "mem", Path: "/schema.json"}
	s.named[base.String()] = root
	s.index(root, base)
	return s, true
}

// onlyRef reports whether n is a $ref whose sibling keywords do not count.
func (s *source) onlyRef(n *node) bool { return s.draft <= 7 && n.get("$ref").is("string") }

func (s *source) index(n *node, base *url.URL) {
	idKey := "$id"
	if s.draft == 4 {
		idKey = "id"
	}
	if id := n.get(idKey).str(); id != "" && !s.onlyRef(n) {
		if u, err := base.Parse(id); err == nil {
			base = withFragment(u, "")
			s.name(u, n)
			s.name(base, n)
		}
	}
	if anchor := n.get("$anchor").str(); anchor != "" {
		s.name(withFragment(base, anchor), n)
	}
	if n.get("$ref").is("string") {
		s.bases[n] = base
	}
	for i, child := range n.values {
		var key string
		if n.is("object") {
			key = n.keys[i]
		}
		switch key {
		case "const", "enum", "default", "examples": // data, in which "$id" names nothing
		case "properties", "patternProperties", "$defs", "definitions":
			for _, schema := range child.values {
				s.index(schema, base)
			}
		default:
			s.index(child, base)
		}
	}
}

func (s *source) name(u *url.URL, n *node) {
	if key := u.String(); s.named[key] == nil {
		s.named[key] = n
	}
}

// target returns what n's $ref points at, or nil if that is not in the document.
func (s *source) target(n *node) *node {
	base := s.bases[n]
	ref, err := url.Parse(n.get("$ref").str())
	if base == nil || err != nil {
		return nil
	}
	u := withFragment(base.ResolveReference(ref), ref.Fragment)
	if !strings.HasPrefix(u.Fragment, "/") {
		return s.named[u.String()]
	}
	at := s.named[withFragment(u, "").String()]
	for step := range strings.SplitSeq(u.Fragment[1:], "/") {
		if i, err := strconv.Atoi(step); err == nil && at.is("array") && i >= 0 && i < len(at.values) {
			at = at.values[i]
			continue
		}
		at = at.get(pointer.Unescape(step))
	}
	return at
}

func withFragment(u *url.URL, fragment string) *url.URL {
	c := *u
	c.Fragment, c.RawFragment = fragment, ""
	return &c
}
