package mend

import (
	"errors"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/jsontree"
)

// mayGo reports whether nothing is lost if an answer gives a place no value, by null
// or by leaving it out. A model that cannot write "1,250" as an integer is quick to
// say null, and the caller would never learn that the text gave an amount.
func (p *Plan) mayGo(place *Place) bool {
	kept := p.Value.At(place.Path)
	isBlank := kept == nil || isNull(kept) || kept.Kind == jsontree.String && kept.Text == ""
	takesNoValue := place.Schema.Allows&^graph.Null == 0
	if isBlank || takesNoValue || place.Invented {
		return true
	}
	source, err := p.source()
	if err != nil {
		// With no source, there is only the model's word to go by. An image may well show the value.
		return errors.Is(err, ground.ErrNoText)
	}
	return !source.Mentions(kept)
}
