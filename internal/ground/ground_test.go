package ground_test

import (
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/jsontree"
)

// A search gives a source, what is found in it and what is not, parted by "|".
type search struct{ source, hits, misses string }

func hasString(s *ground.Source, text string) bool { return s.Gives(jsontree.NewString(text)) }

func hasNumber(s *ground.Source, literal string) bool { return s.Gives(jsontree.NewNumber(literal)) }

func check(t *testing.T, has func(*ground.Source, string) bool, searches []search) {
	t.Helper()
	for _, s := range searches {
		source := ground.NewSource(s.source)
		for want, values := range map[bool]string{true: s.hits, false: s.misses} {
			for value := range strings.SplitSeq(values, "|") {
				if values != "" && has(source, value) != want {
					t.Errorf("%q in %q: found is %t", value, s.source, !want)
				}
			}
		}
	}
}

func TestText(t *testing.T) {
	check(t, hasString, []search{
		{"Play Steel\n  magnolias, please.", "steel Magnolias|PLAY|magnolias please", "Steel Magnolia|teel|play magnolias|| |.|,"},
		{"O’Brien’s “café” — Saint-Denis", `O'Brien|"cafe` + "\u0301" + `"|saint denis`, "cafe|Bri"},
		{"STRASSE, ｆｕｌｌ, ﬁne, hy\u00adphen", "Straße|full|fine|hyphen", "phen"},
		{"東京都に行きます。서울에서", "東京|行きます|서울", "大阪|東都"},
		{"ไปกรุงเทพพรุ่งนี้", "กรุงเทพ", "เชียงใหม่"},
		{"मुझे दिल्ली जाना है", "दिल्ली", "दिल"},
		{"SKU AB12 at 5pm", "ab-12|5 PM", "AB|12 at|AB1"},
		{"It cost 1,234.50 or 3.5", "1,234.50|3.5", "234|1,234|50|3|5|3-5|35"},
		{"1 234 567 people", "1 234 567", "234|1 234|567"},
		{"from -5 to 7", "-5|7", "5|-7"},
		{"call 555.123.4567 or 555 987 6543", "555-123-4567|(555) 987-6543", "123"},
		{"version 1.2.3", "1.2.3", "1.2|2.3"},
		{"C# for €5 & more", "c#|€", "C++|$5|&|#"},
		{"blood A+, grade B+, rated AA-, an O-ring", "A+|B+|AA-|AA−|O ring", "A-|B-|AA+|O-"},
		{"x < 5, y >= 7, z -> 9", "< 5|x<5|y ≥ 7|z 9", "> 5|x > 5|<= 5|> 7|> 9"},
		{"Ann <john.doe@x.com>, a.b@x.com.", "John.Doe@x.com|Ann john.doe@x.com|a.b@x.com", "john_doe@x.com|b@x.com|doe|a.b@x"},
		{"See https://www.x.com/a-b/, then", "https://www.x.com/a-b|www.x.com/a-b|x.com/a-b|then", "https://www.x.com/a_b|https://www.x.com/a"},
		{"$1,234.50 or 2.345,60 € for v1.10", "$1234.50|2,345.60 €|v1.10", "$1234|$123450|$234.50|v1.1"},
		{"İSTANBUL, St. Louis", "istanbul|İstanbul|St Louis", "stanbul"},
		{"a a a b a a b1 a a b", "a a b a|b 1 a a b", "a a a a"},
	})
}

