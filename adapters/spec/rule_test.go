package spec_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
)

func TestRulesComputeExactly(t *testing.T) {
	for _, c := range []struct{ rule, holds, breaks string }{
		{"a + b == c", `{"a":0.1,"b":0.2,"c":0.3}`, `{"a":0.1,"b":0.2,"c":0.30000000000000004}`},
		{"a + b == c", `{"a":90071992547409.92,"b":0.01,"c":90071992547409.93}`, `{"a":90071992547409.92,"b":0.01,"c":90071992547409.94}`},
		{"a == b", `{"a":1e2,"b":100.00}`, `{"a":0.1,"b":0.10000000000000000001}`},
		{"a < b", `{"a":18446744073709551616,"b":18446744073709551617}`, `{"a":18446744073709551617,"b":18446744073709551617}`},
		{"a == 0.12345678901234567891", `{"a":0.12345678901234567891}`, `{"a":0.12345678901234568}`},
		{"a * 1.1 == b", `{"a":3,"b":3.3}`, `{"a":3,"b":3.31}`},
		{"a / 3 * 3 == b", `{"a":0.1,"b":0.1}`, `{"a":0.1,"b":0.2}`},
		{"round(a * 0.19, 2) == b", `{"a":5.5,"b":1.05}`, `{"a":5.5,"b":1.04}`},
		{"round(a) == -3 and floor(a) == -3 and ceil(a) == -2 and int(a) == -2", `{"a":-2.5}`, `{"a":-2.4}`},
		{"abs(a - b) <= 0.01", `{"a":1.1,"b":1.11}`, `{"a":1.1,"b":1.12}`},
		{"a % 0.05 == 0", `{"a":0.15}`, `{"a":0.16}`},
		{"a ** 2 == b", `{"a":1.1,"b":1.21}`, `{"a":1.1,"b":1.2100000000000002}`},
		{"0 < a + 0.1 <= 0.3", `{"a":0.2}`, `{"a":0.21}`},
		{"a + 0.1 in [0.3, 1]", `{"a":0.2}`, `{"a":0.3}`},
		{"mean(a) == 0.2 and median(a) == 0.2 and max(a) - min(a) == 0.2", `{"a":[0.3,0.1,0.2]}`, `{"a":[]}`},
		{"len(uniq(a)) == len(a)", `{"a":[1,1.5]}`, `{"a":[1,1.0]}`},
		{"sum(a, float(#)) == float(b)", `{"a":["0.10","0.20"],"b":"0.3"}`, `{"a":["0.10","x"],"b":"0.1"}`},
		{`string(a) + "x" == b`, `{"a":1234567.5,"b":"1234567.5x"}`, `{"a":1,"b":"2x"}`},
		{`date(due) - date(date) <= duration("720h")`, `{"date":"2025-01-01","due":"2025-01-31"}`, `{"date":"2025-01-01","due":"2025-02-01"}`},
		{"count == count(a, # > 0)", `{"a":[1,0],"count":1}`, `{"a":[1,0],"count":2}`},
		{"(a ?? 0) + b == 1", `{"b":1}`, `{"a":1,"b":1}`},
		{"a == null or a?.b > 0", `{}`, `{"a":{"b":0}}`},
		{"a <= b", `{"a":1,"b":1}`, `{"b":1}`},
		{"a / b > 0", `{"a":1,"b":2}`, `{"a":1,"b":0}`},
		{"a", `{"a":true}`, `{}`},
		{`sum($) == 1`, `[0.7,0.1,0.2]`, `[0.7]`},
		{`$["unit price"] > 0`, `{"unit price":1}`, `{"unit price":0}`},
		{"reduce(a, #acc * #acc, 2) > 0", `{"a":[1]}`, `{"a":[` + strings.Repeat("1,", 60) + `1]}`},
	} {
		t.Run(c.rule, func(t *testing.T) {
			s := load(t, "criteria:\n  - rule: '"+c.rule+"'")
			expect.Equal(t, c.holds, judge(t, s, c.holds).Failures, nil)
			expect.Contains(t, failed(judge(t, s, c.breaks)), "(rule)")
		})
	}
}

func TestASumHoldsToTheCent(t *testing.T) {
	s := load(t, invoice+"criteria:\n  - rule: sum(lines, .amount) == total")
	random := rand.New(rand.NewPCG(1, 2))
	money := func(cents int64) string { return fmt.Sprintf("%d.%02d", cents/100, cents%100) }
	for range 300 {
		var lines []string
		total := int64(1)
		lines = append(lines, `{"amount":0.01}`)
		for range random.IntN(20) {
			cents := random.Int64N(2 << random.IntN(57))
			lines, total = append(lines, `{"amount":`+money(cents)+"}"), total+cents
		}
		for off := int64(-1); off <= 1; off++ {
			output := `{"lines":[` + strings.Join(lines, ",") + `],"total":` + money(total+off) + "}"
			expect.Equal(t, output, judge(t, s, output).OK(), off == 0)
		}
	}
}

func TestARuleNamesItsPlacesAndWhatItFound(t *testing.T) {
	const output = `{"lines":[{"qty":2,"price":0.1,"amount":0.2},{"qty":3,"price":0.1,"amount":0.4}],"total":0.7}`
	for entry, want := range map[string]string{
		"sum(lines, .amount) == total": "/total [/lines/*/amount] <> " +
			"`sum(lines, .amount) == total` must hold, but sum(lines, .amount) is 0.6, and total is 0.7",
		"all(lines, .qty * .price == .amount)": "/lines/1/qty [/lines/1/price /lines/1/amount] <> " +
			"`all(lines, .qty * .price == .amount)` must hold, but .qty * .price is 0.3, and .amount is 0.4",
		"all(lines, .amount < 0.3)\n    at: /lines/*/amount\n    expected: less\n    hint: Look again.": "/lines/1/amount [] <0.4> Look again.",
		"len(lines) > 2":    "/lines [] <> `len(lines) > 2` must hold, but len(lines) is 2",
		"discount <= total": "/discount [/total] <> `discount <= total` cannot be checked: there is no value at /discount",
	} {
		failures := judge(t, load(t, invoice+"criteria:\n  - rule: "+entry), output).Failures
		if len(failures) != 1 {
			t.Fatalf("%s: %v", entry, failures)
		}
		f := failures[0]
		expect.Equal(t, entry, fmt.Sprintf("%s %v <%s> %s", f.Path, f.Related, f.Received, f.Hint), want)
	}
}

func TestARuleThatIsNeitherTrueNorFalseIsABrokenCheck(t *testing.T) {
	_, err := load(t, "criteria:\n  - rule: a").Validate(t.Context(), `{"a":1}`)
	expect.Error(t, err, "neither true nor false")
}
