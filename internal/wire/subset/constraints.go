package subset

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// llama.cpp's own rule for a time allows three digits of a second or none. It
// prefers a pattern to a format, so these restore the rest of RFC 3339.
const (
	timePattern = `([01][0-9]|2[0-3]):[0-5][0-9]:([0-5][0-9]|60)([.][0-9]+)?([Zz]|[+-][0-9]{2}:[0-9]{2})`
	datePattern = `[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])`
)

// limit returns the first number that the schemas behind s give the keyword, or "".
// All of them hold, so any one is safe to send.
func (s *shape) limit(keyword string) string {
	for _, part := range s.parts {
		if literal, ok := part.Bounds[keyword]; ok {
			return literal
		}
	}
	return ""
}

// stringForm writes the format and pattern. It leaves out lengths: a decoder
// meets maxLength by ending the text mid-word, and that would pass as valid.
func (w *writer) stringForm(s *shape) {
	var format, source string
	for _, part := range s.parts {
		format = cmp.Or(format, part.Format)
		if source == "" && part.Pattern != nil {
			source = part.Pattern.Source
		}
	}
	pattern := plainPattern(source)
	if slices.Contains(w.formats, format) {
		w.member("format", quote(format))
	}
	if w.grammar && pattern == "" {
		switch format {
		case "time":
			pattern = "^" + timePattern + "$"
		case "date-time":
			pattern = "^" + datePattern + "[Tt]" + timePattern + "$"
		}
	}
	if pattern != "" {
		w.member("pattern", quote(pattern))
		w.tally.ruleNames += (w.ruleName + 4) * 2 * strings.Count(pattern, "{")
	}
}

func (w *writer) arrayBounds(s *shape) {
	// A count is 0, which is not sent, if it is absent or not spelt as an integer.
	least, _ := strconv.Atoi(s.limit("minItems"))
	most, _ := strconv.Atoi(s.limit("maxItems"))
	canCount := w.bounds && least <= maxRepeat
	if least > 0 && !canCount {
		least = 1
	}
	if least > 0 {
		w.member("minItems", strconv.Itoa(least))
	}
	if w.bounds && most >= max(least, 1) && most <= maxRepeat {
		w.member("maxItems", strconv.Itoa(most))
	}
}

// numberBounds leaves out multipleOf, which decoders test in floating point.
func (w *writer) numberBounds(s *shape) {
	if !w.bounds {
		return
	}
	lower := w.bound(s, 1, "minimum", "exclusiveMinimum")
	upper := w.bound(s, -1, "maximum", "exclusiveMaximum")
	for _, b := range []bound{lower, upper} {
		// llama.cpp's grammar for one long bound alone lacks valid integers: 8011 and up lacks 8011.
		alone := s.kind == "integer" && (lower.keyword == "" || upper.keyword == "")
		isMisread := alone && len(strings.TrimPrefix(b.literal, "-")) > 2
		if b.keyword != "" && !isMisread {
			w.member(b.keyword, b.literal)
		}
	}
	if s.kind == "integer" {
		length := max(len(lower.literal), len(upper.literal))
		w.tally.ranges += length * length
	}
}

type bound struct{ keyword, literal string }

// bound returns the first of the keywords that a server will read exactly, if
// any. sign is 1 for a lower bound and -1 for an upper one.
func (w *writer) bound(s *shape, sign float64, keywords ...string) bound {
	for _, keyword := range keywords {
		literal := s.limit(keyword)
		if literal == "" {
			continue
		}
		// Every valid answer may be longer than llama.cpp lets an integer grow.
		value, _ := strconv.ParseFloat(literal, 64) // ±Inf if out of range
		w.failed = w.failed || s.kind == "integer" && sign*value >= 1e16

		// llama.cpp reads an integer's bounds as int64, whose extremes mean "none".
		whole, err := strconv.ParseInt(literal, 10, 64)
		isExactInteger := err == nil && whole > math.MinInt64+1 && whole < math.MaxInt64
		isExactFloat := err != nil && s.kind == "number" && survivesParsing(literal)
		if isExactInteger || isExactFloat {
			return bound{keyword, literal}
		}
	}
	return bound{}
}

// survivesParsing reports whether an int64 or a float64 holds the number exactly as written.
func survivesParsing(literal string) bool {
	if _, err := strconv.ParseInt(literal, 10, 64); err == nil {
		return true
	}
	value, err := strconv.ParseFloat(literal, 64)
	held := jsontree.NewNumber(strconv.FormatFloat(value, 'e', -1, 64))
	return err == nil && jsontree.Equal(held, jsontree.NewNumber(literal))
}
