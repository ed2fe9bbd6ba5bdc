package spec_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/redraft-go/redraft/adapters/spec"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
)

func Example() {
	ctx, specs := context.Background(), os.DirFS("../../examples/receipts")
	llm := middlewaretest.NewModel(`{"shop": "Tolman", "prices": [0.1, 0.2], "total": 0.31}`, `{"total": 0.3}`)

	// docs:begin load
	receipt, err := spec.Load(specs, "receipt.yaml") // any fs.FS, such as an embed.FS
	if err != nil {
		log.Fatal(err)
	}
	prompt, err := receipt.Prompt(map[string]string{"text": "A screw for 0.10 and a washer for 0.20 from Tolman."})
	if err != nil {
		log.Fatal(err)
	}
	output, err := middleware.Model(llm, receipt).Call(ctx, prompt)
	// docs:end

	fmt.Println(output, err)
	// Output: {"shop":"Tolman","prices":[0.1,0.2],"total":0.3} <nil>
}
