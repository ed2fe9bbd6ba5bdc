package schema_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

type Figure interface{ isFigure() }

type Disc struct {
	Radius int `json:"radius" jsonschema:"minimum=1"`
}

type Slab struct {
	Kind   string
	Width  int `json:"width"`
	Height int `json:"height,omitempty" jsonschema:"default=1"`
}

type Layers struct {
	Parts []Figure `json:"parts"`
}

func (Disc) isFigure()   {}
func (*Slab) isFigure()  {}
func (Layers) isFigure() {}

func (s *Slab) Validate() error {
	if s.Width < s.Height {
		return errors.New("it must lie flat")
	}
	return nil
}

var figures = schema.WithVariants("kind", map[string]Figure{"disc": Disc{}, "slab": &Slab{}, "layers": Layers{}})

func TestVariantsDecodeEverywhere(t *testing.T) {
	const disc, slab = `{"kind":"disc","radius":2}`, `{"width":"3","kind":"Slab"}`
	want := &Slab{Kind: "slab", Width: 3, Height: 1}
	root := decodes[Figure](t, schema.MustFor[Figure](figures), `{"kind":"layers","parts":[`+disc+`,`+slab+`]}`)
	expect.Equal[Figure](t, "root", root, Layers{[]Figure{Disc{2}, want}})

	type sheet struct {
		One    Figure            `json:"one"`
		Spare  Figure            `json:"spare,omitempty"`
		Named  map[string]Figure `json:"named"`
		Simple Disc              `json:"simple"`
	}
	got := decodes[sheet](t, schema.MustFor[sheet](figures), `{"one":`+disc+`,"spare":null,"named":{"a":`+slab+`},"simple":{"radius":1}}`)
	expect.Equal(t, "fields", got, sheet{One: Disc{2}, Named: map[string]Figure{"a": want}, Simple: Disc{1}})
	expect.Equal[Figure](t, "by a document", decodes[Figure](t, compile(t, `true`, figures), disc), Disc{2})
}

func TestVariantsRefuse(t *testing.T) {
	s := schema.MustFor[Of[Figure]](figures)
	for reply, want := range map[string]string{
		`null`:                                   "/v type",
		`{"radius":2}`:                           "/v/kind required",
		`{"kind":"ring","radius":2}`:             "/v/kind enum",
		`{"kind":"disc","radius":0}`:             "/v/radius minimum",
		`{"kind":"disc","radius":1,"width":1}`:   "/v/width additionalProperties",
		`{"kind":"slab","width":1,"height":2}`:   "/v validate",
		`{"kind":"layers","parts":[{"kind":1}]}`: "/v/parts/0/kind enum",
	} {
		refuses[Of[Figure]](t, s, `{"v":`+reply+`}`, want)
	}
	refuses[Figure](t, compile(t, `true`, figures), `{"kind":"ring"}`, "/kind enum")

	both := validate(t, s, `{"v":{"kind":"layers","parts":[{"kind":"disc","radius":0},{"kind":"slab","width":0}]}}`)
	expect.Equal(t, "failures", fmt.Sprint(len(both.Failures), both.Failures[1].Path), "2/v/parts/1")
}

func TestVariantsAreMendedGroundedAndSeenByRules(t *testing.T) {
	type plan struct {
		Title   string   `json:"title"`
		Figures []Figure `json:"figures" redraft:"grounded"`
	}
	var seen []Figure
	rule := validators.Typed("rule", func(p plan) error {
		seen = p.Figures
		return nil
	})
	llm := middlewaretest.NewModel(
		`{"title":"t","figures":[{"kind":"disc","radius":4},{"kind":"disc","radius":9}]}`, `{"/figures/1/radius":7}`)
	got, err := middleware.Generate[plan](t.Context(), llm, "Two circles, of 4 and 7.",
		middleware.WithSchema(schema.MustFor[plan](figures)), retry.WithValidator(rule))
	expect.NoError(t, err)
	expect.Equal(t, "figures", got.Figures, []Figure{Disc{4}, Disc{7}})
	expect.Equal(t, "in the rule", seen, got.Figures)

	verdict, err := validators.Sequence(schema.MustFor[plan](figures), rule).Validate(t.Context(), `{"title":"","figures":[{"kind":"disc","radius":1}]}`)
	expect.NoError(t, err)
	expect.Equal(t, "in a sequence", fmt.Sprint(verdict.OK(), seen), "true [{1}]")
}

func TestEachFaultOfAVariantCanBeMended(t *testing.T) {
	const right = `{"kind":"disc","radius":1},{"kind":"disc","radius":2},`
	for _, c := range []struct{ third, mend string }{
		{`{"kind":"ring","radius":3}`, `{"/2/kind":"disc"}`},
		{`{"radius":3}`, `{"/2/kind":"disc"}`},
		{`{"kind":"disc"}`, `{"/2/radius":3}`},
		{`{"kind":"slab","width":0}`, `{"/2":{"kind":"disc","radius":3}}`},
		{`{"kind":"slab","radius":3}`, `[` + right + `{"kind":"disc","radius":3}]`},
	} {
		llm := middlewaretest.NewModel(`[`+right+c.third+`]`, c.mend)
		got, err := middleware.Generate[[]Figure](t.Context(), llm, "?", middleware.WithSchema(schema.MustFor[[]Figure](figures)))
		expect.NoError(t, err)
		expect.Equal(t, c.third, got, []Figure{Disc{1}, Disc{2}, Disc{3}})
	}
}

func TestAToolTakesAVariant(t *testing.T) {
	tool := middleware.NewTool("draw", "Draws.", func(_ context.Context, f Figure) (string, error) { return fmt.Sprintf("%T", f), nil },
		middleware.WithSchema(schema.MustFor[Figure](figures)))
	got, _, err := middleware.CallTool(t.Context(), tool, `{"input":{"kind":"disc","radius":1}}`)
	expect.NoError(t, err)
	expect.Equal(t, "result", got, "schema_test.Disc")
}

func TestVariantsAreStated(t *testing.T) {
	expect.Contains(t, schema.MustFor[Of[Figure]](figures).Instruction(),
		`where <Figure> is {"kind": "disc", "radius": integer (at least 1)} | {"kind": "layers", "parts": [<Figure>, ...] | null} | {"kind": "slab",`)
	hasNativeSchemas(t, schema.MustFor[Of[[]Action]](schema.WithVariants("type", map[string]Action{"a": Refund{}, "b": Answer{}})))
}

func TestBadVariants(t *testing.T) {
	for want, option := range map[string]schema.Option{
		"WithVariants":     schema.Strict(),
		"no interface":     schema.WithVariants("kind", map[string]Disc{"disc": {}}),
		"no name":          schema.WithVariants("", map[string]Figure{"disc": Disc{}}),
		"no variants":      schema.WithVariants[Figure]("kind", nil),
		`"a" is no struct`: schema.WithVariants("kind", map[string]Figure{"a": nil}),
		"cannot hold":      schema.WithVariants("radius", map[string]Figure{"disc": Disc{}}),
	} {
		_, err := schema.For[Of[Figure]](option)
		expect.Contains(t, fmt.Sprint(err), want)
	}
}
