package growth_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/wire/subset"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
)

// useFully does all that an application does with a schema: it states it to a
// model, a tool and the providers, accepts one reply, and asks again after another.
func useFully(t *testing.T, document, valid, invalid string) {
	t.Helper()
	s := compile(t, document)
	statements(t, s)
	_, err := middleware.Model(fixedReply(valid), s).Call(t.Context(), "Go.")
	expect.NoError(t, err)
	_, err = middleware.Model(fixedReply(invalid), s).Call(t.Context(), "Go.")
	if !errors.Is(err, retry.ErrRejected) {
		t.Errorf("the invalid reply gave %v", err)
	}
}

// statements returns each text in which a schema reaches a model.
func statements(t *testing.T, s *schema.Schema) map[string]string {
	t.Helper()
	tool := middleware.Tool(failingTool{}, middleware.WithInputValidator(s))
	definition, err := json.Marshal(middleware.Definition(tool))
	expect.NoError(t, err)
	g := compiled.Of(s).Graph
	openAI, _ := subset.OpenAI(g)
	anthropic, _ := subset.Anthropic(g)
	ollama, _ := subset.Ollama(g)
	return map[string]string{
		"instruction": s.Instruction(), "description": tool.Description(), "definition": string(definition),
		"OpenAI": string(openAI.Schema), "Anthropic": string(anthropic.Schema), "Ollama": string(ollama.Schema),
	}
}

// Ten times as many values are listed as are sent, and both grow.
func TestALongEnum(t *testing.T) {
	for name, c := range map[string]struct{ items, listed, valid, invalid string }{
		"integers":         {`{"enum":[%s]}`, `1<i>`, `1<i>`, `-1<i>`},
		"strings":          {`{"enum":[%s]}`, `"c1<i>"`, `"c1<i>"`, `"x<i>"`},
		"another type":     {`{"type":"integer","enum":[%s]}`, `1<i>`, `1<i>`, `"x<i>"`},
		"or null":          {`{"anyOf":[{"enum":[%s]},{"type":"null"}]}`, `1<i>`, `1<i>`, `-1<i>`},
		"left to v5":       {`{"enum":[%s],"unevaluatedItems":false}`, `1<i>`, `1<i>`, `-1<i>`},
		"titled or null":   {`{"anyOf":[{"oneOf":[%s]},{"type":"null"}]}`, `{"const":1<i>,"title":"T"}`, `1<i>`, `-1<i>`},
		"titled constants": {`{"oneOf":[%s]}`, `{"const":1<i>,"title":"T"}`, `1<i>`, `-1<i>`},
	} {
		t.Run(name, func(t *testing.T) {
			size := 300
			if name == "integers" {
				size = 1000
			}
			requireLinear(t, size, func(n int) {
				document := `{"items":` + fmt.Sprintf(c.items, series(10*n, c.listed)) + `}`
				useFully(t, document, "["+series(n, c.valid)+"]", "["+series(n, c.invalid)+"]")
			})
		})
	}
}

// lateEnd is a context that ends once it has been asked a few times.
type lateEnd struct {
	context.Context
	asked int
}

func (c *lateEnd) Err() error {
	c.asked++
	if c.asked > 3 {
		return context.DeadlineExceeded
	}
	return nil
}

