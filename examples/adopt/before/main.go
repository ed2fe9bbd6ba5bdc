// This is a stock langchaingo agent. Compare the folders before and after.
package main

import (
	"context"
	"fmt"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"

	"github.com/redraft-go/redraft/examples/adopt/app"
)

func main() {
	agent := agents.NewOneShotAgent(app.Model(), app.Tools())
	answer, err := chains.Run(context.Background(), agents.NewExecutor(agent), "How long do I have for a refund?")
	fmt.Printf("answer: %q, error: %v\n", answer, err)
}
