package input

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/graph/field"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/text/quote"
)

const expectedKey = "expected"

// A column says what becomes of a table's cells.
type column struct {
	// path is where a cell goes in the input: under one key, or inside the expected value. It is nil for a column with no name.
	path []string
	// isShown, isTested and isComputed say what the prompt does with it.
	isShown, isTested, isComputed bool
	// types are those that the schema gives an expected value.
	types graph.Types
	// isDate means that the schema gives it the format of a date.
	isDate bool
}

func (c column) name() string { return strings.Join(c.path, ".") }

func (c column) isExpected() bool { return len(c.path) > 0 && c.path[0] == expectedKey }

func (r Reader) columns(h header) ([]column, error) {
	known := append([]string{"id"}, r.Fields.Named...)
	columns := make([]column, len(h.cells))
	for i, cell := range h.cells {
		name := strings.TrimSpace(cell)
		if at := indexOf(known, name); at >= 0 {
			name = known[at]
		}
		c := column{path: []string{name}, isShown: slices.Contains(r.Fields.Named, name), isTested: slices.Contains(r.Fields.Tested, name)}
		c.isComputed = slices.Contains(r.Fields.Computed, name)
		if first, rest, _ := strings.Cut(name, "."); strings.EqualFold(first, expectedKey) {
			var err error
			c, err = expectedColumn(r.Output, rest)
			if err != nil {
				return nil, fmt.Errorf("the column %s: %w", quote.String(name), err)
			}
		}
		overlaps := func(other column) bool {
			shared := min(len(c.path), len(other.path))
			return shared > 0 && slices.Equal(c.path[:shared], other.path[:shared])
		}
		switch {
		case !utf8.ValidString(name):
			return nil, errNotUTF8
		case name == "":
		case !slices.ContainsFunc(columns, overlaps):
			columns[i] = c
		case c.isExpected() || r.Fields.Whole || slices.Contains(known, name):
			return nil, fmt.Errorf("two columns give %s; rename one", quote.String(c.name()))
		}
	}
	return columns, nil
}

// expectedColumn follows a path such as address.city into the schema. An empty one is the whole output.
func expectedColumn(at field.Field, rest string) (column, error) {
	c := column{path: []string{expectedKey}}
	for rest != "" {
		names := at.Names()
		name, after, _ := strings.Cut(rest, ".")
		if indexOf(names, rest) >= 0 { // A property's own name may have a dot.
			name, after = rest, ""
		}
		if i := indexOf(names, name); i >= 0 {
			name = names[i]
		}
		var err error
		at, err = at.Member(name)
		if err != nil {
			return c, err
		}
		c.path, rest = append(c.path, name), after
	}
	c.types, c.isDate = at.Types(), at.HasFormat("date")
	if len(c.path) == 1 && !at.IsDescribed() {
		c.types = graph.String
	}
	return c, nil
}

// rowObject returns a row as an input, and what is wrong with it, if anything is.
func rowObject(columns []column, cells []string, separator rune) (row *jsontree.Value, fault error) {
	row = jsontree.NewObject()
	for i, c := range columns {
		cell := ""
		if i < len(cells) {
			cell = cells[i]
		} else if c.isShown {
			fault = cmp.Or(fault, fmt.Errorf("the row ends before the column %s", quote.String(c.name())))
		}
		if !utf8.ValidString(cell) {
			cell, fault = strings.ToValidUTF8(cell, "\ufffd"), errNotUTF8
		}
		// A blank cell gives no id and no expected value.
		if c.path == nil || isBlank(cell) && !c.isShown && (c.isExpected() || c.name() == "id") {
			continue
		}
		value, err := c.value(cell, separator)
		row, fault = with(row, c.path, value), cmp.Or(fault, err)
	}
	if len(cells) > len(columns) && filled(cells[len(columns):]) > 0 {
		fault = fmt.Errorf("the row has %d cells, and the header %d; put a cell that holds %q in quotes", len(cells), len(columns), separator)
	}
	return row, fault
}

func with(object *jsontree.Value, path []string, value *jsontree.Value) *jsontree.Value {
	if len(path) > 1 {
		value = with(object.Get(path[0]), path[1:], value)
	}
	return object.With(path[0], value)
}
