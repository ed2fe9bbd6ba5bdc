package schema_test

import (
	"context"
	"encoding/json"
	"errors"
	"testing"
	"time"

	"github.com/invopop/jsonschema"

	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

type Code struct{ Digits string }

func (Code) JSONSchemaExtend(s *jsonschema.Schema) { s.Title = "Code" }
func (Code) GetFieldDocString(string) string       { return "Six." }

type Label string

func (Label) JSONSchemaAlias() any { return Colour("") }

type Grade uint8

func (Grade) Enum() []Grade { return []Grade{1, 2} }

func TestTagsAndMethods(t *testing.T) {
	type tagged struct {
		Flag    bool          `jsonschema:"enum=true,default=true"`
		Sizes   []float64     `jsonschema:"enum=0.5,enum=1,default=1,maxItems=2"`
		Note    string        `json:",omitempty" jsonschema:"required,nullable,example=hi" jsonschema_description:"Short, please."`
		Either  any           `json:",omitempty" jsonschema:"oneof_type=string;integer,anyof_required=one"`
		Counts  map[Label]int `json:",omitempty" jsonschema:"minProperties=1,anyof_required=other" jsonschema_extras:"x-a=1,x-b=c,x-b=d"`
		Grade   Grade         `json:",string"`
		On      bool          `json:",string"`
		Wait    time.Duration `jsonschema:"description=How long."`
		Code    Code
		Label   *Label
		Base    `jsonschema:"-"`
		Skipped func() `jsonschema:"-"`
	}
	var got struct {
		Properties map[string]json.RawMessage
		AnyOf      json.RawMessage
		Required   json.RawMessage
	}
	if err := json.Unmarshal([]byte(document[tagged](t)), &got); err != nil {
		t.Fatal(err)
	}
	got.Properties["anyOf"], got.Properties["required"] = got.AnyOf, got.Required
	want := map[string]string{
		"Flag":     `{"type":"boolean","enum":[true],"default":true}`,
		"Sizes":    `{"type":["array","null"],"items":{"type":"number","enum":[0.5,1]},"default":[1],"maxItems":2}`,
		"Note":     `{"type":["string","null"],"examples":["hi"],"description":"Short, please."}`,
		"Either":   `{"type":["string","integer"]}`,
		"Counts":   `{"type":"object","additionalProperties":{"type":"integer"},"minProperties":1,"x-a":1,"x-b":["c","d"]}`,
		"Grade":    `{"type":"string","enum":["1","2"]}`,
		"On":       `{"type":"string","enum":["true","false"]}`,
		"Wait":     `{"type":"integer","description":"How long. In nanoseconds: one second is 1000000000."}`,
		"Code":     `{"type":"object","title":"Code","properties":{"Digits":{"type":"string","description":"Six."}},"required":["Digits"],"additionalProperties":false}`,
		"Label":    `{"type":["string","null"],"pattern":"^#"}`,
		"anyOf":    `[{"title":"one","required":["Either"]},{"title":"other","required":["Counts"]}]`,
		"required": `["Flag","Sizes","Note","Grade","On","Wait","Code","Label"]`,
	}
	for name, property := range got.Properties {
		if !sameJSON(string(property), want[name]) {
			t.Errorf("%s is %s, want %s", name, property, want[name])
		}
	}
	if len(got.Properties) != len(want) {
		t.Errorf("got %d properties", len(got.Properties))
	}
}

func TestTypeListsAdmitNullForAPointer(t *testing.T) {
	type choice struct {
		V *any `jsonschema:"oneof_type=string;integer"`
	}
	accepts[choice](t, `{"V":null}`)
	accepts[choice](t, `{"V":1}`)
}

type Stock int

type shelf struct{}

func (s *Stock) Validate(ctx context.Context) error {
	if limit, _ := ctx.Value(shelf{}).(Stock); *s > limit {
		return errors.Join(errors.New("too many"), errors.New("check the shelf"))
	}
	return &validators.Failure{Criterion: "low", Advisory: true}
}

func TestSelfCheckWithContext(t *testing.T) {
	ctx, s := context.WithValue(t.Context(), shelf{}, Stock(5)), schema.MustFor[[]Stock]()
	got, verdict, err := schema.Decode[[]Stock](ctx, s, `[5]`)
	if err != nil || len(got) != 1 || lines(verdict.Failures) != "/0|low||||" {
		t.Errorf("got %v, %+v, %v", got, verdict, err)
	}
	got, verdict, err = schema.Decode[[]Stock](ctx, s, `[6]`)
	if err != nil || got != nil || lines(verdict.Failures) != "/0|validate||||too many\n/0|validate||||check the shelf" {
		t.Errorf("got %v, %+v, %v", got, verdict, err)
	}
}
