package doubt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/jsontree"
)

const (
	// lineBytes is how far apart two places may be and still count as on one line.
	lineBytes = 300
	// mostWeighed bounds the places that are compared for a field outside a list, and
	// mostBeside those on either side of a list item's anchor.
	mostWeighed, mostBeside = 1000, 4
	blockBytes              = 32
)

// A scalar is a value as a key of a map.
type scalar struct {
	kind jsontree.Kind
	text string
}

// A block is blockBytes of one text.
type block struct{ source, index int }

func inOrder(a, b ground.Place) int {
	return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Start, b.Start))
}

// find returns the places of a value, in the order of the text.
func (r *reading) find(v *jsontree.Value) []ground.Place {
	key := scalar{v.Kind, v.Text}
	places, isKnown := r.found[key]
	if !isKnown {
		places = slices.Compact(slices.SortedFunc(r.source.Find(v), inOrder))
		r.found[key] = places
	}
	return places
}

// placeAll gives each value the place that fits its field. A value that is not
// grounded gets one too if it can, since its words are then not left over.
func (r *reading) placeAll() {
	var open []*field
	for _, f := range r.fields {
		switch {
		case f.claim != nil && f.claim.Quoted != nil:
			r.put(f, *f.claim.Quoted)
		case f.value != nil && !f.isFlag() && len(r.find(f.value)) > 0:
			open = append(open, f)
		}
	}
	// What the source says only once goes first, as it has nowhere else to go.
	for _, f := range open {
		if places := r.find(f.value); len(places) == 1 {
			r.put(f, places[0])
		}
	}
	r.anchorItems(open)
	// Those that stand on their item's line go before those that must look further.
	for _, f := range open {
		if anchor := r.anchors[f.item]; anchor != nil && !f.isPlaced {
			isAway := func(at ground.Place) bool { return !r.isOnItsLine(f, at) }
			r.choose(f, slices.DeleteFunc(slices.Clone(around(r.find(f.value), anchor.place)), isAway), anchor.place)
		}
	}
	for _, f := range open {
		if anchor := r.anchors[f.item]; anchor != nil && !f.isPlaced {
			r.choose(f, around(r.find(f.value), anchor.place), anchor.place)
		}
	}
	// A field that has a label in the source goes before one that could take its place.
	for _, needsLabel := range []bool{true, false} {
		for _, f := range open {
			places := r.find(f.value)
			places = places[:min(len(places), mostWeighed)]
			if !f.isPlaced && (!needsLabel || slices.ContainsFunc(places, func(at ground.Place) bool { return r.labelled(f, at) > 0 })) {
				r.choose(f, places, ground.Place{})
			}
		}
	}
}

// anchorItems places the rarest value of each list item, a text before a number. It
// takes the first free place after the item before, since lists mostly keep the source's order.
func (r *reading) anchorItems(open []*field) {
	rarity := func(f *field) int { return 2*len(r.find(f.value)) + count(f.value.Kind != jsontree.String) }
	for _, f := range open {
		if known := r.anchors[f.item]; f.item != "" && (known == nil || rarity(f) < rarity(known)) {
			r.anchors[f.item] = f
		}
	}
	latest := map[string]ground.Place{}
	for _, f := range open {
		if r.anchors[f.item] != f {
			continue
		}
		if !f.isPlaced {
			places := around(r.find(f.value), latest[f.list])
			next := slices.IndexFunc(places, func(at ground.Place) bool { return inOrder(at, latest[f.list]) >= 0 && r.user(at, f) == nil })
			if next >= 0 {
				places = places[next : next+1]
			}
			r.choose(f, places, latest[f.list])
		}
		latest[f.list] = f.place
	}
}

// around returns the few of some places that are on either side of another.
func around(places []ground.Place, other ground.Place) []ground.Place {
	at, _ := slices.BinarySearchFunc(places, other, inOrder)
	return places[max(at-mostBeside, 0):min(at+mostBeside, len(places))]
}

// choose puts a field at the best of some places, if there is any. That is one outside an example,
// then a free one, then one after its label, then one that is no part of a date, then the nearest.
func (r *reading) choose(f *field, places []ground.Place, near ground.Place) {
	var best ground.Place
	var least []int
	for _, at := range places {
		distance := max(at.Start-near.End, near.Start-at.End)
		cost := []int{count(r.inExample(at)), count(r.user(at, f) != nil), -r.labelled(f, at), count(r.isFragment(at)), count(at.Source != near.Source), distance}
		if least == nil || slices.Compare(cost, least) < 0 {
			best, least = at, append(least[:0], cost...)
		}
	}
	if least != nil {
		r.put(f, best)
	}
}

func (r *reading) inExample(at ground.Place) bool {
	after, _ := slices.BinarySearchFunc(r.examples, at, inOrder)
	return after > 0 && r.examples[after-1].Source == at.Source && at.End <= r.examples[after-1].End
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

func (r *reading) put(f *field, at ground.Place) {
	const mostUsers = 2 * blockBytes // More would be one value over and over, and make a search of them slow.
	f.place, f.isPlaced = at, true
	r.placed++
	for i := at.Start / blockBytes; i <= at.End/blockBytes; i++ {
		if b := (block{at.Source, i}); len(r.users[b]) < mostUsers {
			r.users[b] = append(r.users[b], f)
		}
	}
}

// user returns a field that rests on some of a place, or nil. It passes over the field
// self, which may be nil, and quotations, which may well hold other values.
func (r *reading) user(at ground.Place, self *field) *field {
	for i := at.Start / blockBytes; i <= at.End/blockBytes; i++ {
		for _, f := range r.users[block{at.Source, i}] {
			if f != self && (self == nil || !f.isQuotation()) && f.place.Start < at.End && at.Start < f.place.End {
				return f
			}
		}
	}
	return nil
}

func (f *field) isQuotation() bool { return f.claim != nil && f.claim.Quoted != nil }

// isOnItsLine reports whether a place is on the line of a field's list item. Any is, if no such line is known.
func (r *reading) isOnItsLine(f *field, at ground.Place) bool {
	anchor := r.anchors[f.item]
	return anchor == nil || r.onOneLine(at, anchor.place)
}

func (r *reading) onOneLine(a, b ground.Place) bool {
	from, to := min(a.Start, b.Start), max(a.Start, b.Start)
	if a.Source != b.Source || to-from > lineBytes {
		return false
	}
	between := r.source.Given()[a.Source][from:to]
	return !strings.Contains(between, "\n") && !strings.Contains(between, "</tr>")
}

// isFragment reports whether a place is one group of digits among others, as the 3 of 2025-03-14 or of 3:15.
func (r *reading) isFragment(at ground.Place) bool {
	text := r.source.Given()[at.Source]
	joins := func(mark, digit int) bool {
		return min(mark, digit) >= 0 && max(mark, digit) < len(text) && strings.IndexByte("-/:.", text[mark]) >= 0 && isDigit(text[digit])
	}
	return joins(at.Start-1, at.Start-2) || joins(at.End, at.End+1)
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }
