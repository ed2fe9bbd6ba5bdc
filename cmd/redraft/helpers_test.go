package main

import (
	"bufio"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
)

// inFolder moves the test to a new folder with files, given as names and contents in turn.
func inFolder(t *testing.T, pairs ...string) {
	t.Helper()
	t.Chdir(t.TempDir())
	t.Setenv("OPENAI_API_KEY", "")
	for i := 0; i < len(pairs); i += 2 {
		write(t, pairs[i], pairs[i+1])
	}
}

func write(t *testing.T, name, content string) {
	t.Helper()
	expect.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
	expect.NoError(t, os.WriteFile(name, []byte(content), 0o600))
}

func read(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	expect.NoError(t, err)
	return string(content)
}

// redraft runs a command line, requires the exit code, and returns both streams as one.
func redraft(t *testing.T, code int, line string) string {
	t.Helper()
	var printed strings.Builder
	if got := run(strings.Fields(line), strings.NewReader(""), &printed, &printed); got != code {
		t.Fatalf("redraft %s: exit code %d, want %d:\n%s", line, got, code, &printed)
	}
	return printed.String()
}

// eachLine decodes every line of a file.
func eachLine[T any](t *testing.T, name string, visit func(T)) {
	t.Helper()
	file, err := os.Open(name)
	expect.NoError(t, err)
	defer file.Close()
	lines := bufio.NewScanner(file)
	for lines.Scan() {
		var value T
		expect.NoError(t, json.Unmarshal(lines.Bytes(), &value))
		visit(value)
	}
	expect.NoError(t, lines.Err())
}