func TestNumbers(t *testing.T) {
	const parts = "1|234|234.5|50|5|1234|-1234.5|123450"
	check(t, hasNumber, []search{
		{"$1,234.50.", "1234.5|1234.500|1.2345e3", parts},
		{"1.234,50 €", "1234.5", parts},
		{"1 234,5", "1234.5", parts},
		{"1\u202f234.50", "1234.5", parts},
		{"CHF 1’234.5", "1234.5", parts},
		{"₹12,34,567", "1234567", "12|34567"},
		{"1,234", "1234|1.234", "1|234"},
		{"0.500 and .25", "0.5|0.25", "500|25|0"},
		{"Widget 2 150.00", "2|150|2150", "15"},
		{"2,19.99,39.98", "2|19.99|39.98", "19|2.19"},
		{"-5, −$6, $-7, -.5 and minus 8", "-5|-6|-7|-0.5|-8", "5|6|7|8|0.5"},
		{"3-5 of A-17, 6%-9%", "3|5|17|9", "-5|-17|-9"},
		{"(1,200.00) and ($30) but (4 people)", "-1200|1200|-30|4", "-4"},
		{"9007199254740993", "9007199254740993", "9007199254740992"},
		{"0", "0|-0|0.0|0e9", "1|x|1e99999999999999999999|"},
		{"5kg, ４２ and ٣٧", "5|42|37", "4"},
		{"10² at 10.0.0.1", "10", "102|0|1"},
		{"1.5e3, 2e-2 and 2.5 million", "1500|0.02|2500000", "1.5|3|2.5|2"},
		{"Two adults, twenty-five kids, someone", "2|25", "20|5|1"},
		{"a hundred and five, two thousand three hundred", "105|2300", "100|5|2|300"},
		{"between one hundred and two hundred", "100|200", "102"},
		{"$5k, €2.5M, 7k users, 9m long", "5000|2500000|7000|9", "5|2.5|7|9000000"},
		{"A123B, USD100, 12x", "100|12", "123"},
		{"2024-03-05 at 10:30", "2024|3|30", "-3"},
		{"A,5,100.00\nB,7,000", "5|100|7000", "0"},
		{"Total, 1,234.50 价格，1,234.50", "1234.5", parts},
		{"twenty, five, a dozen", "20|5|12", "25|1"},
	})
}

func TestDates(t *testing.T) {
	var searches []search
	for _, spelling := range []string{
		"2025-03-14", "2025-03-14T09:00:00Z", "2025/3/14", "20250314", "14/03/2025", "03/14/25", "14.3.2025", "14. 3. 2025",
		"March 14th, 2025", "Mar. 14 '25", "14 Mar 2025", "14-MAR-25", "14MAR25", "2025-Mar-14", "the 14th of March 2025",
		"the fourteenth of March, 2025", "14. März 2025", "14 mars 2025", "14 de marzo de 2025", "14 марта 2025",
		"2025年3月14日", "2025년 3월 14일",
	} {
		searches = append(searches, search{"Sent from " + spelling + ", thanks", "2025-03-14|2025-03-14T09:00:00Z", "2025-03-04|2024-03-14|2025-04-14"})
	}
	check(t, hasString, append(searches, []search{
		{"03/04/2025", "2025-03-04|2025-04-03", ""},
		{"03.04.2025", "2025-04-03", "2025-03-04"},
		{"12–14 March 2025", "2025-03-12|2025-03-14", "2025-03-13"},
		{"March 12-14, 2025", "2025-03-12|2025-03-14", "2014-03-12"},
		{"May twenty-first, 2025", "2025-05-21", "2025-05-01"},
		{"on 14 March 25 people came", "", "2025-03-14"},
		{"114/03/2025 at 10.1.12.25", "", "2025-03-14|2025-12-01|2012-01-10"},
		{"Tue Mar  5 10:00:00 2024, Wed Mar 6 10:00:00 UTC 2024", "2024-03-05|2024-03-06", "2024-03-10"},
		{"Mar  5 10:00:00 port 2024", "", "2024-03-05"},
		{"30 February 2025", "", "2025-02-30|2025-03-02"},
	}...))
}

func TestAStringMayBeANumber(t *testing.T) {
	check(t, hasString, []search{{"two rooms for $1,200 at 2134", "2|1200.00|rooms", "02134|200|2e0|-2"}})
}

func TestJSONIsReadDecoded(t *testing.T) {
	check(t, hasString, []search{
		{`{"home town":"Ann\nBerlin","b":"M\u00fcnchen"}`, "Berlin|München|home town", "nBerlin|town Ann"},
		{`[100,200,1.234,-7]`, "100|200|1.234|-7", "100200|1234|7"},
		{`{"text":"[\"a\\nRome\"]"}`, "Rome", "nRome"},
		{`{"a":"Rome","a":"Oslo"}`, "Rome|Oslo", ""},
	})
}

func TestTextsStayApart(t *testing.T) {
	s := ground.NewSource("New", "York on 14 March", "2025 for twenty", "five")
	if hasString(s, "New York") || hasString(s, "2025-03-14") || hasNumber(s, "25") {
		t.Error("a match spans two texts")
	}
	if s.Empty() || !hasString(s, "york") || !hasNumber(s, "5") {
		t.Error("a later text is not searched")
	}
	if !ground.NewSource().Empty() || !ground.NewSource("", " .\n").Empty() {
		t.Error("a source without words is not empty")
	}
}
