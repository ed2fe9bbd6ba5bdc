package markup_test

import (
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/markup"
	"github.com/redraft-go/redraft/internal/testing/expect"
)

func TestWithoutFencesKeepsTheContent(t *testing.T) {
	for text, want := range map[string]string{
		"```json\n{}\n```":  "\n{}\n",
		"```json{}```":      "{}",
		"```null```":        "null",
		"a ~~~~ js [1] ~~~": "a  [1] ",
		"``a`` ~~b~~":       "``a`` ~~b~~",
	} {
		expect.Equal(t, text, markup.WithoutFences(text), want)
	}
}

func TestCodeBlocks(t *testing.T) {
	for text, want := range map[string]string{
		"```go\na\n```\n~~~ {.sql} x\nb\n~~~": "go:a\n{.sql}:b\n",
		"````\n```\n~~~~\n````":               ":```\n~~~~\n",
		"```md\n```sh\nls\n```\n```":          "md:```sh\nls\n```\n",
		"1.\n   ```\n    a\n   ```":           ": a\n",
		"```sql SELECT 1```":                  "sql:SELECT 1",
		"```a``` or ```b```":                  "",
	} {
		var got string
		for _, block := range markup.CodeBlocks(text) {
			got += block.Language + ":" + block.Code
		}
		expect.Equal(t, text, got, want)
	}
}

func FuzzFences(f *testing.F) {
	f.Add("a ```json{}``` b\n  ~~~~ sh\nls\n~~~~\n```")
	f.Fuzz(func(t *testing.T, text string) {
		for _, fence := range markup.Fences(text) {
			written := text[fence.Start:fence.End]
			if !strings.HasPrefix(written, fence.Marks) || !strings.HasSuffix(written, fence.Language) {
				t.Errorf("%q was read as %+v", written, fence)
			}
		}
		end := 0
		for _, block := range markup.CodeBlocks(text) {
			if block.Start < end || block.End <= block.Start || block.End > len(text) {
				t.Errorf("%+v is out of place", block)
			}
			end = block.End
		}
	})
}
