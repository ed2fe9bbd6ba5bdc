package input

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/text/quote"
)

// A header is the row that names a table's columns.
type header struct {
	cells     []string
	separator rune
	// offset and line count the bytes and the lines above it.
	offset, line int
}

// noSeparator is for a table of one column, whose cells may hold any of the separators unquoted.
const noSeparator = '\x1f'

// separatorLine matches the first line by which some exports tell Excel their separator.
var separatorLine = regexp.MustCompile(`^"?(?i:sep)=([^"\n])"?[,;\t]*\n?$`)

func newCSV(in io.Reader, separator rune) *csv.Reader {
	rows := csv.NewReader(in)
	rows.Comma, rows.FieldsPerRecord = separator, -1
	return rows
}

func isBlank(cell string) bool { return strings.TrimSpace(cell) == "" }

func filled(cells []string) int { return len(slices.DeleteFunc(slices.Clone(cells), isBlank)) }

// findHeader returns the first row that names all the prompt's fields, by whichever separator gives it the most columns.
func (r Reader) findHeader(head []byte) (header, error) {
	const mostAbove = 100
	first, _, _ := bytes.Cut(head, []byte("\n"))
	if bytes.Contains(head, []byte{0}) {
		return header{}, errors.New("it has NUL bytes, as UTF-16 with no byte order mark does; save it as CSV UTF-8")
	}
	separators := ",;\t|"
	if declared := separatorLine.FindSubmatch(first); declared != nil {
		separators = string(declared[1])
	}
	required := slices.DeleteFunc(slices.Clone(r.Fields.Named), func(name string) bool { return slices.Contains(r.Fields.Optional, name) })
	var best header
	offset, number := 0, 0
	for line := range bytes.Lines(head) {
		// A row with one name may be a title above the header, so the search goes on for a wider one.
		if number > mostAbove || filled(best.cells) > 1 {
			break
		}
		for _, separator := range separators {
			rows := newCSV(bytes.NewReader(head[offset:]), separator)
			rows.TrimLeadingSpace = separator != '\t'
			cells, err := rows.Read()
			lacks := func(name string) bool { return indexOf(cells, name) < 0 }
			isRow := err == nil && !isBlank(strings.Trim(string(line), separators+"\n")) && !separatorLine.Match(line)
			// With no name to go by, the commas in one column of sentences would pass for a header.
			// A title is then known by the empty cells beside it, or a header by its id.
			mayReplace := len(required) > 0 || len(best.cells) != 1 || best.line == number || !lacks("id")
			isWider := cmp.Or(filled(cells)-filled(best.cells), len(cells)-len(best.cells)) > 0
			if isRow && mayReplace && isWider && !slices.ContainsFunc(required, lacks) {
				best = header{cells: cells, separator: separator, offset: offset, line: number}
			}
		}
		offset, number = offset+len(line), number+1
	}
	switch {
	case best.cells == nil && !utf8.Valid(first):
		return best, errNotUTF8
	case best.cells == nil:
		return best, fmt.Errorf("no row names the prompt's fields %q, as the header must; the file starts with %s",
			required, quote.String(quote.Clip(strings.TrimSpace(string(first)), 100)))
	case len(best.cells) == 1 && len(required) > 0:
		best.separator = noSeparator
	}
	return best, nil
}

var errNotUTF8 = errors.New("the text is not UTF-8, but perhaps Windows-1252; save the file as CSV UTF-8")

// indexOf finds a name as it is, or else in any letter case and with spaces around or in place of its underscores.
func indexOf(names []string, name string) int {
	if at := slices.Index(names, name); at >= 0 {
		return at
	}
	fold := func(s string) string {
		return jsontree.Fold(strings.Join(strings.Fields(strings.TrimPrefix(s, "\ufeff")), "_"))
	}
	return slices.IndexFunc(names, func(other string) bool { return fold(other) == fold(name) })
}

func (r Reader) eachRow(in *bounded, head []byte, visit func(Record) error) error {
	h, err := r.findHeader(head)
	if err != nil {
		return fmt.Errorf("%s: %w", r.Name, err)
	}
	columns, err := r.columns(h)
	if err != nil {
		return fmt.Errorf("%s:%d: %w", r.Name, h.line+1, err)
	}
	// A file that was typed has a space after each separator, also before a quoted cell.
	headerLine, _, _ := bytes.Cut(head[h.offset:], []byte("\n"))
	isSpaced := h.separator != '\t' && bytes.Contains(headerLine, []byte(string(h.separator)+" "))
	_, _ = in.Discard(h.offset) // These bytes are in the buffer.
	rows := newCSV(in.Reader, h.separator)
	rows.TrimLeadingSpace = isSpaced
	for isFirst := true; ; isFirst = false {
		in.startInput()
		cells, err := rows.Read()
		var broken *csv.ParseError
		switch {
		case in.isOver():
			return fmt.Errorf("%s has a row of over %d MiB, or a quote that is never closed", r.Name, mostMiB)
		case errors.Is(err, io.EOF):
			return nil
		case errors.As(err, &broken):
			// After a stray quote there is no telling where the next row starts.
			return fmt.Errorf("%s:%d: %w; put the whole cell in quotes, and double each quote inside it", r.Name, h.line+broken.StartLine, broken.Err)
		case err != nil:
			return fmt.Errorf("%s: %w", r.Name, err)
		case isFirst || filled(cells) == 0 || h.isRepeatedBy(cells):
			continue
		}
		line, _ := rows.FieldPos(0)
		fields, fault := rowObject(columns, cells, h.separator)
		record := r.record(h.line+line, fields.JSON())
		record.Fault = fault
		if err := visit(record); err != nil {
			return err
		}
	}
}

// isRepeatedBy reports whether a row is the header again, as in files that were joined.
func (h header) isRepeatedBy(cells []string) bool {
	isSame := func(a, b string) bool {
		return strings.TrimSpace(strings.TrimPrefix(a, "\ufeff")) == strings.TrimSpace(b)
	}
	return len(cells) > 1 && slices.EqualFunc(cells, h.cells, isSame)
}
