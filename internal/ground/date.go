package ground

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

type date struct{ year, month, day int }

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

func datesIn(tokens []token) []date {
	var found []date
	for i := range tokens {
		found = append(found, numericDates(tokens, i)...)
		found = append(found, eastAsianDates(tokens, i)...)
	}
	parts := dateParts(tokens)
	for i := range parts {
		found = append(found, namedDates(parts, i)...)
	}
	return found
}

// dates gives the days of the calendar that three texts may mean: none, one, or
// one in each century for a year of two digits.
func dates(year, month, day string) []date {
	if len(year) == 2 {
		return append(dates("19"+year, month, day), dates("20"+year, month, day)...)
	}
	if len(year) != 4 || !startsWithDigit(year) || !startsWithDigit(month) || !startsWithDigit(day) {
		return nil
	}
	t, err := time.Parse("2006 1 2", year+" "+month+" "+day)
	if err != nil {
		return nil
	}
	return []date{{t.Year(), int(t.Month()), t.Day()}}
}

// numericDates reads 2025-03-14, 14/03/2025, 03/14/25, 14.3.2025 and 20250314.
func numericDates(tokens []token, i int) []date {
	a, b, c := tokens[i], at(tokens, i+1), at(tokens, i+2)
	if a.kind == numeral && len(a.text) == len("20060102") {
		return dates(a.text[:4], a.text[4:6], a.text[6:])
	}
	separator := strings.TrimSpace(b.gap)
	if !slices.Contains([]string{"-", "/", "."}, separator) || c.gap != b.gap {
		return nil
	}
	// A fourth part makes it something else, such as the address 10.1.12.25. With
	// the year in full it is a date still, as in 2025-03-14/2025-03-16.
	after := at(tokens, i+3)
	partBefore := a.gap == b.gap && startsWithDigit(at(tokens, i-1).text)
	partAfter := after.gap == b.gap && startsWithDigit(after.text)
	switch {
	case len(a.text) == 4:
		return dates(a.text, b.text, c.text)
	case len(c.text) != 4 && (partBefore || partAfter):
		return nil
	}
	found := dates(c.text, b.text, a.text)
	if found != nil && separator == "." { // those who write dots put the day first
		return found
	}
	return append(found, dates(c.text, a.text, b.text)...)
}

// eastAsianDates reads 2025年3月14日 and 2025년 3월 14일.
func eastAsianDates(tokens []token, i int) []date {
	year, month := at(tokens, i+1).text, at(tokens, i+3).text
	if year == "年" && month == "月" || year == "년" && month == "월" {
		return dates(tokens[i].text, at(tokens, i+2).text, at(tokens, i+4).text)
	}
	return nil
}

// dateParts drops the fillers, and writes a day such as "first" in digits.
func dateParts(tokens []token) []token {
	parts := make([]token, 0, len(tokens))
	for i := 0; i < len(tokens); i++ {
		part := tokens[i]
		if day, length := ordinalDay(tokens, i); length > 0 {
			part.text = strconv.Itoa(day)
			i += length - 1
		}
		if !slices.Contains(fillers, part.text) {
			parts = append(parts, part)
		}
	}
	return parts
}

// namedDates reads the dates around a month's name at parts[i].
func namedDates(parts []token, i int) []date {
	monthNumber, ok := monthNames[parts[i].text]
	if !ok {
		return nil
	}
	month := strconv.Itoa(monthNumber)
	before, next, second := at(parts, i-1), at(parts, i+1), at(parts, i+2)
	switch {
	case slices.Contains(weekdays, before.text) && at(parts, i+3).gap == ":" && at(parts, i+4).gap == ":":
		return dates(yearAfterTime(parts, i+5), month, next.text) // Fri Mar 14 10:00:00 2025
	case isYear(next) && len(before.text) <= 2 && startsWithDigit(before.text):
		found := dates(next.text, month, before.text) // 14 March 2025
		if before.gap == "-" {                        // 12-14 March 2025
			found = append(found, dates(next.text, month, at(parts, i-2).text)...)
		}
		return found
	case second.gap == "-" && len(at(parts, i+3).text) == 4: // March 12-14, 2025
		year := at(parts, i+3).text
		return append(dates(year, month, next.text), dates(year, month, second.text)...)
	case len(before.text) == 4 && startsWithDigit(before.text) && next.gap == parts[i].gap && len(second.text) != 4: // 2025-Mar-14
		return dates(before.text, month, next.text)
	case len(second.text) == 4 || isYear(second) && second.gap != "-": // March 14, 2025
		return dates(second.text, month, next.text)
	}
	return nil
}

// weekdays start a Unix timestamp. A log's line without one has no year either.
var weekdays = strings.Fields("mon tue wed thu fri sat sun")

// yearAfterTime gives the year at parts[i], or after a time zone's name there, or "".
func yearAfterTime(parts []token, i int) string {
	year := at(parts, i)
	if year.kind == word {
		year = at(parts, i+1)
	}
	if year.gap != " " || len(year.text) != 4 {
		return ""
	}
	return year.text
}

// isYear takes two digits for a year only in 14-Mar-25 or after an apostrophe,
// since "on 14 March 25 people came" gives none.
func isYear(t token) bool {
	marked := t.gap == "-" || t.gap == "/" || t.gap == "" || strings.HasSuffix(t.gap, "'")
	return startsWithDigit(t.text) && (len(t.text) == 4 || len(t.text) == 2 && marked)
}
