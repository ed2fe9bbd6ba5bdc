package ground

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// monthNames holds English, German, French, Spanish, Italian, Portuguese, Dutch,
// Polish and Russian; the last two in the case that a date takes.
var monthNames = indexWords(map[int]string{
	1:  "january jan januar jänner janvier janv enero ene gennaio gen janeiro januari stycznia января",
	2:  "february feb februar février fevrier févr fév febrero febbraio fevereiro fev februari lutego февраля",
	3:  "march mar märz maerz mär mrz mars marzo março maart mrt marca марта",
	4:  "april apr avril avr abril abr aprile kwietnia апреля",
	5:  "may mai mayo maggio mag maio mei maja мая",
	6:  "june jun juni juin junio giugno giu junho czerwca июня",
	7:  "july jul juli juillet juil julio luglio lug julho lipca июля",
	8:  "august aug août aout agosto ago augustus sierpnia августа",
	9:  "september sep sept septembre septiembre setiembre settembre set setembro września сентября",
	10: "october oct oktober okt octobre octubre ottobre ott outubro października октября",
	11: "november nov novembre noviembre novembro listopada ноября",
	12: "december dec dezember dez décembre decembre déc diciembre dic dicembre dezembro grudnia декабря",
})

// indexWords gives each word the number under which it is listed.
func indexWords(lists map[int]string) map[string]int {
	index := map[string]int{}
	for n, words := range lists {
		for word := range strings.FieldsSeq(words) {
			index[word] = n
		}
	}
	return index
}

type date struct{ year, month, day int }

// number gives the date in the form in which an index keeps it.
func (d date) number() number { return number{exponent: d.year*10000 + d.month*100 + d.day} }

// atoi gives -1 for anything but digits.
func atoi(text string) int {
	if text == "" || !allDigits(text) {
		return -1
	}
	n, _ := strconv.Atoi(text) // No part of a date is long enough to overflow.
	return n
}

// appendDay appends a date that stands from start to end, if the calendar has it.
// A year of two digits may be in either century, and one near 2568 is Thailand's.
func appendDay(found []reading, d date, start, end int) []reading {
	const buddhistEra = 543
	switch {
	case d.year < 0 || d.month < 1 || d.day < 1:
		return found
	case d.year < 100:
		found = appendDay(found, date{1900 + d.year, d.month, d.day}, start, end)
		d.year += 2000
	case d.year >= 1900+buddhistEra && d.year < 2100+buddhistEra:
		found = appendDay(found, date{d.year - buddhistEra, d.month, d.day}, start, end)
	}
	t := time.Date(d.year, time.Month(d.month), d.day, 0, 0, 0, 0, time.UTC)
	if int(t.Month()) != d.month || t.Day() != d.day {
		return found
	}
	return append(found, reading{d.number(), start, end})
}

// yearOf gives the value of two or four digits, or -1.
func yearOf(text string) int {
	if len(text) == 2 || len(text) == 4 && !strings.HasPrefix(text, "00") {
		return atoi(text)
	}
	return -1
}

// dayOf gives the value of one or two digits, or -1. It serves for months too.
func dayOf(text string) int {
	if len(text) > 2 {
		return -1
	}
	return atoi(text)
}

// readDates is the reader of dates.
func readDates(found []reading, t token) ([]reading, token) {
	if startsWithDigit(t.text()) {
		return eastAsianDates(numericDates(found, t), yearOf(t.text()), t, t), t
	}
	if month, ok := monthNames[t.text()]; ok {
		return namedDates(found, partAt(t), month), t
	}
	if year, last, ok := spelledYear(t); ok {
		return eastAsianDates(found, year, t, last), last
	}
	return eraDates(found, t)
}

var dateSeparators = []string{"-", "/", "."}

