package schema_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/schema"
)

// withSource is the context in which the loop checks an output.
func withSource(t *testing.T, texts ...string) context.Context {
	return scope.Scope{Attempt: scope.Attempt{Source: ground.IndexerOf(func() ground.Material { return ground.Material{Texts: texts} })}}.In(t.Context())
}

const groundedText = `{"type":"string","x-grounded":true}`

func TestGroundedFields(t *testing.T) {
	const tagged = `{"oneOf":[{"properties":{"k":{"const":1},"v":` + groundedText + `}},{"properties":{"k":{"const":2},"n":{"minimum":1}}}]}`
	for _, c := range []struct{ document, reply, want string }{
		{`{"properties":{"a":` + groundedText + `,"b":{}}}`, `{"a":"PARIS","b":"Rome"}`, ""},
		{`{"properties":{"a":` + groundedText + `}}`, `{"a":"Rome"}`, "/a grounded"},
		{`{"properties":{"a":{"x-grounded":false}}}`, `{"a":"Rome"}`, ""},
		{`{"x-grounded":true}`, `{"to":[1200,7,true,null,{"for":"Rome"}]}`, "/to/1 grounded, /to/4/for grounded"},
		{`{"x-grounded":true,"properties":{"a":{}},"required":["b"]}`, `{"a":1200,"b":1200,"Paris":1200,"Rome":7}`, "/Rome grounded"},
		{`{"x-grounded":true,"propertyNames":{"enum":["a"]}}`, `{"a":"Paris"}`, ""},
		{`{"additionalProperties":` + groundedText + `}`, `{"Rome":"Paris"}`, ""},
		{`{"items":{"$ref":"#/$defs/a"},"$defs":{"a":` + groundedText + `}}`, `["Rome"]`, "/0 grounded"},
		{`{"$schema":"http://json-schema.org/draft-07/schema#","properties":{"a":{"$ref":"#/definitions/s","x-grounded":true},
			"b":{"$ref":"#/definitions/s"}},"definitions":{"s":{"type":"string"}}}`, `{"a":"Rome","b":"Rome"}`, "/a grounded"},
		{`{"items":{"allOf":[{},` + groundedText + `]}}`, `["Rome"]`, "/0 grounded"},
		{tagged, `{"k":1,"v":"Rome"}`, "/v grounded"},
		{tagged, `{"k":2,"v":"Rome"}`, ""},
		{`{"items":{"anyOf":[` + groundedText + `,{"const":"unknown"}]}}`, `["unknown","Rome"]`, "/1 grounded"},
		{`{"items":{"anyOf":[{"type":"string"},` + groundedText + `]}}`, `["Rome"]`, "/0 grounded"},
		{`{"items":{"maxLength":4},"minItems":3,"x-grounded":true}`, `["Berlin","Rome"]`, " minItems, /0 maxLength, /1 grounded"},
		{`{"additionalProperties":false,"x-grounded":true}`, `{"a":["Rome"]}`, "/a additionalProperties"},
		// That only one of two answers is in the source does not make it the answer.
		{`{"items":` + groundedText + `}`, "[\"Rome\"]\nor\n[\"Paris\"]", " unreadable"},
	} {
		verdict, err := compile(t, c.document).Validate(withSource(t, "To Paris, for 1,200 euros."), c.reply)
		if got := placesOf(verdict); err != nil || got != c.want {
			t.Errorf("%s under %.70s: got %q, %v; want %q", c.reply, c.document, got, err, c.want)
		}
	}
}

type journey struct {
	City  *string  `json:"city" redraft:"grounded"`
	Stops []string `json:"stops,omitempty" redraft:"grounded"`
	Next  *journey `json:"next,omitempty" redraft:"grounded"`
}

func (journey) Validate(ctx context.Context) error {
	if scope.Of(ctx).Source != nil {
		panic("the method can see the source")
	}
	return nil
}

