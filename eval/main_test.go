package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/eval/internal/results"
)

// scripted stands in for a model, to test the counting. Each call costs ten tokens.
func scripted(w http.ResponseWriter, req *http.Request) {
	body, _ := io.ReadAll(req.Body)
	has := func(s string) bool { return strings.Contains(string(body), s) }
	reply := `{"n":0}`
	switch {
	case has("task-good"):
		reply = "```json\n{\"n\":2}\n```"
	case has("task-comma"):
		reply = `{"n":2,}`
	case has("failed the following criteria"), has("response_format"):
		reply = `{"n":2}`
	case has("does not validate with"):
		reply = `{"n":1}`
	}
	fmt.Fprintf(w, `{"choices":[{"message":{"content":%q},"finish_reason":"stop"}],"usage":{"prompt_tokens":7,"completion_tokens":3}}`, reply)
}

func evaluate(t *testing.T, args ...string) (string, error) {
	var out strings.Builder
	err := run(t.Context(), args, &out, io.Discard)
	return out.String(), err
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func taskLine(name string) string {
	return fmt.Sprintf(`{"id":%q,"prompt":"task-%[1]s","expected":{"n":2},"schema":{"type":"object","properties":{"n":{"type":"integer","minimum":1}}}}`+"\n", name)
}

// recordOwnTasks runs three tasks live, and returns the flags that find them again.
func recordOwnTasks(t *testing.T) (folder, live string, flags []string) {
	folder = t.TempDir()
	write(t, filepath.Join(folder, "own.jsonl"), taskLine("good")+taskLine("comma")+taskLine("low"))
	flags = []string{"-tasks", filepath.Join(folder, "own.jsonl"), "-recordings", folder}
	server := httptest.NewServer(http.HandlerFunc(scripted))
	defer server.Close()
	live, err := evaluate(t, append(flags, "-url", server.URL, "-model", "m", "-strategies", "all", "-json", "-prune")...)
	if err != nil {
		t.Fatal(err)
	}
	return folder, live, flags
}

func TestALiveRunAndItsReplay(t *testing.T) {
	folder, live, flags := recordOwnTasks(t)
	row := func(name string, valid, correct, calls int) results.Row {
		return results.Row{Strategy: name, Tasks: 3, Valid: valid, Correct: correct, Calls: calls, Tokens: 10 * calls,
			SureRight: correct, SureWrong: valid - correct, Fields: results.Fields{SureRight: correct, SureWrong: valid - correct},
			Wrong: valid - correct, OutputTokens: 3 * calls, ReaskOutputTokens: 3 * (calls - 3)}
	}
	want := []results.Row{
		row("none", 1, 1, 3), row("blind", 1, 1, 5), row("raw-error", 2, 1, 5),
		row("redraft-whole", 3, 3, 4), row("redraft", 3, 3, 4), row("redraft-no-repair", 2, 2, 5), row("redraft-native", 3, 3, 3),
		row("redraft-twice", 3, 3, 4), row("redraft-examples", 3, 3, 4), row("redraft-both", 3, 3, 4),
	}
	reports := filepath.Join(folder, "reports.jsonl")
	replayed, err := evaluate(t, append(flags, "-replay", "-json", "-reports", reports)...)
	if err != nil {
		t.Fatal(err)
	}
	for output, want := range map[string][]results.Row{live: want, replayed: want[:5]} {
		var rows []results.Row
		if err := json.Unmarshal([]byte(output), &rows); err != nil || !slices.Equal(rows, want) {
			t.Errorf("got %v, %v\nwant %v", rows, err, want)
		}
	}
	if saved, err := os.ReadFile(reports); err != nil || strings.Count(string(saved), "\n") != 3 {
		t.Errorf("reports: %s, %v", saved, err)
	}

	write(t, flags[1], taskLine("new"))
	if _, err := evaluate(t, append(flags, "-replay")...); err == nil || !strings.Contains(err.Error(), "no recording") {
		t.Errorf("a new task gave %v", err)
	}
}

func TestPeersAreScoredLikeStrategies(t *testing.T) {
	folder, _, flags := recordOwnTasks(t)
	const answers = `{"version":1,"peer":"p","release":"1","model":"m"}
{"id":"good","output":"{\"n\":2}","calls":1,"tokens":30}
{"id":"comma","output":"{\"n\":5}","calls":1,"tokens":30}
`
	write(t, filepath.Join(folder, "peers", "instructor.jsonl"), answers)
	flags = append(flags, "-replay", "-peers")
	if _, err := evaluate(t, flags...); err == nil || !strings.Contains(err.Error(), "task low has no answer") {
		t.Errorf("a missing answer gave %v", err)
	}
	for _, name := range []string{"instructor.jsonl", "pydantic-ai.jsonl"} {
		write(t, filepath.Join(folder, "peers", name), answers+`{"id":"low","output":"","calls":2,"tokens":70}`)
	}
	if out, err := evaluate(t, flags...); err != nil || !strings.Contains(out, "| `p 1` | 2 | 1 | 4 | 130 | 130 |") {
		t.Errorf("got %v\n%s", err, out)
	}
}

func TestBadFlags(t *testing.T) {
	t.Setenv("REDRAFT_PUBLIC_DATA", "")
	for args, cause := range map[string]string{
		"":                             "give -replay",
		"-replay":                      "REDRAFT_PUBLIC_DATA",
		"-replay -prune":               "takes no",
		"-replay own.jsonl":            "-tasks",
		"-replay -parallel 0":          "at least 1",
		"-replay -strategies none,odd": `"odd"`,
	} {
		if _, err := evaluate(t, strings.Fields(args)...); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: got %v, want %q", args, err, cause)
		}
	}
}
