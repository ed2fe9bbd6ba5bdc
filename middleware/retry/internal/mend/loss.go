package mend

import (
	"errors"
	"slices"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/jsontree"
)

// mayGo reports whether nothing is lost if an answer gives a place no value, by null
// or by leaving it out. A model that cannot write "1,250" as an integer is quick to
// say null, and the caller would never learn that the text gave an amount.
func (p *Plan) mayGo(place *Place) bool {
	takesNoValue := place.Schema.Allows&^graph.Null == 0
	return takesNoValue || place.Invented || p.isNoLoss(p.Value.At(place.Path))
}

// isStranded reports whether a place is a misspelt key whose value would be lost with
// it, since no edit gives one under the right key.
func (p *Plan) isStranded(place *Place, edits []edit) bool {
	gives := func(e edit) bool { return e.path == place.meant && e.value != nil && !isNull(e.value) }
	return place.meant != "" && !slices.ContainsFunc(edits, gives) && !p.isNoLoss(p.Value.At(place.Path))
}

// isNoLoss reports whether a kept value, which may be nil, is blank or is not from the source.
func (p *Plan) isNoLoss(kept *jsontree.Value) bool {
	if kept == nil || isNull(kept) || kept.Kind == jsontree.String && kept.Text == "" {
		return true
	}
	source, err := p.source()
	if err != nil {
		// With no source, there is only the model's word to go by. An image may well show the value.
		return errors.Is(err, ground.ErrNoText)
	}
	return !source.Mentions(kept)
}
