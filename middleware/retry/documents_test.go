package retry_test

import (
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware/retry"
)

const (
	invoiceForm = `{"type":"object","required":["category"],"properties":{
		"customer":{"type":"string","x-grounded":true},"order":{"type":"string","x-grounded":true},"phone":{"type":"string","x-grounded":true},
		"invoice_date":{"format":"date","x-grounded":true},"due_date":{"format":"date","x-grounded":true},
		"tax":{"type":"number","x-grounded":true},"tax_rate":{"type":"number","x-grounded":true},"late_fee":{"type":"number","x-grounded":true},
		"discount":{"type":"number","x-grounded":true},"tip":{"type":"number","x-grounded":true},"category":{"enum":["supplies","travel","rent"]},
		"lines":{"type":"array","items":{"properties":{"name":{"x-grounded":true},"qty":{"x-grounded":true},"price":{"x-grounded":true},"amount":{"x-grounded":true}}}}}}`
	invoiceText = `Customer Copy
Sold to Mira Holm, Leeds
Order: PO-7781
Phone: 555 0100
Invoice date: 3 March 2025
Due date: 2 April 2025
Shelf    2   120.00   240.00
Bracket  4   5.00     20.00
Hinge    6   2.50     15.00
Delivery 1            40.00
Discount 0.00
Tax (20%): 63.00
A late fee of 25.00 applies.`
	shelf, bracket = `{"name":"Shelf","qty":2,"price":120,"amount":240},`, `{"name":"Bracket","qty":4,"price":5,"amount":20},`
	invoiceValue   = `{"customer":"Mira Holm","order":"PO-7781","phone":"555 0100","invoice_date":"2025-03-03","due_date":"2025-04-02",` +
		`"tax":63,"tax_rate":20,"late_fee":25,"category":"supplies",` +
		`"lines":[` + shelf + bracket + `{"name":"Hinge","qty":6,"price":2.5,"amount":15},{"name":"Delivery","qty":1,"price":40,"amount":40}]}`
)

func TestDoubtsOnADocument(t *testing.T) {
	for name, c := range map[string]struct {
		edits []string // of the text and of the value
		want  string
	}{
		"the right answer":         {},
		"a rate for its amount":    {[]string{`"tax":63,"tax_rate":20`, `"tax":20`}, "/tax misplaced"},
		"swapped dates":            {[]string{"2025-03-03", "2025-04-02", "2025-04-02", "2025-03-03"}, "/invoice_date misplaced, /due_date misplaced"},
		"a code that is left":      {[]string{`"order":"PO-7781",`, ""}, "/order unused"},
		"digits that are left":     {[]string{`"phone":"555 0100",`, ""}, "/phone unused"},
		"a label in a sentence":    {[]string{`"late_fee":25,`, ""}, "/late_fee unused"},
		"a label in a cell":        {[]string{`"late_fee":25,`, "", "A late fee of ", `<td>Late fee</td><td align="right">`}, "/late_fee unused"},
		"a part of a name":         {[]string{`"Mira Holm"`, `"Mira"`}, "/customer partial"},
		"a name before a label":    {[]string{", Leeds", " Account: 5"}, ""},
		"another choice is stated": {[]string{"Leeds", "for travel"}, "/category unsupported"},
		"a row that is left":       {[]string{bracket, ""}, "/lines unused"},
		"the first row":            {[]string{shelf, ""}, "/lines unused"},
		"a row of another kind":    {[]string{"Hinge  ", "Carried over 260.00\nHinge"}, ""},
		"a list that chooses":      {[]string{"Hinge  ", strings.Repeat("Nail 7 3.00 21.00\n", 3) + "Hinge"}, ""},
	} {
		edit := strings.NewReplacer(c.edits...).Replace
		expect.Equal(t, name, kinds(accepting(t, compile(t, invoiceForm), edit(invoiceValue), edit(invoiceText))), c.want)
	}
}

func TestDoubtsOnTheItemsOfAList(t *testing.T) {
	const table = "<tr><td>Saw</td><td>9</td><td>7</td></tr><tr><td>Tea</td><td>3</td></tr>"
	for lines, want := range map[string]string{
		`{"name":"Saw","price":9},{"name":"Tea","price":3}`: "",
		`{"name":"Saw","price":9},{"name":"Tea","price":7}`: "/lines/1/price misplaced",
		`{"name":"Saw"},{"name":"Saw"}`:                     "/lines/0/name shared, /lines/1/name shared",
	} {
		expect.Equal(t, lines, kinds(accepting(t, compile(t, receipt), `{"paid":false,"lines":[`+lines+`]}`, table+clutter)), want)
	}
}

func TestSalvageDropsNoListForLackingAnItem(t *testing.T) {
	model := saying(strings.Replace(invoiceValue, bracket, "", 1))
	_, err := retry.Do(t.Context(), compile(t, invoiceForm), model.attempt,
		retry.WithSource(invoiceText), retry.RejectDoubts(), retry.WithSalvage(), retry.WithMaxRetries(0))
	expect.Error(t, err, "failed criteria: doubt")
}

func TestAMendAsksForAListThatLacksAnItem(t *testing.T) {
	_, lines, _ := strings.Cut(invoiceValue, `"lines":`)
	model := saying(strings.NewReplacer(bracket, "", "Mira Holm", "Mia Holm", `"amount":240`, `"amount":241`).Replace(invoiceValue), `{"customer":"Mira Holm","lines":`+lines)
	report, err := retry.Do(t.Context(), compile(t, invoiceForm), model.attempt, retry.WithSource(invoiceText), mending)
	expect.NoError(t, err)
	expect.Contains(t, model.feedback[1].Message, "No item has the line")
	expect.Equal(t, "doubts", kinds(report), "/customer mended, /lines mended")
}
