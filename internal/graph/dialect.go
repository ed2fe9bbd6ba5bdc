package graph

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/text"
)

// maxDocumentBytes bounds one schema document.
const maxDocumentBytes = 32 << 20

// The drafts, by the numbers that order them.
const (
	Draft4    = 4
	Draft6    = 6
	Draft7    = 7
	Draft2019 = 2019
	Draft2020 = 2020
)

// Parse reads a document as an editor may have saved it.
func Parse(data []byte) (*jsontree.Value, error) {
	if len(data) > maxDocumentBytes {
		return nil, fmt.Errorf("the document is over %d bytes", maxDocumentBytes)
	}
	source, err := text.Decode(data)
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(source) == "" {
		return nil, errors.New("the document is empty")
	}
	parsed := jsontree.Whole(source, jsontree.Document)
	if err := parsed.Err; err != nil {
		return nil, fmt.Errorf("%s: expected %s, near %q", err.Position(source), err.Expected, err.Nearby(source))
	}
	if len(parsed.Conflicts) > 0 {
		return nil, fmt.Errorf("#%s: the key appears twice with different values", parsed.Conflicts[0].Path)
	}
	return parsed.Value, nil
}

// drafts holds the folder of each draft's metaschema at json-schema.org.
var drafts = map[string]int{
	"draft-03/": Draft4, "draft-04/": Draft4, "draft-05/": Draft4, "draft-06/": Draft6, "draft-07/": Draft7,
	"draft/2019-09/": Draft2019, "draft/2020-12/": Draft2020,
}

// draftOf returns the draft that a metaschema's URI names, or zero.
func draftOf(uri string) int {
	_, name, _ := strings.Cut(uri, "json-schema.org/")
	for folder, draft := range drafts {
		if strings.HasPrefix(name, folder) {
			return draft
		}
	}
	return 0
}

// A dialect is the draft of a resource, less the vocabularies that its
// metaschema leaves out.
type dialect struct {
	draft        int
	noValidation bool
	noApplicator bool
}

func (c *compiler) dialectOf(schema *jsontree.Value, inherited dialect) dialect {
	named := schema.Get("$schema")
	if named == nil || named.Kind != jsontree.String {
		return inherited
	}
	if draft := draftOf(named.Text); draft != 0 {
		return dialect{draft: draft}
	}
	uri, _, _ := strings.Cut(named.Text, "#")
	meta, err := c.fetch(uri)
	if err != nil {
		return inherited // A vendor's own metaschema says nothing that we can use.
	}
	d := inherited
	if base := meta.Get("$schema"); base != nil && draftOf(base.Text) != 0 {
		d = dialect{draft: draftOf(base.Text)}
	}
	if vocabularies := meta.Get("$vocabulary"); vocabularies != nil {
		d.noValidation, d.noApplicator = true, true
		for _, v := range vocabularies.Items {
			d.noValidation = d.noValidation && !strings.HasSuffix(v.Key, "/vocab/validation")
			d.noApplicator = d.noApplicator && !strings.HasSuffix(v.Key, "/vocab/applicator")
		}
	}
	return d
}

// resolveURI resolves a reference that has no fragment. What is no URI stays
// as it is, and can still be matched as a name.
func resolveURI(base, reference string) string {
	from, baseErr := url.Parse(base)
	to, err := url.Parse(reference)
	if baseErr != nil || err != nil {
		return reference
	}
	if from.Opaque != "" && !to.IsAbs() { // A base such as urn:x has no path to be relative to.
		return reference
	}
	return from.ResolveReference(to).String()
}

// metaschema returns the draft's metaschema, or the part of it, that a
// reference names, or nil.
func metaschema(reference string) *jsonschema.Schema {
	uri, fragment, _ := strings.Cut(reference, "#")
	if !strings.Contains(uri, "://json-schema.org/") {
		return nil
	}
	c := jsonschema.NewCompiler()
	c.LoadURL = func(string) (io.ReadCloser, error) { return nil, errors.ErrUnsupported }
	root, err := c.Compile(uri)
	if err != nil {
		return nil
	}
	// v5 cannot look up a part of a built-in metaschema, but each knows its place.
	seen := map[*jsonschema.Schema]bool{nil: true}
	for todo := []*jsonschema.Schema{root}; len(todo) > 0; todo = todo[1:] {
		s := todo[0]
		if seen[s] {
			continue
		}
		seen[s] = true
		if fragment == "" || fragment == "/" || strings.HasSuffix(s.Location, "#"+fragment) {
			return s
		}
		items, _ := s.Items.(*jsonschema.Schema)
		todo = append(slices.AppendSeq(todo, maps.Values(s.Properties)), s.Ref, items, s.Items2020)
		todo = append(append(todo, s.AllOf...), s.AnyOf...)
	}
	return nil
}
