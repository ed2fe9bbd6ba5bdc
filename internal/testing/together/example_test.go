package together_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"

	"github.com/redraft-go/redraft/adapters/httpproblem"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/retry"
)

func Example_httpTool() {
	api := httptest.NewServer(http.NotFoundHandler())
	defer api.Close()

	// docs:begin http
	client := &http.Client{Transport: httpproblem.Transport(nil)}
	order := middleware.NewTool("get_order", "Gets an order by its id.", func(ctx context.Context, id string) (string, error) {
		req, err := http.NewRequestWithContext(ctx, http.MethodGet, api.URL+"/orders/"+url.PathEscape(id), nil)
		if err != nil {
			return "", err
		}
		resp, err := client.Do(req)
		if err != nil {
			return "", err
		}
		defer resp.Body.Close()
		if err := httpproblem.Check(resp); err != nil {
			return "", err
		}
		body, err := io.ReadAll(resp.Body)
		return string(body), err
	}, retry.Idempotent())
	// docs:end

	_, p, err := middleware.CallTool(context.Background(), order, "7")
	fmt.Println(p.Category, err)
	// Output: not_found <nil>
}
