package retry_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

const allGrounded = `{"x-grounded":true}`

// accepting returns the report of a call that accepts the output at once.
func accepting(t *testing.T, v validators.Validator, output string, source ...string) *retry.Report {
	t.Helper()
	report, err := retry.Do(t.Context(), v, saying(output).attempt, retry.WithSource(source...), retry.WithMaxRetries(0))
	if err != nil {
		t.Fatalf("%s in %q: %v", output, source, report)
	}
	return report
}

// marked writes each piece of evidence into its place in the text, as «/path text».
func marked(text string, evidence []validators.Evidence) string {
	var b strings.Builder
	for at := 0; at <= len(text); at++ {
		for _, e := range evidence {
			if e.End == at {
				b.WriteString("»")
			}
			if e.Start == at {
				b.WriteString("«" + e.Path + " ")
			}
		}
		b.WriteString(text[at:min(at+1, len(text))])
	}
	return b.String()
}

func TestEvidenceIsThePlaceThatFitsTheField(t *testing.T) {
	for name, c := range map[string]struct{ source, output, want string }{
		"the source's own spelling": {
			"Oﬃce of <b>ACME</b>  Ltd, 3 March 2025: 1.200,50", `{"a":"office","b":"Acme Ltd","c":"2025-03-03","d":1200.5}`,
			"«/a Oﬃce» of <b>«/b ACME</b>  Ltd», «/c 3 March 2025»: «/d 1.200,50»"},
		"after its label": {
			"Subtotal 10.00\nCash 10.00\nTotal 10.00", `{"total":10,"subtotal":10}`,
			"Subtotal «/subtotal 10.00»\nCash 10.00\nTotal «/total 10.00»"},
		"with its own marks": {"Acme Inc. (030) 4021.", `{"a":"Acme Inc.","b":"(030) 4021"}`, "«/a Acme Inc.» «/b (030) 4021»."},
		"under its label":    {"Sold by Oslo Tools\nShip city:\nOslo", `{"shipCity":"Oslo"}`, "Sold by Oslo Tools\nShip city:\n«/shipCity Oslo»"},
		"not inside a date or another value": {
			"2025-03-02, Pier 2, 2 rooms", `{"n":2,"at":"Pier 2"}`, "2025-03-02, «/at Pier 2», «/n 2» rooms"},
		"on its item's line, in any order": {
			"2 nails 5\n2 bolts 5", `[{"n":2,"of":"bolts","at":5},{"n":2,"of":"nails","at":5}]`,
			"«/1/n 2» «/1/of nails» «/1/at 5»\n«/0/n 2» «/0/of bolts» «/0/at 5»"},
		"equal items in turn": {"tea 3\ntea 3", `[["tea",3],["tea",3]]`, "«/0/0 tea» «/0/1 3»\n«/1/0 tea» «/1/1 3»"},
		"an item of several lines": {
			"Item: nails\nPrice: 4\nQty: 2\nItem: bolts\nPrice: 5\nQty: 2", `[{"item":"nails","qty":2},{"item":"bolts","qty":2}]`,
			"Item: «/0/item nails»\nPrice: 4\nQty: «/0/qty 2»\nItem: «/1/item bolts»\nPrice: 5\nQty: «/1/qty 2»"},
	} {
		expect.Equal(t, name+", by the schema", marked(c.source, accepting(t, compile(t, allGrounded), c.output, c.source+" "+keysOf(c.output)).Evidence()), c.want)
		expect.Equal(t, name+", by Grounded", marked(c.source, accepting(t, validators.Grounded(c.source), c.output).Evidence()), c.want)
	}
}

// keysOf lists an output's keys for the source, since a grounded object's undeclared keys are looked for too.
func keysOf(output string) string {
	var keys []string
	for part := range strings.SplitSeq(output, `":`) {
		keys = append(keys, part[strings.LastIndexByte(part, '"')+1:])
	}
	return "\n" + strings.Join(keys[:len(keys)-1], ", ")
}

