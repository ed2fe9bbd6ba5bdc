package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/loopback"
)

const purchase = `prompt: 'Extract, as Acme for 9 gives {"shop":"Acme","total":9}: {{.text}}'
schema:
  type: object
  required: [shop, total]
  properties: {shop: {type: string}, total: {type: number}}
criteria: [{grounded: [/shop, /total]}]
`

// answering starts a model that always gives one reply, and returns it with the start of a command line.
func answering(t *testing.T, reply string) (*loopback.Server, string) {
	server := loopback.Start(t, loopback.OpenAI, func(int, loopback.Request) loopback.Reply { return loopback.Reply{Text: reply} })
	return server, "run -model m -concurrency 1 -url " + server.URL + " spec.yaml "
}

// savedInputs returns the inputs of the results in a folder.
func savedInputs(t *testing.T, folder string) []string {
	var inputs []string
	eachLine(t, folder+"/results.jsonl", func(r struct{ Input json.RawMessage }) { inputs = append(inputs, string(r.Input)) })
	return inputs
}

func sheet(t *testing.T, name string) [][]string {
	t.Helper()
	content, hasMark := strings.CutPrefix(read(t, name), "\ufeff")
	expect.Equal(t, "a byte order mark", hasMark, true)
	rows, err := csv.NewReader(strings.NewReader(content)).ReadAll()
	expect.NoError(t, err)
	return rows
}

func TestATableIsReadAsSpreadsheetsSaveIt(t *testing.T) {
	const note = `"1234.5 at Ørn,` + "\n" + `the ""big"" one"`
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("id\ttext\texpected.total\r\n007\t" + note + "\t1234.5\r\n")
	expect.NoError(t, err)
	for name, table := range map[string]string{
		"plain":      "id,text,expected.total,expected.shop\n007," + note + ",1234.5,",
		"marked":     "\ufeffid,text,expected.total\r\n007," + strings.ReplaceAll(note, "\n", "\r\n") + ",\"1,234.5\"\r\n",
		"semicolons": "sep=;\nid;text;expected.total;\n007;" + note + ";1.234,5;\n;;;\n",
		"titled":     "Text,,\nOur \"notes\", 2026\n\nID, Text , Expected.Total\n\n007, " + note + ", 1234.5\nID, Text , Expected.Total\n",
		"spaced":     "id;text;expected.total\n007;" + note + ";1\u202f234,5",
		"UTF-16":     utf16,
		"CR alone":   strings.ReplaceAll("id,text,expected.total\n007,"+note+",1234.5\n", "\n", "\r"),
		"declared":   "sep=^\nid^text^expected.total\n007^" + note + "^$1,234.5\n",
	} {
		t.Run(name, func(t *testing.T) {
			inFolder(t, "spec.yaml", purchase, "in.csv", table)
			model, command := answering(t, `{"shop":"Ørn","total":1234.5}`)
			expect.Contains(t, redraft(t, 0, command+"in.csv"), "1 input: 1 accepted", "correct: 1 of 1")
			expect.Equal(t, "inputs", savedInputs(t, "in.out"), []string{`{"id":"007","text":"1234.5 at Ørn,\nthe \"big\" one","expected":{"total":1234.5}}`})
			expect.Lacks(t, model.Requests()[0].Body, "expected")
		})
	}
}

func TestACellIsTextUnlessThePromptOrTheSchemaSaysOtherwise(t *testing.T) {
	inFolder(t, "spec.yaml", `prompt: '{{index . "Item name"}} {{.code}} {{if .stock}}is there{{else}}is gone{{end}} {{printf "%.2f" .price}} {{lt .price .most}}'
schema: {properties: {zip: {type: string}, ok: {type: boolean}, at: {properties: {n: {type: integer}}}, all: {type: array}}}`,
		"in.csv", "Item name;code;stock;price;most;expected.zip;expected.ok;expected.at.n;expected.all\nTea;12;0;7,5;10;1234;TRUE;3;[1]\n")
	model, command := answering(t, `{"zip":"1234","ok":true,"at":{"n":3,"more":1},"all":[1]}`)
	expect.Contains(t, redraft(t, 0, command+"in.csv"), "correct: 1 of 1")
	expect.Contains(t, model.Requests()[0].Body, "Tea 12 is gone 7.50 true")
	expect.Contains(t, savedInputs(t, "in.out")[0], `"code":"12"`)
}

