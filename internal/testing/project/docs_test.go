package project_test

import (
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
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

var (
	fences   = regexp.MustCompile("(?ms)^```.*?^```$")
	spans    = regexp.MustCompile("`[^`\n]*`")
	links    = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	headings = regexp.MustCompile(`(?m)^#+ (.+)$`)
	unlinked = regexp.MustCompile(`[^\pL\pN _-]`)
)

// anchors returns the names by which GitHub links to a page's headings.
func anchors(page string) []string {
	var names []string
	for _, m := range headings.FindAllStringSubmatch(fences.ReplaceAllString(page, ""), -1) {
		words := unlinked.ReplaceAllString(strings.ToLower(m[1]), "")
		names = append(names, strings.ReplaceAll(words, " ", "-"))
	}
	return names
}

func TestLinksLeadSomewhere(t *testing.T) {
	for _, page := range append(pages(t), root+"CHANGELOG.md") {
		prose := spans.ReplaceAllString(fences.ReplaceAllString(read(t, page), ""), "")
		for _, m := range links.FindAllStringSubmatch(prose, -1) {
			target, anchor := page, m[2]
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(page), m[1])
			}
			_, err := os.Stat(target)
			switch {
			case err != nil:
				t.Errorf("%s: %v", page, err)
			case anchor != "" && !slices.Contains(anchors(read(t, target)), anchor):
				t.Errorf("%s: %s has no heading for #%s", page, target, anchor)
			}
		}
	}
}

// Reference detail belongs in doc comments and in the command's help.
func TestTheManualStaysShort(t *testing.T) {
	const mostWords = 15_000
	words := 0
	for _, page := range pages(t) {
		words += len(strings.Fields(read(t, page)))
	}
	if words > mostWords {
		t.Errorf("README.md and docs/*.md have %d words, and may have %d", words, mostWords)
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
