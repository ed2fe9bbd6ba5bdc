package retry_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/validators"
)

// noSKU fails the first line with that SKU, as a rule that stops at one fault does.
func noSKU(sku string) validators.Validator {
	return validators.Typed("sku", func(v struct{ Lines []struct{ SKU string } }) error {
		for i, line := range v.Lines {
			if line.SKU == sku {
				return &validators.Failure{Path: "/lines/" + string(rune('0'+i)) + "/sku", Expected: "a known SKU"}
			}
		}
		return nil
	})
}

func TestSalvageDropsWhatFailedAndRecordsIt(t *testing.T) {
	const rejected = ""
	always := validators.Rule("always", func(string) error { return errors.New("no") })
	for name, c := range map[string]struct {
		output      string
		rule        validators.Validator
		want, drops string
	}{
		"a property":                 {invoice(`"note":"too long"`), nil, invoice(), "/note"},
		"an item":                    {withBadLine, nil, `{"id":"7","lines":[` + lineA + `,` + lineC + `]}`, "/lines/1"},
		"an object that lacks a key": {invoice(`"ship":{"city":"Oslo"}`), nil, invoice(), "/ship"},
		"in two rounds":              {withBadLine, noSKU("C"), `{"id":"7","lines":[` + lineA + `]}`, "/lines/1 /lines/2"},
		"not a required property":    {`{"id":7.5,` + soundLines + `,"note":"too long"}`, nil, rejected, ""},
		"not past a Final check":     {withBadLine, validators.Final(noSKU("C")), rejected, ""},
		"not past a whole's failure": {withBadLine, always, rejected, ""},
		"not what is unreadable":     {withBadLine[:40], nil, rejected, ""},
	} {
		t.Run(name, func(t *testing.T) {
			model := saying(c.output, c.output)
			report, err := retry.Do(t.Context(), compile(t, invoiceSchema), model.attempt, retry.WithValidator(c.rule), retry.WithSalvage())
			expect.Equal(t, "attempts before any salvage", len(model.feedback), 2)
			if c.want == rejected {
				expect.Equal(t, "rejected", errors.Is(err, retry.ErrRejected), true)
				expect.Equal(t, "salvaged", report.Salvaged, nil)
				return
			}
			expect.NoError(t, err)
			best, _ := report.Best()
			expect.Equal(t, "output", best.Output, c.want)
			var drops []string
			for _, repair := range report.Salvaged.Verdict.Repairs {
				expect.Equal(t, "kind", repair.Kind, retry.Dropped)
				drops = append(drops, repair.Path)
			}
			expect.Equal(t, "drops", strings.Join(drops, " "), c.drops)
			expect.Equal(t, "the attempt as it came", report.Attempts[0].Output, c.output)
			expect.Contains(t, report.String(), "salvaged attempt 1, without "+drops[0])
		})
	}
}

func TestSalvageGivesATypedValue(t *testing.T) {
	got, report, err := retry.Value[[]order](t.Context(), saying(`[`+badOrder+`,`+goodOrder+`]`).attempt, retry.WithSalvage(), retry.WithMaxRetries(0))
	expect.NoError(t, err)
	expect.Equal(t, "value", got, []order{{"paid", 2}})
	expect.Equal(t, "drop", report.Salvaged.Verdict.Repairs, []validators.Repair{{Kind: retry.Dropped, Path: "/0", Detail: "enum: " + badOrder}})
}
