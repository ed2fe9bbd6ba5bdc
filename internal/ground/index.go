package ground

import (
	"iter"
	"slices"
	"sync"
)

// An index tells at which tokens of a plain text something may stand.
type index struct {
	*plain
	words, pairs, numbers, dates, codes table
	broken                              brokenWords
}

// views holds the indexes of one kind of search. The first is of the texts as they
// stand, in which a tag's attributes and both halves of well-\nknown are words. The
// second is of what a reader sees. It is built only if a search gets that far, and
// is nil if it would be the same.
type views struct{ first, second func() *index }

func newViews(texts []string, read func([]string) *plain, decoders ...func(string) string) views {
	first := sync.OnceValue(func() *index { return &index{plain: read(decodeAll(texts, decoders...))} })
	second := sync.OnceValue(func() *index {
		broken := brokenWords{}
		seen := decodeAll(first().decoded, decodeHTML, broken.joinLines)
		if slices.Equal(seen, first().decoded) {
			return nil
		}
		return &index{plain: read(seen), broken: broken}
	})
	return views{first, second}
}

func (v views) all(yield func(*index) bool) {
	if yield(v.first()) && v.second() != nil {
		yield(v.second())
	}
}

// asWanted decodes a value as the texts of this index were decoded.
func (x *index) asWanted(value string) []string {
	return []string{x.broken.joinLike(withoutControls.Replace(value))}
}

// A table lists offsets by a hash of what stands there. It keeps no keys, so an
// offset costs four bytes, and whoever looks one up must check it against the text.
type table struct {
	built   sync.Once
	bounds  []uint32 // The offsets of bucket i are offsets[bounds[i]:bounds[i+1]].
	offsets []uint32
}

// A filer puts an offset into a table.
type filer func(hash uint32, offset int)

// lookUp gives offsets in the order of the text. The first call builds the table,
// by having list file all that belongs in it.
func (x *index) lookUp(t *table, list func(filer), hash uint32) []uint32 {
	const bytesPerBucket = 192
	buckets := uint32(len(x.text)/bytesPerBucket + 1)
	t.built.Do(func() {
		// The first pass only measures the buckets, so that no room is wasted.
		t.bounds = make([]uint32, buckets+2)
		list(func(hash uint32, _ int) { t.bounds[hash%buckets+2]++ })
		for i := 1; i < len(t.bounds); i++ {
			t.bounds[i] += t.bounds[i-1]
		}
		// Filling bucket i moves bounds[i+1] from its start to its end.
		t.offsets = make([]uint32, t.bounds[buckets+1])
		list(func(hash uint32, offset int) {
			t.offsets[t.bounds[hash%buckets+1]] = uint32(offset)
			t.bounds[hash%buckets+1]++
		})
	})
	return t.offsets[t.bounds[hash%buckets]:t.bounds[hash%buckets+1]]
}

// hashOf is FNV-1a. It passes over the separators of digits, so that the spellings
// of a numeral share a hash. A collision costs time, and never changes a result.
func hashOf(text string) uint32 {
	hash := uint32(2166136261)
	for _, b := range []byte(text) {
		if b != '.' && b != ',' && b != '\'' {
			hash = mix(hash, uint32(b))
		}
	}
	return hash
}

func mix(hash, more uint32) uint32 { return (hash*16777619 ^ more) * 16777619 }

func (p *plain) listWords(file filer) {
	for t := range p.tokens {
		file(hashOf(t.text()), t.start)
	}
}

func (p *plain) listPairs(file filer) {
	previousStart, previousHash := -1, uint32(0)
	for t := range p.tokens {
		hash := hashOf(t.text())
		if previousStart >= 0 {
			file(mix(previousHash, hash), previousStart)
		}
		previousStart, previousHash = t.start, hash
	}
}

// A reading is a number, a date or a code that the plain text from start to end may mean.
type reading struct {
	number
	start, end int
}

// A reader appends the readings at a token. It also gives the last token that it
// used up, so that "twenty five" is not read again from "five".
type reader func(found []reading, t token) (all []reading, last token)

// readings yields each with the offset of the token at which it was read.
func (p *plain) readings(read reader) iter.Seq2[int, reading] {
	return func(yield func(int, reading) bool) {
		var found []reading
		var last token
		for t := p.tokenFrom(0); t.kind != none; t = p.tokenFrom(last.end) {
			found, last = read(found[:0], t)
			for _, r := range found {
				if !yield(t.start, r) {
					return
				}
			}
		}
	}
}

// findReading yields the places of a number, date or code, and reports whether yield
// wants more. The table is that of the reader.
func (x *index) findReading(in *table, read reader, wanted number, yield func(Place) bool) bool {
	list := func(file filer) {
		for offset, r := range x.readings(read) {
			file(r.hash(), offset)
		}
	}
	var found []reading
	offsets := x.lookUp(in, list, wanted.hash())
	for i, offset := range offsets {
		if i > 0 && offset == offsets[i-1] { // two readings of one token share a bucket
			continue
		}
		found, _ = read(found[:0], x.tokenFrom(int(offset)))
		for _, r := range found {
			if r.equal(wanted) && !yield(x.place(r.start, r.end)) {
				return false
			}
		}
	}
	return true
}
