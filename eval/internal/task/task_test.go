package task_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/eval/internal/task"
)

func parse(t *testing.T, line string) *task.Task {
	t.Helper()
	tasks, err := task.Parse([]byte(line))
	if err != nil {
		t.Fatal(err)
	}
	return tasks[0]
}

const invalid, wrong, correct = "invalid", "wrong", "correct"

func score(t *testing.T, subject *task.Task, cases map[string]string) {
	t.Helper()
	for output, want := range cases {
		got := invalid
		if subject.Correct(output) {
			got = correct
		} else if subject.Check(output) == nil {
			got = wrong
		}
		if got != want {
			t.Errorf("%s is %s, want %s (%v)", output, got, want, subject.Check(output))
		}
	}
}

func TestValues(t *testing.T) {
	score(t, parse(t, `{"prompt":"p","schema":{"properties":{"d":{"format":"date"}}},"expected":`+
		`{"s":"A-b","n":[9007199254740993,2],"d":{"$anyOf":["2025-01-02",null],"$optional":true}}}`), map[string]string{
		`{"s":" a-B","n":[9007199254740993,2.0]}`:               correct,
		`{"s":"A-b","n":[9007199254740993,2],"d":null}`:         correct,
		`{"s":"A-b","n":[9007199254740993,2],"d":"2025-01-03"}`: wrong,
		`{"s":"Ab","n":[9007199254740993,2]}`:                   wrong,
		`{"s":"A-b","n":[9007199254740992,2]}`:                  wrong,
		`{"s":"A-b","n":[2,9007199254740993]}`:                  wrong,
		`{"s":"A-b","n":[9007199254740993,"2"]}`:                wrong,
		`{"s":"A-b","n":[9007199254740993,2],"more":1}`:         wrong,
		`{"s":{},"n":[[],{}]}`:                                  wrong,
		`{"s":"A-b"}`:                                           wrong,
		`{"s":"A-b","n":[9007199254740993,2],"d":"2 Jan"}`:      invalid,
		`{"s":"A-b","n":[9007199254740993,2]} and more`:         invalid,
		``: invalid,
	})
}

func TestRules(t *testing.T) {
	score(t, parse(t, `{"prompt":"p","schema":{},"expected":{"l":[0.1,0.2],"t":0.3},`+
		`"rules":[{"sum":["/l/*"],"equals":"/t"},{"ascending":["/from","/to"]}]}`), map[string]string{
		`{"l":[0.1,0.2],"t":0.3}`:                 correct,
		`{"l":[1,2],"t":3,"from":9,"to":10}`:      wrong,
		`{"l":[1,2],"t":4}`:                       invalid,
		`{"from":"2025-02-01","to":"2025-02-01"}`: invalid,
	})
}

func TestProse(t *testing.T) {
	score(t, parse(t, `{"prompt":"p","sections":["Cause"],"max_words":6,"mentions":["DNS"]}`), map[string]string{
		"# Cause\nIt was dns.":               correct,
		"# Cause\nIt was rain.":              wrong,
		"Cause: DNS.":                        invalid,
		"# Cause\nIt was, as ever, the DNS.": invalid,
	})
}

// A replay needs the same error text each time, and v5 walks maps.
func TestErrorTextIsWholeAndStable(t *testing.T) {
	subject := parse(t, `{"prompt":"p","expected":{},"schema":{"properties":{"a":{"minimum":1},"b":{"enum":[1,2]}},"additionalProperties":false}}`)
	const want = `jsonschema: '' does not validate with mem:schema#/additionalProperties: additionalProperties 'x', 'y', 'z' not allowed
jsonschema: '/a' does not validate with mem:schema#/properties/a/minimum: must be >= 1 but found 0
jsonschema: '/b' does not validate with mem:schema#/properties/b/enum: value must be one of "1", "2"`
	for range 50 {
		if err := subject.Check(`{"a":0,"b":0,"z":0,"y":0,"x":0}`); err == nil || err.Error() != want {
			t.Fatal(err)
		}
	}
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	const line = `{"prompt":"café","schema":{},"expected":1}` + "\r\n"
	utf16 := []byte{0xff, 0xfe}
	for _, r := range line {
		utf16 = append(utf16, byte(r), 0)
	}
	for _, file := range []string{"\ufeff" + line, string(utf16)} {
		if got := parse(t, file).Prompt; got != "café" {
			t.Errorf("%q gave the prompt %q", file, got)
		}
	}
}

