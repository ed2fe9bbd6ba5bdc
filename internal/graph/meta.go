package graph

import (
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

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
