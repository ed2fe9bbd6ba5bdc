package schema_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/wire/subset"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

// Positive is a value with every kind of bound.
type Positive[T any] struct {
	V T `json:"v" jsonschema:"exclusiveMinimum=0,maximum=100"`
}

// Cents rounds what it reads.
type Cents int64

func (c Cents) MarshalJSON() ([]byte, error) { return fmt.Appendf(nil, "%.2f", float64(c)/100), nil }

func (c *Cents) UnmarshalJSON(text []byte) error {
	f, err := strconv.ParseFloat(strings.Trim(string(text), `"`), 64)
	*c = Cents(max(min(math.Round(f*100), 1e18), -1e18))
	return err
}

// Loose reads prices as people write them.
type Loose float64

func (l *Loose) UnmarshalJSON(text []byte) error {
	if string(text) == "null" {
		return nil
	}
	f, err := strconv.ParseFloat(strings.Trim(string(text), `"$`), 64)
	*l = Loose(f)
	return err
}

// decodes checks a reply that encoding/json may not be able to decode.
func decodes[T any](t *testing.T, s *schema.Schema, reply string) T {
	t.Helper()
	if s == nil {
		s = schema.MustFor[T]()
	}
	got, verdict, err := schema.Decode[T](t.Context(), s, reply)
	if err != nil || !verdict.OK() {
		t.Fatalf("%T from %s: %v %+v", got, reply, err, verdict.Failures)
	}
	return got
}

func holdsBounds[T any](t *testing.T) {
	t.Helper()
	for _, number := range []string{`5`, `"5"`, `100`} {
		accepts[Positive[T]](t, `{"v":`+number+`}`)
	}
	for number, criterion := range map[string]string{
		`-5`: "exclusiveMinimum", `"-5"`: "exclusiveMinimum", `0`: "exclusiveMinimum", `"101"`: "maximum", `1e3`: "maximum", `true`: "type",
	} {
		refuses[Positive[T]](t, nil, `{"v":`+number+`}`, "/v "+criterion)
	}
	for _, nothing := range []string{`""`, `"NaN"`, `"Inf"`, `"1e999999999"`, `"1,5"`} {
		if validate(t, schema.MustFor[Positive[T]](), `{"v":`+nothing+`}`).OK() {
			t.Errorf("%T takes %s", *new(T), nothing)
		}
	}
	refuses[Positive[[]T]](t, nil, `{"v":[1,"-1"]}`, "/v/1 exclusiveMinimum")
	refuses[Positive[map[string]*T]](t, nil, `{"v":{"a":"-1"}}`, "/v/a exclusiveMinimum")
}

func holdsBoundsAndRefusesNull[T any](t *testing.T) {
	t.Helper()
	holdsBounds[T](t)
	refuses[Of[T]](t, nil, `{"v":null}`, "/v type")
	refuses[Of[T]](t, compile(t, `true`), `{"v":null}`, "/v type")
	accepts[Of[*T]](t, `{"v":null}`)
}

func TestNumbersOfEveryType(t *testing.T) {
	type wrapped struct{ decimal.Decimal }
	holdsBoundsAndRefusesNull[decimal.Decimal](t)
	holdsBoundsAndRefusesNull[wrapped](t)
	holdsBoundsAndRefusesNull[big.Int](t)
	holdsBoundsAndRefusesNull[big.Float](t)
	holdsBoundsAndRefusesNull[big.Rat](t)
	holdsBoundsAndRefusesNull[json.Number](t)
	holdsBoundsAndRefusesNull[Cents](t)
	holdsBoundsAndRefusesNull[Loose](t)
	holdsBounds[decimal.NullDecimal](t)
	accepts[Positive[decimal.NullDecimal]](t, `{"v":null}`)
	accepts[Of[Loose]](t, `{"v":"$5"}`)
	accepts[Positive[*big.Rat]](t, `{"v":"1/3"}`)
	refuses[Positive[*big.Rat]](t, nil, `{"v":"-1/3"}`, "/v exclusiveMinimum")
	refuses[Positive[Cents]](t, nil, `{"v":0.001}`, "/v exclusiveMinimum")
	refuses[Of[Cents]](t, nil, `{"v":1e30}`, "/v type")
	refuses[Positive[decimal.Decimal]](t, nil, `{"v":100.000000000000000000001}`, "/v maximum")
}

