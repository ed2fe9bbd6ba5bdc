package released_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
)

const (
	root    = "../../../"
	samples = "testdata/c42374f/"
)

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	expect.NoError(t, err)
	return string(content)
}

// withoutLayout makes code comparable at any depth of indentation.
func withoutLayout(code string) string { return strings.Join(strings.Fields(code), " ") }

// codeThatRuns joins the tests and the example programs, each of which a test runs.
func codeThatRuns(t *testing.T) string {
	var code strings.Builder
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		isExample := strings.HasPrefix(filepath.ToSlash(path), root+"examples/") && strings.HasSuffix(path, ".go")
		if isExample || strings.HasSuffix(path, "_test.go") {
			code.WriteString(read(t, path))
		}
		return err
	})
	expect.NoError(t, err)
	return withoutLayout(code.String())
}

// Today's manual may drop or reword a snippet, but users have copied it as it was.
func TestEverySnippetOfTheManualStillRunsUnchanged(t *testing.T) {
	heading := regexp.MustCompile(`(?m)^-- .+ --$`)
	frozen := read(t, samples+"snippets.txt")
	names, snippets := heading.FindAllString(frozen, -1), heading.Split(frozen, -1)[1:]
	expect.Equal(t, "snippets", len(snippets), 49)

	code := codeThatRuns(t)
	for i, snippet := range snippets {
		if !strings.Contains(code, withoutLayout(snippet)) {
			t.Errorf("no test runs this released snippet any more; copy its Example, as it was, into this package:\n%s%s", names[i], snippet)
		}
	}
}
