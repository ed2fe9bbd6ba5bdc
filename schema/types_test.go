package schema_test

import (
	"encoding/json"
	"errors"
	htmltemplate "html/template"
	"io"
	"log/slog"
	"math/big"
	"net"
	"net/netip"
	"net/url"
	"reflect"
	"strings"
	"testing"
	"text/scanner"
	"time"

	gotoken "go/token"

	"github.com/invopop/jsonschema"

	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

type Page[T any] struct {
	Items []T      `json:"items"`
	Next  *Page[T] `json:"next,omitempty"`
}

type Priority int

func (p Priority) MarshalText() ([]byte, error) { return []byte([]string{"low", "high"}[p&1]), nil }
func (Priority) Enum() []Priority               { return []Priority{0, 1} }

func (p *Priority) UnmarshalText(text []byte) error {
	if string(text) == "high" {
		*p = 1
	}
	return nil
}

type Day struct{ time.Time }

func (d Day) MarshalJSON() ([]byte, error) { return json.Marshal(d.Format(time.DateOnly)) }

func (d *Day) UnmarshalJSON(text []byte) (err error) {
	d.Time, err = time.Parse(`"2006-01-02"`, string(text))
	return err
}

// Defaulted decodes itself only to fill in a default.
type Defaulted struct {
	Size int `json:"size,omitempty" jsonschema:"maximum=9"`
}

func (d *Defaulted) UnmarshalJSON(text []byte) error {
	type plain Defaulted
	d.Size = 5
	return json.Unmarshal(text, (*plain)(d))
}

// Drawing decodes its interface and its timeout itself, and checks its name.
type Drawing struct {
	Name    string        `json:"name"`
	Shape   io.Reader     `json:"shape"`
	Timeout time.Duration `json:"timeout"`
}

func (d *Drawing) UnmarshalJSON(text []byte) (err error) {
	var raw struct{ Name, Shape, Timeout string }
	if err := json.Unmarshal(text, &raw); err != nil || raw.Name == "" {
		return errors.Join(err, errors.New("no name"))
	}
	d.Name, d.Shape = raw.Name, strings.NewReader(raw.Shape)
	d.Timeout, err = time.ParseDuration(raw.Timeout)
	return err
}

// Pair is written as an array.
type Pair struct{ X, Y int }

func (p *Pair) UnmarshalJSON(text []byte) error { return json.Unmarshal(text, &[]*int{&p.X, &p.Y}) }

type Colour string

func (Colour) JSONSchema() *jsonschema.Schema {
	return &jsonschema.Schema{Type: "string", Pattern: "^#"}
}

type Span struct {
	From int `json:"from"`
	To   int `json:"to"`
}

func (s Span) Validate() error {
	if s.To < s.From {
		return &validators.Failure{Path: "/to", Expected: "at least from"}
	}
	return nil
}

type (
	Base struct {
		ID   int
		Name string
	}
	Other     struct{ ID string }
	Stamp     struct{ time.Time }
	Loop      struct{ *Loop }
	Lists     []Lists
	private   struct{ Hidden int }
	Of[T any] struct {
		V T `json:"v"`
	}
)

func document[T any](t *testing.T) string {
	t.Helper()
	text, err := json.Marshal(schema.MustFor[T]())
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestDerivedDocuments(t *testing.T) {
	type line struct {
		SKU    string    `json:"sku" jsonschema:"pattern=^a{1\\,3}$,description=The code"`
		Qty    uint8     `json:"qty" jsonschema:"minimum=1,maximum=999"`
		Status *string   `json:"status,omitempty" jsonschema:"enum=a,enum=b"`
		Tags   []string  `json:"tags" jsonschema:"minItems=1,uniqueItems,maxLength=3"`
		Level  *Priority `json:"level,omitzero"`
		Secret string    `json:"-"`
	}
	for got, want := range map[string]string{
		document[*line](t): `{"type":"object","properties":{"sku":{"type":"string","pattern":"^a{1,3}$","description":"The code"},` +
			`"qty":{"type":"integer","maximum":255,"minimum":1},"status":{"type":["string","null"],"enum":["a","b",null]},` +
			`"tags":{"type":"array","items":{"type":"string","maxLength":3},"minItems":1,"uniqueItems":true},` +
			`"level":{"type":["string","null"],"enum":["low","high",null]}},"additionalProperties":false,"required":["sku","qty","tags"]}`,
		document[[]int](t): `{"type":"array","items":{"type":"integer"}}`,
		document[any](t):   `{}`,
		document[Page[bool]](t): `{"type":"object","properties":{"items":{"type":["array","null"],"items":{"type":"boolean"}},` +
			`"next":{"anyOf":[{"$ref":"#"},{"type":"null"}]}},"additionalProperties":false,"required":["items"]}`,
	} {
		if got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
	if first := schema.MustFor[line](); first != schema.MustFor[line]() {
		t.Error("the schema was derived twice")
	}
}

// accepts checks that a reply decodes, and as encoding/json would decode the output.
func accepts[T any](t *testing.T, reply string) T {
	t.Helper()
	got, verdict, err := schema.Decode[T](t.Context(), schema.MustFor[T](), reply)
	if err != nil || !verdict.OK() {
		t.Errorf("%T from %s: %v %+v", got, reply, err, verdict.Failures)
		return got
	}
	if verdict.Output != "" {
		reply = verdict.Output
	}
	var want T
	if err := json.Unmarshal([]byte(reply), &want); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%s gave %#v, but encoding/json gives %#v (%v)", reply, got, want, err)
	}
	return got
}

// refuses checks that a reply's first failure has the path and criterion, as in "/v type".
func refuses[T any](t *testing.T, s *schema.Schema, reply, want string) {
	t.Helper()
	if s == nil {
		s = schema.MustFor[T]()
		if validate(t, s, reply).OK() {
			t.Errorf("Validate accepts %s", reply)
		}
	}
	got, verdict, err := schema.Decode[T](t.Context(), s, reply)
	if err != nil || verdict.OK() || verdict.Failures[0].Path+" "+verdict.Failures[0].Criterion != want || !reflect.ValueOf(&got).Elem().IsZero() {
		t.Errorf("%T from %s: got %v, %v and %+v, want %q", got, reply, got, err, verdict.Failures, want)
	}
}

func TestGoTypesAccept(t *testing.T) {
	accepts[Of[int]](t, `{"v":3.0}`)
	accepts[Of[int]](t, `{"V":"1e2"}`)
	accepts[Of[uint]](t, `{"v":-0}`)
	accepts[Of[uint64]](t, `{"v":18446744073709551615}`)
	accepts[Of[float32]](t, `{"v":3.14159265358979}`)
	accepts[Of[*int]](t, `{"v":null}`)
	accepts[Of[[]byte]](t, `{"v":"aGk="}`)
	accepts[Of[map[int8]bool]](t, `{"v":{"-1":true}}`)
	accepts[Of[map[Priority]int]](t, `{"v":{"high":1}}`)
	accepts[Of[time.Time]](t, `{"v":"2024-02-29T10:00:00Z"}`)
	accepts[Of[time.Duration]](t, `{"v":1500000000}`)
	accepts[Of[Stamp]](t, `{"v":"2024-02-29T10:00:00Z"}`)
	accepts[Of[Day]](t, `{"v":"2024-02-29"}`)
	accepts[Of[Defaulted]](t, `{"v":{}}`)
	accepts[Of[Drawing]](t, `{"v":{"name":"a","shape":"dot","timeout":"5s"}}`)
	accepts[Of[Pair]](t, `{"v":[1,2]}`)
	accepts[Of[json.RawMessage]](t, `{"v":{"b": 1.0, "a": []}}`)
	accepts[Of[json.Number]](t, `{"v":1.10}`)
	accepts[Of[*big.Int]](t, `{"v":123456789012345678901234567890}`)
	accepts[Of[net.IP]](t, `{"v":"::1"}`)
	accepts[Of[netip.Addr]](t, `{"v":"10.0.0.1"}`)
	accepts[Of[slog.Level]](t, `{"v":"WARN"}`)
	accepts[Of[Priority]](t, `{"v":"HIGH"}`)
	accepts[Of[any]](t, `{"v":[1,{"a":null},"x"]}`)
	accepts[Of[Page[Page[htmltemplate.HTML]]]](t, `{"v":{"items":[{"items":["a"],"next":{"items":null}}]}}`)
	accepts[Lists](t, `[[],[[]],null]`)
	accepts[Loop](t, `{}`)
	accepts[struct{ private }](t, `{"Hidden":1}`)
	accepts[struct{ *Base }](t, `{}`)
	accepts[struct {
		Name bool
		Base
	}](t, `{"Name":true,"ID":1}`)
	accepts[struct {
		A scanner.Position
		B gotoken.Position
	}](t, `{"A":{"Filename":"","Offset":0,"Line":1,"Column":1},"B":{"Filename":"","Offset":0,"Line":2,"Column":2}}`)
	accepts[struct {
		N int64 `json:"n,string"`
	}](t, `{"n":"-12"}`)

	got, _, _ := schema.Decode[any](t.Context(), schema.MustFor[any](), `[9007199254740993]`)
	if !reflect.DeepEqual(got, []any{json.Number("9007199254740993")}) {
		t.Errorf("a large integer became %#v", got)
	}
}

func TestSameNameInTwoScopes(t *testing.T) {
	type outer = Page[int]
	type Page struct {
		Title string `json:"title"`
		Next  *Page  `json:"next"`
	}
	type first = Page
	{
		type Page struct {
			Size int   `json:"size"`
			Next *Page `json:"next"`
		}
		accepts[struct {
			A first
			B Page
			C outer
		}](t, `{"A":{"title":"x","next":null},"B":{"size":1,"next":{"size":2,"next":null}},"C":{"items":[1]}}`)
	}
}

func TestGoTypesRefuse(t *testing.T) {
	refuses[Of[int8]](t, nil, `{"v":300}`, "/v maximum")
	refuses[Of[int]](t, nil, `{"v":9223372036854775808}`, "/v maximum")
	refuses[Of[uint]](t, nil, `{"v":-1}`, "/v minimum")
	refuses[Of[int]](t, nil, `{"v":null}`, "/v type")
	refuses[Of[float32]](t, nil, `{"v":1e39}`, "/v type")
	refuses[Of[float64]](t, nil, `{"v":1e-400}`, "/v type")
	refuses[Of[any]](t, nil, `{"v":[1e400]}`, "/v/0 type")
	refuses[Of[[]byte]](t, nil, `{"v":"%"}`, "/v contentEncoding")
	refuses[Of[[2]int]](t, nil, `{"v":[1]}`, "/v minItems")
	refuses[Of[map[int8]int]](t, nil, `{"v":{"300":1}}`, "/v/300 maximum")
	refuses[Of[map[uint]int]](t, nil, `{"v":{"x":1}}`, "/v/x propertyNames")
	refuses[Of[map[netip.Addr]int]](t, nil, `{"v":{"::1":1,"0::1":2}}`, "/v/0::1 duplicate_key")
	refuses[Of[time.Time]](t, nil, `{"v":"2024-02-29t10:00:00z"}`, "/v format")
	refuses[Of[Day]](t, nil, `{"v":"soon"}`, "/v decode")
	refuses[Of[Defaulted]](t, nil, `{"v":{"size":10}}`, "/v/size maximum")
	refuses[Of[Drawing]](t, nil, `{"v":{"name":1,"shape":"dot","timeout":"5s"}}`, "/v/name type")
	refuses[Of[Drawing]](t, nil, `{"v":{"name":"a","timeout":"5s"}}`, "/v/shape required")
	refuses[Of[Drawing]](t, nil, `{"v":"dot"}`, "/v type")
	refuses[Of[Priority]](t, nil, `{"v":"urgent"}`, "/v enum")
	refuses[Of[Colour]](t, nil, `{"v":"red"}`, "/v pattern")
	refuses[Of[[]*Span]](t, nil, `{"v":[null,{"from":2,"to":1}]}`, "/v/1/to validate")
	refuses[*Span](t, nil, `null`, " type")
	refuses[struct {
		Base
		Other
	}](t, nil, `{"Name":"","ID":1}`, "/ID additionalProperties")
	refuses[struct {
		P float64 `json:"p" jsonschema:"exclusiveMaximum=1"`
	}](t, nil, `{"p":0.99999999999999999999}`, "/p exclusiveMaximum")
	refuses[Of[int]](t, schema.MustFor[Of[int]](schema.Strict()), `{"v":3.0}`, "/v type")
}

func TestDecodeIntoAnotherType(t *testing.T) {
	type paper struct{ Pages int }
	open, anything := compile(t, openSchema), compile(t, `true`)
	got, verdict, err := schema.Decode[paper](t.Context(), open, `{"topic":"x","pages":3.0}`)
	if err != nil || got.Pages != 3 || verdict.Output != `{"topic":"x","pages":3}` {
		t.Errorf("got %v, %+v, %v", got, verdict, err)
	}
	if entries, _, _ := schema.Decode[map[string]int](t.Context(), open, `{"PAGES":99}`); entries["PAGES"] != 99 {
		t.Errorf("a map, which folds no key, got %v", entries)
	}
	refuses[paper](t, open, `{"PAGES":99}`, "/pages maximum")
	refuses[paper](t, open, `{"pages":1,"Pages":99}`, "/pages duplicate_key")
	refuses[paper](t, compile(t, openSchema, schema.Strict()), `{"Pages":99}`, "/pages maximum")
	refuses[paper](t, anything, `{"pages":null}`, "/pages type")
	refuses[paper](t, anything, `{"pages":"3"}`, "/pages type")
	refuses[paper](t, anything, `{"pages":1,"PAGES":2}`, "/PAGES duplicate_key")
	refuses[[1]int](t, anything, `[1,2]`, " items")
	refuses[Span](t, anything, `{"from":2,"to":1}`, "/to validate")
	refuses[map[string]int](t, schema.MustFor[Span](), `{"from":2,"to":1}`, "/to validate")
	if _, _, err := schema.Decode[chan int](t.Context(), anything, `1`); err == nil {
		t.Error("a channel was decoded")
	}
}

func failure[T any]() error {
	_, err := schema.For[T]()
	return err
}

func TestForNamesTheField(t *testing.T) {
	for i, err := range []error{
		failure[Of[struct{ Bad chan int }]](),
		failure[Of[struct{ Bad []func() }]](),
		failure[Of[struct{ Bad complex128 }]](),
		failure[Of[struct{ Bad io.Reader }]](),
		failure[Of[struct{ Bad map[bool]int }]](),
		failure[Of[struct{ Bad *url.URL }]](),
		failure[Of[struct {
			Bad int `jsonschema:"minimun=1"`
		}]](),
		failure[Of[struct {
			Bad int `json:"bad" jsonshema:"minimum=1"`
		}]](),
		failure[Of[struct {
			Bad string `jsonschema:"enum=a,b,c"`
		}]](),
		failure[Of[struct {
			Bad int `jsonschema:"enum=one"`
		}]](),
		failure[Of[struct {
			Bad string `jsonschema:"pattern=^a{1,3}$"`
		}]](),
		failure[Of[struct {
			Bad string `jsonschema:"pattern=("`
		}]](),
		failure[Of[struct {
			Bad string `jsonschema:"minimum=1"`
		}]](),
		failure[Of[struct {
			Bad int `json:",string" jsonschema:"minimum=1"`
		}]](),
		failure[Of[struct {
			Bad int `jsonschema:"maximum=1e999999999"`
		}]](),
	} {
		if err == nil || !strings.Contains(err.Error(), "field V.Bad:") {
			t.Errorf("case %d: got %v", i, err)
		}
	}
	if err := failure[struct{ *private }](); err == nil || !strings.Contains(err.Error(), "field Hidden") {
		t.Errorf("got %v", err)
	}
}

type Panicky struct{}

func (Panicky) Validate() error { panic(errors.ErrUnsupported) }

func TestBrokenSelfCheckIsAnError(t *testing.T) {
	if _, err := schema.MustFor[Panicky]().Validate(t.Context(), `{}`); err == nil {
		t.Error("got no error")
	}
}

type twice[T any] struct{ Left, Right *T }

func TestRepeatedTypesDoNotMultiply(t *testing.T) {
	type (
		four    = twice[twice[twice[twice[Span]]]]
		eight   = twice[twice[twice[twice[four]]]]
		sixteen = twice[twice[twice[twice[twice[twice[twice[twice[eight]]]]]]]]
	)
	if size := len(document[sixteen](t)); size > 20_000 {
		t.Errorf("the document has %d bytes", size)
	}
	accepts[sixteen](t, `{"Left":{"Left":null,"Right":null},"Right":null}`)
}