func TestACellMeansWhatItsSpreadsheetMeant(t *testing.T) {
	const schema = "\nschema: {properties: {n: {type: number}, ok: {type: boolean}, day: {type: string, format: date}}}"
	for _, c := range []struct {
		prompt, table string
		code          int
		want          string
	}{
		{"{{.a}}", "a;expected.n;expected.ok;expected.day\nx;\u22121.234,50 €;WAHR;04.03.26", 0, `{"n":-1234.50,"ok":true,"day":"2026-03-04"}`},
		{"{{.a}}", "a,expected.n,expected.ok,expected.day\nx,($5.50),null,3/14/2026", 0, `{"n":-5.50,"ok":null,"day":"2026-03-14"}`},
		{"{{.a}}", "a,expected.day\nx,3/4/2026", 2, "not clearly one date"},
		{"{{.a}} {{gt .b 5}}", "a;b\nx;1.234", 2, "not clearly a fraction or a thousand"},
		{"{{.a}}{{if or .b .c}} wrong{{end}}.", "a;b;c\nright;FAUX; ", 0, "right."},
		{`{{if eq .a "TRUE"}}right{{end}}.`, "a\nTRUE", 0, "right."},
		{`{{with .a}}{{.}}{{end}}|{{if .b}}{{.b}}{{end}}|{{$c := .c}}{{printf "%s" $c}}`, "a;b;c\n555 123 456;1.234;7,5", 0, "555 123 456|1.234|7,5"},
		{`{{with .a}}{{printf "%.1f" .}}{{end}}|{{$b := .b}}{{gt $b 5}}|{{or .c "none"}}`, "a;b;c\n1 234;7,5;1 000", 0, "1234.0|true|1 000"},
		{"{{.}}", "sep=;\na;b\n1;2", 0, `{"a":"1","b":"2"}`},
		{"{{.}}", ";\nTitle;\na;b\n1;2", 0, `{"a":"1","b":"2"}`},
		{"{{.}}", "Table 1\nid,b\n1,2", 0, `{"id":"1","b":"2"}`},
		{"{{.}}", "a\n1;2", 0, `{"a":"1;2"}`},
	} {
		inFolder(t, "spec.yaml", "prompt: '"+c.prompt+"'"+schema, "in.csv", c.table)
		model, command := answering(t, "{}")
		got := redraft(t, c.code, command+"in.csv")
		if c.code == 0 {
			got = savedInputs(t, "in.out")[0] + model.Requests()[0].Body
		}
		expect.Contains(t, got, c.want)
	}
}

func TestAnExportsSpellingChangesNoScoreAndItsNullIsNoText(t *testing.T) {
	inFolder(t, "spec.yaml", purchase, "in.jsonl", `{"text":"5 at Café","expected":{"shop":"Cafe\u0301","total":"5.00"}}
{"text":"Café, 5","expected":{"total":"6"}}
{"text":null}`)
	_, command := answering(t, `{"shop":"Café","total":5}`)
	expect.Contains(t, redraft(t, 1, command+"in.jsonl"), "correct: 1 of 2", "in.jsonl:3: the fields that the prompt shows are empty")
}

func TestATableOfOneColumnKeepsItsCommas(t *testing.T) {
	inFolder(t, "spec.yaml", purchase, "in.csv", "text\nPaid 5, at Ørn; twice\n")
	_, command := answering(t, `{"shop":"Ørn","total":5}`)
	redraft(t, 0, command+"in.csv")
	expect.Equal(t, "inputs", savedInputs(t, "in.out"), []string{`{"text":"Paid 5, at Ørn; twice"}`})
}

