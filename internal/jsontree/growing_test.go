package jsontree_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// isStartOf reports whether a growing value says nothing that the whole does not.
func isStartOf(g jsontree.Growing, part, whole *jsontree.Value) bool {
	switch {
	case whole == nil || part.Kind != whole.Kind || part.Key != whole.Key || len(part.Items) > len(whole.Items):
		return false
	case !g.IsOpen(part):
		return jsontree.Equal(part, whole)
	case part.Kind == jsontree.String:
		return strings.HasPrefix(whole.Text, part.Text)
	}
	for i, item := range part.Items {
		if !isStartOf(g, item, whole.Items[i]) {
			return false
		}
	}
	return true
}

var mayBeTeX = regexp.MustCompile(`\\[bfnrt][A-Za-z]`)

func FuzzGrow(f *testing.F) {
	f.Add(`{"a": -12.5e3, "b": [true, null, 1250, {"c": []}], "d": "é😀\u00e9\ud83d\ude00\\u12\\\n\""}`)
	f.Add(`[[1,2],["x"],{}]`)
	f.Add("{a: 'it\\'s', /* b */ c: [True,], // d\n}")
	f.Fuzz(func(t *testing.T, text string) {
		text = text[:min(len(text), 300)]
		whole := jsontree.Prefix(text, 0, jsontree.Strict).Value
		// What such an escape was meant as depends on the text after it.
		isPlain := whole != nil && whole.IsContainer() && !mayBeTeX.MatchString(text)
		for end := range len(text) + 1 {
			g := jsontree.Grow(text[:end])
			if !isPlain || end == 0 {
				continue
			}
			if g.Value == nil || !isStartOf(g, g.Value, whole) {
				t.Fatalf("%q gives %+v", text[:end], g.Value)
			}
		}
	})
}
