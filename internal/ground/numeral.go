package ground

import (
	"regexp"
	"strconv"
	"strings"
)

// A number is an exact decimal. An index keeps dates and codes in this form too.
type number struct {
	negative bool
	// digits has no zeros at either end, and is empty for zero. It keeps the text's
	// separators, so that reading a number copies nothing.
	digits   string
	exponent int
}

// newNumber reads a numeral, of whose digits the last few are decimals.
func newNumber(text string, decimals int) number {
	digits := strings.TrimLeft(text, "0.,'")
	significant := strings.TrimRight(digits, "0.,'")
	zeros := strings.Count(digits[len(significant):], "0")
	return number{digits: significant}.shifted(zeros - decimals)
}

func wholeNumber(n int64) number { return newNumber(strconv.FormatInt(n, 10), 0) }

func (n number) hash() uint32 {
	if n.negative {
		return ^n.negated().hash()
	}
	return mix(hashOf(n.digits), uint32(n.exponent))
}

func (n number) equal(other number) bool {
	return n.negative == other.negative && n.exponent == other.exponent && withoutSeparators(n.digits) == withoutSeparators(other.digits)
}

// withoutSeparators leaves the letters and digits of a numeral or a code, and a code's plus sign.
func withoutSeparators(text string) string {
	return strings.Map(func(r rune) rune {
		if kindOf(r) == none {
			return -1
		}
		return r
	}, text)
}

// shifted multiplies by a power of ten.
func (n number) shifted(places int) number {
	if n.digits != "" {
		n.exponent += places
	}
	return n
}

func (n number) negated() number {
	n.negative = !n.negative && n.digits != ""
	return n
}

var jsonNumber = regexp.MustCompile(`^(-?)(\d+)(?:\.(\d+))?(?:[eE]([+-]?\d{1,9}))?$`)

func parseLiteral(literal string) (number, bool) {
	parts := jsonNumber.FindStringSubmatch(literal)
	if parts == nil {
		return number{}, false
	}
	exponent, _ := strconv.Atoi(parts[4]) // zero if there is none
	n := newNumber(parts[2]+parts[3], len(parts[3])).shifted(exponent)
	if parts[1] == "-" {
		n = n.negated()
	}
	return n, true
}

// decimalMarks are what may stand before a numeral's decimals.
var decimalMarks = []string{".", ","}

// parseNumeral gives the value of a numeral in which point is the decimal mark.
func parseNumeral(text, point string) (number, bool) {
	whole, fraction, _ := strings.Cut(text, point)
	if !allDigits(fraction) || !allDigits(whole) && !isGrouped(whole) {
		return number{}, false
	}
	return newNumber(text, len(fraction)), true
}

func isNumber(text string) bool {
	_, withPoint := parseNumeral(text, ".")
	_, withComma := parseNumeral(text, ",")
	return withPoint || withComma
}

func allDigits(text string) bool { return prefixLength(text, isDigit) == len(text) }

// isGrouped accepts 1,234,567 and the Indian 12,34,567.
func isGrouped(whole string) bool {
	first := prefixLength(whole, isDigit)
	if first == len(whole) {
		return false
	}
	separator, rest := whole[first:first+1], whole[first+1:]
	size := prefixLength(rest, isDigit)
	isIndian := size == 2 && separator == ","
	ok := (size == 3 || isIndian) && isLeadingGroup(whole[:first]) && first <= size
	for ok && len(rest) > 3 {
		var group string
		group, rest, _ = strings.Cut(rest, separator)
		ok = len(group) == size && allDigits(group)
	}
	return ok && len(rest) == 3 && allDigits(rest)
}

func isLeadingGroup(text string) bool {
	return text != "" && len(text) <= 3 && text[0] != '0' && allDigits(text)
}

// withoutGrouping writes 1,234.50 and 1.234,50 as 1234.50. It keeps zeros and a
// lone point, since in a text 007 is not 7, nor version 1.10 version 1.1.
func withoutGrouping(text string) string {
	for _, point := range decimalMarks {
		whole, fraction, hasPoint := strings.Cut(text, point)
		hasGroups := isGrouped(whole) && allDigits(fraction)
		switch {
		case hasGroups && hasPoint:
			return withoutSeparators(whole) + "." + fraction
		case hasGroups && point == ".":
			return withoutSeparators(whole)
		}
	}
	return text
}
