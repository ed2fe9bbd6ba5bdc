package main

import (
	"context"
	"io"
	"time"

	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/problem"
)

type vendorQuery struct {
	Name string `json:"name"`
}

// findVendor stands for a call to a service that is limiting its rate.
func findVendor(context.Context, vendorQuery) (string, error) {
	limited := problem.New(problem.RateLimit, "The vendor directory allows 60 searches a minute.", "")
	limited.RetryAfter = 30 * time.Second
	return "", limited
}

func callFailingTool(ctx context.Context, out io.Writer) error {
	tool := middleware.NewTool("find_vendor", "Finds a vendor by name.", findVendor)

	// The failure comes back as the result, with a nil error, so an agent goes on.
	result, err := tool.Call(ctx, `{"name": "Alder Print"}`)
	if err != nil {
		return err
	}
	section(out, "A tool fails, and the model gets", result)
	return nil
}
