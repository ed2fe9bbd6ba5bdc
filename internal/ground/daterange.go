package ground

import (
	"slices"
	"strconv"
	"strings"
)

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

// fillers stand between the parts of a date: "the 14th day of", "1er", "14 de marzo de".
var fillers = strings.Fields("st nd rd th the day of de del er º °")

// next passes over the fillers, as previous does.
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

var (
	// rangeWords join two days, in the languages of monthNames.
	rangeWords   = strings.Fields("to through thru until till and & bis und au et al y a e tot en do по")
	longWeekdays = strings.Fields("monday tuesday wednesday thursday friday saturday sunday")
	// After these labels a number is no day, as in "Page 2 - 14 March 2025".
	labels = strings.Fields("# no nr number page of day week room item order invoice issue part version")
)

// joinedTo gives the part that a dash or a word such as "to" joins to the front of
// this one. It gives the zero part if there is none.
func (p part) joinedTo() part {
	before := p.previous()
	if slices.Contains(weekdays, before.text) || slices.Contains(longWeekdays, before.text) {
		before = before.previous()
	}
	if before.first.kind == none {
		return part{}
	}
	if slices.Contains(rangeWords, before.text) {
		return before.previous()
	}
	// On a new line, a dash starts an item of a list.
	between, _, _ := strings.Cut(p.first.in.text[before.last.end:p.first.start], "\n")
	if !strings.ContainsAny(between, "-—~") {
		return part{}
	}
	return before
}

// appendRange appends a date, and the first day of a range that it ends. That day
// may leave out the year and the month, as in 3rd - 5th March 2025.
func appendRange(found []reading, end date, first part, last token, dayFirst bool) []reading {
	all := appendDay(found, end, first.first.start, last.end)
	if len(all) == len(found) {
		return found
	}
	month, day, from := rangeStart(first.joinedTo(), end.month, dayFirst)
	if day < 1 || month == end.month && day >= end.day {
		return all
	}
	// The day stands free, and is not the end of 10:30, A-12 or $5.
	before := from.previous()
	isFree := before.kind == none || strings.ContainsAny(from.gap(), " \t\n\u00a0(") || before.kind == character
	if !isFree || slices.Contains(labels, before.text()) && dayFirst && month == end.month {
		return all
	}
	start := date{end.year, month, day}
	if month > end.month { // 30 December - 2 January 2026
		start.year--
	}
	return appendDay(all, start, from.start, last.end)
}

// rangeStart reads a day without a year backwards from its last part, and gives
// its first token. The day is below one if there is none.
func rangeStart(p part, endMonth int, dayFirst bool) (month, day int, first token) {
	before := p.previous()
	dayText, monthText, hasDot := strings.Cut(p.text, ".")
	switch {
	case monthNames[p.text] > 0 && dayFirst: // 28 February
		return monthNames[p.text], dayOf(before.text), before.first
	case monthNames[before.text] > 0 && !dayFirst && dayOf(before.previous().text) < 0: // February 28
		return monthNames[before.text], dayOf(p.text), before.first
	case hasDot && dayFirst && strings.HasPrefix(p.last.next().gap(), "."): // 28.2.
		return dayOf(monthText), dayOf(dayText), p.first
	case p.gap == "/" && dayFirst: // 28/2
		return dayOf(p.text), dayOf(before.text), before.first
	case p.gap == "/": // 2/28
		return dayOf(before.text), dayOf(p.text), before.first
	case dayFirst && (monthNames[before.text] == 0 || p.gap != " " && p.gap != "-"): // 28, but not the year of 1 Feb 28
		return endMonth, dayOf(p.text), p.first
	}
	return 0, 0, token{}
}
