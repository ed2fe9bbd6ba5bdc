package ground

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A number is an exact decimal, in a form that is equal for equal values.
type number struct {
	negative bool
	digits   string // without zeros at either end; empty for zero
	exponent int
}

func newNumber(whole, fraction string) number {
	digits := strings.TrimLeft(whole+fraction, "0")
	significant := strings.TrimRight(digits, "0")
	return number{digits: significant}.shifted(len(digits) - len(significant) - len(fraction))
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
	n := newNumber(parts[2], parts[3]).shifted(exponent)
	if parts[1] == "-" {
		n = n.negated()
	}
	return n, true
}

// readings gives a numeral's values: with a decimal point, and with a decimal comma.
func readings(text string) []number {
	if allDigits(text) {
		return []number{newNumber(text, "")}
	}
	var values []number
	for _, point := range []string{".", ","} {
		whole, fraction, _ := strings.Cut(text, point)
		digits, ok := ungroup(whole)
		if ok && allDigits(fraction) {
			values = append(values, newNumber(digits, fraction))
		}
	}
	return values
}

func allDigits(text string) bool { return prefixLength(text, isDigit) == len(text) }

// ungroup removes the separators from 1,234,567, or from the Indian 12,34,567.
func ungroup(whole string) (digits string, ok bool) {
	first := prefixLength(whole, isDigit)
	if first == len(whole) {
		return whole, true
	}
	separator := whole[first : first+1]
	groups := strings.Split(whole, separator)
	last := len(groups) - 1
	size := len(groups[1])
	isIndian := size == 2 && separator == ","
	ok = (size == 3 || isIndian) && isLeadingGroup(groups[0]) && first <= size && len(groups[last]) == 3
	for _, group := range groups[1:last] {
		ok = ok && len(group) == size
	}
	digits = strings.Join(groups, "")
	return digits, ok && allDigits(digits)
}

// withoutGrouping writes 1,234.50 and 1.234,50 as 1234.50. It keeps zeros and a
// lone point, since in a text 007 is not 7, nor version 1.10 version 1.1.
func withoutGrouping(text string) string {
	if allDigits(text) {
		return text
	}
	for _, point := range []string{".", ","} {
		whole, fraction, hasPoint := strings.Cut(text, point)
		digits, ok := ungroup(whole)
		isGrouped := ok && digits != whole && allDigits(fraction)
		switch {
		case isGrouped && hasPoint:
			return digits + "." + fraction
		case isGrouped && point == ".":
			return digits
		}
	}
	return text
}

func isLeadingGroup(text string) bool {
	return text != "" && len(text) <= 3 && text[0] != '0' && allDigits(text)
}

// spacedEnd gives the end of the number that starts at tokens[start], which is
// several tokens long if spaces group its digits, as in 1 234,5.
func spacedEnd(tokens []token, start int) int {
	end := start + 1
	if tokens[start].kind != numeral || !isLeadingGroup(tokens[start].text) {
		return end
	}
	for allDigits(tokens[end-1].text) && isSpacedGroup(at(tokens, end)) {
		end++
	}
	return end
}

func isSpacedGroup(t token) bool {
	oneSpace := utf8.RuneCountInString(t.gap) == 1 && strings.ContainsAny(t.gap, " \u00a0\u2009\u202f")
	return oneSpace && t.kind == numeral && prefixLength(t.text, isDigit) == 3
}

// joinSpacedGroups marks the later groups of each number that spaces group. It
// leaves "2 150.00" apart, which is as likely a quantity and a price in a table.
func joinSpacedGroups(tokens []token) {
	for start := 0; start < len(tokens); {
		end := spacedEnd(tokens, start)
		last := tokens[end-1]
		maybeColumns := end-start == 2 && last.gap == " " && strings.Contains(last.text, ".")
		for i := start + 1; i < end && !maybeColumns; i++ {
			tokens[i].continues = true
		}
		start = end
	}
}

