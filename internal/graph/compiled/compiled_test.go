package compiled_test

import (
	"testing"

	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/schema"
)

func TestAnEmptySchemaHasNoParts(t *testing.T) {
	for _, s := range []compiled.Holder{nil, (*schema.Schema)(nil), &schema.Schema{}} {
		if compiled.Of(s) != nil {
			t.Errorf("%#v has parts", s)
		}
	}
}

func TestReadGivesTheValueThatIsJudged(t *testing.T) {
	parts := compiled.Of(schema.MustFor[struct {
		Qty int `json:"qty" jsonschema:"minimum=1"`
	}]())
	for reply, valid := range map[string]bool{"Here: {Qty: '2',}": true, `{"qty": "0"}`: false} {
		v, err := parts.Read(t.Context(), reply)
		expect.NoError(t, err)
		expect.Equal(t, "validity", parts.Valid(t.Context(), parts.Graph.Root, v), valid)
		expect.Equal(t, "validity of qty", parts.Valid(t.Context(), parts.Graph.Root.Property("qty"), v.At("/qty")), valid)
	}
	for _, reply := range []string{"No.", `{"qty": 1`, `{"qty": 1} or {"qty": 2}`, `{"qty": 1} or {"qty": 0}`} {
		v, err := parts.Read(t.Context(), reply)
		expect.NoError(t, err)
		if v != nil {
			t.Errorf("%q was read as %s", reply, v.JSON())
		}
	}
}