func TestATableThatCouldBeMisreadIsRefusedWithItsCause(t *testing.T) {
	model, command := answering(t, "{}")
	for table, cause := range map[string]string{
		"id,note\n1,a\n":                       `no row names the prompt's fields ["text"]`,
		"id,text\n1,\"open\n2,b\n":             "in.csv:2: ",
		"id,text\n1,Paid 5, at Ørn\n":          "in.csv:2: the row has 3 cells, and the header 2",
		"id,text\n1\n":                         `ends before the column "text"`,
		"id,text\n1, \n":                       "are empty",
		"id,text\n1,caf\xe9\n":                 "CSV UTF-8",
		"i\x00d\x00,\x00":                      "UTF-16",
		"PK\x03\x04":                           "a workbook",
		"text,Text\na,b\n":                     `two columns give "text"`,
		"text,expected.totl\na,1\n":            `did you mean "total"?`,
		"text;expected.total\na;1.234\n":       `expected.total is "1.234"`,
		"text,expected.total\na,\"1,234\"\n":   `expected.total is "1,234"`,
		"text,expected,expected.total\na,{},1": "two columns give",
		"id,text\n":                            "has no inputs",
	} {
		t.Run(cause, func(t *testing.T) {
			inFolder(t, "spec.yaml", purchase, "in.csv", table)
			expect.Contains(t, redraft(t, 2, command+"in.csv"), cause)
		})
	}
	expect.Equal(t, "requests", len(model.Requests()), 0)
}

func TestEachTextFileOfAFolderIsAnInput(t *testing.T) {
	inFolder(t, "spec.yaml", purchase, "notes/b.txt", "\ufeff5 at Ørn", "notes/a/c.md", "Ørn: 5", "notes/.DS_Store", "\x00", "notes/scan.png", "\x89PNG\x00",
		"notes/b.txt~", "5 at Ørn", "notes/~$d.docx", "\x00", "notes/scan.pdf", "%PDF-1.4\n%\xe2")
	model, command := answering(t, `{"shop":"Ørn","total":5}`)
	want := []string{`{"id":"a/c.md","text":"Ørn: 5"}`, `{"id":"b.txt","text":"5 at Ørn"}`}
	expect.Contains(t, redraft(t, 1, command+"notes/"), "2 accepted, 0 rejected, 2 unusable", "scan.png: it is not a text file", "scan.pdf: it is a PDF")
	expect.Equal(t, "inputs", savedInputs(t, "notes.out"), want)
	for range 2 {
		redraft(t, 1, command+"notes -out notes/answers")
		expect.Equal(t, "inputs around the results", savedInputs(t, "notes/answers"), want)
	}
	expect.Equal(t, "requests", len(model.Requests()), 4)
}

func TestTheSheetHasAColumnForEachFieldAndNoFormula(t *testing.T) {
	inFolder(t, "spec.yaml", "prompt: '{{.text}}'\nschema: {properties: {id: {}, '=k': {}, n: {}, at: {properties: {city: {}}}, all: {}, note: {}}}",
		"in.jsonl", `{"id":"@me","text":"a","expected":{"n":-5}}`)
	_, command := answering(t, `{"id":"=1+1","=k":" -2+3","n":-5,"at":{"city":"Århus","zip":1},"all":["x"],"note":"a,\"b\";=c\rd\r=e; =f;\n\"\"＝g"}`)
	redraft(t, 0, command+"in.jsonl -csv")
	expect.Equal(t, "the sheet", sheet(t, "in.out/results.csv"), [][]string{
		{"line", "id", "output.id", "'=k", "n", "at.city", "all", "note", "doubts", "correct", "review", "other"},
		{"1", "'@me", "'=1+1", "' -2+3", "-5", "Århus", `["x"]`, "a,\"b\";'=c\nd\n'=e; '=f;\n\"\"'＝g", "", "true", "", `{"at":{"zip":1}}`},
	})
	write(t, "in.jsonl", read(t, "in.jsonl")+"\n"+`{"text":"b"}`)
	redraft(t, 0, command+"in.jsonl")
	expect.Equal(t, "rows after a run without -csv", len(sheet(t, "in.out/results.csv")), 3)
}

