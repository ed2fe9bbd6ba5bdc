// Flakyapi runs a stock langchaingo agent against a flaky HTTP API on loopback,
// without redraft and with it, and prints what the model reads each time.
//
// The model is scripted, so the output shows what the tools say and nothing
// about how a real model would react.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/adapters/httpproblem"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
	"github.com/redraft-go/redraft/middleware/retry"
)

var orders = []string{"1001", "1002", "1003"}

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer) error {
	fmt.Fprintln(out, "The model is scripted: it looks up three orders, whatever it reads.")

	before := httptest.NewServer(flakyAPI())
	defer before.Close()
	fmt.Fprintln(out, "\nBefore: the tool hands over the body, since an error would end the run.")
	if err := showAgent(ctx, out, orderTool{api: before.URL, client: before.Client()}); err != nil {
		return err
	}

	after := httptest.NewServer(flakyAPI())
	defer after.Close()
	fmt.Fprintln(out, "\nAfter: httpproblem.Check in the tool, and middleware.Tool around it.")
	client := &http.Client{Transport: httpproblem.Transport(after.Client().Transport)}
	tool := orderTool{api: after.URL, client: client, check: httpproblem.Check}
	return showAgent(ctx, out, middleware.Tool(tool, retry.Idempotent()))
}

type orderTool struct {
	api    string
	client *http.Client
	check  func(*http.Response) error // may be nil
}

func (orderTool) Name() string        { return "order" }
func (orderTool) Description() string { return "Looks up an order by its number." }

func (t orderTool) Call(ctx context.Context, number string) (string, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, t.api+"/orders/"+url.PathEscape(number), nil)
	if err != nil {
		return "", err
	}
	resp, err := t.client.Do(req)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	if t.check != nil {
		if err := t.check(resp); err != nil {
			return "", err
		}
	}
	body, err := io.ReadAll(resp.Body)
	return string(body), err
}

// showAgent runs the agent, and prints the observations in the last prompt that the model got.
func showAgent(ctx context.Context, out io.Writer, tool tools.Tool) error {
	var script []string
	for _, number := range orders {
		script = append(script, "Action: order\nAction Input: "+number)
	}
	model := middlewaretest.NewModel(append(script, "Final Answer: done")...)
	executor := agents.NewExecutor(agents.NewOneShotAgent(model, []tools.Tool{tool}))
	if _, err := chains.Run(ctx, executor, "Where are my orders?"); err != nil {
		return err
	}
	prompt := model.Requests()[len(orders)].Text()
	for _, number := range orders {
		_, observation, _ := strings.Cut(prompt, "Action Input: "+number+"\nObservation: ")
		observation, _, _ = strings.Cut(observation, "\n")
		shown := observation
		if len(shown) > 400 {
			shown = shown[:80] + "…"
		}
		fmt.Fprintf(out, "  order %s, %d bytes: %s\n", number, len(observation), shown)
	}
	return nil
}
