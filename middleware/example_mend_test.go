package middleware_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log"

	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/validators"
)

func ExampleGenerateWithReport() {
	ctx := context.Background()
	llm := middlewaretest.NewModel(`{"city": "Oslo", "hotel": "Grand", "nights": 2}`, `{"/hotel": null}`)

	// docs:begin grounded
	type Stay struct {
		City   string `json:"city" redraft:"grounded"`
		Hotel  string `json:"hotel,omitempty" redraft:"grounded"`
		Nights int    `json:"nights" redraft:"grounded"`
	}
	stay, report, err := middleware.GenerateWithReport[Stay](ctx, llm, "Extract the stay: two nights in Oslo, please.")
	// docs:end
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%+v, after a mend of %s\n", stay, report.Attempts[1].Places)
	// Output: {City:Oslo Hotel: Nights:2}, after a mend of [/hotel]
}

func ExampleWithSalvage() {
	ctx := context.Background()
	llm := middlewaretest.NewModel(`[4, "five", 6]`, `{"/1": "five"}`)

	// docs:begin salvage
	numbers, report, err := middleware.GenerateWithReport[[]int](ctx, llm, "List the numbers.", retry.WithSalvage())
	if err == nil && report.Salvaged != nil {
		for _, repair := range report.Salvaged.Verdict.Repairs {
			if repair.Kind == retry.Dropped {
				fmt.Println("dropped", repair.Path, repair.Detail)
			}
		}
	}
	// docs:end
	fmt.Println(numbers)
	// Output:
	// dropped /1 type: "five"
	// [4 6]
}

func Example_lookup() {
	type Line struct {
		SKU string `json:"sku"`
	}
	findProduct := func(context.Context, string) error { return sql.ErrConnDone }

	// docs:begin lookup
	known := validators.TypedContext("known_sku", func(ctx context.Context, line Line) error {
		err := findProduct(ctx, line.SKU)
		if errors.Is(err, sql.ErrNoRows) {
			return &validators.Failure{Path: "/sku", Expected: "a SKU from the catalogue", Received: line.SKU}
		}
		return validators.Broken(err) // nil stays nil
	})
	// docs:end
	_, err := middleware.Generate[Line](context.Background(), middlewaretest.NewModel(`{"sku": "A-17"}`), "Extract the line.", retry.WithValidator(known))
	fmt.Println(err)
	// Output: redraft: the check broke: rule "known_sku": sql: connection is already closed
}
