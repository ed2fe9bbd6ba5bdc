package doubt

import (
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/validators"
)

// missedItems doubts each list whose items are the rows of a table, if it has left out a row.
func (r *reading) missedItems() []validators.Doubt {
	var lists []string
	rows := map[string][]ground.Place{}
	for _, f := range r.fields {
		if f.claim == nil || r.anchors[f.item] != f {
			continue
		}
		list := listOf(f.item)
		if rows[list] == nil {
			lists = append(lists, list)
		}
		rows[list] = append(rows[list], f.place)
	}
	var doubts []validators.Doubt
	for _, list := range lists {
		// An item that has no place may well be the row that seems to be left out.
		if len(rows[list]) != len(r.value.At(list).Items) {
			continue
		}
		if row, ok := r.missedRow(rows[list]); ok {
			detail := "No item has the line " + quoted(strings.TrimSpace(r.text(row))) + ", so one may be missing."
			doubts = append(doubts, validators.Doubt{Path: list, Kind: Unused, Detail: detail})
		}
	}
	return doubts
}

// missedRow returns a line among those of a list's items that no field uses, and that has as many figures as most of theirs.
func (r *reading) missedRow(items []ground.Place) (ground.Place, bool) {
	// A total may have one figure or two, so only a wider row is looked for before the first item and after the last.
	const leastItems, leastFiguresAtEdge = 2, 3
	slices.SortFunc(items, inOrder)
	first, last := items[0], items[len(items)-1]
	if len(items) < leastItems || first.Source != last.Source || last.Start-first.Start > lineBytes*len(items) {
		return ground.Place{}, false
	}
	text := r.source.Given()[first.Source]
	// The table runs from the line before the first item's to the line after the last one's.
	start := lineStart(text, max(lineStart(text, first.Start)-1, 0))
	end := lineEnd(text, min(lineEnd(text, last.Start)+1, len(text)))

	widths := map[int]int{}
	var unused []ground.Place
	for rest := items; start < end; {
		line := ground.Place{Source: first.Source, Start: start, End: lineEnd(text, start)}
		start = line.End + 1
		if len(rest) > 0 && rest[0].Start < start {
			widths[figuresIn(r.text(line))]++
		} else if !r.isUsed(line) {
			unused = append(unused, line)
		}
		for len(rest) > 0 && rest[0].Start < start {
			rest = rest[1:]
		}
	}
	missed := slices.DeleteFunc(unused, func(line ground.Place) bool {
		width, isAtEdge := figuresIn(r.text(line)), line.Start < first.Start || line.Start > last.Start
		return width == 0 || 2*widths[width] <= len(items) || isAtEdge && width < leastFiguresAtEdge
	})
	// A list that leaves out many rows was meant to choose among them.
	if len(missed) == 0 || 2*len(missed) > len(items) {
		return ground.Place{}, false
	}
	return missed[0], true
}

// lineStart and lineEnd cut a line that is too long to be a row.
func lineStart(text string, at int) int {
	from := max(at-lineBytes, 0)
	return from + strings.LastIndexByte(text[from:at], '\n') + 1
}

func lineEnd(text string, at int) int {
	line, _, _ := strings.Cut(text[at:min(at+lineBytes, len(text))], "\n")
	return at + len(line)
}

// figuresIn counts the groups of characters that have a digit, between spaces or the separators of columns.
func figuresIn(line string) int {
	n := 0
	for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(" \t|;<", r) }) {
		n += count(strings.ContainsAny(word, "0123456789"))
	}
	return n
}
