package ground

import (
	"regexp"
	"slices"
	"strings"
)

// A code is an identifier such as an IBAN or a telephone number, which may be
// printed in groups. It is kept as a number whose digits are all its characters.

var (
	ungroupedCode = regexp.MustCompile(`^\+?[a-z]*\d[a-z\d]*$`)
	groupsOfFour  = regexp.MustCompile(`^\w{4}(?: \w{4})+$`)
	ibanStart     = regexp.MustCompile(`^[a-z]{2}\d\d$`)
	// dottedCode has the shapes that no amount, range, date or network address has: 123.456.789-09,
	// 12.345.678/0001-95, CHE-123.456.789, 0123.456.789 and 756.1234.5678.97. Nothing may go on from it.
	dottedCode = regexp.MustCompile(`^(\d{1,3}\.\d{3}\.\d{3}(?:/\d{4})?-[\dkx]\d?|(?:[a-z]{2,3}-|0)\d{3}\.\d{3}\.\d{3}|` +
		`\d{3,4}\.\d{3,4}\.\d{4}(?:\.\d\d)?)[.,/-]?(?:[^\w.,/-]|$)`)
	groupSpaces = []string{" ", "\u00a0", "\u2009", "\u202f", ") ", " (", ")"}
)

// A code has from as many characters as the sort code 12-34-56 to as many as a key's fingerprint.
const shortestCode, longestCode = 6, 64

// findCode yields the places at which a value that is a code stands in other
// groups, or in none. It reports whether yield wants more.
func (x *index) findCode(value *plain, yield func(Place) bool) bool {
	code := value.text
	for _, r := range value.readings(readCodes) {
		if r.start == value.tokenFrom(0).start && value.tokenFrom(r.end).kind == none {
			code = r.digits
		}
	}
	if len(code) < shortestCode || !ungroupedCode.MatchString(code) {
		return true
	}
	ungrouped := newPhrase(forValues([]string{code}), func(text string) bool { return text == code })
	if code != value.text && !x.findPhrase(ungrouped, yield) {
		return false
	}
	return x.findReading(&x.codes, readCodes, number{digits: code}, yield)
}

// startsCode reports whether some tokens are groups of four, and a further one follows them.
func startsCode(first, last token) bool {
	if last.next().gap() != " " || !groupsOfFour.MatchString(first.through(last)) {
		return false
	}
	next, _ := groupAt(last.next())
	return len(next) == 4 && strings.ContainsFunc(next, isDigit)
}

// groupAt gives the letters and digits that touch each other from a token on, and
// their last token. There is no group in an amount, a time or a date: 4.50, 10:30, 12/27.
func groupAt(t token) (group string, last token) {
	if t.kind != word && t.kind != numeral {
		return "", t
	}
	last = t
	for next := t.next(); next.start == last.end && next.continues(); next = next.next() {
		last = next
	}
	if isFigure(t.previous(), t) || isFigure(last, last.next()) || strings.ContainsAny(t.through(last), ".,'") {
		return "", last
	}
	return t.through(last), last
}

func isFigure(a, b token) bool {
	return a.kind == numeral && b.kind == numeral && (b.gap() == ":" || b.gap() == "/")
}

// A grouping is the groups of a code, as far as they have been read.
type grouping struct {
	count, length, fours          int
	latest                        string
	hasDigit, hasLetter, hasSpace bool
}

func (g *grouping) add(group string) {
	g.count, g.length, g.latest = g.count+1, g.length+len(group), group
	g.hasDigit = g.hasDigit || strings.ContainsFunc(group, isDigit)
	g.hasLetter = g.hasLetter || !allDigits(group)
	if len(group) == 4 {
		g.fours++
	}
}

// takesAfterSpace reports whether the code goes on with a group that only a space parts from it.
func (g *grouping) takesAfterSpace(group string) bool {
	// A short group ends an IBAN, whatever number follows it.
	hasEnded := g.fours > 2 && len(g.latest) < 4
	// Letters go on only with a code that has some: GB82 WEST, but not 12 GB82.
	namesBank := g.count == 1 && g.fours == 1 && len(group) == 4
	fits := startsWithDigit(group) || g.hasLetter && (namesBank || strings.ContainsFunc(group, isDigit))
	return !hasEnded && fits
}

