package main

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/upstream"
)

func TestServePicksASpecByAHeader(t *testing.T) {
	inFolder(t,
		"specs/a.yaml", "name: sum\nschema: shape.json\nmax_retries: 2\ncriteria:\n  - grounded: /a\n  - {rule: a + b == c, at: /c}",
		"specs/shape.json", `{"$ref":"#/$defs/sum","$defs":{"sum":{"required":["a","b","c"]}}}`,
		"specs/label.YML", "max_retries: 0\ncriteria:\n  - one_of: [spam, ham]",
		"specs/._a.yaml", "\x00", "specs/notes.txt", "mine",
	)
	server := upstream.Script(t,
		upstream.Reply{Text: `{"a":0.1,"b":0.2,"c":1}`}, upstream.Reply{Text: `{"c":2}`}, upstream.Reply{Text: `{"c":0.3}`},
		upstream.Reply{Text: "eggs"}, upstream.Reply{Text: "eggs"})
	p := startServe(t, "-upstream", server.URL+"/v1", "-specs", "specs")
	for _, c := range []struct {
		header, name string
		status       int
		want         string
	}{
		{"Redraft-Spec", "sum", 200, `\"c\":0.3`},
		{"X-Redraft-Spec", "label", 422, "one_of"},
		{"Other", "label", 200, "eggs"},
		{"Redraft-Spec", "lable", 400, `did you mean \"label\"?`},
		{"Redraft-Spec", "", 400, "label, sum"},
	} {
		req, err := http.NewRequest(http.MethodPost, p.url+"/v1/chat/completions", strings.NewReader(`{"model":"m","messages":[{"role":"user","content":"Add 0.1 and 0.2"}]}`))
		expect.NoError(t, err)
		req.Header.Set(c.header, c.name)
		resp, err := http.DefaultClient.Do(req)
		expect.NoError(t, err)
		body, err := io.ReadAll(resp.Body)
		expect.NoError(t, err)
		resp.Body.Close()
		expect.Equal(t, c.name, resp.StatusCode, c.status)
		expect.Contains(t, string(body), c.want)
	}
	expect.Equal(t, "the header upstream", server.Requests()[0].Header.Get("Redraft-Spec"), "")
	p.interrupt()
	expect.Equal(t, "exit code", <-p.exit, exitOK)
}

func TestServeRefusesAFolderWithAFault(t *testing.T) {
	server := upstream.Script(t)
	for content, want := range map[string]string{
		"shema: {}":                                "b.yaml:1: unknown key",
		"name: a\nschema: {}":                      `both named "a"`,
		"criteria: [{command: [gofmt]}]":           "-allow-commands",
		"criteria: [{judge: kind, threshold: .5}]": "no credentials",
	} {
		inFolder(t, "specs/a.yaml", "schema: {}", "specs/b.yaml", content)
		expect.Contains(t, redraft(t, 2, "serve -specs specs -listen :0 -upstream "+server.URL), want)
	}
}
