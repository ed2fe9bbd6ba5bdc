package released_test

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/adapters/spec"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/validators"
)

func loadSpec(t *testing.T, name string) *spec.Spec {
	t.Helper()
	judge := func(name, _ string, threshold float64) validators.Validator {
		return validators.Scored(name, threshold, func(_ context.Context, code string) (float64, string, error) {
			if strings.Contains(code, "package util") {
				return 0.6, "The name says nothing.", nil
			}
			return 0.7, "", nil
		})
	}
	s, err := spec.Loader{AllowCommands: true, Judge: judge}.Load(os.DirFS(samples+"specs"), name)
	expect.NoError(t, err)
	return s
}

// A batch folder is resumed only under the fingerprint that it was begun with.
func TestSpecsKeepTheirFingerprints(t *testing.T) {
	for name, want := range map[string]string{
		"receipt.yaml": "03cbe71883ae243d",
		"order.json":   "e6cb3fb9844cfdf3",
		"code.yaml":    "dc4716b5def97506",
		"label.yaml":   "2c1692819287f4d8",
	} {
		expect.Equal(t, name, loadSpec(t, name).Fingerprint(), want)
	}
}

func TestEveryCriterionOfASpecStillHolds(t *testing.T) {
	const source = "Ada orders two of A-1 and a bolt, and says: send them soon."
	const order = `{"lines":[{"sku":"A-1","qty":2,"price":0.1,"amount":0.2}],"net":10,"tax":"1.90","ordered":"2026-01-02",` +
		`"due":"2026-02-01","buyer":"Ada","quote":"send them soon","note":"## Summary\nTwo parts."}`
	orderWith := func(old, changed string) string { return strings.Replace(order, old, changed, 1) }

	for _, c := range []struct{ spec, output, failed string }{
		{"order.json", order, ""},
		{"order.json", orderWith(`"qty":2`, `"qty":0`), "minimum"},
		{"order.json", orderWith(`"amount":0.2`, `"amount":0.3`), "line_amounts"},
		{"order.json", orderWith("1.90", "1.91"), "tax"},
		{"order.json", orderWith(`"net"`, `"discount":11,"net"`), "discount (final)"},
		{"order.json", orderWith("2026-02-01", "2026-01-01"), "dates"},
		{"order.json", orderWith("A-1", "B-2"), "grounded"},
		{"order.json", orderWith("Ada", "Bea"), "grounded"},
		{"order.json", orderWith("send them soon", "take your time"), "quotes"},
		{"order.json", orderWith("A-1", "bolt"), "sku_form"},
		{"order.json", orderWith("Two parts.", "TODO"), "no_match"},
		{"order.json", orderWith("Two parts.", strings.Repeat("x", 60)), "chars"},
		{"order.json", orderWith("Two parts.", strings.Repeat("x ", 9)), "words (advisory)"},
		{"order.json", orderWith("Summary", "Other"), "sections"},
		{"code.yaml", "Here:\n```go\npackage slug\n```", ""},
		{"code.yaml", "```go\npackage {\n```", "syntax"},
		{"code.yaml", "```go\npackage util\n```", "naming"},
		{"stdin.yaml", "package slug", ""},
		{"stdin.yaml", "package {", "syntax"},
		{"label.yaml", "positive", ""},
		{"label.yaml", "so-so", "one_of"},
	} {
		reply := func(context.Context, *retry.Feedback) (retry.Reply, error) { return retry.Reply{Output: c.output}, nil }
		report, err := retry.Do(t.Context(), loadSpec(t, c.spec), reply, retry.WithSource(source), retry.WithMaxRetries(0), retry.WithBestEffort())
		if len(report.Attempts) == 0 || report.Attempts[0].Broken {
			t.Fatalf("%s was not judged: %v", c.output, err)
		}
		expect.Equal(t, c.output, failedCriteria(report.Attempts[0].Verdict), c.failed)
	}
}

func failedCriteria(verdict validators.Verdict) string {
	var names []string
	for _, failure := range verdict.Failures {
		name := cmp.Or(failure.Rule, failure.Criterion)
		switch {
		case failure.Final:
			name += " (final)"
		case failure.Advisory:
			name += " (advisory)"
		}
		names = append(names, name)
	}
	return strings.Join(slices.Compact(names), ", ")
}

func TestASpecKeepsItsNamePromptAndCap(t *testing.T) {
	order := loadSpec(t, "order.json")
	prompt, err := order.Prompt(map[string]string{"text": "Two bolts."})
	expect.NoError(t, err)
	expect.Equal(t, "prompt", prompt, "Extract the order.\n\nTwo bolts.")

	output := ""
	neverJSON := func(context.Context, *retry.Feedback) (retry.Reply, error) {
		output += "no "
		return retry.Reply{Output: output}, nil
	}
	report, err := retry.Do(t.Context(), order, neverJSON, retry.WithSource("Two bolts."))
	expect.Error(t, err)
	expect.Equal(t, "name", report.Name, "order")
	expect.Equal(t, "attempts", len(report.Attempts), 3)
}
