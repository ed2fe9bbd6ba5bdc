package schema_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/shopspring/decimal"

	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
	"github.com/redraft-go/redraft/schema"
)

// docs:begin payment
type Payment struct {
	Amount decimal.Decimal     `json:"amount" jsonschema:"minimum=0,multipleOf=0.01"`
	Tip    decimal.NullDecimal `json:"tip"`
	Due    time.Time           `json:"due" jsonschema:"format=date"`
	Parts  int                 `json:"parts,omitempty" jsonschema:"minimum=1,default=1"`
}

// docs:end

func ExampleFor_money() {
	s := schema.MustFor[Payment]()
	fmt.Println(s.Instruction())
	p, _, err := schema.Decode[Payment](context.Background(), s, `{"amount": "19.99", "tip": null, "due": "2025-03-01"}`)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(p.Amount, p.Tip.Valid, p.Due, p.Parts)
	// Output:
	// Reply with only a JSON object of this shape, with no other keys:
	// {"amount": number (a multiple of 0.01; at least 0), "tip": number | null, "due": string (date as YYYY-MM-DD), "parts": integer | null (at least 1; default 1)}
	// Use null for anything that is not given. Do not guess.
	// 19.99 false 2025-03-01 00:00:00 +0000 UTC 1
}

// docs:begin variants
type Action interface{ isAction() }

type Refund struct {
	Order string `json:"order"`
}

type Answer struct {
	Text string `json:"text"`
}

func (Refund) isAction() {}
func (Answer) isAction() {}

var actions = schema.MustFor[[]Action](
	schema.WithVariants("type", map[string]Action{"refund": Refund{}, "answer": Answer{}}))

// docs:end

func ExampleWithVariants() {
	ctx, llm := context.Background(), middlewaretest.NewModel(`[{"type": "refund", "order": "A7"}]`)
	// docs:begin act
	todo, err := middleware.Generate[[]Action](ctx, llm, "Order A7 never came.", middleware.WithSchema(actions))
	// docs:end
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(actions.Instruction())
	fmt.Printf("%#v\n", todo[0])
	// Output:
	// Reply with only a JSON array of this shape, with no other keys:
	// [{"type": "answer", "text": string} | {"type": "refund", "order": string}, ...]
	// schema_test.Refund{Order:"A7"}
}
