package together_test

import (
	"errors"
	"strings"

	"github.com/redraft-go/redraft/adapters/gateway"
	"github.com/redraft-go/redraft/internal/testing/upstream"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/validators"
)

const (
	bill  = "Acme billed 30 for tea, 50 for pie and 20 for jam. It is paid."
	dated = bill + " It fell due on 3 March 2025."
	right = `{"vendor":"Acme","status":"paid","lines":[{"item":"tea","amount":30},{"item":"pie","amount":50},{"item":"jam","amount":20}],"total":100}`

	passed     = "passed"
	badStatus  = "/status (enum)"
	badAmount  = "/lines/1/amount (minimum)"
	badTotal   = "/total (sum)"
	ungrounded = "/vendor (grounded)"
)

// with returns the right invoice after replacements, given as old and new texts in turn.
func with(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(right) }

var (
	settled  = with("paid", "settled")
	freePie  = with(":50", ":0")
	miscount = with(":100", ":90")
	byBirch  = with("Acme", "Birch")
)

func due(date string) string { return with(":100", `:100,"due":"`+date+`"`) }

func says(texts ...string) []upstream.Reply {
	var replies []upstream.Reply
	for _, text := range texts {
		replies = append(replies, upstream.Reply{Text: text})
	}
	return replies
}

func options(all ...gateway.Option) []gateway.Option { return all }

var addsUp = validators.Typed("sum", func(i invoice) error {
	sum := 0
	for _, l := range i.Lines {
		sum += l.Amount
	}
	if sum != i.Total {
		return &validators.Failure{Path: "/total", Expected: "the sum of the lines"}
	}
	return nil
})

var neverPleased = validators.Rule("taste", func(string) error { return errors.New("try harder") })

var schemaScenarios = []scenario{{
	name: "a valid reply", replies: says(right),
	verdicts: []string{passed}, value: right, told: []string{invoiceSchema.Instruction()},
}, {
	name: "a reply that can be repaired", replies: says("Here it is:\n```json\n" + with(":100}", `:"100",}`) + "\n```"),
	verdicts: []string{passed}, value: right,
}, {
	name: "null for an optional field", replies: says(with(":100", `:100,"due":null`)),
	verdicts: []string{passed}, value: right,
}, {
	name: "prose", replies: says("It is an invoice for food.", right),
	verdicts: []string{"(unreadable)", passed}, value: right, told: []string{"It is an invoice for food.", invoiceSchema.Instruction()},
}, {
	name: "an empty reply", replies: says("", right),
	verdicts: []string{"(unreadable)", passed}, value: right,
}, {
	name: "most of the value fails", replies: says(`{"vendor":"Acme","status":"settled","lines":7,"total":-1}`, right),
	verdicts: []string{badStatus + ", /lines (type), /total (minimum)", passed}, value: right, told: []string{`"lines":7`},
}, {
	name: "a second failure", replies: says(settled, `{"status":"done"}`),
	verdicts: []string{badStatus, badStatus}, stop: retry.StopMaxRetries,
}, {
	name: "no retries", options: options(retry.WithMaxRetries(0)), replies: says(settled),
	verdicts: []string{badStatus}, stop: retry.StopMaxRetries,
}, {
	name: "the same failure again", options: options(retry.WithMaxRetries(5)), replies: says(settled, settled),
	verdicts: []string{badStatus, badStatus}, stop: retry.StopRepeated,
}, {
	name: "a run with no retries to spend", run: []retry.RunOption{retry.WithRetryBudget(0)}, replies: says(settled),
	verdicts: []string{badStatus}, stop: retry.StopBudget,
}}