func TestEvidenceSaysWhichTextAndLeavesOutWhatIsNotGrounded(t *testing.T) {
	s := compile(t, `{"properties":{"city":{"x-grounded":true},"nights":{}}}`)
	got := accepting(t, s, `{"city":"oslo","nights":2}`, "2 nights", "in Oslo").Evidence()
	expect.Equal(t, "evidence", got, []validators.Evidence{{Path: "/city", Text: "Oslo", Source: 1, Start: 3, End: 7}})
}

func TestQuotationsHaveEvidence(t *testing.T) {
	const source = "It said: the  sky is blue. So it is."
	prose := accepting(t, validators.Quotes(source), `They wrote "the sky is blue".`)
	expect.Equal(t, "prose", marked(source, prose.Evidence()), "It said: « the  sky is blue». So it is.")
	both := validators.All(validators.Quotes(source, "/quote"), validators.Grounded(source, "/colour"))
	report := accepting(t, both, `{"quote":"sky is blue","colour":"blue"}`)
	expect.Equal(t, "JSON", marked(source, report.Evidence()), "It said: the  «/quote sky is «/colour blue»». So it is.")
	expect.Equal(t, "doubts", len(report.Doubts()), 0)
}

func TestEvidenceIsOfTheAnswerThatWasReturned(t *testing.T) {
	grounded := validators.Grounded("Oslo or Bergen")
	report, err := retry.Do(t.Context(), grounded, saying(`["Oslo"]`).attempt, rewriting("Oslo", "OSL"))
	expect.NoError(t, err)
	expect.Equal(t, "evidence for a value that a later check replaced", len(report.Evidence()), 0)

	const partly = `{"a":"Rome","b":"Bergen","c":"Oslo"}`
	report, _ = retry.Do(t.Context(), grounded, saying(partly).attempt, retry.WithMaxRetries(0))
	expect.Equal(t, "evidence of a rejected call", len(report.Evidence()), 0)
	report, _ = retry.Do(t.Context(), grounded, saying(partly).attempt, retry.WithMaxRetries(0), retry.WithBestEffort())
	expect.Equal(t, "under best effort", marked("Oslo or Bergen", report.Evidence()), "«/c Oslo» or «/b Bergen»")

	list := compile(t, `{"type":"array","items":{"x-grounded":true}}`)
	report, _ = retry.Do(t.Context(), list, saying(`["Rome","Oslo"]`).attempt, retry.WithMaxRetries(0), retry.WithSalvage(), retry.WithSource("Oslo"))
	expect.Equal(t, "under salvage", marked("Oslo", report.Evidence()), "«/0 Oslo»")
	expect.Equal(t, "its doubts", kinds(report), "/0 removed")
}

func TestEvidenceIsAlwaysTheSourcesBytes(t *testing.T) {
	pieces := []struct{ printed, value string }{
		{"OSLO", `"Oslo"`}, {"oﬃce", `"office"`}, {"Café", `"CAFE\u0301"`}, {"New \t York", `"New York"`}, {"A<b>cm</b>e", `"Acme"`},
		{"R&amp;D", `"R&D"`}, {"agree-\nment", `"agreement"`}, {"1,200.50", "1200.5"}, {"twenty-one", "21"}, {"2", "2"}, {"3万", "30000"},
		{"8 March 2025", `"2025-03-08"`}, {"東京", `"東京"`}, {"İzmir", `"İzmir"`}, {"the 8th", `"the 8th"`},
	}
	noise := []string{"; and ", "\n", " | \xff ", ". Total: ", "\r\n", " — é ", ", Mira, "}
	s := compile(t, `{"properties":{"a":{"x-grounded":true},"b":{"x-grounded":true},"date":{},"items":{"items":{"$ref":"#"}}}}`)
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		texts := make([]string, 1+random.IntN(3))
		value := func() string {
			piece := pieces[random.IntN(len(pieces))]
			texts[random.IntN(len(texts))] += noise[random.IntN(len(noise))] + piece.printed + ";"
			return piece.value
		}
		items := make([]string, random.IntN(6))
		for i := range items {
			items[i] = fmt.Sprintf(`{"a":%s,"b":%s}`, value(), value())
		}
		output := fmt.Sprintf(`{"a":%s,"items":[%s]}`, value(), strings.Join(items, ","))
		evidence := accepting(t, s, output, texts...).Evidence()
		expect.Equal(t, "values with evidence", len(evidence), 1+2*len(items))
		for _, e := range evidence {
			if e.Text == "" || texts[e.Source][e.Start:e.End] != e.Text {
				t.Fatalf("seed %d: %+v in %q", seed, e, texts)
			}
		}
	}
}

