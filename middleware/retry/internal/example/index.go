// Package example finds the texts that are nearest to another by their words, with BM25.
package example

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"
)

// These are BM25's usual constants.
const saturation, lengthWeight = 1.2, 0.75

// An Index is read-only, and safe for concurrent use.
type Index struct {
	postings map[string][]posting
	size     int
}

// A posting is how much one word speaks for one text, before the word's rarity counts.
type posting struct {
	text   int32
	weight float32
}

// NewIndex indexes the texts, and keeps none of them.
func NewIndex(texts []string) *Index {
	x := &Index{postings: map[string][]posting{}, size: len(texts)}
	total := 0
	for _, text := range texts {
		total += len(text)
	}
	for i, text := range texts {
		length := float64(len(text)) * float64(len(texts)) / float64(total)
		for word, n := range counted(text) {
			weight := n * (saturation + 1) / (n + saturation*(1-lengthWeight+lengthWeight*length))
			x.postings[word] = append(x.postings[word], posting{int32(i), float32(weight)})
		}
	}
	return x
}

// Nearest lists the indexes of all the texts, the nearest to the query first, and equals in their own order.
func (x *Index) Nearest(query string) []int {
	scores, order := make([]float64, x.size), make([]int, x.size)
	// The words are sorted, since a sum of floats depends on its order, and a request must be repeatable.
	for _, word := range slices.Sorted(maps.Keys(counted(query))) {
		having := float64(len(x.postings[word]))
		rarity := math.Log(1 + (float64(x.size)-having+0.5)/(having+0.5))
		for _, p := range x.postings[word] {
			scores[p.text] += rarity * float64(p.weight)
		}
	}
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(a, b)) })
	return order
}

// counted counts a text's words in lower case. In a script without spaces, each character is one.
func counted(text string) map[string]float64 {
	counts := map[string]float64{}
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		counts[word]++
		for _, r := range word {
			if r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) {
				counts[string(r)]++
			}
		}
	}
	return counts
}
