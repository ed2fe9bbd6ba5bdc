package ground

import (
	"slices"
	"strings"
)

// A phrase is a run of tokens to look for. One with no keys is never found.
type phrase struct {
	keys []string
	// dashed means that it ends in a hyphen that must be there, as in the grade B-.
	dashed bool
	// unspaced means that it is a code with no spaces, which stands for all of one that has them.
	unspaced bool
	// fits has the last word on a plain text whose tokens match.
	fits func(text string) bool
}

func newPhrase(p *plain, fits func(string) bool) phrase {
	wanted := phrase{fits: fits}
	if p.hasMeaning() {
		for t := range p.tokens {
			wanted.keys = append(wanted.keys, t.key())
			wanted.dashed = t.isDashed()
		}
	}
	return wanted
}

// valuePhrase ignores punctuation, except inside an email address or a URL.
func valuePhrase(p *plain) phrase {
	addresses := addressesIn(p.text)
	wanted := newPhrase(p, func(text string) bool {
		return !slices.ContainsFunc(addresses, func(a address) bool { return !strings.Contains(text, a.text) })
	})
	wanted.unspaced = ungroupedCode.MatchString(p.text)
	return wanted
}

// anchors gives the offsets at which the phrase's rarest pair of tokens may
// stand, and how many of its tokens come before that pair.
func (x *index) anchors(keys []string) (offsets []uint32, lead int) {
	if len(keys) == 1 {
		return x.lookUp(&x.words, x.listWords, hashOf(keys[0])), 0
	}
	for i := range len(keys) - 1 {
		others := x.lookUp(&x.pairs, x.listPairs, mix(hashOf(keys[i]), hashOf(keys[i+1])))
		if i == 0 || len(others) < len(offsets) {
			offsets, lead = others, i
		}
	}
	return offsets, lead
}

// findPhrase yields the places of a phrase, and reports whether yield wants more.
// Around each anchor it runs the search of Knuth, Morris and Pratt, which reads no
// token twice. So a repetitive source and phrase cannot make it quadratic.
func (x *index) findPhrase(wanted phrase, yield func(Place) bool) bool {
	keys := wanted.keys
	// fallback[i] is how much of the phrase still matches when the token after keys[i] does not.
	fallback := make([]int, len(keys))
	advance := func(matched int, key string) int {
		for matched > 0 && keys[matched] != key {
			matched = fallback[matched-1]
		}
		if keys[matched] == key {
			matched++
		}
		return matched
	}
	for i := 1; i < len(keys); i++ {
		fallback[i] = advance(fallback[i-1], keys[i])
	}

	anchors, lead := x.anchors(keys)
	starts := make([]int, len(keys)) // It is a ring of the latest tokens' offsets.
	count, readTo := 0, 0
	for _, anchor := range anchors {
		if int(anchor) < readTo {
			continue
		}
		t := x.tokenFrom(int(anchor))
		for i := 0; i < lead && t.previous().end > readTo; i++ {
			t = t.previous()
		}
		for matched := 0; t.kind != none && (matched > 0 || t.start <= int(anchor)); t = t.next() {
			starts[count%len(keys)] = t.start
			count, readTo = count+1, t.end
			matched = advance(matched, t.key())
			if matched < len(keys) {
				continue
			}
			place, ok := wanted.placeAt(x.tokenFrom(starts[count%len(keys)]), t)
			if ok && !yield(place) {
				return false
			}
			matched = fallback[matched-1]
		}
	}
	return true
}

// placeAt accepts tokens with the phrase's keys, unless they are a part of something longer.
func (wanted phrase) placeAt(first, last token) (Place, bool) {
	isWhole := !first.continues() && !last.next().continues() && (!wanted.unspaced || !startsCode(first, last))
	if !isWhole || wanted.dashed && !last.isDashed() || !wanted.fits(first.through(last)) {
		return Place{}, false
	}
	if wanted.dashed {
		last.end += len("-")
	}
	return first.in.place(first.start, last.end), true
}