func numbersIn(tokens []token) []number {
	var found []number
	for start := 0; start < len(tokens); {
		values, end := inDigits(tokens, start)
		if values == nil {
			values, end = inWords(tokens, start)
		}
		if !isInCode(tokens, start, end) {
			found = append(found, signed(values, tokens, start)...)
		}
		found = append(found, cells(tokens, start)...)

		mayStandAlone := at(tokens, start+1).kind == numeral && !at(tokens, start+1).continues
		if mayStandAlone && tokens[start].kind == numeral {
			// The groups were not joined, so each is a number too.
			found = append(found, signed(readings(tokens[start].text), tokens, start)...)
			end = start + 1
		}
		start = end
	}
	return found
}

// isInCode reports whether letters touch tokens[start:end] on both sides, as in
// A123B. On one side they may be a unit or a currency: 5kg, USD100.
func isInCode(tokens []token, start, end int) bool {
	after := at(tokens, end)
	return at(tokens, start-1).kind == word && tokens[start].gap == "" && after.kind == word && after.gap == ""
}

// cells reads 5 and 100.00 in the row A,5,100.00, where the bare comma after a
// word shows that commas part values.
func cells(tokens []token, i int) []number {
	if tokens[i].kind != numeral || tokens[i].gap != "," || at(tokens, i-1).kind != word || !strings.Contains(tokens[i].text, ",") {
		return nil
	}
	var found []number
	for cell := range strings.SplitSeq(tokens[i].text, ",") {
		// A cell such as 000 is a group of digits after all.
		if !plainDecimal.MatchString(cell) {
			return nil
		}
		n, _ := parseLiteral(cell)
		found = append(found, n)
	}
	return found
}

// inDigits reads 1 234,5 or 1.5e3 or 2.5 million, and gives the index after it.
func inDigits(tokens []token, start int) (values []number, end int) {
	if tokens[start].kind != numeral {
		return nil, start + 1
	}
	end = spacedEnd(tokens, start)
	var text strings.Builder
	for _, group := range tokens[start:end] {
		text.WriteString(group.text)
	}
	values = readings(text.String())
	places, length := multiplier(tokens, end, isCurrency(at(tokens, start-1)))
	for i := range values {
		values[i] = values[i].shifted(places)
	}
	return values, end + length
}

func isCurrency(t token) bool {
	r, _ := utf8.DecodeRuneInString(t.text)
	return unicode.Is(unicode.Sc, r)
}

// scaleSuffix gives the power of ten in 5k or $5m, or zero. Outside money, 5m
// is as likely metres and 5b a flat.
func scaleSuffix(text string, isMoney bool) int {
	switch {
	case text == "k":
		return 3
	case isMoney && (text == "m" || text == "mm" || text == "mn"):
		return 6
	case isMoney && text == "b", text == "bn":
		return 9
	}
	return 0
}

// multiplier reads an exponent, a suffix or a word such as million, which is length tokens long.
func multiplier(tokens []token, start int, isMoney bool) (places, length int) {
	first := at(tokens, start)
	if places := scaleWord(first.text); places > 0 && joinsWords(first.gap) {
		return places, 1
	}
	if places := scaleSuffix(first.text, isMoney); places > 0 && first.gap == "" && !at(tokens, start+1).continues {
		return places, 1
	}
	if first.text != "e" || first.gap != "" {
		return 0, 0
	}
	length = 2
	if at(tokens, start+1).text == "+" {
		length = 3
	}
	power := at(tokens, start+length-1)
	exponent, err := strconv.ParseInt(power.gap+power.text, 10, 16)
	if err != nil {
		return 0, 0
	}
	return int(exponent), length
}

// signed applies what stands before tokens[start] to its values.
func signed(values []number, tokens []token, start int) []number {
	first := start
	if at(tokens, start-1).kind == symbol {
		first-- // a currency sign, as in -$5 and ($5)
	}
	before := at(tokens, first-1)
	inWords := (before.text == "minus" || before.text == "negative") && joinsWords(tokens[first].gap)
	negative := before.kind == minus || inWords

	var result []number
	for _, n := range values {
		switch {
		case negative:
			result = append(result, n.negated())
		case tokens[start].bracketed:
			// Accounts write a loss so, and prose an aside: "two (2) copies".
			result = append(result, n, n.negated())
		default:
			result = append(result, n)
		}
	}
	return result
}