func TestShardsShareOutTheInputsStably(t *testing.T) {
	inFolder(t, "spec.yaml", doubling, "in.jsonl", upTo(12))
	model := startDoubler(t)
	var all []string
	for k := range 3 {
		redraft(t, 0, model.command(fmt.Sprintf("-shard %d/3", k)))
		all = append(all, savedInputs(t, fmt.Sprintf("in.%d-of-3.out", k))...)
	}
	want := strings.Fields(upTo(12))
	slices.Sort(want)
	expect.Equal(t, "the shards' inputs", slices.Sorted(slices.Values(all)), want)
	expect.Contains(t, redraft(t, 0, "digest in.0-of-3.out in.1-of-3.out in.2-of-3.out ./in.0-of-3.out/ in.1-of-3.out/reports.jsonl"), "12 calls")

	model.next(nil)
	write(t, "in.jsonl", numbers(13)+strings.Join(want, "\n"))
	for k := range 3 {
		redraft(t, 0, model.command(fmt.Sprintf("-shard %d/3", k)))
	}
	expect.Equal(t, "asked after the file was reordered", model.next(nil), "[13]")
	expect.Contains(t, redraft(t, 2, model.command("-shard 1/3 -out in.0-of-3.out")), "which these would replace")
	expect.Contains(t, redraft(t, 2, model.command("-shard 3/3")), "from 0 to N-1")
	expect.Contains(t, redraft(t, 0, model.command("-shard 0/1000000")), "0 inputs")
}

func TestOneFilesResultsNeverReplaceAnothers(t *testing.T) {
	inFolder(t, "spec.yaml", doubling, "in.1", numbers(1), "in.2", numbers(2), "in.jsonl", numbers(3), "in.csv", "n\n4\n", "more.jsonl", numbers(3, 5))
	model := startDoubler(t)
	for range 2 {
		for _, name := range []string{"in.jsonl", "in.1", "in.2", "in.csv"} {
			redraft(t, 0, model.commandOn(name, ""))
		}
	}
	expect.Equal(t, "asked", model.next(nil), "[3 1 2 4]")
	expect.Contains(t, redraft(t, 2, model.commandOn("in.1", "-out in.out")), "has the results of ../in.jsonl")
	for folder, twice := range map[string]string{"in.1.out": "2", "in.2.out": "4", "in.out": "6", "in.csv.out": "8"} {
		expect.Contains(t, read(t, folder+"/results.jsonl"), `"twice":`+twice)
	}
	expect.Contains(t, redraft(t, 0, model.commandOn("more.jsonl", "-out in.out")), "1 finished earlier")
}

func TestARunNeverReplacesAFileOfTheUsers(t *testing.T) {
	for _, name := range []string{"results.jsonl", "dead.jsonl", "results.csv"} {
		inFolder(t, "spec.yaml", doubling, "in.jsonl", numbers(1), name, `{"mine":1}`)
		command := startDoubler(t).command("-csv -out .")
		expect.Contains(t, redraft(t, 2, command), name, "would be overwritten")
		write(t, "reports.jsonl", "") // as a run leaves it that could not read its inputs
		expect.Contains(t, redraft(t, 2, command), name, "would be overwritten")
		expect.Equal(t, name, read(t, name), `{"mine":1}`)
	}
}

func TestAReviewNeverReplacesAFileOfTheUsers(t *testing.T) {
	const mine = `{"mine":1}`
	inFolder(t, "spec.yaml", shopSpec, "in.jsonl", shopNotes, "decisions.jsonl", mine, "corrections.jsonl", mine)
	model := shopReader(t)
	command := "run spec.yaml in.jsonl -out . -model m -url " + model.URL
	expect.Contains(t, redraft(t, 2, command), "decisions.jsonl:1 is not a decision")
	expect.Equal(t, "requests", len(model.Requests()), 0)
	expect.Equal(t, "decisions", read(t, "decisions.jsonl"), mine)

	write(t, "decisions.jsonl", "")
	redraft(t, 1, command)
	write(t, "decisions.jsonl", `{"key":"`+strings.Repeat("0", 32)+`","output":{}}`)
	expect.Contains(t, redraft(t, 2, command), "corrections.jsonl", "would be overwritten")
	expect.Equal(t, "corrections", read(t, "corrections.jsonl"), mine)
}
