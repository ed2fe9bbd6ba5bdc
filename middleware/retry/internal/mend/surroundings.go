package mend

import (
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/quote"
)

// mostNeighbours is how many of an item's members are shown to tell which item it is.
const mostNeighbours = 3

// Surroundings returns a line for each list item that is or holds a place. A model
// cannot count to index 17 in its source, but it can find the line with that SKU.
func (p *Plan) Surroundings() []string {
	var lines []string
	shown := map[string]bool{}
	for _, place := range p.Places {
		for _, path := range append(Ancestors(place.Path)[1:], place.Path) {
			parent, _ := split(path)
			if shown[path] || p.Value.At(parent).Kind != jsontree.Array {
				continue
			}
			shown[path] = true
			if known := p.neighbours(path, p.Value.At(path)); known != "" {
				lines = append(lines, quote.Line(path)+" is the item with "+known+".")
			}
		}
	}
	return lines
}

// neighbours words an item's first members that did not fail, the texts before the others.
func (p *Plan) neighbours(path string, item *jsontree.Value) string {
	var texts, others []string
	for i, member := range item.Items {
		if item.Kind != jsontree.Object || member.IsContainer() || p.at[path+item.Segment(i)] != nil {
			continue
		}
		words := jsontree.NewString(member.Key).Brief() + ": " + member.Brief()
		if member.Kind == jsontree.String {
			texts = append(texts, words)
		} else {
			others = append(others, words)
		}
	}
	all := slices.Concat(texts, others)
	return strings.Join(all[:min(len(all), mostNeighbours)], ", ")
}
