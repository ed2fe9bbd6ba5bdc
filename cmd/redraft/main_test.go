package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
)

func TestDigestCommand(t *testing.T) {
	const line = `{"redraft_report":1,"stop":"accepted","attempts":[{"verdict":{"failures":[{"criterion":"enum","path":"/a/0","received":"x"}]}},{}]}`
	file := filepath.Join(t.TempDir(), "reports.jsonl")
	expect.NoError(t, os.WriteFile(file, []byte("\ufeff"+line+"\r\n\r\n"+line[:40]), 0o600))
	for _, c := range []struct {
		args, stdin    string
		code           int
		stdout, stderr string
	}{
		{"digest " + file + " -", line, 0, "/a/* (enum)  2       2 of 2", "reports.jsonl: skipped: line 3: torn"},
		{"digest missing.jsonl " + file, "", 1, "1 call:", "missing.jsonl"},
		{"digest -", "not reports", 1, "0 calls", "no readable report"},
		{"digest", "", 2, "", "usage"},
		{"digest -h", "", 0, "usage", ""},
	} {
		var stdout, stderr strings.Builder
		expect.Equal(t, c.args, run(strings.Fields(c.args), strings.NewReader(c.stdin), &stdout, &stderr), c.code)
		expect.Contains(t, stdout.String(), c.stdout)
		expect.Contains(t, stderr.String(), c.stderr)
	}
}

func TestTheManualShowsTheEvaluationsDigest(t *testing.T) {
	var stdout, stderr strings.Builder
	expect.Equal(t, "exit code", run([]string{"digest", "../../eval/reports.jsonl"}, nil, &stdout, &stderr), 0)
	page, err := os.ReadFile("../../docs/observing.md")
	expect.NoError(t, err)
	expect.Contains(t, string(page), stdout.String())
}
