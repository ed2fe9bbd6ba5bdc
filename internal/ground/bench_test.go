package ground_test

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/jsontree"
)

// A document has as many rows as are asked for, each with values of its own.
type document struct {
	name, start, end string
	row              func(name, amount, day string) string
}

var documents = []document{
	{name: "prose", row: func(name, amount, day string) string {
		return "On " + day + " we bought from " + name + " some goods that came late, and the office paid the invoice of $" + amount + " in full.\n"
	}},
	{name: "table", row: func(name, amount, day string) string { return name + "\t" + day + "\t" + amount + "\n" }},
	{name: "json", start: "[", end: "{}]", row: func(name, amount, day string) string {
		return `{"supplier":"` + name + `","note":"Caf\u00e9\npaid","day":"` + day + `","total":` + amount + "},"
	}},
	{name: "broken-words", row: func(name, amount, day string) string {
		return "On " + day + " we bought from " + name + " some mainte-\nnance that came late, and the office paid the invoice of $" + amount + " in full.\n"
	}},
	{name: "html", row: func(name, amount, day string) string {
		return `<p class="sale">On ` + day + " we bought from <b>" + name + "</b> some goods &amp; paid the invoice of $" + amount + " in full.</p>\n"
	}},
	{name: "japanese", row: func(name, amount, day string) string {
		return day + "に、" + name + "から商品を購入し、請求額の" + amount + "円は事務所が全額を支払いました。\n"
	}},
}

// write makes names from few words, so that no single word tells one from another.
func (d document) write(rows int) (text string, values []*jsontree.Value) {
	var out strings.Builder
	word := func(n int) string { return fmt.Sprintf("%c%cx", 'A'+n%10, 'a'+n/10%5) }
	for i := range rows {
		name := "Acme " + word(i) + " " + word(i/50) + " " + word(i/2500)
		amount := fmt.Sprintf("%d.%02d", 10+i, i%100)
		day := time.Date(1950, 1, i, 0, 0, 0, 0, time.UTC)
		out.WriteString(d.row(name, amount, day.Format("2 Jan 2006")))
		values = append(values, jsontree.NewString(name), jsontree.NewNumber(amount), jsontree.NewString(day.Format(time.DateOnly)))
	}
	return d.start + out.String() + d.end, values
}

func findAll(tb testing.TB, source *ground.Source, values []*jsontree.Value) {
	for _, value := range values {
		if !source.Gives(value) {
			tb.Fatalf("%s is not found", value.Text)
		}
	}
}

// bytesPerByte counts all that is allocated to build the whole index, garbage included.
func (d document) bytesPerByte(tb testing.TB, rows int) float64 {
	text, values := d.write(rows)
	// A collection or another processor would empty regexp's pools, and add to the count by chance.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	source := ground.NewSource(text)
	findAll(tb, source, values[:3])
	for _, absent := range []string{"absent", "quite absent", "98765432109", "1901-01-01"} {
		if hasString(source, absent) {
			tb.Fatalf("%s is found", absent)
		}
	}
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc-before.TotalAlloc) / float64(len(text))
}

// BenchmarkTenTimes compares 50,000 rows with 5,000, and looks for three values in each row.
func BenchmarkTenTimes(b *testing.B) {
	for _, d := range documents {
		b.Run(d.name, func(b *testing.B) {
			smallText, smallValues := d.write(5_000)
			largeText, largeValues := d.write(50_000)
			var tenSmall, large time.Duration
			for b.Loop() {
				start := time.Now()
				for range 10 {
					findAll(b, ground.NewSource(smallText), smallValues)
				}
				middle := time.Now()
				findAll(b, ground.NewSource(largeText), largeValues)
				tenSmall += middle.Sub(start)
				large += time.Since(middle)
			}
			b.ReportMetric(10*float64(large)/float64(tenSmall), "×time")
			b.ReportMetric(d.bytesPerByte(b, 50_000), "B/source-B")
		})
	}
}
