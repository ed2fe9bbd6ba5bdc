package middlewaretest_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
)

func Example() {
	ctx := context.Background()
	// docs:begin script
	llm := middlewaretest.NewModel(`[1, "two"]`, `[1, 2]`) // a bad reply, then a good one

	numbers, err := middleware.Generate[[]int](ctx, llm, "Count to two.")

	reask := llm.Requests()[1].Text()
	fmt.Println(numbers, err, strings.Contains(reask, "/1 (type)"))
	// docs:end

	// Output: [1 2] <nil> true
}

func TestEachReplyIsGivenOnceAndThenTheScriptEnds(t *testing.T) {
	llm := middlewaretest.NewModel("a", "b", "c")
	var wg sync.WaitGroup
	var given sync.Map
	for range 50 {
		wg.Go(func() {
			text, err := llm.Call(t.Context(), "?")
			if _, again := given.LoadOrStore(text, true); again && !errors.Is(err, middlewaretest.ErrScriptEnded) {
				t.Errorf("got %q again, with error %v", text, err)
			}
		})
	}
	wg.Wait()
	expect.Equal(t, "requests", len(llm.Requests()), 50)
}

func TestRequestsAreCopies(t *testing.T) {
	llm := middlewaretest.NewModel("a")
	messages := []llms.MessageContent{llms.TextParts(llms.ChatMessageTypeHuman, "first")}
	_, err := llm.GenerateContent(t.Context(), messages, llms.WithSeed(7))
	expect.NoError(t, err)
	messages[0].Parts[0] = llms.TextPart("changed")
	expect.Equal(t, "text", llm.Requests()[0].Text(), "first")
	expect.Equal(t, "seed", llm.Requests()[0].Options.Seed, 7)
}
