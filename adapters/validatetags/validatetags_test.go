package validatetags_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/go-playground/validator/v10"

	"github.com/redraft-go/redraft/adapters/validatetags"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
)

// failures writes each as path|criterion|expected|received|related.
func failures[T any](t *testing.T, reply string, opts ...schema.Option) []string {
	t.Helper()
	s := schema.MustFor[T](append([]schema.Option{validatetags.Option(nil)}, opts...)...)
	_, verdict, err := schema.Decode[T](t.Context(), s, reply)
	expect.NoError(t, err)
	var lines []string
	for _, f := range verdict.Failures {
		lines = append(lines, strings.Join([]string{f.Path, f.Criterion, f.Expected, f.Received, strings.Join(f.Related, " ")}, "|"))
	}
	return lines
}

type item struct {
	Qty int `json:"qty" validate:"gt=0"`
}

type audit struct {
	By string `json:"by,omitempty" validate:"required"`
}

type page[T any] struct {
	audit
	ID     string            `json:"-" validate:"required"`
	Items  []T               `json:"items,omitempty" validate:"dive"`
	ByName map[string][]*T   `json:"by/name,omitempty" validate:"dive,dive"`
	Labels map[string]string `json:"labels,omitempty" validate:"dive,keys,alpha,endkeys,max=2"`
	Colour string            `validate:"omitempty,hexcolor|alpha" json:",omitempty"`
}

func TestPathsArePointersIntoTheReply(t *testing.T) {
	got := failures[page[item]](t, `{"items":[{"qty":1},{"qty":0}],"by/name":{"a].b[0":[{"qty":-1}],"a":[{"qty":1}]},
		"labels":{"k1":"x","k":"xyz"},"Colour":"#1"}`)
	expect.Equal(t, "failures", got, []string{
		`/Colour|hexcolor|alpha|a colour as #rrggbb, or only the letters a-z and A-Z|#1|`,
		`/by|required|text that is not empty|nothing|`,
		`/by~1name/a].b[0/0/qty|gt|more than 0|-1|`,
		`/items/1/qty|gt|more than 0|0|`,
		`/labels|alpha|only the letters a-z and A-Z|k1|`,
		`/labels/k|max|at most 2 characters|xyz|`,
	})
	expect.Equal(t, "a right value", failures[page[item]](t, `{"by":"me"}`), nil)
	expect.Equal(t, "a root slice", failures[[]*item](t, `[null,{"qty":0}]`), []string{`/1/qty|gt|more than 0|0|`})
	expect.Equal(t, "a root map", failures[map[int]item](t, `{"7":{"qty":0}}`), []string{`/7/qty|gt|more than 0|0|`})
	expect.Equal(t, "a root scalar", failures[time.Time](t, `"2024-01-01T00:00:00Z"`), nil)
}

func TestThePromptSaysWhereNullWillNotDo(t *testing.T) {
	expect.Contains(t, schema.MustFor[audit](validatetags.Option(nil)).Instruction(), `{"by": string | null (required, never null)}`)
}

type stay struct {
	From   time.Time `json:"from" jsonschema:"format=date"`
	To     time.Time `json:"to" jsonschema:"format=date" validate:"gtfield=From"`
	Pays   string    `json:"pays,omitempty"`
	Card   string    `json:"card,omitempty" validate:"required_if=Pays card"`
	Guests int       `json:"guests,omitempty" jsonschema:"default=1" validate:"min=1"`
	Nights int       `json:"nights,omitempty" validate:"eqfield=Guests|isdefault"`
}

func TestRulesAcrossFieldsNameBothPlaces(t *testing.T) {
	expect.Equal(t, "failures", failures[[]stay](t, `[{"from":"2024-02-02","to":"2024-02-01","pays":"card"}]`), []string{
		`/0/card|required_if|a value that is not empty, if /0/pays is card|nothing|/0/pays`,
		`/0/to|gtfield|a value after /0/from|2024-02-01|/0/from`,
	})
}

func TestPartsThatFailTheSchemaAreNotJudgedAsZeros(t *testing.T) {
	type order struct {
		Least int    `json:"least" validate:"min=1"`
		Below int    `json:"below" validate:"ltfield=Least"`
		Email string `json:"email" validate:"email"`
		Item  item   `json:"item"`
	}
	expect.Equal(t, "failures", failures[order](t, `{"least":true,"below":1,"email":"x","item":[]}`), []string{
		`/least|type|an integer|true|`,
		`/item|type|an object with "qty"|[]|`,
		`/email|email|an email address, as name@domain|x|`,
	})
}

func TestTagsOfVariants(t *testing.T) {
	type thing any
	type box struct {
		Things []thing `json:"things" validate:"dive"`
	}
	variants := schema.WithVariants("type", map[string]thing{"item": item{}})
	expect.Equal(t, "in a field", failures[box](t, `{"things":[{"type":"item","qty":0}]}`, variants), []string{`/things/0/qty|gt|more than 0|0|`})
	expect.Equal(t, "at the root", failures[thing](t, `{"type":"item","qty":0}`, variants), []string{`/qty|gt|more than 0|0|`})
}

func TestTheAppsOwnValidator(t *testing.T) {
	type part struct {
		SKU string `json:"sku" validate:"sku=3"`
		Bin int    `json:"bin"`
	}
	v := validator.New()
	expect.NoError(t, v.RegisterValidation("sku", func(validator.FieldLevel) bool { return false }))
	v.RegisterStructValidation(func(l validator.StructLevel) { l.ReportError(0, "bin", "bin", "full", "") }, part{})
	expect.Equal(t, "failures", failures[part](t, `{"sku":"a","bin":2}`, validatetags.Option(v)), []string{
		`/bin|full|a value that passes the rule "full"|2|`,
		`/sku|sku|a value that passes the rule "sku=3"|a|`,
	})

	_, err := schema.MustFor[part](validatetags.Option(nil)).Validate(t.Context(), `{"sku":"a","bin":2}`)
	if err == nil || !strings.Contains(err.Error(), "sku") {
		t.Errorf("an unknown tag gave %v", err)
	}
}

func TestAMendAsksOnlyForTheFailedPlace(t *testing.T) {
	user, _, err := retry.Value[User](t.Context(), func(_ context.Context, f *retry.Feedback) (retry.Reply, error) {
		if f == nil {
			return retry.Reply{Output: `{"email":"ann","roles":["admin","guest"]}`}, nil
		}
		expect.Contains(t, f.Message, "an email address")
		return retry.Reply{Output: `{"/email":"ann@example.com"}`}, nil
	}, retry.WithSchema(userSchema), retry.WithMending(true))
	expect.NoError(t, err)
	expect.Equal(t, "user", user, User{Email: "ann@example.com", Roles: []string{"admin", "guest"}})
}
