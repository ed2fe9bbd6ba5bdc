package input

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/graph/field"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/text/quote"
)

// value leaves a cell the text that it is, such as 007, unless the prompt or the schema takes it for something else.
func (c column) value(cell string, separator rune) (*jsontree.Value, error) {
	switch {
	case c.isExpected():
		return c.expectedValue(strings.TrimSpace(cell), separator)
	case !c.isTested:
		return jsontree.NewString(cell), nil
	}
	trimmed := strings.TrimSpace(cell)
	if v := literal(trimmed, separator); v != nil && !v.IsContainer() && (c.isComputed || isFalse(v)) {
		return v, nil
	}
	switch {
	case trimmed == "":
		return jsontree.NewString(""), nil // Spaces would be true in an if.
	case c.isComputed && ambiguous.MatchString(trimmed): // A comparison would take 1.234 for a fraction.
		return jsontree.NewString(cell), c.unclear(trimmed, "a fraction or a thousand; write it as in 1234 or 1.2340")
	}
	return jsontree.NewString(cell), nil
}

// isFalse reports whether an if would pass over a value. Any other is as true when it stays text, as 555 123 456 must.
func isFalse(v *jsontree.Value) bool {
	return v.Kind == jsontree.Null || v.JSON() == "false" || jsontree.Equal(v, jsontree.NewNumber("0"))
}

// expectedValue reads a cell as what the schema has in its place.
func (c column) expectedValue(cell string, separator rune) (*jsontree.Value, error) {
	mayBeText := c.types&graph.String != 0
	v := literal(cell, separator)
	if v == nil && !mayBeText {
		v = literal(plainAmount(cell), separator)
	}
	fits := v != nil && c.types&graph.TypeOf(v) != 0
	switch {
	// A null says that the field is absent, unless the field can only be a text, which may be that word.
	case cell == "null" && (c.types != graph.String || c.isDate):
		return v, nil
	// Where the schema names text among the types, 1234 is the text of a postcode.
	case fits && (!mayBeText || c.types == graph.All):
		return v, nil
	case c.isDate && plainDate(cell) == "":
		return jsontree.NewString(cell), c.unclear(cell, "one date; write it as in 2026-03-14")
	case c.isDate:
		return jsontree.NewString(plainDate(cell)), nil
	case mayBeText:
		return jsontree.NewString(cell), nil
	}
	return jsontree.NewString(cell), c.unclear(cell, field.Describe(c.types)+"; write it as JSON does, as in 1234.5, true or [1, 2]")
}

func (c column) unclear(cell, what string) error {
	return fmt.Errorf("%s is %s, which is not clearly %s", c.name(), quote.String(quote.Clip(cell, 100)), what)
}

// A spreadsheet saves a boolean in capitals, in its user's language.
var (
	trueWords  = strings.Fields("WAHR VRAI VERDADERO VERO VERDADEIRO WAAR SANT SAND SANN TOSI PRAWDA PRAVDA ИСТИНА")
	falseWords = strings.Fields("FALSCH FAUX FALSO ONWAAR FALSKT FALSK USANN EPÄTOSI FAŁSZ NEPRAVDA ЛОЖЬ")
)

// literal returns the JSON value that a cell spells, or nil if that is a text or none.
func literal(cell string, separator rune) *jsontree.Value {
	switch {
	case strings.EqualFold(cell, "true") || slices.Contains(trueWords, cell):
		cell = "true"
	case strings.EqualFold(cell, "false") || slices.Contains(falseWords, cell):
		cell = "false"
	}
	parsed := jsontree.Whole(plainNumber(cell, separator), jsontree.Document)
	if parsed.Err != nil || parsed.Value.Kind == jsontree.String {
		return nil
	}
	return parsed.Value
}

var (
	// ambiguous matches 1,234 and 1.234, each of which is a fraction in some countries and a thousand in others.
	ambiguous    = regexp.MustCompile(`^-?[1-9]\d{0,2}[.,]\d{3}$`)
	spaced       = regexp.MustCompile(`^-?[1-9]\d{0,2}([\p{Zs}'’]\d{3})+([.,]\d+)?$`)
	decimalPoint = regexp.MustCompile(`^-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$`)
	decimalComma = regexp.MustCompile(`^-?(\d+|[1-9]\d{0,2}(\.\d{3})+),\d+$`)
	currency     = regexp.MustCompile(`\p{Zs}*\p{Sc}\p{Zs}*`)
	inBrackets   = regexp.MustCompile(`^\((.+)\)$`)
)

// plainNumber spells a number as JSON does, and returns "" for one that could be two. Any other cell stays as it is.
func plainNumber(cell string, separator rune) string {
	switch {
	// Spreadsheets separate by semicolons where the point groups thousands. Elsewhere it starts a fraction.
	case ambiguous.MatchString(cell) && (separator == ';' || strings.Contains(cell, ",")):
		return ""
	case spaced.MatchString(cell):
		return strings.NewReplacer("'", "", "’", "", ",", ".").Replace(strings.Join(strings.Fields(cell), ""))
	case decimalPoint.MatchString(cell):
		return strings.ReplaceAll(cell, ",", "")
	case decimalComma.MatchString(cell):
		return strings.NewReplacer(".", "", ",", ".").Replace(cell)
	}
	return cell
}

// plainAmount takes a cell's format of money off its number, as in $5.50, 5,50 € and (5.50) for a loss.
func plainAmount(cell string) string {
	cell = currency.ReplaceAllString(strings.Replace(cell, "\u2212", "-", 1), "")
	return inBrackets.ReplaceAllString(cell, "-$1")
}

// dateLayouts are those in which spreadsheets save a date, even one that was typed as 2026-03-14.
var dateLayouts = []string{
	"2006-1-2", "2006/1/2", "2006.1.2", "2.1.2006", "2.1.06", "2-1-2006", "1-2-2006", "2/1/2006", "1/2/2006", "2/1/06", "1/2/06",
	"2-Jan-2006", "2-Jan-06", "2 Jan 2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006",
}

// plainDate spells a date as a schema does, and returns "" unless the cell is exactly one date.
func plainDate(cell string) string {
	var readings []string
	for _, layout := range dateLayouts {
		if date, err := time.Parse(layout, cell); err == nil {
			readings = append(readings, date.Format(time.DateOnly))
		}
	}
	if len(slices.Compact(readings)) != 1 {
		return ""
	}
	return readings[0]
}
