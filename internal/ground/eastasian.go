package ground

import (
	"math"
	"regexp"
	"slices"
	"strings"
)

var (
	hanDigits = indexWords(map[int]string{0: "零 〇", 1: "一", 2: "二 两", 3: "三", 4: "四", 5: "五", 6: "六", 7: "七", 8: "八", 9: "九"})
	// scaleCharacters gives the power of ten that a Chinese, Japanese or Korean character names.
	scaleCharacters = indexWords(map[int]string{1: "十", 2: "百 백", 3: "千 천", 4: "万 萬 만", 8: "億 亿 억", 12: "兆 조"})
)

// myriad is the power of ten by which those languages group digits.
const myriad = 4

// inCharacters reads a whole number such as 1億2000万, 3만 5천 or 二十五, and gives its
// last token. Without a number, that is the zero token.
func inCharacters(first token) (n int64, last token) {
	// The number is the sum of the closed groups, the open group and the digits after its last scale.
	var closed, open, digits int64
	groupScale, scale := 4*myriad, myriad
	for t := first; t == first || joinsCharacters(t); t = t.next() {
		places, value := scaleCharacters[t.text()], int64(digitsValue(t))
		switch {
		case value == 0 && scaleCharacters[t.previous().text()] > 0: // 一百零五
			continue
		case value > 0 && digits == 0 && value < tenTo(scale):
			digits = value
			// In Chinese 3万5 is 35,000, and in Japanese 30,005. Neither is read.
			if t == first || value >= 10 || scale == 1 || t.previous().text() == "零" {
				n, last = closed+open+digits, t
			}
			continue
		case places > 0 && places < scale && digits < 10 && (digits > 0 || places == 1):
			open, scale = open+max(digits, 1)*tenTo(places), places
		case places >= myriad && places < groupScale && open+digits > 0:
			closed, open = closed+(open+digits)*tenTo(places), 0
			groupScale, scale = places, myriad
		case places > 0:
			return 0, token{} // The scales do not descend, as in the two numbers of 10만 20만.
		default:
			return n, last
		}
		n, last, digits = closed+open, t, 0
	}
	return n, last
}

// joinsCharacters allows no gap inside a number, but for Korean's space after a scale.
func joinsCharacters(t token) bool {
	return t.kind != none && t.gap() == "" || t.gap() == " " && strings.ContainsAny(t.previous().text(), "천만억조")
}

// digitsValue gives the value of a Han digit or of a numeral below 10,000, or -1.
func digitsValue(t token) int {
	if startsWithDigit(t.text()) && len(t.text()) <= len("9,999") {
		return atoi(t.key())
	}
	if digit, ok := hanDigits[t.text()]; ok {
		return digit
	}
	return -1
}

func tenTo(places int) int64 { return int64(math.Pow10(places)) }

// eras has the year before the first of each era of Japan and Taiwan.
var eras = map[string]int{
	"令和": 2018, "平成": 1988, "昭和": 1925, "大正": 1911, "明治": 1867, "民國": 1911, "民国": 1911,
	"r": 2018, "h": 1988, "s": 1925,
}

// eraDates reads 令和7年3月5日, 平成元年三月五日 and R7.3.5. It uses up the year, which is
// then not read again as one of two digits.
func eraDates(found []reading, first token) ([]reading, token) {
	name := first
	if first.kind == character && first.next().kind == character {
		name = first.next()
	}
	base, isEra := eras[first.through(name)]
	// After a word, R7.3.5 is more likely a version.
	if !isEra || first.kind == word && (first.previous().kind == word || name.next().gap() != "") {
		return found, first
	}
	year, last := inCharacters(name.next())
	if name.next().text() == "元" {
		year, last = 1, name.next()
	}
	if year < 1 || year > 200 {
		return found, first
	}
	month, day := last.next(), last.next().next()
	if slices.Contains(dateSeparators, month.gap()) && day.gap() == month.gap() && !day.next().continues() {
		return appendDay(found, date{base + int(year), atoi(month.text()), atoi(day.text())}, first.start, day.end), day
	}
	return eastAsianDates(found, base+int(year), first, last), last
}

// spelledYear reads a year that is written digit by digit, as 二〇二五 is, and gives its last token.
func spelledYear(first token) (year int, last token, ok bool) {
	t := first
	for range len("2006") {
		digit, isDigit := hanDigits[t.text()]
		if !isDigit {
			return 0, token{}, false
		}
		year, last, t = 10*year+digit, t, t.next()
	}
	return year, last, true
}

// eastAsianRange matches what follows the first day in 3日(月)～5日 and in 3일부터 4월 5일.
var eastAsianRange = regexp.MustCompile(`^ ?[日일]? ?(?:\(.\))? ?(?:[-—~〜至到]|から|부터) ?(?:(\d\d?) ?[月월] ?)?(\d\d?) ?[日일]`)

// eastAsianDates reads what follows the year in 2025年3月14日 and in 2025년 3월 14일.
func eastAsianDates(found []reading, year int, first, yearEnd token) []reading {
	yearSign := yearEnd.next()
	if yearSign.text() != "年" && yearSign.text() != "년" {
		return found
	}
	month, monthEnd := inCharacters(yearSign.next())
	monthSign := monthEnd.next()
	day, last := inCharacters(monthSign.next())
	if monthSign.text() != "月" && monthSign.text() != "월" || last.kind == none || max(month, day) > 31 {
		return found
	}
	start := date{year, int(month), int(day)}
	found = appendDay(found, start, first.start, last.end)
	if match := eastAsianRange.FindStringSubmatch(last.in.text[last.end:]); match != nil {
		end := date{year, start.month, atoi(match[2])}
		if match[1] != "" {
			end.month = atoi(match[1])
		}
		if end.month < start.month {
			end.year++
		}
		if end.month != start.month || end.day > start.day {
			found = appendDay(found, end, first.start, last.end+len(match[0]))
		}
	}
	return found
}