// isCode refuses two plain numbers, and a few short ones, which are more likely a range or a table's row.
func (g *grouping) isCode(firstGroup string) bool {
	enoughGroups := g.count > 2 || g.count == 2 && (g.hasLetter || firstGroup[0] == '0')
	enoughCharacters := g.length >= 8 || g.length >= shortestCode && !g.hasSpace
	return g.hasDigit && enoughGroups && enoughCharacters && g.length <= longestCode
}

// readCodes is the reader of codes in groups. It reads all the groups or none, so
// that no part of a code is taken for the whole.
func readCodes(found []reading, first token) ([]reading, token) {
	if last, ok := dottedCodeAt(first); ok {
		return append(found, reading{number{digits: withoutSeparators(first.through(last))}, first.start, last.end}), last
	}
	var g grouping
	group, last := groupAt(first)
	if len(group) == 4 && ibanStart.MatchString(group) {
		found = appendIBAN(found, first)
	}
	for group != "" {
		g.add(group)
		gap := last.next().gap()
		afterSpace := g.hasDigit && slices.Contains(groupSpaces, gap)
		if gap != "-" && !afterSpace {
			break
		}
		next, nextLast := groupAt(last.next())
		if next == "" || afterSpace && !g.takesAfterSpace(next) {
			break
		}
		group, last, g.hasSpace = next, nextLast, g.hasSpace || afterSpace
	}
	if g.count > 2 && isInitials(first.previous()) && isInitials(last.next()) {
		g.length += len(first.previous().text()) // With letters on both sides, 12 34 56 is no table's row.
	}
	if !g.isCode(first.text()) || last.next().continues() {
		return found, last
	}

	// What stands beside the groups may belong to them, or not: +44 20 7946 0958, QQ 12 34 56 C.
	starts, ends := []token{first, first.previous()}, []token{last, last.next()}
	hasPrefix := starts[1].text() == "+" || isInitials(starts[1]) && first.gap() == " "
	if !hasPrefix {
		starts = starts[:1]
	}
	if !isInitials(ends[1]) || ends[1].gap() != " " {
		ends = ends[:1]
	}
	for _, start := range starts {
		for _, end := range ends {
			found = append(found, reading{number{digits: withoutSeparators(start.through(end))}, start.start, end.end})
		}
	}
	return found, last
}

// dottedCodeAt gives the last token of a code with dots that starts at a token.
func dottedCodeAt(first token) (last token, ok bool) {
	const longest = 24
	text, _, _ := strings.Cut(first.in.text[first.start:min(first.start+longest, len(first.in.text))], " ")
	if strings.Count(text, ".") < 2 || first.continues() { // This is far quicker than the pattern.
		return first, false
	}
	match := dottedCode.FindStringSubmatch(text)
	if match == nil {
		return first, false
	}
	for last = first; last.end < first.start+len(match[1]); {
		last = last.next()
	}
	return last, true
}

// appendIBAN reads an IBAN by its check digits, which tell where it ends even if it
// has groups of letters, goes on in the next line, or is followed by a number.
func appendIBAN(found []reading, first token) []reading {
	const shortest, longest = 15, 34
	code, last := groupAt(first)
	for len(code)%4 == 0 && len(code) < longest && strings.TrimSpace(last.next().gap()) == "" {
		var group string
		group, last = groupAt(last.next())
		if group == "" || len(group) > 4 {
			break
		}
		code += group
		if len(code) >= shortest && remainderOf(code[4:]+code[:4]) == 1 {
			return append(found, reading{number{digits: code}, first.start, last.end})
		}
	}
	return found
}

// remainderOf divides by 97 as ISO 7064 does, where a is 10 and z is 35.
func remainderOf(code string) int {
	remainder := 0
	for _, r := range code {
		if isDigit(r) {
			remainder = (remainder*10 + int(r-'0')) % 97
		} else {
			remainder = (remainder*100 + int(r-'a') + 10) % 97
		}
	}
	return remainder
}

func isInitials(t token) bool { return t.kind == word && len(t.text()) <= 2 && t.isCapitalized() }
