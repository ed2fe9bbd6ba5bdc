package retry_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/redraft-go/redraft/middleware/retry"
)

func ExampleWithTokenLimit() {
	ctx := context.Background()
	// docs:begin limit
	ctx, run := retry.NewRun(ctx, retry.WithTokenBudget(20_000), retry.WithTokenLimit(50_000))
	// docs:end
	ask := func(context.Context, *retry.Feedback) (retry.Reply, error) {
		return retry.Reply{Output: "more", Usage: retry.Usage{TotalTokens: 15_000}}, nil
	}
	var err error
	for err == nil {
		_, err = retry.Do(ctx, nil, ask)
	}
	fmt.Println(errors.Is(err, retry.ErrTokenLimit), run.Usage().TotalTokens)
	// Output: true 60000
}
