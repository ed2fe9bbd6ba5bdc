// Codingloop asks a chain for a Go function, scores each attempt with go vet and
// a real test run, and keeps the best one.
//
// The model is scripted, so that this runs with no key; the checks are real.
// Give run any llms.Model to try your own. It runs that model's code with your rights.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/prompts"

	"github.com/redraft-go/redraft/adapters/langchain"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/validators"
)

const task = "Write package slug with func Make(title string) string: lower case, words joined by hyphens, no punctuation."

const tests = `package slug

import "testing"

func check(t *testing.T, title, want string) {
	if got := Make(title); got != want {
		t.Errorf("Make(%q) = %q, want %q", title, got, want)
	}
}

func TestCase(t *testing.T)        { check(t, "Hello World", "hello-world") }
func TestSpaces(t *testing.T)      { check(t, " a  b ", "a-b") }
func TestPunctuation(t *testing.T) { check(t, "Go, go!", "go-go") }
`

// goCheck runs a go command on the reply, and scores it 1 or 0.
func goCheck(name string, args ...string) validators.Validator {
	// docs:begin command
	command := validators.Command{
		Name:  name,
		Args:  append([]string{"go"}, args...),
		File:  "slug.go",
		Files: map[string]string{"go.mod": "module slug\n", "slug_test.go": tests},
	}
	// docs:end
	return validators.Func(func(ctx context.Context, code string) (validators.Verdict, error) {
		verdict, err := command.Validate(ctx, code)
		score := validators.Score{Name: name}
		if verdict.OK() {
			score.Value = 1
		}
		verdict.Scores = append(verdict.Scores, score)
		return verdict, err
	})
}

func run(ctx context.Context, llm llms.Model, out io.Writer) error {
	checks := validators.Sequence(goCheck("vet", "vet", "."), validators.All(
		goCheck("case", "test", "-run", "Case"),
		goCheck("spaces", "test", "-run", "Spaces"),
		goCheck("punctuation", "test", "-run", "Punctuation")))
	coder := chains.NewLLMChain(llm, prompts.NewPromptTemplate("{{.task}}", []string{"task"}))

	ctx, run := retry.NewRun(ctx)
	code, err := chains.Run(ctx, langchain.Chain(coder, checks, retry.WithMaxRetries(2), retry.WithBestEffort()), task)
	if err != nil {
		return err
	}
	report := run.Reports()[0]
	best, _ := report.Best()
	fmt.Fprintf(out, "%v\n\nKept attempt %d:\n%s", report, best.Number, code)
	return nil
}

// scripted fails vet, then passes two tests, then gets worse.
func scripted() llms.Model {
	const file = "```go\npackage slug\n\nimport \"strings\"\n\nfunc Make(title string) string {\n\tBODY\n}\n```"
	var replies []string
	for _, body := range []string{
		"title = title\n\treturn strings.ToLower(title)",
		`return strings.Join(strings.Fields(strings.ToLower(title)), "-")`,
		`return strings.ReplaceAll(strings.ToLower(title), " ", "-")`,
	} {
		replies = append(replies, strings.Replace(file, "BODY", body, 1))
	}
	return middlewaretest.NewModel(replies...)
}

func main() {
	fmt.Println("The model is scripted; go vet and go test are real.")
	if err := run(context.Background(), scripted(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}
