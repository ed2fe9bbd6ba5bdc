package ground_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/testing/expect"
)

func TestAPlaceIsTheSourcesOwnSpelling(t *testing.T) {
	// The preamble changes its length when it is folded, and is longer than the way between two milestones.
	preamble := strings.Repeat("İ ﬁ Ａ e\u0301 \u00ad\xff\n", 40)
	for _, c := range []struct{ source, value, want string }{
		{"Play STEEL\n  magnolias, please.", `"Steel Magnolias"`, "STEEL\n  magnolias"},
		{"die Straße ist ﬁne", `"strasse ist fine"`, "Straße ist ﬁne"},
		{"a cafe\u0301 here", `"café"`, "cafe\u0301"},
		{"今日はｶﾞｽです", `"ガス"`, "ｶﾞｽ"},
		{"rated AA− now", `"AA-"`, "AA−"},
		{"pay $1 234,50.", `1234.5`, "1 234,50"},
		{"lost −$６ today", `-6`, "−$６"},
		{"net (1,200.00) loss", `-1200`, "(1,200.00)"},
		{"raised $2.5m today", `2500000`, "$2.5m"},
		{"two thousand and more", `"2000"`, "two thousand"},
		{"A,5,100.00", `100`, "100.00"},
		{"on the twenty-first of May, 2025.", `"2025-05-21"`, "twenty-first of May, 2025"},
		{"on 14.3.2025.", `"2025-03-14T09:00:00Z"`, "14.3.2025"},
	} {
		texts := []string{"Nothing.", "", preamble + c.source}
		places := slices.Collect(ground.NewSource(texts...).Find(jsontree.Unambiguous(c.value)))
		start := len(preamble) + strings.Index(c.source, c.want)
		expect.Equal(t, c.source, places, []ground.Place{{Source: 2, Start: start, End: start + len(c.want)}})
	}
}

func TestAPlaceInJSONSpansItsEscapes(t *testing.T) {
	for _, c := range []struct{ source, value, want string }{
		{`{"a":"x\ny","b":"to Bogot\u00e1\n"}`, "Bogotá", `Bogot\u00e1`},
		{`["\ud83d\ude00 cafe\u0301"]`, "😀 café", `\ud83d\ude00 cafe\u0301`},
		{`{"text":"[\"a\\nBogot\\u00e1\"]"}`, "Bogotá", `Bogot\\u00e1`},
		{`{"n":[7,-1.5e3]}`, "-1500", "-1.5e3"},
	} {
		places := slices.Collect(ground.NewSource(c.source).Find(jsontree.NewString(c.value)))
		start := strings.Index(c.source, c.want)
		expect.Equal(t, c.source, places, []ground.Place{{Start: start, End: start + len(c.want)}})
	}
}

func TestEveryPlaceIsGivenInOrder(t *testing.T) {
	source := ground.NewSource("a b a b a", "b", "A, B; A")
	places := slices.Collect(source.Find(jsontree.NewString("a b a")))
	expect.Equal(t, "places", places, []ground.Place{{End: 5}, {Start: 4, End: 9}, {Source: 2, End: 7}})
}

func TestAQuoteHasAPlace(t *testing.T) {
	const text, want = "It is illegal.  It’s\n\n “legal”, he said.", "It’s\n\n “legal”"
	source := ground.NewSource("It's", text)
	place, found := source.FindQuote(` It's "legal" `)
	start := strings.Index(text, want)
	expect.Equal(t, "found", found, true)
	expect.Equal(t, "place", place, ground.Place{Source: 1, Start: start, End: start + len(want)})

	for _, passage := range []string{"", "legal.", `it's "legal"`, `"legal" he`, "It's It is"} {
		_, found := source.FindQuote(passage)
		expect.Equal(t, passage, found, false)
	}
}
