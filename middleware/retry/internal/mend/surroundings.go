package mend

import (
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/text/quote"
)

// mostNeighbours is how many of an item's members are shown to tell which item it is.
const mostNeighbours = 3

// keptBytes bounds what is shown of the root's own properties.
const keptBytes = 200

// Surroundings returns lines that tell what the places are about. There is one
// for each list item that is or holds a place: a model cannot count to index 17
// in its source, but it can find the line with that SKU. And for a property of the
// root there is one with its neighbours, so that it does not get one of their values.
func (p *Plan) Surroundings() []string {
	var lines []string
	if kept := p.keptProperties(); len(kept.Items) > 0 {
		lines = append(lines, "These values are kept: "+quote.Line(kept.JSON()))
	}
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

// keptProperties returns the first of the root's scalars that stay, if one of its properties is a place.
func (p *Plan) keptProperties() *jsontree.Value {
	kept := jsontree.NewObject()
	isProperty := func(place Place) bool { return p.Key(place) != place.Path }
	if !slices.ContainsFunc(p.Places, isProperty) {
		return kept
	}
	room := keptBytes
	for i, member := range p.Value.Items {
		size := len(member.Key) + len(member.Text) + len(`"":"",`)
		saysSomething := !member.IsContainer() && member.Text != "null"
		if saysSomething && p.at[p.Value.Segment(i)] == nil && size <= room {
			kept.Items = append(kept.Items, member)
			room -= size
		}
	}
	return kept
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
