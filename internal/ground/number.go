package ground

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// lastGroup gives the last token of the number that starts at t, which is several
// tokens long if spaces group its digits, as in 1 234,5.
func lastGroup(t token) token {
	if t.kind == numeral && isLeadingGroup(t.text()) {
		for allDigits(t.text()) && isSpacedGroup(t.next()) {
			t = t.next()
		}
	}
	return t
}

func isSpacedGroup(t token) bool {
	oneSpace := utf8.RuneCountInString(t.gap()) == 1 && strings.ContainsAny(t.gap(), " \u00a0\u2009\u202f")
	return t.kind == numeral && oneSpace && prefixLength(t.text(), isDigit) == 3
}

// joinSpacedGroups marks the later groups of each number that spaces group. It
// leaves "2 150.00" apart, which is as likely a quantity and a price in a table.
func (p *plain) joinSpacedGroups() {
	for t := p.tokenFrom(0); t.kind != none; {
		last := lastGroup(t)
		maybeColumns := last != t && t.next() == last && last.gap() == " " && strings.Contains(last.text(), ".")
		for t.end < last.end && !maybeColumns {
			t = t.next()
			p.marks.add(t.start, continued)
		}
		t = p.tokenFrom(last.end)
	}
}

// readNumbers is the reader of numbers.
func readNumbers(found []reading, t token) ([]reading, token) {
	if t.kind == character {
		// One character alone is as often a part of a word, as in 一般 and 十分. And
		// after one of these, the number is only the end of one: 三点五万, 数十万.
		const leadIns = "〇一二三四五六七八九点數数几幾"
		if n, last := inCharacters(t); last.end > t.end && (t.gap() != "" || !strings.ContainsAny(t.previous().text(), leadIns)) {
			return appendSigned(found, wholeNumber(n), t, last), last
		}
		return found, t
	}
	if t.kind != numeral {
		n, last, ok := inWords(t)
		if ok && !isInCode(t, last) {
			found = appendSigned(found, n, t, last)
		}
		return found, last
	}

	group := lastGroup(t)
	text := t.text()
	if group != t {
		text = withoutSeparators(t.through(group.previous())) + group.text()
	}
	places, last := multiplier(group, isCurrency(t.previous()))
	if n, end := inCharacters(t); end.end > last.end && last.kind == character { // 1億2000万
		return appendSigned(found, wholeNumber(n), t, end), end
	}
	if mayBeUnit(group.next(), last) && !isInCode(t, group) {
		found = appendNumeral(found, text, 0, t, group)
	}
	if !isNumber(text) {
		last = t
	} else if !isInCode(t, last) {
		found = appendNumeral(found, text, places, t, last)
	}
	found = appendCells(found, t)
	if next := t.next(); next.kind == numeral && !next.continues() {
		// The groups were not joined, so each is a number too.
		return appendNumeral(found, t.text(), 0, t, t), t
	}
	return found, last
}

// appendNumeral reads a numeral with a decimal point and with a decimal comma,
// times a power of ten. A number of JSON has only the first reading.
func appendNumeral(found []reading, text string, places int, first, last token) []reading {
	isLiteral := strings.HasSuffix(strings.TrimSuffix(first.in.text[:first.start], "-"), literalWall)
	for _, point := range decimalMarks {
		if n, ok := parseNumeral(text, point); ok {
			found = appendSigned(found, n.shifted(places), first, last)
		}
		if isLiteral || allDigits(text) {
			break
		}
	}
	return found
}

// isInCode reports whether letters touch the tokens on both sides, as in A123B.
// On one side they may be a unit or a currency: 5kg, USD100.
func isInCode(first, last token) bool {
	before, after := first.previous(), last.next()
	return before.kind == word && before.end == first.start && after.kind == word && after.start == last.end
}

// appendCells reads 5 and 100.00 in the row A,5,100.00, where the bare comma after a
// word shows that commas part values.
func appendCells(found []reading, t token) []reading {
	if t.gap() != "," || t.previous().kind != word || !strings.Contains(t.text(), ",") {
		return found
	}
	withCells, start := found, t.start
	for cell := range strings.SplitSeq(t.text(), ",") {
		// A cell such as 000 is a group of digits after all.
		if !plainDecimal.MatchString(cell) {
			return found
		}
		n, _ := parseNumeral(cell, ".")
		withCells = append(withCells, reading{n, start, start + len(cell)})
		start += len(cell) + len(",")
	}
	return withCells
}

// startsAmountAt accepts 5 and $5.
func startsAmountAt(t token) bool { return t.kind != none && startsAmount(t.in.text[t.start:]) }

