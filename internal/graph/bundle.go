package graph

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// bundle moves what root reaches of other documents into its $defs, and points
// every $ref there. Ids go, since they would change what a pointer means.
func (c *compiler) bundle(root *jsontree.Value) *jsontree.Value {
	if len(c.documents) == 1 {
		return root
	}
	definitions := &jsontree.Value{Kind: jsontree.Object, Key: "$defs"}
	if own := root.Get("$defs"); own != nil && own.Kind == jsontree.Object {
		definitions.Items = slices.Clone(own.Items)
	}
	prefixes := map[*document]string{}
	for _, d := range c.documents[1:] {
		name := strings.TrimSuffix(path.Base(d.name), ".json")
		for definitions.Get(name) != nil {
			name += "_"
		}
		prefixes[d] = "/$defs" + jsontree.Segment(name)
		definitions.Items = append(definitions.Items, &jsontree.Value{Key: name})
	}

	var rewrite func(v *jsontree.Value) *jsontree.Value
	rewrite = func(v *jsontree.Value) *jsontree.Value {
		if target := c.targets[v]; target != nil {
			at := c.places[target]
			fragment := url.URL{Fragment: prefixes[at.document] + at.pointer}
			return &jsontree.Value{Kind: jsontree.String, Key: v.Key, Text: "#" + fragment.EscapedFragment()}
		}
		rewritten := v.Map(func(_ int, item *jsontree.Value) *jsontree.Value { return rewrite(item) })
		if _, isSchema := c.places[v]; !isSchema || v.Kind != jsontree.Object {
			return rewritten
		}
		if v == root {
			return rewritten.Without("$id", "id")
		}
		return rewritten.Without("$id", "id", "$schema")
	}

	own := len(definitions.Items) - len(prefixes)
	for i, definition := range definitions.Items {
		if i >= own {
			reached := cmp.Or(c.pruned(c.documents[1+i-own].root.root), jsontree.NewObject())
			definitions.Items[i] = rewrite(reached).WithKey(definition.Key)
		} else {
			definitions.Items[i] = rewrite(definition)
		}
	}
	return rewrite(root).Without("$defs").With("$defs", definitions)
}
