// Typed gets a checked Go value from OpenAI's own SDK, through gateway.Client.
// OPENAI_BASE_URL points it at a compatible server.
//
//	OPENAI_API_KEY=... go run ./typed "Alder Print sent invoice INV-2041 for 120 dollars. It is still open."
package main

import (
	"context"
	"flag"
	"fmt"
	"log"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/redraft-go/redraft/adapters/gateway"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
)

// Invoice is the value to extract. Its tags are the schema, and a grounded field must be found in the text.
type Invoice struct {
	Number   string  `json:"number" redraft:"grounded"`
	Vendor   string  `json:"vendor" redraft:"grounded"`
	Total    float64 `json:"total" jsonschema:"minimum=0" redraft:"grounded"`
	Currency string  `json:"currency" jsonschema:"enum=USD,enum=EUR,enum=GBP"`
	Due      string  `json:"due,omitempty" jsonschema:"format=date" redraft:"grounded"`
	Status   string  `json:"status" jsonschema:"enum=open,enum=paid,enum=overdue"`
}

func main() {
	log.SetFlags(0)
	model := flag.String("model", openai.ChatModelGPT4oMini, "the model to ask")
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: typed [-model NAME] TEXT")
	}
	ctx, run := retry.NewRun(context.Background()) // only to print the report
	invoice, err := extract(ctx, openai.ChatCompletionNewParams{
		Model:       *model,
		Temperature: openai.Float(0),
		Messages:    []openai.ChatCompletionMessageParamUnion{openai.UserMessage("Extract the invoice:\n\n" + flag.Arg(0))},
	})
	for _, report := range run.Reports() {
		fmt.Println(report)
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%+v\n", invoice)
}

func extract(ctx context.Context, params openai.ChatCompletionNewParams) (Invoice, error) {
	// docs:begin typed
	client := openai.NewClient(option.WithHTTPClient(gateway.Client(nil))) // 1
	ctx = gateway.Expect(ctx, schema.MustFor[Invoice]())                   // 2

	completion, err := client.Chat.Completions.New(ctx, params)
	if err != nil {
		return Invoice{}, err
	}
	return gateway.Decode[Invoice](ctx, completion.Choices[0].Message.Content) // 3
	// docs:end
}
