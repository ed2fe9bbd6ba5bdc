package schema_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

// placesOf lists each failure's path, criterion and rule.
func placesOf(verdict validators.Verdict) string {
	var places []string
	for _, f := range verdict.Failures {
		places = append(places, strings.TrimRight(f.Path+" "+f.Criterion+" "+f.Rule, " "))
	}
	return strings.Join(places, ", ")
}

var errStockDown = errors.New("the stock database is down")

type parcel struct {
	SKU    string `json:"sku" jsonschema:"maxLength=4" redraft:"grounded"`
	Weight int64  `json:"weight,omitempty"`
}

func (p parcel) Validate(context.Context) error {
	switch {
	case len(p.SKU) > 4 || p.SKU == "":
		return validators.Broken(errors.New("called on a part that failed its schema"))
	case p.SKU == "down":
		return validators.Broken(errStockDown)
	case p.SKU == "gone":
		return &validators.Failure{Path: "/sku", Related: []string{"/weight"}, Hint: "It is sold out."}
	}
	return nil
}

type consignment struct {
	Parcels []parcel `json:"parcels"`
	Count   int      `json:"count"`
}

func (c consignment) Validate() error {
	if c.Count != len(c.Parcels) {
		return errors.New("count must be the number of parcels")
	}
	return nil
}

type dispatch struct {
	Priority int               `json:"priority,omitempty" jsonschema:"maximum=3"`
	Load     *consignment      `json:"load,omitempty"`
	Spares   map[string]parcel `json:"spares,omitempty"`
}

func TestEveryIndependentFaultIsInOneVerdict(t *testing.T) {
	const overflow = `{"sku":"gone","weight":9223372036854775808}`
	for reply, want := range map[string]string{
		`{"priority":9,"load":{"parcels":[{"sku":"gone"},{"sku":"new"}],"count":5}}`: "/priority maximum, " +
			"/load/parcels/0/sku validate parcel, /load validate consignment, /load/parcels/1/sku grounded",
		// The consignment is not whole, so its own method does not run.
		`{"load":{"parcels":[{"sku":"too long"},{},7,{"sku":"gone"}],"count":5}}`: "/load/parcels/0/sku maxLength, " +
			"/load/parcels/1/sku required, /load/parcels/2 type, /load/parcels/3/sku validate parcel",
		`{"priority":9,"load":{"parcels":[` + overflow + `],"count":5}}`: "/priority maximum, /load/parcels/0/weight maximum",
		`{"extra":{"sku":"gone"},"spares":{"a":[],"b":{"sku":"gone"}}}`:  "/extra additionalProperties, /spares/a type, /spares/b/sku validate parcel",
		`{"load":[{"sku":"gone"}]}`:                                      "/load type",
	} {
		verdict, err := schema.MustFor[dispatch]().Validate(withSource(t, "It is gone."), reply)
		if got := placesOf(verdict); err != nil || got != want {
			t.Errorf("%s:\ngot  %s, %v\nwant %s", reply, got, err, want)
		}
	}
}

func TestValidateSkipsAFailedPartThatTheVerdictHasNoRoomFor(t *testing.T) {
	reply := "[" + strings.Repeat(`{"sku":"too long"},`, 300) + `{"sku":"gone"}]`
	verdict := validate(t, schema.MustFor[[]parcel](), reply)
	last := verdict.Failures[len(verdict.Failures)-1]
	expect.Equal(t, "failures", last.Path+" "+strings.Join(last.Related, " "), "/300/sku /300/weight")
}

func TestABrokenValidateEndsTheCheck(t *testing.T) {
	const reply = `{"priority":9,"spares":{"a":{"sku":"gone"},"b":{"sku":"down"},"c":{"sku":"gone"}}}`
	_, own := schema.MustFor[dispatch]().Validate(t.Context(), reply)
	_, _, foreign := schema.Decode[dispatch](t.Context(), compile(t, `{"required":["other"]}`), reply)
	if !errors.Is(own, errStockDown) || !errors.Is(foreign, errStockDown) {
		t.Errorf("got %v and %v", own, foreign)
	}
}

type manifest string

func (m manifest) Validate() error {
	return json.NewDecoder(strings.NewReader(string(m))).Decode(new(any))
}

func TestATextThatEndsEarlyBreaksNoValidate(t *testing.T) {
	verdict, err := schema.MustFor[[]manifest]().Validate(t.Context(), `["{\"a\":1"]`)
	if err != nil || verdict.OK() {
		t.Errorf("got %v and %v", verdict, err)
	}
}

type legs []string

func (l legs) Validate() error {
	if len(l) == 0 {
		return errors.New("there must be a leg")
	}
	return nil
}

// A relay calls its part's method itself, and a route counts on it.
type (
	relay struct{ Legs legs }
	route struct{ Legs legs }
)

func (r relay) Validate() error {
	if err := r.Legs.Validate(); err != nil {
		return fmt.Errorf("legs: %w", err)
	}
	return nil
}

func (r route) Validate() error {
	if r.Legs[0] == "" {
		return errors.New("the first leg has no name")
	}
	return nil
}

func TestAnOuterValidateAddsNothingToItsPartsFault(t *testing.T) {
	for _, s := range []*schema.Schema{schema.MustFor[relay](), schema.MustFor[route]()} {
		expect.Equal(t, "failures", placesOf(validate(t, s, `{"Legs":[]}`)), "/Legs validate legs")
	}
}
