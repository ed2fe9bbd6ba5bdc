package doubt

import (
	"slices"
	"strings"
	"unicode"

	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/validators"
)

// mostOffered bounds the words that are offered for one value.
const mostOffered = 3

// Nearest returns, for each path at which grounding found nothing, the source's words
// that the model may have rewritten, such as "8th of this month" for 2025-03-08. They are
// quoted for a prompt. A path has none if nothing that is unused resembles its value.
//
// It also returns the doubts that would be left if those words were taken.
func (a Answer) Nearest(paths []string) (offers map[string][]string, doubts []validators.Doubt) {
	offers = map[string][]string{}
	readings := a.readings()
	for _, r := range readings {
		r.offer(paths, offers)
	}
	return offers, doubtsOf(readings)
}

// offer adds to the offers, and counts what it offers as used.
func (r *reading) offer(paths []string, offers map[string][]string) {
	lost := slices.DeleteFunc(slices.Clone(r.fields), func(f *field) bool { return f.value == nil || f.isPlaced || !slices.Contains(paths, f.path) })
	if len(lost) == 0 {
		return
	}
	offer := func(f *field, mentions []mention) {
		for _, m := range mentions {
			words := quoted(r.text(m.Place))
			if len(offers[f.path]) < mostOffered && !slices.Contains(offers[f.path], words) {
				offers[f.path] = append(offers[f.path], words)
			}
			r.put(&field{column: f.column}, m.Place)
		}
	}
	for i, mentions := range r.resembling(lost) {
		offer(lost[i], mentions)
	}
	// "Next Friday" has nothing in common with the date that a model makes of it,
	// and a name that opens a sentence is no mention.
	spare := r.spare()
	for _, f := range lost {
		switch sought := f.sought(); {
		case offers[f.path] != nil:
		case sought == aName:
			offer(f, r.namesWithin(f))
		default:
			offer(f, slices.DeleteFunc(slices.Clone(spare), func(m mention) bool { return m.sort&sought&(aDate|aTime) == 0 }))
		}
	}
	r.leftOver = nil
}

// namesWithin returns the words of a field's value that the source has, unused and
// with a capital, as it has "Vesna" where the model wrote "Vesna's Bakery".
func (r *reading) namesWithin(f *field) []mention {
	const leastBytes, mostWords = len("the") + 1, 8
	isName := func(at ground.Place) bool { return isCapitalised(r.text(at)) && !r.isUsed(at) && r.isOnItsLine(f, at) }
	var names []mention
	words := wordsOf(f.value.Text)
	for _, word := range words[:min(len(words), mostWords)] {
		if len(word) < leastBytes {
			continue
		}
		places := r.find(jsontree.NewString(word))
		if i := slices.IndexFunc(places, isName); i >= 0 {
			names = append(names, mention{Place: places[i], sort: aName})
		}
	}
	return names
}

// sought is takes for a field whose value was not found. Where neither the schema nor
// a name such as "when" says that it is a date or a time, that value may.
func (f *field) sought() sort {
	if takes := f.takes(); takes != aName {
		return takes
	}
	own := &reading{source: ground.NewSource(f.value.Text)}
	for m := range own.mentions(ground.Place{End: len(f.value.Text)}, nil) {
		switch {
		case m.sort&aDate != 0:
			return aDate
		case m.sort == aTime:
			return aTime
		}
	}
	return aName
}

// resembling returns, for each field, the unused mentions that have the most in common with its value.
func (r *reading) resembling(lost []*field) [][]mention {
	best, most := make([][]mention, len(lost)), make([]int, len(lost))
	takes, parts := make([]sort, len(lost)), make([][]string, len(lost))
	for i, f := range lost {
		takes[i], parts[i] = f.sought(), partsOf(f.value.Text)
	}
	for m := range r.unused {
		own := partsOf(r.text(m.Place))
		for i, f := range lost {
			if takes[i]&m.sort == 0 || m.sort == aNumber || !r.isOnItsLine(f, m.Place) {
				continue
			}
			common := 0
			for _, part := range own {
				common += count(slices.Contains(parts[i], part))
			}
			if common > most[i] {
				best[i], most[i] = nil, common
			}
			if common > 0 && common == most[i] && len(best[i]) < mostOffered {
				best[i] = append(best[i], m)
			}
		}
	}
	return best
}

// partsOf lists what two spellings of one thing may share: their words, their numbers without
// leading zeros or endings, and their initials, by which "SF" is near "San Francisco".
func partsOf(text string) []string {
	parts := wordsOf(text)
	var initials strings.Builder
	for i, word := range parts {
		initials.WriteByte(word[0])
		if isDigit(word[0]) {
			parts[i] = strings.TrimLeft(strings.TrimRightFunc(word, unicode.IsLetter), "0")
		}
	}
	if len(parts) > 1 {
		parts = append(parts, initials.String())
	}
	return slices.DeleteFunc(parts, func(part string) bool { return part == "" })
}
