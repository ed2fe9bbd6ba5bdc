package validators_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/validators"
)

// TestMain lets the test binary stand in for a checker.
func TestMain(m *testing.M) {
	if len(os.Args) < 3 || os.Args[1] != "checker" {
		os.Exit(m.Run())
	}
	switch os.Args[2] {
	case "stdin":
		if input, _ := io.ReadAll(os.Stdin); string(input) == "good" {
			return
		}
		fmt.Print("not good; saw ", os.Getenv("TEST_API_KEY"), " ", os.Getenv("MYSQL_PWD"), " ", os.Getenv("GITHUB_PAT"), " at https://u:FAKE-password-01@example.com")
	case "echo":
		_, _ = io.Copy(os.Stdout, os.Stdin)
	case "files":
		code, _ := os.ReadFile("main.go")
		other, _ := os.ReadFile("sub/other")
		path, _ := filepath.Abs("main.go")
		fmt.Fprintf(os.Stderr, "%s: %s|%s", path, code, other)
	case "flood":
		fmt.Print("first\n", strings.Repeat("x x x x x\n", 100_000), "last")
	case "hang":
		time.Sleep(time.Minute)
	}
	os.Exit(1)
}

func checker(mode string) []string { return []string{os.Args[0], "checker", mode} }

func TestCommandOutputIsTheFeedback(t *testing.T) {
	for _, name := range []string{"TEST_API_KEY", "MYSQL_PWD", "GITHUB_PAT"} {
		t.Setenv(name, "from-the-environment")
	}
	c := validators.Command{Name: "lint", Args: checker("stdin")}
	expect.Equal(t, "good", check(t, c, "good").OK(), true)
	f := check(t, c, "$(exit 0); true").Failures[0]
	expect.Equal(t, "criterion", f.Criterion, "lint")
	expect.Contains(t, f.Received, "not good")
	expect.Lacks(t, f.Received, "from-the-environment", "FAKE-password-01")

	flood := check(t, validators.Command{Args: checker("flood")}, "").Failures[0].Received
	expect.Contains(t, flood, "first", "last")
	expect.Equal(t, "clipped", len(flood) < 1500, true)
}

func TestCommandChecksAFileInItsOwnDirectory(t *testing.T) {
	c := validators.Command{Args: checker("files"), File: "main.go", Files: map[string]string{"sub/other": "beside"}}
	verdict := check(t, c, "Here it is:\n```go\npackage main\n```\nEnjoy.")
	expect.Equal(t, "output", verdict.Output, "package main\n")
	expect.Equal(t, "feedback", verdict.Failures[0].Received, "main.go: package main\n|beside")
	for _, opening := range []string{`"""Adds. Example:`, "/* Use it so:", "const doc = `Use:", "cat <<EOF\nUse:"} {
		expect.Equal(t, opening, check(t, c, opening+"\n```\nf()\n```\nmore code").Output, "")
	}
}

func TestCommandTimeoutFailsButAMissingProgramBreaks(t *testing.T) {
	f := check(t, validators.Command{Args: checker("hang"), Timeout: 50 * time.Millisecond}, "").Failures[0]
	expect.Contains(t, f.Expected, "within 50ms")

	_, err := validators.Command{Args: []string{"no-such-program-anywhere"}}.Validate(t.Context(), "")
	expect.Equal(t, "missing", errors.Is(err, exec.ErrNotFound), true)

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err = validators.Command{Args: checker("hang")}.Validate(ctx, "")
	expect.Equal(t, "the caller's deadline", errors.Is(err, context.DeadlineExceeded), true)
}