func TestNumbersKeepEveryDigit(t *testing.T) {
	const long = "12345678901234567890.123456789012345678901"
	reply := `{"v":` + long + `}`
	expect.Equal(t, "decimal", decodes[Of[decimal.Decimal]](t, nil, reply).V.String(), long)
	expect.Equal(t, "float", decodes[Of[*big.Float]](t, nil, reply).V.Text('f', 21), long)
	expect.Equal(t, "rational", decodes[Of[*big.Rat]](t, nil, reply).V.FloatString(21), long)
}

func TestADecimalsOwnSpellingNeedsNoRepair(t *testing.T) {
	for _, s := range []*schema.Schema{
		schema.MustFor[Of[decimal.Decimal]](), schema.MustFor[Of[decimal.Decimal]](schema.Strict()), schema.MustFor[Of[big.Float]](),
	} {
		expect.Equal(t, "verdict", validate(t, s, `{"v":"12.125"}`), validators.Verdict{})
	}
}

func TestMoneyIsGroundedAndMended(t *testing.T) {
	type bill struct {
		Net  decimal.Decimal `json:"net" redraft:"grounded"`
		Tax  decimal.Decimal `json:"tax" jsonschema:"minimum=0"`
		Rate *big.Rat        `json:"rate"`
		Due  time.Time       `json:"due" jsonschema:"format=date" redraft:"grounded"`
	}
	llm := middlewaretest.NewModel(`{"net":"1234.50","tax":"-5","rate":"1/3","due":"2025-03-01"}`, `{"/tax":"5.125"}`)
	got, err := middleware.Generate[bill](t.Context(), llm, "Pay $1,234.50 by 1 March 2025.")
	expect.NoError(t, err)
	expect.Equal(t, "bill", fmt.Sprint(got.Net, got.Tax, got.Rate, got.Due.Month()), "1234.5 5.125 1/3 March")
}

func TestADecimalThatATagAsksForAsText(t *testing.T) {
	type prices struct {
		A decimal.Decimal `json:"a,omitzero" jsonschema:"type=string,minimum=0"`
		B decimal.Decimal `json:"b,omitzero" jsonschema:"minimum=0,pattern=\\.\\d\\d$"`
		C decimal.Decimal `json:"c,omitzero" jsonschema:"oneof_type=string;number,multipleOf=0.05"`
		D decimal.Decimal `json:"d,omitzero" jsonschema:"enum=0.5,enum=1"`
	}
	accepts[prices](t, `{"a":"1","b":"1.50","c":"0.15","d":"0.50"}`)
	for reply, want := range map[string]string{
		`{"a":"-1"}`: "/a minimum", `{"a":"1e999999999"}`: "/a type", `{"b":"-1.50"}`: "/b minimum", `{"b":"1.5"}`: "/b pattern",
		`{"b":1.5}`: "/b type", `{"c":"0.16"}`: "/c multipleOf", `{"d":"2"}`: "/d enum",
	} {
		refuses[prices](t, nil, reply, want)
	}
}

