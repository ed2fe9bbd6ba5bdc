package mend

import (
	"context"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/middleware/internal/check"
)

// Shape returns the schema of an object with a member for each place.
func (p *Plan) Shape() *graph.Node {
	var properties []graph.Property
	var keys []string
	for _, place := range p.Places {
		// Where the text gives no value, null must be an answer even for a required
		// field. The call then fails, which is better than a second invention.
		node := place.Schema
		if place.Forbidden {
			node = &graph.Node{Types: graph.Null, Allows: graph.Null}
		} else if place.NullRemoves || place.Invented {
			node = graph.OrNull(node)
		}
		properties = append(properties, graph.Property{Name: p.Key(place), Schema: node})
		keys = append(keys, p.Key(place))
	}
	return graph.ObjectOf(properties, keys)
}

// Asked returns the paths of the places.
func (p *Plan) Asked() []string {
	paths := make([]string, len(p.Places))
	for i, place := range p.Places {
		paths[i] = place.Path
	}
	return paths
}

// Outputs returns the texts that the answer to a mend may stand for, the likeliest
// first. There are none if it cannot be read. reader is the schema of the kept value.
func (p *Plan) Outputs(ctx context.Context, reader *compiled.Parts, answer string) ([]string, error) {
	given, err := p.parse(ctx, reader, answer)
	if err != nil || given == nil {
		return nil, err
	}
	var outputs []string
	meant := p.Read(given)
	if meant.IsWhole {
		outputs = append(outputs, answer)
	}
	// If a whole value fails by something that it adds, its places may still serve.
	if meant.Merged != nil && (!meant.IsWhole || !jsontree.Equal(meant.Merged, given)) {
		outputs = append(outputs, meant.Merged.Source())
	}
	return outputs, nil
}

// parse returns the answer's one JSON value, or nil.
func (p *Plan) parse(ctx context.Context, reader *compiled.Parts, answer string) (*jsontree.Value, error) {
	plain := jsontree.Unambiguous(answer)
	if !reader.Strict && jsontree.Whole(answer, jsontree.Strict).Suspect {
		plain = nil // Only the reader knows that \frac holds no form feed.
	}
	if reader.Strict || plain != nil && plain.Kind != jsontree.String {
		return plain, nil
	}
	lenient := check.AnyObject
	if p.Value.Kind == jsontree.Array {
		lenient = check.AnyContainer
	}
	value, err := compiled.Of(lenient()).Read(ctx, answer)
	if err != nil || value != nil && value.IsContainer() {
		return value, err
	}
	// The output's own schema may tell a whole value from other JSON beside it. But
	// what does not fit that schema is only the last of several, and may be a sample.
	value, err = reader.Read(ctx, answer)
	if err != nil || value != nil && value.IsContainer() && reader.Valid(ctx, p.Root, value) {
		return value, err
	}
	return plain, nil
}