func TestBadTaskFiles(t *testing.T) {
	const good = `{"id":"a","prompt":"p","schema":{},"expected":1}`
	for lines, cause := range map[string]string{
		"\n":                                "no tasks",
		good + "\n\n{":                      "line 3",
		good + "\n" + good:                  "is taken",
		good + "\n{\"prompt\":\"caf\xe9\"}": "line 2 is not valid Unicode",
		`{"prompt":"p","schema":{},"expected":1,"copied":["/a"]}`:              `needs a "source"`,
		`{"prompt":"p","schema":{},"expected":1,"source":"s","copied":["/a"]}`: `path "/a"`,
		good + good:                                                        "text follows",
		`{"schema":{},"expected":1}`:                                       `"prompt"`,
		`{"prompt":"p","schema":{}}`:                                       `"expected"`,
		`{"prompt":"p","expect":1}`:                                        `unknown field "expect"`,
		`{"prompt":"p","sections":[""]}`:                                   "title",
		`{"prompt":"p","schema":{"type":"dict"},"expected":1}`:             "jsonschema",
		`{"prompt":"p","schema":{},"expected":1,"rules":[{"sum":["/a"]}]}`: `"equals"`,
	} {
		if _, err := task.Parse([]byte(lines)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v, want %q", lines, err, cause)
		}
	}
}

// publicData holds one made-up task in BFCL's format, and one as SGD's tuning set.
func publicData(t *testing.T) string {
	folder := t.TempDir()
	for name, line := range map[string]string{
		"sgd/tuning.jsonl": `{"prompt":"Oslo.","source":"Oslo.","copied":["/a"],"schema":{"properties":{"a":{}}},"expected":{"a":"Oslo"}}`,
		"bfcl/questions.jsonl": `{"id":"q","question":[[{"content":"Go."}]],"function":[{"name":"f","description":"d","parameters":{"type":"dict","properties":` +
			`{"type":{"type":"string"},"at":{"type":"tuple","items":{"type":"float"}},"o":{"type":"dict","optional":true}},"required":["type"]}}]}`,
		"bfcl/answers.jsonl": `{"id":"q","ground_truth":[{"f":{"type":["New York, NY"],"at":[[1.5,2.0]],"o":["",{"k":[1,2]}]}}]}`,
	} {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(line), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func TestBFCL(t *testing.T) {
	tasks, err := task.Reported(publicData(t), task.BFCL)
	if err != nil {
		t.Fatal(err)
	}
	score(t, tasks[0], map[string]string{
		`{"type":"new york ny","at":[1.5,2]}`:              correct,
		`{"type":"New York, NY","at":[1.5,2],"o":{"k":2}}`: correct,
		`{"type":"New York, NY","at":[1.5,2],"o":{"k":3}}`: wrong,
		`{"type":"New York, NY"}`:                          wrong,
		`{"type":"New York, NY","at":["1.5",2]}`:           invalid,
		`{"type":"New York, NY","at":[1.5,2],"x":1}`:       invalid,
	})
}

func TestOwnLabelsAreValidAndTheSetsApart(t *testing.T) {
	reported := func(folder string) ([]*task.Task, error) {
		return task.Reported(folder, task.BFCL, task.Own, task.Long)
	}
	seen := map[string]bool{}
	for _, load := range []func(string) ([]*task.Task, error){reported, task.Tuning} {
		tasks, err := load(publicData(t))
		if err != nil {
			t.Fatal(err)
		}
		for _, own := range tasks {
			if seen[own.Prompt] {
				t.Errorf("%s is there twice", own.ID)
			}
			seen[own.Prompt] = true
			if own.Kind != task.KindBFCL && json.Valid(own.Expected) && !own.Correct(string(own.Expected)) {
				t.Errorf("%s: its label fails: %v", own.ID, own.Check(string(own.Expected)))
			}
		}
	}
	if want := 1 + 80 + 12 + 70 + 1; len(seen) != want {
		t.Errorf("%d tasks, want %d", len(seen), want)
	}
}
