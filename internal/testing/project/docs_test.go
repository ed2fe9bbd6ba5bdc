package project_test

import (
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
)

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	expect.NoError(t, err)
	return strings.ReplaceAll(string(content), "\r\n", "\n")
}

func pages(t *testing.T) []string {
	paths, err := filepath.Glob(root + "docs/*.md")
	expect.NoError(t, err)
	return append(paths, root+"README.md")
}

var goFence = regexp.MustCompile("(?ms)^(?:<!-- snippet: (\\S+) (\\S+) -->\n)?```go\n.*?^```$")

// TestSnippets holds each Go fence to the lines between "// docs:begin NAME" and
// "// docs:end" in the file that its marker names.
func TestSnippets(t *testing.T) {
	for _, page := range pages(t) {
		text := read(t, page)
		fresh := goFence.ReplaceAllStringFunc(text, func(fence string) string {
			m := goFence.FindStringSubmatch(fence)
			if m[1] == "" {
				t.Errorf("%s: this fence has no snippet marker:\n%s", page, fence)
				return fence
			}
			marker, _, _ := strings.Cut(fence, "\n")
			return marker + "\n```go\n" + snippet(t, m[1], m[2]) + "```"
		})
		if *update {
			expect.NoError(t, os.WriteFile(page, []byte(fresh), 0o600))
		} else if fresh != text {
			t.Errorf("%s has drifted from its code; run: go test ./internal/testing/project -run Snippets -update", page)
		}
	}
}

func snippet(t *testing.T, file, name string) string {
	m := regexp.MustCompile(`(?ms)^(\t*)// docs:begin ` + regexp.QuoteMeta(name) + `\n(.*?)^\t*// docs:end$`).FindStringSubmatch(read(t, root+file))
	if m == nil {
		t.Fatalf("%s has no snippet %s", file, name)
	}
	return strings.Trim(strings.ReplaceAll("\n"+m[2], "\n"+m[1], "\n"), "\n") + "\n"
}

func TestLinksLeadSomewhere(t *testing.T) {
	code, link := regexp.MustCompile("(?s)```.*?```|`[^`\n]*`"), regexp.MustCompile(`\]\(([^):#]+)(?:#[^)]*)?\)`)
	for _, page := range pages(t) {
		for _, m := range link.FindAllStringSubmatch(code.ReplaceAllString(read(t, page), ""), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), m[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}

// An Output comment that joins the comment above it is not seen, and its example never runs.
func TestEveryPublicPackageHasExamplesAndAllAreChecked(t *testing.T) {
	for _, name := range layers {
		paths, err := filepath.Glob(root + name + "/*_test.go")
		expect.NoError(t, err)
		var files []*ast.File
		for _, path := range paths {
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
			expect.NoError(t, err)
			files = append(files, file)
		}
		examples := doc.Examples(files...)
		if len(examples) == 0 {
			t.Errorf("%s has no Example", name)
		}
		for _, example := range examples {
			if example.Output == "" {
				t.Errorf("%s: Example%s has no checked output", name, example.Name)
			}
		}
	}
}