func TestGroundingNeedsASource(t *testing.T) {
	const reply = `{"city":"Rome","stops":["Paris","Oslo"]}`
	s := schema.MustFor[journey]()
	expect.Equal(t, "failures", placesOf(validate(t, s, reply)), "")

	_, verdict, err := schema.Decode[journey](withSource(t, "Paris"), s, reply)
	expect.NoError(t, err)
	expect.Equal(t, "failures", placesOf(verdict), "/city grounded, /stops/1 grounded")

	if _, err := s.Validate(withSource(t), reply); err == nil || !strings.Contains(err.Error(), "no text") {
		t.Errorf("with no text: got %v", err)
	}
	if value, err := compiled.Of(s).Read(withSource(t), reply); value == nil || err != nil {
		t.Errorf("Read: got %v, %v", value, err)
	}
}

func TestAGroundedEmbeddedStructCoversItsFields(t *testing.T) {
	type town struct{ City string }
	type place struct{ town }
	s := schema.MustFor[struct {
		place `redraft:"grounded"`
		Note  string
	}]()
	verdict, err := s.Validate(withSource(t, "Paris"), `{"City":"Rome","Note":"Oslo"}`)
	expect.NoError(t, err)
	expect.Equal(t, "failures", placesOf(verdict), "/City grounded")
}

func TestTheGroundedKeywordIsNotSent(t *testing.T) {
	derived := schema.MustFor[journey]()
	document, _ := derived.MarshalJSON()
	expect.Contains(t, string(document), `"x-grounded":true`)
	expect.Contains(t, derived.Instruction(), `{"city": string | null, "stops": [string, ...] | null`)

	for _, s := range []*schema.Schema{derived, compile(t, `{"properties":{"a":{"not":{"const":1},"x-grounded":true}}}`)} {
		parameters := graph.ToolParameters(compiled.Of(s).Graph.Root).Plain()
		definition, _ := json.Marshal(parameters)
		description := middleware.Tool(tools.Calculator{}, middleware.WithSchema(s)).Description()
		expect.Contains(t, description, `"properties"`)
		if sent := s.Instruction() + string(definition) + description; strings.Contains(sent, "grounded") {
			t.Errorf("got %s", sent)
		}
	}
}

func TestABadGroundedMarkIsAnError(t *testing.T) {
	_, notBoolean := schema.Compile([]byte(`{"properties":{"a":{"x-grounded":"yes"}}}`))
	_, unknownWord := schema.For[struct {
		City string `redraft:"grouded"`
	}]()
	for want, err := range map[string]error{"/properties/a/x-grounded": notBoolean, `City: redraft tag "grouded"`: unknownWord} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s in it", err, want)
		}
	}
}

func TestAQuotedNullThatTheSourceLacksIsLeftOut(t *testing.T) {
	const document = `{"x-grounded":true,"properties":{"a":{"type":"string"},"n":{"maximum":1},"c":{}},"required":["b"]}`
	for _, c := range []struct{ source, reply, output, failures string }{
		{"Paris", `{"a":"null","b":"Paris"}`, `{"b":"Paris"}`, ""},
		{"Paris", `{"a":"null","b":"null","n":2,"c":["null"]}`, `{"b":"null","n":2,"c":["null"]}`, "/n maximum, /b grounded, /c/0 grounded"},
		{"Mr Null, of Paris", `{"a":"null","b":"Paris"}`, "", ""},
	} {
		verdict, err := compile(t, document).Validate(withSource(t, c.source), c.reply)
		expect.NoError(t, err)
		expect.Equal(t, "output", verdict.Output, c.output)
		expect.Equal(t, "failures", placesOf(verdict), c.failures)
	}
	verdict, err := compile(t, document, schema.Strict()).Validate(withSource(t, "Paris"), `{"a":"null","b":"Paris"}`)
	expect.NoError(t, err)
	expect.Equal(t, "under Strict", placesOf(verdict), "/a grounded")
}
