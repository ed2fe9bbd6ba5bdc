package middleware_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
)

func ExampleStream() {
	ctx := context.Background()
	llm := middlewaretest.NewModel(`{"title": "Three days in Oslo", "km": 1250}`)
	messages := []llms.MessageContent{llms.TextParts(llms.ChatMessageTypeHuman, "Plan a trip.")}

	// docs:begin stream
	type Trip struct {
		Title string `json:"title"`
		Km    int    `json:"km"`
	}
	for partial, err := range middleware.Stream[Trip](ctx, llm, messages) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%q %d %t\n", partial.Value.Title, partial.Value.Km, partial.Done)
	}
	// docs:end

	// Output:
	// "Three " 0 false
	// "Three days " 0 false
	// "Three days in " 0 false
	// "Three days in Oslo" 0 false
	// "Three days in Oslo" 1250 false
	// "Three days in Oslo" 1250 true
}
