package schema_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/redraft-go/redraft/schema"
)

// docs:begin type
type Status string

func (Status) Enum() []Status { return []Status{"draft", "sent", "paid"} }

type Invoice struct {
	Status Status  `json:"status"`
	Total  float64 `json:"total" jsonschema:"minimum=0,description=With tax."`
	Paid   float64 `json:"paid,omitempty"`
}

func (i Invoice) Validate() error {
	if i.Paid > i.Total {
		return errors.New("paid must not be above total")
	}
	return nil
}

// docs:end

func Example() {
	ctx := context.Background()
	reply := "Here it is:\n```json\n{status: 'Paid', \"total\": \"12.5\",}\n```"
	invoice, verdict, err := schema.Decode[Invoice](ctx, schema.MustFor[Invoice](), reply)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(verdict.OK(), invoice, verdict.Output)

	// Output: true {paid 12.5 0} {"status":"paid","total":12.5}
}

func ExampleFor() {
	s, err := schema.For[Invoice]()
	if err != nil {
		log.Fatal(err)
	}
	for _, reply := range []string{`{"status":"sent","total":-1}`, `{"status":"sent","total":5,"paid":6}`} {
		verdict, err := s.Validate(context.Background(), reply)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(verdict.Failures[0].Error())
	}
	// Output:
	// /total (minimum): expected at least 0: With tax.
	// (validate): paid must not be above total
}

func ExampleCompile() {
	ctx := context.Background()
	// docs:begin compile
	s, err := schema.Compile([]byte(`{"type": "array", "items": {"$ref": "day.json"}}`),
		schema.WithDocuments(map[string][]byte{"day.json": []byte(`{"format": "date"}`)}))
	if err != nil {
		log.Fatal(err)
	}
	verdict, err := s.Validate(ctx, `["2025-02-28", "2025-02-29"]`)
	// docs:end
	fmt.Println(verdict.Failures[0].Error(), err)
	// Output: /1 (format): expected a real date as YYYY-MM-DD <nil>
}
