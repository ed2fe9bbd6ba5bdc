package services_test

import (
	"context"
	"strings"
	"testing"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/adapters/langchain"
	"github.com/redraft-go/redraft/adapters/native"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware"
)

type filter struct {
	Status *string  `json:"status,omitempty" jsonschema:"enum=open,enum=closed"`
	Limit  *int     `json:"limit,omitempty"`
	Tags   []string `json:"tags,omitempty"`
	Unless *filter  `json:"unless,omitempty"`
}

func TestToolAgentOnGooglesClient(t *testing.T) {
	const call = `{"functionCall":{"name":"find_orders","args":{"limit":2}}`
	llm, sent := gemini(t, native.Gemini, candidate(call+`,"thoughtSignature":"b25l"},`+call+`}`, 1), candidate(`{"text":"Two."}`, 1))
	find := middleware.NewTool("find orders", "Finds.", func(_ context.Context, f filter) (int, error) { return *f.Limit, nil })

	answer, err := chains.Run(t.Context(), agents.NewExecutor(langchain.NewToolAgent(llm, []tools.Tool{find})), "How many?")
	expect.NoError(t, err)
	expect.Equal(t, "answer", answer, "Two.")
	// The client writes a type as its number: 1 for a string, 3 for an integer.
	expect.Contains(t, (*sent)[0], `"limit":{"type":3}`, `"status":{"type":1,"description":"Oneof[\"open\",\"closed\"]."}`)
	second := (*sent)[1]
	expect.Contains(t, second, `"thoughtSignature":"b25l"`)
	expect.Equal(t, "results", strings.Count(second, `"functionResponse"`), 2)
	expect.Equal(t, "turns", strings.Count(second, `"role":`), 3)
}
