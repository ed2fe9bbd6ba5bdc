package together_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/adapters/gateway"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/upstream"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

// An invoice is what every scenario asks for.
type invoice struct {
	Vendor string `json:"vendor" redraft:"grounded"`
	Status string `json:"status" jsonschema:"enum=open,enum=paid"`
	Lines  []line `json:"lines"`
	Total  int    `json:"total" jsonschema:"minimum=0"`
	Due    string `json:"due,omitempty" jsonschema:"format=date"`
}

type line struct {
	Item   string `json:"item"`
	Amount int    `json:"amount" jsonschema:"minimum=1"`
}

var invoiceSchema = schema.MustFor[invoice]()

// invoiceIn reads delivered text with no leniency, as an app with a plain JSON decoder would.
func invoiceIn(text string) (invoice, error) {
	var value invoice
	err := json.Unmarshal([]byte(text), &value)
	return value, err
}

// A scenario is a conversation, the model's replies, and what must come of them on every way in.
type scenario struct {
	name string
	// turns are the conversation. Without them it is the one turn of the user's that holds the bill.
	turns   []turn
	rule    validators.Validator
	options []gateway.Option
	// run, if it is not nil, puts the call in a run with these options.
	run []retry.RunOption
	// replies are all asked for, and no more.
	replies []upstream.Reply

	// verdicts are those of the attempts, as outcome.verdicts words them.
	verdicts []string
	// stop is why the call ends. Without it, that is StopAccepted.
	stop retry.StopReason
	// value is the JSON of what the app gets. Without it the call is rejected, or with errorHas ends in another error.
	value, errorHas string
	// valueAsText takes the place of value on the ways that deliver text.
	valueAsText string
	// told and notTold are what the last request does and does not hold.
	told, notTold []string
}

func (s scenario) conversation() []turn {
	if s.turns == nil {
		return []turn{user(bill)}
	}
	return s.turns
}

// on returns the scenario with what it demands of one way.
func (s scenario) on(w way) scenario {
	if !w.isTyped {
		s.value = cmp.Or(s.valueAsText, s.value)
	}
	return s
}

func (s scenario) hasRefusal() bool {
	return slices.ContainsFunc(s.replies, func(r upstream.Reply) bool { return r.Refused })
}

func TestEveryWayInGivesTheSameResult(t *testing.T) {
	for _, s := range slices.Concat(schemaScenarios, ruleScenarios, sourceScenarios, mendScenarios, endingScenarios, givingUpScenarios, problemScenarios) {
		t.Run(s.name, func(t *testing.T) {
			var first *outcome
			for _, w := range ways() {
				if s.hasRefusal() && w.namesNoRefusal {
					continue
				}
				t.Run(w.name, func(t *testing.T) {
					got := w.follow(t, s)
					s.on(w).check(t, got)
					first = cmp.Or(first, &got)
					s.compare(t, got, *first)
				})
			}
		})
	}
}

// check holds an outcome against what the scenario demands.
func (s scenario) check(t *testing.T, got outcome) {
	if len(got.requests) != len(s.replies) {
		t.Fatalf("the model was asked %d times, want %d; the verdicts are %q, and the error is %v", len(got.requests), len(s.replies), got.verdicts(), got.err)
	}
	expect.Equal(t, "verdicts", got.verdicts(), s.verdicts)
	if got.report == nil {
		t.Fatalf("there is no report; the error is %v", got.err)
	}
	expect.Equal(t, "stop", got.report.Stop, cmp.Or(s.stop, retry.StopAccepted))
	expect.Equal(t, "output tokens", got.report.Usage.OutputTokens, len(s.replies)*upstream.OutputTokens)

	isRejected := s.value == "" && s.errorHas == ""
	expect.Equal(t, fmt.Sprintf("%v is a rejection", got.err), errors.Is(got.err, retry.ErrRejected), isRejected)
	var want invoice
	if s.value != "" {
		expect.NoError(t, got.err)
		expect.NoError(t, json.Unmarshal([]byte(s.value), &want))
	} else {
		expect.Error(t, got.err, s.errorHas)
	}
	expect.Equal(t, "value", got.value, want)

	if len(got.requests) > 0 {
		last := strings.Join(got.requests[len(got.requests)-1], "\n")
		expect.Contains(t, last, s.told...)
		expect.Lacks(t, last, s.notTold...)
	}
}

// compare holds an outcome against another way's, in all that a scenario does not spell out.
func (s scenario) compare(t *testing.T, got, want outcome) {
	if t.Failed() || len(got.requests) != len(want.requests) || len(got.attempts()) != len(want.attempts()) {
		return // check has already said what is wrong with one of the two
	}
	for i, attempt := range got.attempts() {
		other := want.attempts()[i]
		expect.Equal(t, "failures", attempt.Verdict.Failures, other.Verdict.Failures)
		expect.Equal(t, "repairs", attempt.Verdict.Repairs, other.Verdict.Repairs)
		expect.Equal(t, "places", attempt.Places, other.Places)
		expect.Equal(t, "output", attempt.Output, other.Output)
	}
	for i := range got.requests {
		expect.Equal(t, "feedback", got.feedback(i), want.feedback(i))
		statement := invoiceSchema.Instruction()
		expect.Equal(t, "the schema is stated", got.sent(i, statement), want.sent(i, statement))
		if i > 0 {
			rejected := s.replies[i-1].Text
			expect.Equal(t, "the rejected reply is shown", got.sent(i, rejected), want.sent(i, rejected))
		}
	}
}
