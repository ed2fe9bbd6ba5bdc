package growth_test

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/schema"
)

// allocated returns the bytes that work allocates.
func allocated(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

// requireLinear runs work at a quarter of the size and at the size. Linear work
// then allocates four times as much, and quadratic work sixteen times.
func requireLinear(t *testing.T, size int, work func(size int)) {
	t.Helper()
	small := allocated(func() { work(size / 4) })
	large := allocated(func() { work(size) })
	t.Logf("%d KB at %d, %d KB at %d", small>>10, size/4, large>>10, size)
	if large > 6*small {
		t.Errorf("four times the input allocates %d times as much", large/small)
	}
}

// series joins n copies of the format, in which <i> is the index and <next> the one after it.
func series(n int, format string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = strings.NewReplacer("<i>", fmt.Sprint(i), "<next>", fmt.Sprint(i+1)).Replace(format)
	}
	return strings.Join(items, ",")
}

func compile(t *testing.T, document string, opts ...schema.Option) *schema.Schema {
	t.Helper()
	s, err := schema.Compile([]byte(document), opts...)
	expect.NoError(t, err)
	return s
}

// fixedReply is a model that always says the same.
type fixedReply string

func (r fixedReply) GenerateContent(context.Context, []llms.MessageContent, ...llms.CallOption) (*llms.ContentResponse, error) {
	return &llms.ContentResponse{Choices: []*llms.ContentChoice{{Content: string(r)}}}, nil
}

func (r fixedReply) Call(context.Context, string, ...llms.CallOption) (string, error) {
	return string(r), nil
}

// failingTool is a tool that returns its error.
type failingTool struct{ err error }

func (failingTool) Name() string                                   { return "work" }
func (failingTool) Description() string                            { return "Works." }
func (f failingTool) Call(context.Context, string) (string, error) { return "", f.err }