func FuzzEvidenceAndDoubts(f *testing.F) {
	f.Add("Portland, OR on the 8th of this month, 2 rooms at 4 pm", "Portland", "8th")
	f.Add("Date: 3/4/25\n\xff'a-", "a", "2025-04-03")
	s, _ := schema.Compile([]byte(`{"x-grounded":true,"properties":{"city":{},"date":{},"time":{},"rooms":{"enum":[1,2]},"pets":{"type":"boolean"}}}`))
	f.Fuzz(func(t *testing.T, source, city, date string) {
		output, _ := json.Marshal(map[string]string{"city": city, "date": date})
		report, _ := retry.Do(t.Context(), s, saying(string(output), "{}").attempt, retry.WithSource(source), retry.WithBestEffort(), mending)
		for _, e := range report.Evidence() {
			expect.Equal(t, "text", source[e.Start:e.End], e.Text)
		}
	})
}

// BenchmarkEvidence times a call three ways: with no grounding, with grounding
// that notes nothing and so gets no evidence or doubts, and as it is by default.
func BenchmarkEvidence(b *testing.B) {
	const document = `{"properties":{"city":{"x-grounded":%[1]v},"date":{"x-grounded":%[1]v},"hotel":{"x-grounded":%[1]v},"seat":{"enum":["aisle","window"]},
		"lines":{"items":{"properties":{"sku":{"x-grounded":%[1]v},"qty":{"x-grounded":%[1]v},"price":{"x-grounded":%[1]v}}}}}}`
	plain, _ := schema.Compile(fmt.Appendf(nil, document, false))
	grounded, _ := schema.Compile(fmt.Appendf(nil, document, true))
	unnoted := validators.Func(func(ctx context.Context, output string) (validators.Verdict, error) {
		inner := scope.Of(ctx)
		inner.Notes = new(ground.Notes)
		return grounded.Validate(inner.In(ctx), output)
	})
	for _, size := range []int{0, 10, 1000} {
		source, lines := "I would like a window seat to Oslo on the 8th of March, if there is one left.\n", []string{}
		for i := range size {
			source += fmt.Sprintf("SKU-%d  Steel bolt, zinc plated, in a box  %d  %d.50\n", i, 1+i%5, 3+i%40)
			lines = append(lines, fmt.Sprintf(`{"sku":"SKU-%d","qty":%d,"price":%d.5}`, i, 1+i%5, 3+i%40))
		}
		output := `{"city":"Oslo","date":"8th of March","seat":"window","lines":[` + strings.Join(lines, ",") + `]}`
		b.Run(fmt.Sprint(size, "-lines"), func(b *testing.B) {
			var spent [3]time.Duration
			for b.Loop() {
				for i, v := range []validators.Validator{plain, unnoted, grounded} {
					start := time.Now()
					if _, err := retry.Do(b.Context(), v, saying(output).attempt, retry.WithSource(source)); err != nil {
						b.Fatal(err)
					}
					spent[i] += time.Since(start)
				}
			}
			b.ReportMetric(float64(spent[2]-spent[1])/float64(spent[1]-spent[0]), "×grounding")
		})
	}
}