var ruleScenarios = []scenario{{
	name: "a rule with a place", rule: addsUp, replies: says(miscount, `{"total":100}`),
	verdicts: []string{badTotal, passed}, value: right, told: []string{"the sum of the lines"},
}, {
	name: "a rule with no place", rule: neverPleased, replies: says(right, miscount),
	verdicts: []string{"(taste)", "(taste)"}, stop: retry.StopMaxRetries, told: []string{"try harder", right},
}, {
	name: "a rule sees the repaired reply", rule: addsUp, replies: says("```json\n" + with(":100", `:"100"`) + "\n```"),
	verdicts: []string{passed}, value: right,
}, {
	name: "a rule waits for the schema's keywords", rule: addsUp, replies: says(freePie, `{"/lines/1/amount":40}`),
	verdicts: []string{badAmount, badTotal}, stop: retry.StopMaxRetries,
}, {
	name: "an ungrounded field beside a broken rule", rule: addsUp, replies: says(with("Acme", "Birch", ":100", ":90"), `{"vendor":"Acme","total":100}`),
	verdicts: []string{ungrounded + ", " + badTotal, passed}, value: right,
}, {
	name: "an advisory rule", rule: validators.Advisory(addsUp), replies: says(miscount),
	verdicts: []string{badTotal}, value: miscount,
}, {
	name: "a final rule", rule: validators.Final(addsUp), replies: says(miscount),
	verdicts: []string{badTotal}, stop: retry.StopFinal,
}, {
	name: "an ungrounded field beside a final rule", rule: validators.Final(addsUp), replies: says(with("Acme", "Birch", ":100", ":90")),
	verdicts: []string{ungrounded + ", " + badTotal}, stop: retry.StopFinal,
}, {
	name: "a rule that breaks", replies: says(right),
	rule:     validators.Rule("known", func(string) error { return validators.Broken(errors.New("the ledger is down")) }),
	verdicts: []string{"broken"}, stop: retry.StopError, errorHas: "the ledger is down",
}}

// noBirch is a tool's problem that quotes the name which the model made up.
var noBirch = problem.New(problem.NotFound, "There is no vendor called Birch.", "Search by another name.").Render()

var sourceScenarios = []scenario{{
	name: "an invented value", replies: says(byBirch, `{"vendor":"Acme"}`),
	verdicts: []string{ungrounded, passed}, value: right, notTold: []string{"Birch"},
}, {
	name: "a system turn is source", turns: []turn{system("The vendor is Birch."), user(bill)}, replies: says(byBirch),
	verdicts: []string{passed}, value: byBirch,
}, {
	name: "an earlier turn of the user's is source", turns: []turn{user("Birch is their new name."), model("Noted."), user(bill)}, replies: says(byBirch),
	verdicts: []string{passed}, value: byBirch,
}, {
	name: "a system turn with an example is no source", turns: []turn{system("For Birch's bill, write [like this: " + byBirch + "]."), user(bill)},
	replies: says(byBirch, `{"vendor":"Acme"}`), verdicts: []string{ungrounded, passed}, value: right,
}, {
	name: "an example inside other JSON is no source", turns: []turn{system(`[{"input":"Birch's bill","output":` + byBirch + `}]`), user(bill)},
	replies: says(byBirch, `{"vendor":"Acme"}`), verdicts: []string{ungrounded, passed}, value: right,
}, {
	name: "a system turn with other JSON is source", turns: []turn{system(`Found [1]: {"vendor":"Birch","since":1990}`), user(bill)}, replies: says(byBirch),
	verdicts: []string{passed}, value: byBirch,
}, {
	name: "a question that was answered with a value is no source", turns: []turn{user("Birch billed 100."), model("```json\n" + byBirch + "\n```"), user(bill)},
	replies: says(byBirch, `{"vendor":"Acme"}`), verdicts: []string{ungrounded, passed}, value: right,
}, {
	name: "a question whose answer a loop outside rejected is source", replies: says(right), verdicts: []string{passed}, value: right,
	turns: []turn{user(bill), model(miscount), user("Your previous output failed the following criteria:\n1. The total is wrong.")},
}, {
	name: "the user's last turn is source even with an example", turns: []turn{user(bill + " Write it as " + byBirch)}, replies: says(right),
	verdicts: []string{passed}, value: right,
}, {
	name: "the model's turn is no source", turns: []turn{user("Guess the vendor."), model("Birch."), user(bill)}, replies: says(byBirch, `{"vendor":"Acme"}`),
	verdicts: []string{ungrounded, passed}, value: right,
}, {
	name: "a tool's result is source", turns: []turn{user(bill), toolResult("They trade as Birch.")}, replies: says(byBirch),
	verdicts: []string{passed}, value: byBirch,
}, {
	name: "a tool's JSON is source", turns: []turn{user(bill), toolResult(`{"name":"Bj\u00f6rk"}`)}, replies: says(with("Acme", "Björk")),
	verdicts: []string{passed}, value: with("Acme", "Björk"),
}, {
	name: "a call's arguments are no source", turns: []turn{user(bill), toolResult("Nothing was found.")}, replies: says(byBirch, `{"vendor":"Acme"}`),
	verdicts: []string{ungrounded, passed}, value: right,
}, {
	name: "a tool's problem is no source", turns: []turn{user(bill), toolResult(noBirch)}, replies: says(byBirch, `{"vendor":"Acme"}`),
	verdicts: []string{ungrounded, passed}, value: right,
}, {
	name: "feedback is no source", replies: says(settled, with("Acme", "settled")),
	verdicts: []string{badStatus, ungrounded}, stop: retry.StopMaxRetries, told: []string{"settled"},
}, {
	name: "a rejected reply is no source", options: options(retry.WithMending(false)), replies: says(byBirch, with("Acme", "Birch", "paid", "open")),
	verdicts: []string{ungrounded, ungrounded}, stop: retry.StopMaxRetries, told: []string{byBirch},
}, {
	name: "the stated schema is no source", replies: says(with("Acme", "vendor"), `{"vendor":"Acme"}`),
	verdicts: []string{ungrounded, passed}, value: right,
}, {
	name: "a named source replaces the turns", options: options(retry.WithSource("Birch sent it, and it is paid.")), replies: says(right, `{"vendor":"Birch"}`),
	verdicts: []string{ungrounded, passed}, value: byBirch,
}, {
	name: "an image cannot be searched", turns: []turn{user(bill), image()},
	stop: retry.StopError, errorHas: "image",
}, {
	name: "an image with its text", turns: []turn{image()}, options: options(retry.WithSource(bill)), replies: says(right),
	verdicts: []string{passed}, value: right,
}}

