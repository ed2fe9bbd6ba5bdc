package services_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/loopback"
)

const orderSpec = `prompt: "{{.text}}"
max_retries: 0
schema:
  type: object
  required: [shop, lines, total]
  properties:
    shop: {type: object, required: [name], properties: {name: {type: string}, city: {type: string}}}
    code: {type: integer}
    currency: {enum: [EUR, USD]}
    lines: {type: array, items: {$ref: "#/$defs/line"}}
    total: {type: number}
  $defs:
    line: {type: object, required: [item, price], properties: {item: {type: string}, price: {type: number}}}
criteria:
  - grounded: [/shop, /lines]
  - {rule: "sum(map(lines, .price)) == total", at: /total, expected: the sum of the prices}
`

const markup = `<img src=x onerror="faults.push(1)"><b>Elm</b></div><script>faults.push(2)</script>`

// orders are inputs' ids and texts, each with the scripted reply. The second text has characters of two, three and four bytes.
var orders = [][3]string{
	{"sure", "a map for 12 at Quay", `{"shop":{"name":"Quay"},"lines":[{"item":"map","price":12}],"total":12}`},
	{"doubted", "é € 🧾 at Birch in Köln: tea 4.50", `{"shop":{"name":"Birch","city":"Köln"},"code":12345678901234567890,"currency":"USD","lines":[{"item":"tea","price":4.50}],"total":4.50}`},
	{"rejected", "Dorset: ink 5, desk 1,249.00", `{"shop":{"name":"Quill"},"code":7,"lines":[{"item":"ink","price":5}],"total":1254}`},
	{"<i>id</i>", markup, fmt.Sprintf(`{"shop":{"name":%q},"lines":[],"total":1,"<u>key</u>":"<s>value</s>"}`, markup)},
}

// run makes a batch's folder from scripted replies.
func (d desk) run(t *testing.T, spec string, inputs [][3]string) string {
	dir := t.TempDir()
	var lines strings.Builder
	var replies []loopback.Reply
	for _, in := range inputs {
		fmt.Fprintf(&lines, "{\"id\":%q,\"text\":%q}\n", in[0], in[1])
		replies = append(replies, loopback.Reply{Text: in[2]})
	}
	expect.NoError(t, os.WriteFile(filepath.Join(dir, "spec.yaml"), []byte(spec), 0o600))
	expect.NoError(t, os.WriteFile(filepath.Join(dir, "in.jsonl"), []byte(lines.String()), 0o600))
	model := loopback.Script(t, loopback.OpenAI, replies...)
	command := exec.Command(d.command, "run", "-model", "m", "-url", model.URL, "-concurrency", "1", "spec.yaml", "in.jsonl")
	command.Dir, command.Env = dir, append(os.Environ(), "OPENAI_API_KEY=")
	if printed, _ := command.CombinedOutput(); command.ProcessState.ExitCode() > 1 {
		t.Fatalf("%s", printed)
	}
	return filepath.Join(dir, "in.out")
}

func (b *tab) open(name string) {
	b.t.Helper()
	for b.page.MustEval(`() => document.getElementById("answer-name").textContent`).Str() != name {
		b.await(`document.getElementById("next").disabled`, "false")
		b.press(input.KeyJ)
	}
}

func TestTheReviewPage(t *testing.T) {
	d := newDesk(t)
	for name, test := range map[string]func(*tab){
		"a correction survives a reload and a kill, and can be undone": correctReloadKillAndUndo,
		"selected text fills nested fields and lists":                  selectText,
		"grounding can be overruled, and the schema cannot":            overrule,
		"evidence and doubts stand by their fields":                    seeEvidenceAndDoubts,
		"markup stays text":                           seeMarkup,
		"a narrow window has all that a wide one has": useANarrowWindow,
		"selected numbers and dates are respelt":      respell,
	} {
		t.Run(name, func(t *testing.T) { test(d.review(t, d.run(t, orderSpec, orders))) })
	}
	t.Run("a long list is drawn in part", func(t *testing.T) { scrollALongList(t, d) })
	t.Run("a doubt leads to the words for an empty field", func(t *testing.T) { followALead(t, d) })
	t.Run("a union's fields follow its tag", func(t *testing.T) { changeAUnionsTag(t, d) })
}