func TestADeadlineIsHeeded(t *testing.T) {
	for name, c := range map[string]struct{ document, reply string }{
		"judging by a long enum": {`{"items":{"enum":[` + series(10_000, "<i>") + `],"unevaluatedItems":false}}`, "[" + series(1000, "<i>") + "]"},
		"wording a long enum":    {`{"items":{"enum":[` + series(10_000, "<i>") + `]}}`, "[" + series(10, "-1<i>") + "]"},
		"a wide object":          {`{"items":{"properties":{` + series(10_000, `"p<i>":false`) + `}}}`, "[" + series(1000, `{}`) + `,{"p0":0}]`},
		"a long chain":           {allOfChain(3000, `"allOf":[<ref>]`), `{"id":"x"}`},
	} {
		_, err := compile(t, c.document).Validate(&lateEnd{Context: t.Context()}, c.reply)
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// allOfChain is a schema in which each definition has the keywords, where <ref> leads to the next.
func allOfChain(n int, keywords string) string {
	link := `"d<i>":{` + strings.Replace(keywords, "<ref>", `{"$ref":"#/$defs/d<next>"}`, 1) + `}`
	const last = `{"type":"object","properties":{"id":{"type":"integer"}},"required":["id"]}`
	return fmt.Sprintf(`{"type":"object","$ref":"#/$defs/d0","$defs":{%s,"d%d":%s}}`, series(n, link), n, last)
}

func TestALongChain(t *testing.T) {
	for name, c := range map[string]struct{ keywords, member string }{
		"allOf":               {`"allOf":[<ref>]`, ""},
		"anyOf":               {`"anyOf":[<ref>,{"type":"null"}]`, ""},
		"then":                {`"if":true,"then":<ref>`, ""},
		"optional properties": {`"allOf":[<ref>,{"properties":{"p<i>":{"type":"integer"}}}]`, ""},
		"required properties": {`"allOf":[<ref>],"properties":{"p<i>":{"type":"integer"}},"required":["p<i>"]`, `"p<i>":1`},
	} {
		t.Run(name, func(t *testing.T) {
			size := 800
			if name == "allOf" {
				size = 3000
			}
			requireLinear(t, size, func(n int) {
				valid := `{"id":1}`
				if c.member != "" {
					valid = `{"id":1,` + series(n, c.member) + `}`
				}
				useFully(t, allOfChain(n, c.keywords), valid, `{"id":"x"}`)
			})
		})
	}
}

// Each level of the reply opens the whole chain again, which would overflow the stack.
func TestALongChainAtEveryDepthEndsInAFailure(t *testing.T) {
	document := strings.Replace(allOfChain(3000, `"allOf":[<ref>]`), `{"id":{"type":"integer"}},"required":["id"]`, `{"id":{"$ref":"#"}}`, 1)
	verdict, err := compile(t, document).Validate(t.Context(), strings.Repeat(`{"id":`, 120)+"{}"+strings.Repeat("}", 120))
	expect.NoError(t, err)
	expect.Equal(t, "criterion", verdict.Failures[0].Criterion, "limit")
}

func TestOnlyWhatAReferenceReachesIsStated(t *testing.T) {
	// An outline can say a Tag, but not a Pet.
	schemas := `"Pet":{"allOf":[{"$ref":"<to>Tag"},{"properties":{"age":{"type":"integer"}}}]},
		"Tag":{"type":"object","properties":{"label":{"type":"string"}},"required":["label"]},` +
		series(300, `"Other<i>":{"description":"Unrelated.","items":{"$ref":"<to>Pet"}}`)
	api := `"openapi":"3.1.0","info":{"title":"Unrelated"},"paths":{` + series(300, `"/p<i>":{"summary":"Unrelated."}`) + `},"components":{"schemas":{` + schemas + `}}`
	for name, c := range map[string]struct{ to, root, file string }{
		"another file":         {"#/components/schemas/", `{"$ref":"api.json<ref>"}`, `{` + api + `}`},
		"from a property":      {"#/components/schemas/", `{"type":"object","properties":{"it":{"$ref":"api.json<ref>"}}}`, `{` + api + `}`},
		"Swagger's":            {"#/definitions/", `{"$ref":"api.json<ref>"}`, `{"swagger":"2.0","definitions":{` + schemas + `}}`},
		"the file itself":      {"#/components/schemas/", `{"$ref":"<ref>",` + api + `}`, ""},
		"components copied in": {"#/components/schemas/", `{"$ref":"<ref>","components":{"schemas":{` + schemas + `}}}`, ""},
		"definitions":          {"#/$defs/", `{"$ref":"<ref>","$defs":{` + schemas + `}}`, ""},
	} {
		for _, target := range []string{"Pet", "Tag"} {
			t.Run(name+"/"+target, func(t *testing.T) {
				fill := strings.NewReplacer("<to>", c.to, "<ref>", c.to+target).Replace
				s := compile(t, fill(c.root), schema.WithDocuments(map[string][]byte{"api.json": []byte(fill(c.file))}))
				texts := statements(t, s)
				if c.file != "" {
					marshalled, err := s.MarshalJSON()
					expect.NoError(t, err)
					texts["marshalled"] = string(marshalled)
					again := compile(t, string(marshalled))
					expect.Equal(t, "the definition of the marshalled schema", statements(t, again)["definition"], texts["definition"])
				}
				for where, text := range texts {
					if len(text) > 600 || strings.Contains(text, "Unrelated") || !strings.Contains(text, "label") {
						t.Errorf("the %s has %d bytes: %.600s", where, len(text), text)
					}
				}
			})
		}
	}
}