func TestIdentifiersAndAddresses(t *testing.T) {
	type link struct {
		V *url.URL `json:"v" jsonschema:"format=uri"`
	}
	type host struct {
		V netip.Addr `json:"v" jsonschema:"minLength=1"`
	}
	accepts[Of[uuid.UUID]](t, `{"v":"6BA7B810-9dad-11d1-80b4-00c04fd430c8"}`)
	accepts[Of[uuid.NullUUID]](t, `{"v":null}`)
	refuses[Of[uuid.UUID]](t, nil, `{"v":null}`, "/v type")
	refuses[Of[uuid.NullUUID]](t, nil, `{"v":"x6ba7b810-9dad-11d1-80b4-00c04fd430c8y"}`, "/v format")
	refuses[host](t, nil, `{"v":""}`, "/v minLength")
	refuses[Of[Pair]](t, nil, `{"v":null}`, "/v type")
	refuses[link](t, nil, `{"v":"example.com"}`, "/v format")
	expect.Equal(t, "host", decodes[link](t, nil, `{"v":"https://example.com/a?b"}`).V.Host, "example.com")
}

func TestEachTypeHasItsWordAndANativeSchema(t *testing.T) {
	s := schema.MustFor[struct {
		A decimal.Decimal
		B decimal.NullDecimal
		C big.Int
		D big.Float
		E uuid.UUID
		F uuid.NullUUID
		G netip.Prefix
		H Loose
		I Day
	}]()
	expect.Contains(t, s.Instruction(), `{"A": number, "B": number | null, "C": integer, "D": number, "E": string (uuid), `+
		`"F": string | null (uuid), "G": string (An IP network, as address/bits), "H": number | string, "I": string (A date as YYYY-MM-DD)}`)
	hasNativeSchemas(t, s)
}

func hasNativeSchemas(t *testing.T, s *schema.Schema) {
	t.Helper()
	if _, ok := subset.Anthropic(compiled.Of(s).Graph); !ok {
		t.Error("there is no schema for Anthropic")
	}
	if rewrite, ok := subset.OpenAI(compiled.Of(s).Graph); !ok || !rewrite.Strict {
		t.Error("there is no strict schema for OpenAI")
	}
}

type Dated[T any] struct {
	V T `json:"v" jsonschema:"format=date"`
}

func TestDates(t *testing.T) {
	day := time.Date(2024, 2, 29, 0, 0, 0, 0, time.UTC)
	expect.Equal(t, "value", decodes[Dated[time.Time]](t, nil, `{"v":"2024-02-29"}`).V, day)
	expect.Equal(t, "items", *decodes[Dated[[]*time.Time]](t, nil, `{"v":["2024-02-29",null]}`).V[0], day)
	expect.Equal(t, "entries", decodes[Dated[map[string]time.Time]](t, nil, `{"v":{"a":"2024-02-29"}}`).V["a"], day)
	expect.Equal(t, "embedded", decodes[Dated[Stamp]](t, nil, `{"v":"2024-02-29"}`).V.Time, day)
	accepts[Dated[Day]](t, `{"v":"2024-02-29"}`)
	refuses[Dated[time.Time]](t, nil, `{"v":"2023-02-29"}`, "/v format")
	refuses[Dated[time.Time]](t, nil, `{"v":"2024-02-29T10:00:00Z"}`, "/v format")
	refuses[Of[time.Time]](t, nil, `{"v":"2024-02-29"}`, "/v format")
	opens := decodes[struct {
		V time.Time `jsonschema:"format=time"`
	}](t, nil, `{"V":"09:30:00Z"}`)
	expect.Equal(t, "time", opens.V.Format(time.Kitchen), "9:30AM")
}

type Paging struct {
	Limit int `json:"limit,omitempty" jsonschema:"minimum=1,default=10"`
}

type Search struct {
	Paging
	Exact *bool           `json:"exact,omitempty" jsonschema:"default=true"`
	Sort  *string         `json:"sort,omitempty" jsonschema:"nullable,default=date"`
	In    []string        `json:"in,omitempty" jsonschema:"default=title,default=body"`
	Price decimal.Decimal `json:"price,omitzero" jsonschema:"default=9.99"`
	Since time.Time       `json:"since,omitzero" jsonschema:"format=date,default=2020-01-01"`
	Inner Paging          `json:"inner,omitzero"`
	Maybe *Paging         `json:"maybe,omitempty"`
	Each  []Paging        `json:"each,omitempty"`
}

