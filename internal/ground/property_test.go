package ground_test

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/jsontree"
)

// spellings has values, as JSON, each with some ways in which a source may write it.
var spellings = map[string][]string{
	`"office street"`:          {"Oﬃce\n STREET", "ｏｆｆｉｃｅ\u00a0street", "of-\nfice, street", "of\u00adfice <b>str</b>eet"},
	`"Café İzmir"`:             {"CAFE\u0301 izmir", "caf&eacute; İZMİR"},
	`"ガス"`:                     {"ガス", "ｶﾞｽ", "カ\u3099ス"},
	`-1234.5`:                  {"−1\u202f234,50", "(1,234.50)", "1.234,50 DR", "-$１２３４.５"},
	`35000`:                    {"3万5000", "3.5万", "35k", "thirty-five thousand", "٣٥٬٠٠٠"},
	`"2025-03-03"`:             {"3rd – 5th March 2025", "令和7年3月3", "03 Mar 25", "3.3.2025"},
	`"GB82WEST12345698765432"`: {"GB82 WEST 1234 5698 7654 32", "gb82-west-1234-5698-7654-32"},
}

var noise = []string{"İİ", "ﬁ", "ẞ", "e\u0301\u0323", "\xff", "\x1e\x1f", "😀", "Ａ", "<i>", "</p>", "&amp;", "\u200d", "ab-\ncd", "x  y", "क़", `\`, `"`}

func TestAWrittenValueIsFoundWhereItWasWritten(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	babble := func() string {
		var out strings.Builder
		for range random.IntN(80) {
			out.WriteString(noise[random.IntN(len(noise))])
		}
		return out.String()
	}
	for _, literal := range slices.Sorted(maps.Keys(spellings)) {
		for range 100 {
			spelling := spellings[literal][random.IntN(len(spellings[literal]))]
			before := babble() + "; "
			texts := []string{babble(), before + spelling + ";\n" + babble()}
			places := slices.Collect(ground.NewSource(texts...).Find(jsontree.Unambiguous(literal)))
			want := ground.Place{Source: 1, Start: len(before), End: len(before) + len(spelling)}
			if len(places) == 0 || slices.ContainsFunc(places, func(p ground.Place) bool { return p != want }) {
				t.Fatalf("%s in %q: got %v, want %v", literal, texts, places, want)
			}
		}
	}
}

// checkPlace requires a place to be whole characters of the text.
func checkPlace(t *testing.T, text string, place ground.Place) string {
	t.Helper()
	if place.Source != 1 || place.Start < 0 || place.Start >= place.End || place.End > len(text) {
		t.Fatalf("%v is not in %q", place, text)
	}
	before, spelling, after := text[:place.Start], text[place.Start:place.End], text[place.End:]
	if utf8.RuneCountInString(before)+utf8.RuneCountInString(spelling)+utf8.RuneCountInString(after) != utf8.RuneCountInString(text) {
		t.Fatalf("%v cuts a character of %q", place, text)
	}
	return spelling
}

// spells reports whether a value is found in nothing but the bytes of its place.
func spells(spelling string, value *jsontree.Value) bool {
	// The minus of 500- counts only in a column, and escapes only inside JSON.
	return ground.NewSource(spelling, "_x_\t"+spelling, `"`+spelling+`"`).Gives(value)
}

func FuzzPlaces(f *testing.F) {
	for literal, texts := range spellings {
		for _, text := range texts {
			f.Add("İ "+text+" ﬁ", strings.Trim(literal, `"`))
		}
	}
	for _, text := range []string{"", "-$1 234,5 (5)", "a hundred and five", "東京\xff5", "1.2.3,4'5", ".5.5e-", `["\u0035"]`} {
		f.Add(text, "5")
	}
	f.Fuzz(func(t *testing.T, text, literal string) {
		source := ground.NewSource("", text)
		for _, value := range []*jsontree.Value{jsontree.NewString(literal), jsontree.NewNumber(literal)} {
			for place := range source.Find(value) {
				spelling := checkPlace(t, text, place)
				isNestedJSON := json.Valid([]byte(text)) && strings.Contains(spelling, `\\`)
				if !isNestedJSON && !spells(spelling, value) {
					t.Errorf("%q in %q: %q does not spell it", literal, text, spelling)
				}
			}
		}
		if place, found := source.FindQuote(literal); found && !hasQuote(ground.NewSource(checkPlace(t, text, place)), literal) {
			t.Errorf("%q in %q: %v does not spell the quote", literal, text, place)
		}
		if !json.Valid([]byte(text)) && !source.Empty() && !hasString(source, text) {
			t.Errorf("%q is not found in itself", text)
		}
	})
}