// This one uses only the keyboard.
func correctReloadKillAndUndo(b *tab) {
	const corrected = `{"shop":{"name":"Birch","city":"Köln"},"code":12345678901234567890,"currency":"EUR","lines":[{"item":"tea","price":4.50}],"total":4.50},"review":"corrected"`
	b.shows("#rows b", "rejected", "<i>id</i>", "doubted", "sure")
	b.open("doubted")
	b.press(input.KeyE, input.ArrowUp, input.Enter)
	b.shows("#status", "Saved doubted as corrected.")
	b.shows("#answer-name", "sure")
	expect.Contains(b.t, b.file("results.jsonl"), corrected)

	b.reload()
	b.shows("#answer-name, #progress-words", "1 of 4 reviewed", "sure")

	// With the server gone, the page claims nothing and keeps the edit.
	b.press(input.KeyE, input.Tab)
	b.page.MustInsertText("Quay")
	b.killServer()
	b.press(input.Enter)
	b.await(`document.getElementById("status").textContent.startsWith("The server does not answer")`, "true")
	b.startServer()
	b.press(input.Enter)
	b.shows("#status", "Saved sure as corrected.")

	b.killServer()
	b.startServer()
	b.press(input.KeyU)
	b.shows("#answer-name, #progress-words", "1 of 4 reviewed", "sure")
	b.shows(field("/shop/city"), "")
	b.reload()
	b.press(input.KeyK)
	b.shows("#answer-state, "+field("/currency"), "✓ Corrected", "EUR")
	b.press(input.KeyU)
	b.shows("#answer-state, "+field("/currency"), "Doubted", "USD")
	expect.Lacks(b.t, b.file("results.jsonl"), `"review"`)
}

func selectText(b *tab) {
	b.shows("#noted button", "shop › name", "total")
	b.drag("Dorset") // The first field that failed is chosen already.
	b.shows("#noted button", "total")
	b.shows("#source .chosen", "Dorset")
	b.click(`[data-path="/lines"] .add`)
	b.drag("desk")
	b.shows("#source .chosen", "desk")
	b.click(field("/lines/1/price"))
	b.drag("1,249.00")
	b.shows("#noted button")

	// An edit is kept while another answer is shown.
	b.press(input.KeyJ, input.KeyK)
	b.shows(field("/lines/1/price"), "1249.00")
	b.press(input.Enter)
	expect.Contains(b.t, b.file("results.jsonl"), `{"shop":{"name":"Dorset"},"code":7,"lines":[{"item":"ink","price":5},{"item":"desk","price":1249.00}],"total":1254}`)

	b.press(input.KeyK)
	b.click(`[data-path="/lines/0"] > .remove`)
	b.shows(`[data-path="/lines"] .control`, "desk", "1249.00")
	b.click("#discard")
	b.shows(`[data-path="/lines"] .control`, "ink", "5", "desk", "1249.00")
}

func overrule(b *tab) {
	b.enter(field("/total"), "five")
	b.press(input.Enter, input.Enter)
	b.shows("#status", "Not saved: the answer does not pass the spec.")
	b.enter(field("/total"), "5")
	b.press(input.Enter)
	b.shows("#accept span", "Save anyway")
	expect.Equal(b.t, "decisions", b.file("decisions.jsonl"), "")
	b.press(input.Enter)
	expect.Contains(b.t, b.file("decisions.jsonl"), `"Quill"`)
}

func seeEvidenceAndDoubts(b *tab) {
	b.click(`[data-show="doubted"]`)
	b.shows("#rows b", "doubted")
	b.await(`document.querySelector('[data-path="/currency"] .note').textContent.includes("USD")`, "true")
	for path, evidence := range map[string]string{"/shop/name": "Birch", "/shop/city": "Köln", "/lines/0/price": "4.50"} {
		b.click(field(path))
		b.shows("#source .chosen", evidence)
	}
	b.click(`[data-path="/shop"] > .name`)
	b.shows("#source .chosen", "Birch", "Köln")
	b.click(`#source mark[title="/lines/0/item"]`)
	b.await("document.activeElement.name", "/lines/0/item")
}

func seeMarkup(b *tab) {
	b.open("<i>id</i>")
	b.await(`document.querySelector("#source .text:last-child").textContent`, markup)
	b.shows(field("/shop/name"), markup)
	b.enter(field("/shop/name"), "Elm")
	b.shows(`[data-path="/shop/name"] .was`, "The model gave “"+markup+"”.Restore")
	b.shows(`[data-path^="/<u>"] > *:not(.notes)`, "<u>key</u>", "<s>value</s>")
	b.await(`document.querySelectorAll("main :is(img, script, i, u, s), #source b, nav :is(img, i)").length`, "0")
	b.settle()

	// The policy would also stop a mistake that tried to make markup of a text.
	b.await(`(() => { try { document.body.innerHTML = "<b></b>" } catch (error) { return error.name } })()`, "TypeError")
}