func TestDefaults(t *testing.T) {
	const rest = `"exact":true,"sort":"date","in":["title","body"],"price":"9.99","since":"2020-01-01T00:00:00Z","inner":{"limit":10}`
	for reply, want := range map[string]string{
		`{}`: `{"limit":10,` + rest + `}`,
		`{"limit":null,"exact":null,"in":null,"inner":null}`: `{"limit":10,` + rest + `}`,
		`{"LIMIT":3,"maybe":{},"each":[{},{"limit":2}]}`:     `{"limit":3,` + rest + `,"maybe":{"limit":10},"each":[{"limit":10},{"limit":2}]}`,
		`{"exact":false,"sort":null,"in":[],"price":1}`:      `{"limit":10,"exact":false,"price":"1","since":"2020-01-01T00:00:00Z","inner":{"limit":10}}`,
	} {
		search := decodes[Search](t, nil, reply)
		got, err := json.Marshal(search)
		expect.NoError(t, err)
		expect.Equal(t, reply, string(got), want)
		clear(search.In) // The next value must not see this.
	}
	refuses[Search](t, nil, `{"limit":0}`, "/limit minimum")
}

func TestAToolAndItsRuleGetTheDefault(t *testing.T) {
	rule := validators.Typed("limit", func(s Search) error {
		expect.Equal(t, "in the rule", fmt.Sprint(s.Limit, s.Since.Year()), "10 2024")
		return nil
	})
	tool := middleware.NewTool("search", "Searches.", func(_ context.Context, s Search) (int, error) { return s.Limit, nil },
		middleware.WithInputValidator(rule))
	got, err := tool.Call(t.Context(), `{"since":"2024-02-29"}`)
	expect.NoError(t, err)
	expect.Equal(t, "result", got, "10")
}

// Booking leaves its fields to encoding/json.
type Booking struct {
	Paging
	Day   time.Time `json:"day" jsonschema:"format=date"`
	Rate  big.Float `json:"rate"`
	Extra Loose     `json:"extra,omitempty" jsonschema:"minimum=0"`
}

func (b *Booking) UnmarshalJSON(text []byte) error {
	type plain Booking
	return json.Unmarshal(text, (*plain)(b))
}

func TestTagsHoldInsideAStructThatDecodesItself(t *testing.T) {
	b := decodes[Booking](t, nil, `{"day":"2024-02-29","rate":1.5}`)
	expect.Equal(t, "booking", fmt.Sprint(b.Limit, b.Day.Day(), &b.Rate), "10 29 1.5")
	refuses[Booking](t, nil, `{"day":"2024-02-29","rate":1,"extra":"-1"}`, "/extra minimum")
}

func TestADefaultThatIsNoValueOfItsFieldIsAnError(t *testing.T) {
	type endless struct {
		Next *endless `json:",omitempty" jsonschema:"default={}"`
	}
	_, err := schema.For[endless]()
	expect.Error(t, err, "field Next", "is no value of it")
	_, err = schema.For[[]struct {
		Size int `json:",omitempty" jsonschema:"minimum=1,default=-5"`
	}]()
	expect.Error(t, err, "field Size: its default, -5,")
	_, err = schema.For[struct {
		Host netip.Addr `json:",omitzero" jsonschema:"default=here"`
	}]()
	expect.Error(t, err, "field Host")
	_, err = schema.For[struct {
		Since time.Time `json:",omitzero" jsonschema:"default=now"`
	}]()
	expect.Error(t, err, `field Since: its default, "now",`)
}

func TestARootCollectionIsNotNull(t *testing.T) {
	refuses[[]int](t, nil, `null`, " type")
	refuses[map[string]int](t, nil, `null`, " type")
	refuses[Lists](t, nil, `null`, " type")
	accepts[[]int](t, `[]`)
}
