package results_test

import (
	"encoding/xml"
	"math"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/eval/internal/results"
)

// series has 100 tasks, of which the first are correct and the rest invalid.
func series(name string, correct, tokens int) results.Series {
	s := results.Series{Strategy: name}
	for i := range 100 {
		s.Outcomes = append(s.Outcomes, results.Outcome{Valid: i < correct, Correct: i < correct, Calls: 1, Tokens: tokens})
	}
	return s
}

func TestCompare(t *testing.T) {
	base, a, b := series("base", 40, 10), series("a", 80, 12), series("b", 60, 14)
	c := results.Compare(a, b, base)
	// The gain is binomial with n = 100 and p = 0.2, whose 95% range is 12 to 28.
	if c.Correct.Value != 20 || math.Abs(c.Correct.Low-12) > 1 || math.Abs(c.Correct.High-28) > 1 {
		t.Errorf("correct: %v", c.Correct)
	}
	if c.Invalid.Value != 0.5 || c.ExtraCost.Value != 0.25 || math.Abs(c.TokensPerCorrect.Value-15/(1400.0/60)) > 1e-9 {
		t.Errorf("got %+v", c)
	}
	// Unpaired resamples of a strategy would differ from themselves.
	if same := results.Compare(a, a, base).Correct; same != (results.Estimate{}) {
		t.Errorf("against itself: %v", same)
	}
}

func TestTables(t *testing.T) {
	base, a, idle := series("base", 40, 10), series("a", 80, 12), series("idle", 0, 20)
	got := results.Totals([]results.Series{a, idle}, &base) + results.Comparisons(a, []results.Series{idle}, &base)
	for _, want := range []string{
		"| `a` | 80 | 80 | 100 | 1,200 | 15 | 5 |\n",
		"| `idle` | 0 | 0 | 100 | 2,000 | – | – |\n",
		"| `idle` | +80 (+72 to +8",
		"0.60× (0.60 to 0.60)",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
}

func TestChartIsWellFormed(t *testing.T) {
	svg := results.Chart("<model> & co", []results.Series{series("a", 80, 12), series("idle", 0, 20)})
	var chart struct {
		Title string   `xml:"title"`
		Texts []string `xml:"text"`
	}
	if err := xml.Unmarshal([]byte(svg), &chart); err != nil || chart.Title != "<model> & co" || strings.Contains(svg, "NaN") {
		t.Fatalf("%v in\n%s", err, svg)
	}
	if got := strings.Join(chart.Texts, " "); !strings.HasSuffix(got, "a 80 20 15 idle 100 –") {
		t.Errorf("labels: %s", got)
	}
}
