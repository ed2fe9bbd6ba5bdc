package spec_test

import (
	"testing"
	"testing/fstest"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/adapters/spec"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
)

func shopSpec(t *testing.T) *spec.Spec {
	const file = "prompt: 'Name the shop, such as Harrods. {{.}}'\nschema: {properties: {shop: {type: string}}}\ncriteria: [{grounded: /shop}]\n"
	s, err := spec.Load(fstest.MapFS{"shop.yaml": {Data: []byte(file)}}, "shop.yaml")
	expect.NoError(t, err)
	return s
}

func TestASpecsPromptIsNoSource(t *testing.T) {
	for input, want := range map[string]string{"Tolman sold it.": `{"shop":"Tolman"}`, "Harrods sold it.": `{"shop":"Harrods"}`} {
		s := shopSpec(t)
		prompt, err := s.Prompt(input)
		expect.NoError(t, err)
		got, err := middleware.Model(middlewaretest.NewModel(`{"shop":"Harrods"}`, `{"shop":"Tolman"}`), s).Call(t.Context(), prompt)
		expect.NoError(t, err)
		expect.Equal(t, input, got, want)
	}
}

func TestAGroundedSpecRefusesAnImageBeforeAnyRequest(t *testing.T) {
	llm := middlewaretest.NewModel(`{"shop":"Tolman"}`)
	parts := []llms.ContentPart{llms.TextPart("It is from Tolman."), llms.ImageURLPart("data:image/png;base64,AAAA")}
	_, err := middleware.Model(llm, shopSpec(t)).GenerateContent(t.Context(), []llms.MessageContent{{Role: llms.ChatMessageTypeHuman, Parts: parts}})
	expect.Error(t, err, "image")
	expect.Equal(t, "requests", len(llm.Requests()), 0)
}