func isCurrency(t token) bool {
	r, _ := utf8.DecodeRuneInString(t.text())
	return t.kind == symbol && unicode.Is(unicode.Sc, r)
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

// otherScales has the scale words of other widely written languages, but
// for those with two meanings, such as "mil" and "billón".
var otherScales = indexWords(map[int]string{
	3: "tausend tsd duizend tys тыс тысяч тысячи ألف آلاف हज़ार हजार ribu nghìn",
	5: "lakh lakhs lacs लाख",
	6: "millions millionen mio mln millón millones milione milioni milhão milhões miljoen млн миллион миллиона миллионов " +
		"milyon مليون ملايين juta triệu",
	7: "crore crores करोड़",
	9: "billions bn milliard milliards milliarde milliarden mrd miliardi bilhões miljard mld млрд " +
		"миллиард миллиарда миллиардов milyar مليار miliar tỷ",
})

// scaleOf gives the power of ten by which a token multiplies the one before it, or zero.
func scaleOf(t token) int {
	switch {
	case t.kind == word && joinsWords(t.gap()):
		return max(scaleWord(t.text()), otherScales[t.text()])
	case t.kind == character && (t.gap() == "" || t.gap() == " "):
		return scaleCharacters[t.text()]
	}
	return 0
}

// mayBeUnit reports whether the number before some scales counts on its own too.
// Accounts are kept in lakh or Mio., 3千克 is 3 kg, 제3조 is Article 3, and after a space
// any such character may start a word.
func mayBeUnit(first, last token) bool {
	if first.kind == character && last.kind == character {
		isMoney := strings.ContainsAny(last.next().text(), "円元원")
		return first.gap() != "" || !isMoney && !strings.ContainsAny(first.through(last), "万萬만億亿억")
	}
	isSuffix := first.text() == "bn" && first.gap() == ""
	return otherScales[first.text()] > 0 && last.end >= first.end && !isSuffix
}

// multiplier reads an exponent, a suffix or a word such as million after a
// numeral. It gives its power of ten and its last token, or else the numeral.
func multiplier(digits token, isMoney bool) (places int, last token) {
	first := digits.next()
	if places := scaleSuffix(first.text(), isMoney); places > 0 && first.gap() == "" && !first.next().continues() {
		return places, first
	}
	// Scales that rise multiply each other: 2 hundred thousand, 3千万.
	for last = digits; scaleOf(last.next()) > scaleOf(last); last = last.next() {
		places += scaleOf(last.next())
	}
	if places > 0 {
		return places, last
	}
	if first.text() != "e" || first.gap() != "" {
		return 0, digits
	}
	power := first.next()
	if power.text() == "+" {
		power = power.next()
	}
	exponent, err := strconv.ParseInt(power.gap()+power.text(), 10, 16)
	if err != nil {
		return 0, digits
	}
	return int(exponent), power
}

// appendSigned gives a number the sign that stands around its tokens.
func appendSigned(found []reading, n number, first, last token) []reading {
	amount := first
	if first.previous().kind == symbol {
		amount = first.previous() // a currency sign, as in -$5 and ($5)
	}
	before := amount.previous()
	inWords := (before.text() == "minus" || before.text() == "negative") && joinsWords(amount.gap())
	if before.kind == minus || inWords {
		return append(found, reading{n.negated(), before.start, last.end})
	}
	if !isCurrency(amount) || len(first.gap()) > len(" ") {
		amount = first
	}
	if sign := amount.previous(); sign.kind == symbol && slices.Contains([]string{"△", "△ ", "▲"}, sign.text()+amount.gap()) {
		// Japanese accounts write a minus so. Elsewhere a triangle marks a rise, or an item of a list.
		found = append(found, reading{n.negated(), sign.start, last.end})
	}
	unsigned := reading{n, first.start, last.end}
	if last.kind == word {
		unsigned.start = amount.start // Without its sign, $5m would not say five million.
	}
	if start, end, ok := parentheses(first); ok {
		// Accounts write a loss so, and prose an aside: "two (2) copies".
		found = append(found, reading{n.negated(), start, max(end, last.end)})
	}
	if end, ok := debitMark(amount, last); ok {
		// A debit or a discount is as rightly given without its sign.
		found = append(found, reading{n.negated(), amount.start, end})
	}
	return append(found, unsigned)
}

// debitMark gives the end of the sign in 1,234.50- or in 45.00 DR, given the first
// and last tokens of the amount.
func debitMark(first, last token) (end int, ok bool) {
	after := last.next()
	isCurrencyCode := len(after.text()) == len("EUR") && after.isCapitalized() && !allDigits(last.text())
	if (isCurrency(after) || isCurrencyCode) && after.next().text() == "dr" && !isColumnGap(after.gap()) {
		after = after.next() // 45.00 EUR DR
	}
	if after.text() == "dr" && strings.Trim(after.gap(), " \t\u00a0") == "" {
		mayBeTitle := after.next().isCapitalized() || !after.isCapitalized() // 45.00 Dr Lee, at 3 dr lee
		return after.end, endsField(after) || !mayBeTitle
	}
	rest, hasHyphen := strings.CutPrefix(last.in.text[last.end:], "-")
	if !hasHyphen || last.kind != numeral || strings.HasPrefix(rest, "-") || after.start == last.end+len("-") {
		return 0, false
	}
	// A plain number with a hyphen mostly goes on: "a 3-\nyear term", "1- Open the lid".
	decimals := len(last.text()) - 1 - strings.LastIndexAny(last.text(), ".,")
	isMoney := isCurrency(first) || !allDigits(last.text()) && decimals >= 2
	inColumn := first.previous().kind != none && isColumnGap(first.gap()) && !strings.Contains(first.gap(), "\n")
	startsRange := after.gap() == "- " && (startsAmountAt(after) || slices.Contains(rangeWords, after.text()))
	return last.end + len("-"), isMoney && !startsRange || inColumn && endsField(last)
}

// parentheses spans those of (5), ($5), $(5) and (1 234,50 €), given the first numeral.
func parentheses(t token) (start, end int, ok bool) {
	isFiller := func(r rune) bool { return unicode.In(r, unicode.Sc, unicode.Zs) }
	before := strings.TrimRightFunc(t.in.text[:t.start], isFiller)
	if t.kind != numeral || !strings.HasSuffix(before, "(") {
		return 0, 0, false
	}
	inAmount := func(r rune) bool { return isDigit(r) || isFiller(r) || strings.ContainsRune(".,'%", r) }
	end = t.start + prefixLength(t.in.text[t.start:], inAmount)
	return len(before) - len("("), end + len(")"), strings.HasPrefix(t.in.text[end:], ")")
}