// numericDates reads 2025-03-14, 14/03/2025, 03/14/25, 14.3.2025 and 20250314.
func numericDates(found []reading, a token) []reading {
	if text := a.text(); a.kind == numeral && len(text) == len("20060102") {
		return appendDay(found, date{yearOf(text[:4]), dayOf(text[4:6]), dayOf(text[6:])}, a.start, a.end)
	}
	b := a.next()
	c := b.next()
	separator := strings.TrimSpace(b.gap())
	if !slices.Contains(dateSeparators, separator) || c.gap() != b.gap() {
		return found
	}
	// A fourth part makes it something else, such as the address 10.1.12.25. With
	// the year in full it is a date still, as in 2025-03-14/2025-03-16.
	partBefore := a.gap() == b.gap() && startsWithDigit(a.previous().text())
	partAfter := c.next().gap() == b.gap() && startsWithDigit(c.next().text())
	switch {
	case len(a.text()) == 4:
		return appendDay(found, date{yearOf(a.text()), dayOf(b.text()), dayOf(c.text())}, a.start, c.end)
	case len(c.text()) != 4 && (partBefore || partAfter):
		return found
	}
	dayFirst := date{yearOf(c.text()), dayOf(b.text()), dayOf(a.text())}
	all := appendRange(found, dayFirst, partAt(a), c, true)
	if len(all) > len(found) && separator == "." { // Those who write dots put the day first.
		return all
	}
	return appendRange(all, date{dayFirst.year, dayFirst.day, dayFirst.month}, partAt(a), c, false)
}

// namedDates reads the dates around a month's name.
func namedDates(found []reading, name part, month int) []reading {
	before, next := name.previous(), name.next()
	second := next.next()
	third := second.next()
	on := func(year, day part) date { return date{yearOf(year.text), month, dayOf(day.text)} }
	rangeEnd := second
	if slices.Contains(rangeWords, second.text) {
		rangeEnd = third
	}
	switch {
	case slices.Contains(weekdays, before.text) && third.gap == ":" && third.next().gap == ":":
		year := third.next().next() // Fri Mar 14 10:00:00 2025, which may name a time zone before the year
		if year.first.kind == word {
			year = year.next()
		}
		if year.gap == " " && len(year.text) == 4 {
			return appendDay(found, on(year, next), before.first.start, year.last.end)
		}
	case dayOf(before.text) >= 0 && (isYear(next) || isBareYear(next, name, before)): // 14 March 2025
		return appendRange(found, on(next, before), before, next.last, true)
	case dayOf(rangeEnd.text) > 0 && rangeEnd.joinedTo() == next && len(rangeEnd.next().text) == 4: // March 12-14, 2025
		year := rangeEnd.next()
		found = appendDay(found, on(year, next), name.first.start, year.last.end)
		if dayOf(rangeEnd.text) > dayOf(next.text) {
			return appendDay(found, on(year, rangeEnd), name.first.start, year.last.end)
		}
	case len(before.text) == 4 && startsWithDigit(before.text) && next.gap == name.gap && len(second.text) != 4: // 2025-Mar-14
		return appendDay(found, on(before, next), before.first.start, next.last.end)
	case isYear(second) && (len(second.text) == 4 || second.gap != "-"), // March 14, 2025
		second.gap == ", " && endsField(second.last): // March 14, 25
		return appendRange(found, on(second, next), name, second.last, false)
	}
	return found
}

// weekdays start a Unix timestamp. A log's line without one has no year either.
var weekdays = strings.Fields("mon tue wed thu fri sat sun")

// isYear accepts four digits, and the two of 14-Mar-25 and of 14 March '25.
func isYear(p part) bool {
	marked := p.gap == "-" || p.gap == "/" || p.gap == "" || strings.HasSuffix(p.gap, "'")
	startsDate := p.gap == "-" && monthNames[p.next().text] > 0 && p.next().gap == " " // 28 Feb-03 Mar 2025
	return startsWithDigit(p.text) && (len(p.text) == 4 || len(p.text) == 2 && marked && !startsDate)
}

// afterDates are words that follow a date more often than a count.
var afterDates = strings.Fields("and at by for from in is on to until was with")

// isBareYear accepts the two digits of 05 Mar 25, unless what follows may make them
// a count, a price, an hour or another day, as in "on 14 March 25 people came".
func isBareYear(year, month, day part) bool {
	after := year.last.next()
	switch {
	case len(year.text) != 2 || year.first.kind != numeral || year.gap != " " && year.gap != ". ":
		return false
	case endsField(year.last):
		return true
	case !strings.HasSuffix(after.gap(), " "), len(after.text()) == 4 && after.kind == numeral:
		return false // It is 10:30, 25-year or 25%, or the day of March 12, 2025.
	case after.kind != word:
		return startsAmountAt(after)
	case monthNames[after.text()] > 0 || after.text() == "am" || after.text() == "pm":
		return false
	}
	isTerse := len(month.text) == 3 && month.text != "may" || day.text[0] == '0'
	return after.gap() != " " || isTerse && (after.isCapitalized() || slices.Contains(afterDates, after.text()))
}

// IsMonth reports whether a word in lower case names a month, in a language whose dates are found.
func IsMonth(word string) bool { return monthNames[word] > 0 }
