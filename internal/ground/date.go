package ground

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// monthNames holds English, German, French, Spanish, Italian, Portuguese, Dutch,
// Polish and Russian; the last two in the case that a date takes.
var monthNames = indexMonths(
	"january jan januar jänner janvier janv enero ene gennaio gen janeiro januari stycznia января",
	"february feb februar février fevrier févr fév febrero febbraio fevereiro fev februari lutego февраля",
	"march mar märz maerz mär mrz mars marzo março maart mrt marca марта",
	"april apr avril avr abril abr aprile kwietnia апреля",
	"may mai mayo maggio mag maio mei maja мая",
	"june jun juni juin junio giugno giu junho czerwca июня",
	"july jul juli juillet juil julio luglio lug julho lipca июля",
	"august aug août aout agosto ago augustus sierpnia августа",
	"september sep sept septembre septiembre setiembre settembre set setembro września сентября",
	"october oct oktober okt octobre octubre ottobre ott outubro października октября",
	"november nov novembre noviembre novembro listopada ноября",
	"december dec dezember dez décembre decembre déc diciembre dic dicembre dezembro grudnia декабря",
)

func indexMonths(months ...string) map[string]int {
	index := map[string]int{}
	for i, names := range months {
		for name := range strings.FieldsSeq(names) {
			index[name] = i + 1
		}
	}
	return index
}

// fillers stand between the parts of a date: "the 14th day of", "1er", "14 de marzo de".
var fillers = strings.Fields("st nd rd th the day of de del er º °")

// newDay gives a day of the calendar, if there is such a day.
func newDay(year, month, day string) (number, bool) {
	if len(year) != 4 || len(month) > 2 || len(day) > 2 {
		return number{}, false
	}
	y, m, d := atoi(year), atoi(month), atoi(day)
	t := time.Date(y, time.Month(m), d, 0, 0, 0, 0, time.UTC)
	if y < 0 || int(t.Month()) != m || t.Day() != d {
		return number{}, false
	}
	return number{exponent: y*10000 + m*100 + d}, true
}

// atoi gives -1 for anything but digits.
func atoi(text string) int {
	if text == "" || !allDigits(text) {
		return -1
	}
	n, _ := strconv.Atoi(text) // No part of a date is long enough to overflow.
	return n
}

// appendDays appends the days that three texts may mean: none, one, or one in
// each century for a year of two digits. They stand from start to end.
func appendDays(found []reading, year, month, day string, start, end int) []reading {
	if len(year) == 2 {
		found = appendDays(found, "19"+year, month, day, start, end)
		year = "20" + year
	}
	if n, ok := newDay(year, month, day); ok {
		found = append(found, reading{n, start, end})
	}
	return found
}

// readDates is the reader of dates.
func readDates(found []reading, t token) ([]reading, token) {
	if month, ok := monthNames[t.text()]; ok {
		return namedDates(found, partAt(t), strconv.Itoa(month)), t
	}
	if startsWithDigit(t.text()) {
		found = eastAsianDates(numericDates(found, t), t)
	}
	return found, t
}

// numericDates reads 2025-03-14, 14/03/2025, 03/14/25, 14.3.2025 and 20250314.
func numericDates(found []reading, a token) []reading {
	if text := a.text(); a.kind == numeral && len(text) == len("20060102") {
		return appendDays(found, text[:4], text[4:6], text[6:], a.start, a.end)
	}
	b := a.next()
	c := b.next()
	separator := strings.TrimSpace(b.gap())
	if !slices.Contains([]string{"-", "/", "."}, separator) || c.gap() != b.gap() {
		return found
	}
	// A fourth part makes it something else, such as the address 10.1.12.25. With
	// the year in full it is a date still, as in 2025-03-14/2025-03-16.
	partBefore := a.gap() == b.gap() && startsWithDigit(a.previous().text())
	partAfter := c.next().gap() == b.gap() && startsWithDigit(c.next().text())
	switch {
	case len(a.text()) == 4:
		return appendDays(found, a.text(), b.text(), c.text(), a.start, c.end)
	case len(c.text()) != 4 && (partBefore || partAfter):
		return found
	}
	dayFirst := appendDays(found, c.text(), b.text(), a.text(), a.start, c.end)
	if len(dayFirst) > len(found) && separator == "." { // those who write dots put the day first
		return dayFirst
	}
	return appendDays(dayFirst, c.text(), a.text(), b.text(), a.start, c.end)
}

// eastAsianDates reads 2025年3月14日 and 2025년 3월 14일.
func eastAsianDates(found []reading, year token) []reading {
	month := year.next().next()
	day := month.next().next()
	yearSign, monthSign := year.next().text(), month.next().text()
	if yearSign == "年" && monthSign == "月" || yearSign == "년" && monthSign == "월" {
		return appendDays(found, year.text(), month.text(), day.text(), year.start, day.end)
	}
	return found
}

// A part is a token of a date, with a day such as "twenty-first" in digits.
type part struct {
	first, last token
	text, gap   string
}

func partAt(t token) part {
	if day, last := ordinalDay(t); day > 0 {
		return part{t, last, strconv.Itoa(day), t.gap()}
	}
	return part{t, t, t.text(), t.gap()}
}

// next and previous pass over the fillers.
func (p part) next() part {
	t := p.last.next()
	for slices.Contains(fillers, t.text()) {
		t = t.next()
	}
	return partAt(t)
}

func (p part) previous() part {
	t := p.first.previous()
	for slices.Contains(fillers, t.text()) {
		t = t.previous()
	}
	if longer := partAt(t.previous()); longer.last == t {
		return longer
	}
	return partAt(t)
}

// namedDates reads the dates around a month's name.
func namedDates(found []reading, name part, month string) []reading {
	before, next := name.previous(), name.next()
	second := next.next()
	third := second.next()
	add := func(year, day, first, last part) {
		found = appendDays(found, year.text, month, day.text, first.first.start, last.last.end)
	}
	switch {
	case slices.Contains(weekdays, before.text) && third.gap == ":" && third.next().gap == ":":
		year := third.next().next() // Fri Mar 14 10:00:00 2025, which may name a time zone before the year
		if year.first.kind == word {
			year = year.next()
		}
		if year.gap == " " && len(year.text) == 4 {
			add(year, next, before, year)
		}
	case isYear(next) && len(before.text) <= 2 && startsWithDigit(before.text):
		add(next, before, before, next) // 14 March 2025
		if before.gap == "-" {          // 12-14 March 2025
			add(next, before.previous(), before.previous(), next)
		}
	case second.gap == "-" && len(third.text) == 4: // March 12-14, 2025
		add(third, next, name, third)
		add(third, second, name, third)
	case len(before.text) == 4 && startsWithDigit(before.text) && next.gap == name.gap && len(second.text) != 4:
		add(before, next, before, next) // 2025-Mar-14
	case len(second.text) == 4 || isYear(second) && second.gap != "-":
		add(second, next, name, second) // March 14, 2025
	}
	return found
}

// weekdays start a Unix timestamp. A log's line without one has no year either.
var weekdays = strings.Fields("mon tue wed thu fri sat sun")

// isYear takes two digits for a year only in 14-Mar-25 or after an apostrophe,
// since "on 14 March 25 people came" gives none.
func isYear(t part) bool {
	marked := t.gap == "-" || t.gap == "/" || t.gap == "" || strings.HasSuffix(t.gap, "'")
	return startsWithDigit(t.text) && (len(t.text) == 4 || len(t.text) == 2 && marked)
}