func useANarrowWindow(b *tab) {
	b.resize(360, 700)
	b.click("#toggle-list")
	b.enter("#find", "QUAY")
	b.shows("#rows b", "sure")
	b.click("#rows a")
	b.await(`["source", "form", "accept", "undo"].every((id) => {
		const box = document.getElementById(id).getBoundingClientRect();
		return box.width > 0 && box.left >= 0 && box.right <= innerWidth && box.top < innerHeight;
	})`, "true")
	b.click("#accept")
	b.shows("#status", "Saved sure as accepted. Nothing in this list is left to review.")
}

func respell(b *tab) {
	const number, date = `{type: "number"}`, `{type: "string", format: "date"}`
	for _, c := range [][3]string{
		{number, "$1,249.00", "1249.00"}, {number, "1.249,50 €", "1249.50"}, {number, "3,40", "3.40"}, {number, "1 249", "1249"},
		{number, "-$5", "-5"}, {number, "0,125", "0.125"}, {number, "1,23,456", "123456"}, {number, "INV-007", "7"}, {number, "Rs.500", "500"},
		{number, ".5", "0.5"}, {number, "4 and 5", "4 and 5"}, {number, "5k", "5k"}, {number, "(5.00)", "(5.00)"}, {`{type: "string"}`, "1,249", "1,249"},
		{date, "14th March 2025", "2025-03-14"}, {date, "2025/3/4", "2025-03-04"}, {date, "03/14/2025", "2025-03-14"},
		{date, "03/04/2025", "03/04/2025"}, {date, "14 March", "14 March"},
	} {
		b.await(fmt.Sprintf(`(await import("/spelling.js")).respell(%q, new (await import("/shape.js")).Shape({}, [%s]))`, c[1], c[0]), c[2])
	}
}

func scrollALongList(t *testing.T, d desk) {
	inputs := make([][3]string, 400)
	for i := range inputs {
		inputs[i] = [3]string{fmt.Sprint("n", i), "text", "One line.\nAnd another."}
	}
	b := d.review(t, d.run(t, "prompt: '{{.text}}'\ncriteria: [{words: {max: 9}}]", inputs))
	b.page.MustEval(`() => { document.getElementById("scroller").scrollTop = 1e9 }`)
	b.shows("#rows li:last-child b", "n399")
	b.await(`document.querySelectorAll("#rows li").length < 100`, "true")
	b.click("#rows li:last-child a")

	// In a text of several lines Enter is a line break. The last answer leads round to the first.
	b.enter(field(""), "A")
	b.press(input.Enter, input.KeyB, input.Escape, input.Enter)
	b.shows("#answer-name, [aria-current=true] b", "n0", "n0")
	expect.Contains(t, b.file("decisions.jsonl"), `"output":"A\nb"`)
}

func changeAUnionsTag(t *testing.T, d desk) {
	const spec = `prompt: "{{.text}}"
schema:
  oneOf:
    - {type: object, required: [by], properties: {by: {const: card}, digits: {type: string}}}
    - {type: object, required: [by], properties: {by: {const: cash}, change: {type: boolean}}}
`
	b := d.review(t, d.run(t, spec, [][3]string{{"paid", "in cash", `{"by":"card"}`}}))
	b.shows(".inside .name", "by", "digits")
	b.press(input.KeyE, input.ArrowDown)
	b.shows(".inside .name", "by", "change")
	b.press(input.Tab, input.ArrowDown, input.Enter)
	expect.Contains(t, b.file("decisions.jsonl"), `{"by":"cash","change":true}`)

	b.click("#as-json")
	b.enter(field(""), `{"by": "card", "digits": "0042"`)
	b.click("#accept")
	b.await(`document.getElementById("status").textContent.startsWith("This is not JSON")`, "true")
	b.enter(field(""), `{"by": "card", "digits": "0042"}`)
	b.click("#as-json")
	b.shows(".control", "card", "0042")
}

func followALead(t *testing.T, d desk) {
	const spec = `prompt: "{{.text}}"
schema: {type: object, properties: {shop: {type: string}, due: {type: string, format: date}}}
criteria: [{grounded: true}]
`
	b := d.review(t, d.run(t, spec, [][3]string{{"bill", "Pay Quay, due 2 April 2025.", `{"shop":"Quay"}`}}))
	b.shows("#source .lead.chosen", "2 April 2025")
	b.drag("2 April 2025")
	b.shows(field("/due"), "2025-04-02")
	b.shows("#source .lead, #noted button")
}
