package results

import (
	"bufio"
	"encoding/csv"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/redraft-go/redraft/internal/graph/field"
	"github.com/redraft-go/redraft/internal/jsontree"
)

// Columns lists the fields of an output that get a column each, as the keys that lead to them.
// An object's fields have their own, to three levels. A list stays JSON in one cell.
func Columns(output field.Field) [][]string {
	const mostDepth, mostColumns = 3, 1000
	var columns [][]string
	var add func(at field.Field, path []string)
	add = func(at field.Field, path []string) {
		names := at.Names()
		if len(names) == 0 || len(path) == mostDepth || len(columns) >= mostColumns {
			columns = append(columns, path)
			return
		}
		for _, name := range names {
			member, _ := at.Member(name) // One that cannot be there has empty cells.
			add(member, append(slices.Clone(path), name))
		}
	}
	add(output, []string{})
	return columns
}

// csvStart is how the sheet begins. Without the byte order mark, Excel would not read it as UTF-8.
const csvStart = "\ufeffline,id,"

// A sheet is the results as CSV, with a row for each.
type sheet struct {
	rows    *csv.Writer
	columns [][]string
}

// newSheet writes the header. The caller flushes the file, which then reports any failed write.
func newSheet(file *bufio.Writer, columns [][]string) *sheet {
	s := &sheet{rows: csv.NewWriter(file), columns: columns} // It takes the file's buffer for its own.
	s.rows.UseCRLF = true
	before, after := []string{"line", "id"}, []string{"doubts", "correct", "review", "other"}
	var names []string
	for _, path := range s.columns {
		name := strings.Join(path, ".")
		if name == "" || slices.Contains(before, name) || slices.Contains(after, name) {
			name = strings.TrimSuffix("output."+name, ".")
		}
		names = append(names, inert(name))
	}
	_, _ = file.WriteString("\ufeff")
	_ = s.rows.Write(slices.Concat(before, names, after))
	return s
}

func (s *sheet) add(r record) error {
	row := []string{strconv.Itoa(r.Line), cell(jsontree.Unambiguous(string(r.ID)))}
	rest := jsontree.Whole(string(r.Output), jsontree.Document).Value
	for _, path := range s.columns {
		var value *jsontree.Value
		value, rest = take(rest, path)
		row = append(row, cell(value))
	}
	var doubts []string
	for _, d := range r.Doubts {
		doubts = append(doubts, strings.TrimPrefix(d.Path+": "+d.Detail, "/"))
	}
	correct := ""
	if r.Correct != nil {
		correct = strconv.FormatBool(*r.Correct)
	}
	// What has no column, such as a field that the schema does not declare, is not lost.
	return s.rows.Write(append(row, inert(strings.Join(doubts, "\n")), correct, r.Review, cell(rest)))
}

// take returns the value at a path, and what is left without it. Either is nil if there is none.
func take(v *jsontree.Value, path []string) (taken, rest *jsontree.Value) {
	switch {
	case len(path) == 0 || v == nil || v.Kind == jsontree.Null:
		return v, nil
	case v.Get(path[0]) == nil:
		return nil, v
	}
	taken, left := take(v.Get(path[0]), path[1:])
	if left != nil {
		return taken, v.With(path[0], left)
	}
	if len(v.Items) == 1 {
		return taken, nil
	}
	return taken, v.Without(path[0])
}

func cell(v *jsontree.Value) string {
	switch {
	case v == nil || v.Kind == jsontree.Null:
		return ""
	case v.Kind == jsontree.String:
		return inert(v.Text)
	case v.IsContainer():
		return inert(v.JSON())
	}
	return v.Text
}

var (
	// formulaStart matches a cell that a spreadsheet would run as a formula.
	formulaStart = regexp.MustCompile(`^(?:[\s\p{Z}]*[=+\-@＝＋－＠]|[\t\r])`)
	// formulaInside matches one after a semicolon, a tab or a line break. A spreadsheet
	// that expects semicolons starts a cell there, whatever the quotes.
	formulaInside = regexp.MustCompile(`([;\t\n]["\p{Z}]*)([=+\-@＝＋－＠])`)
)

// inert puts an apostrophe before whatever would run as a formula.
// It makes a line break of a lone CR, which encoding/csv would drop, so joining what stands around it.
func inert(text string) string {
	text = lineBreaks.Replace(formulaStart.ReplaceAllString(text, "'$0"))
	return formulaInside.ReplaceAllString(text, "$1'$2")
}

var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")