var mendScenarios = []scenario{{
	name: "a mend by name", replies: says(settled, `{"status":"paid"}`),
	verdicts: []string{badStatus, passed}, value: right, notTold: []string{settled, invoiceSchema.Instruction()},
}, {
	name: "a mend by pointer", replies: says(freePie, `{"/lines/1/amount":50}`),
	verdicts: []string{badAmount, passed}, value: right, told: []string{`/lines/1 is the item with "item": "pie".`},
}, {
	name: "a mend answered whole", replies: says(freePie, due("2025-03-03")),
	verdicts: []string{badAmount, passed}, value: due("2025-03-03"),
}, {
	name: "a mend answered with a list of one", replies: says(freePie, `{"lines":[{"item":"pie","amount":50}]}`),
	verdicts: []string{badAmount, passed}, value: right,
}, {
	name: "a mend answered about another line", replies: says(freePie, `{"vendor":"Acme","status":"paid","lines":[{"item":"bun","amount":50}],"total":100}`),
	verdicts: []string{badAmount, badAmount}, stop: retry.StopMaxRetries,
}, {
	name: "null for a value that the source lacks", replies: says(due("soon"), `{"due":null}`),
	verdicts: []string{"/due (format)", passed}, value: right,
}, {
	name: "a mended answer with another doubt", turns: []turn{user(dated)}, replies: says(settled, `{"status":"paid","due":null}`),
	verdicts: []string{badStatus, "/due (doubt)"}, stop: retry.StopMaxRetries,
}, {
	name: "a label that no text gives", turns: []turn{user("Acme billed 30 for tea, 50 for pie and 20 for jam.")}, replies: says(byBirch, right),
	verdicts: []string{ungrounded, passed}, value: right, told: []string{"Send the corrected output"},
}, {
	name: "a mend that settles a doubt", turns: []turn{user(dated)}, replies: says(settled, `{"status":"paid","due":"2025-03-03"}`),
	verdicts: []string{badStatus, passed}, value: due("2025-03-03"),
}, {
	name: "null for a value that the source has", turns: []turn{user(dated)}, replies: says(due("the 3rd of March 2025 or so"), `{"due":null}`),
	verdicts: []string{"/due (format)", "/due (format)"}, stop: retry.StopMaxRetries,
}, {
	name: "one mend after another", options: options(retry.WithMaxRetries(2)),
	replies:  says(with("paid", "settled", ":50", ":0"), `{"status":"paid"}`, `{"/lines/1/amount":50}`),
	verdicts: []string{badStatus + ", " + badAmount, badAmount, passed}, value: right, notTold: []string{badStatus},
}, {
	name: "a mend that cannot be read", options: options(retry.WithMaxRetries(2)), replies: says(freePie, "Fifty, I think.", `{"/lines/1/amount":50}`),
	verdicts: []string{badAmount, "(unreadable)", passed}, value: right, told: []string{badAmount},
}, {
	name: "no mending", options: options(retry.WithMending(false)), replies: says(settled, right),
	verdicts: []string{badStatus, passed}, value: right, told: []string{settled, invoiceSchema.Instruction()},
}}

