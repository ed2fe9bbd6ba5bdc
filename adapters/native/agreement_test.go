package native_test

import (
	"encoding/json"
	"testing"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/schema"
)

// Draft 7 ignores what stands beside a $ref, and 2020-12 applies it.
func TestEveryStatementOfASchemaAgreesWithTheCheck(t *testing.T) {
	const document = `{"type":"object","properties":{"n":{"$ref":"#/definitions/n","enum":[1]}},"definitions":{"n":{"type":"integer"}}}`
	for draft, admitsTwo := range map[int]bool{7: true, 2020: false} {
		s := must(schema.Compile([]byte(document), schema.WithDraft(draft)))
		p := openAIProvider()
		server := serve(t, p.reply(`{"n":1}`, p.finished, false))
		must(llms.GenerateFromSinglePrompt(t.Context(), middleware.Model(p.model(t, server), s), "A number?"))
		definition := middleware.Definition(middleware.Tool(tools.Calculator{}, middleware.WithSchema(s)))

		for name, stated := range map[string]*schema.Schema{
			"the check":           s,
			"OpenAI's schema":     must(schema.Compile([]byte(at(server.requests()[0], p.schemaPath...)))),
			"a tool's parameters": must(schema.Compile(must(json.Marshal(definition.Function.Parameters)))),
		} {
			for reply, valid := range map[string]bool{`{"n":1}`: true, `{"n":2}`: admitsTwo, `{"n":"x"}`: false} {
				if must(stated.Validate(t.Context(), reply)).OK() != valid {
					t.Errorf("draft %d, %s: %s should be valid: %t", draft, name, reply, valid)
				}
			}
		}
		if admitsTwo {
			expect.Contains(t, s.Instruction(), `{"n": integer | null}`)
		} else {
			expect.Contains(t, s.Instruction(), `"enum":[1]`)
		}
	}
}

func TestASchemaStatedInFullLeavesOutWhatItsDraftIgnores(t *testing.T) {
	const document = `{"not":{"$ref":"#/definitions/n","enum":[1]},"definitions":{"n":{"type":"integer"}}}`
	instruction := must(schema.Compile([]byte(document), schema.WithDraft(7))).Instruction()
	expect.Contains(t, instruction, `{"not":{"type":"integer"}}`)
}