var endingScenarios = []scenario{{
	name: "a cut-off", replies: []upstream.Reply{{Text: right[:70], CutOff: true}, {Text: right}},
	verdicts: []string{"(cut_off)", passed}, value: right, told: []string{"with every item"},
}, {
	name: "a cut-off after a whole value", replies: []upstream.Reply{{Text: right, CutOff: true}, {Text: right, CutOff: true}},
	verdicts: []string{"(cut_off)", "(cut_off)"}, stop: retry.StopMaxRetries,
}, {
	name: "a mend that is cut off", options: options(retry.WithMaxRetries(2)),
	replies:  []upstream.Reply{{Text: freePie}, {Text: `{"/lines/1/amount":5`, CutOff: true}, {Text: `{"/lines/1/amount":50}`}},
	verdicts: []string{badAmount, "(cut_off)", passed}, value: right,
}, {
	name: "a refusal", replies: []upstream.Reply{{Refused: true}},
	verdicts: []string{"(refused)"}, stop: retry.StopFinal,
}, {
	name: "a refusal with a valid value", replies: []upstream.Reply{{Text: right, Refused: true}},
	verdicts: []string{"(refused)"}, stop: retry.StopFinal,
}, {
	name: "a mend that is refused", options: options(retry.WithSalvage()), replies: []upstream.Reply{{Text: freePie}, {Refused: true}},
	verdicts: []string{badAmount, "(refused)"}, stop: retry.StopFinal,
}}

var givingUpScenarios = []scenario{{
	name: "salvage drops an item", options: options(retry.WithSalvage()), replies: says(freePie, `{}`),
	verdicts: []string{badAmount, badAmount}, stop: retry.StopMaxRetries, value: with(`{"item":"pie","amount":50},`, ""),
}, {
	name: "salvage drops an optional field", options: options(retry.WithSalvage(), retry.WithMaxRetries(0)), replies: says(due("soon")),
	verdicts: []string{"/due (format)"}, stop: retry.StopMaxRetries, value: right,
}, {
	name: "salvage keeps a required field", options: options(retry.WithSalvage()), replies: says(settled, `{}`),
	verdicts: []string{badStatus, badStatus}, stop: retry.StopMaxRetries,
}, {
	name: "what is salvaged must pass the rules", rule: addsUp, options: options(retry.WithSalvage()), replies: says(freePie, `{}`),
	verdicts: []string{badAmount, badAmount}, stop: retry.StopMaxRetries,
}, {
	name: "best effort takes what only a rule rejects", rule: addsUp, options: options(retry.WithBestEffort()), replies: says(miscount, "I cannot add."),
	verdicts: []string{badTotal, "(unreadable)"}, stop: retry.StopMaxRetries, value: miscount,
}, {
	name: "best effort takes nothing unreadable", options: options(retry.WithBestEffort()), replies: says("No.", "Still no."),
	verdicts: []string{"(unreadable)", "(unreadable)"}, stop: retry.StopMaxRetries,
}, {
	name: "best effort takes no cut-off", options: options(retry.WithBestEffort(), retry.WithMaxRetries(0)), replies: []upstream.Reply{{Text: right, CutOff: true}},
	verdicts: []string{"(cut_off)"}, stop: retry.StopMaxRetries,
}, {
	name: "best effort makes no typed value of what the schema rejects", options: options(retry.WithBestEffort()), replies: says(settled, `{}`),
	verdicts: []string{badStatus, badStatus}, stop: retry.StopMaxRetries, valueAsText: settled,
}, {
	name: "best effort passes no final rule", rule: validators.Final(neverPleased), options: options(retry.WithBestEffort()), replies: says(settled, `{}`),
	verdicts: []string{badStatus, badStatus}, stop: retry.StopMaxRetries,
}}

// The brief form is what every request holds of a tool's problem.
var problemScenarios = []scenario{{
	name: "a problem outside a run", turns: []turn{user(bill), toolResult(noBirch)}, replies: says(right),
	verdicts: []string{passed}, value: right, told: []string{problem.Shorten(noBirch, "lookup")}, notTold: []string{noBirch},
}, {
	name: "a problem in a run", run: []retry.RunOption{}, turns: []turn{user(bill), toolResult(noBirch)}, replies: says(right),
	verdicts: []string{passed}, value: right, told: []string{problem.Shorten(noBirch, "lookup")}, notTold: []string{noBirch},
}, {
	name: "a problem in a re-ask", run: []retry.RunOption{}, turns: []turn{user(bill), toolResult(noBirch)}, replies: says(settled, `{"status":"paid"}`),
	verdicts: []string{badStatus, passed}, value: right, told: []string{problem.Shorten(noBirch, "lookup")}, notTold: []string{noBirch},
}, {
	name: "a result that is no problem", turns: []turn{user(bill), toolResult(`{"error": "none", "title": "Acme"}`)}, replies: says(right),
	verdicts: []string{passed}, value: right, told: []string{`{"error": "none", "title": "Acme"}`},
}}
