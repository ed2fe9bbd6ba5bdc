package httpproblem_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/redraft-go/redraft/adapters/httpproblem"
	"github.com/redraft-go/redraft/middleware/problem"
)

var client = &http.Client{Transport: httpproblem.Transport(nil)}

func get(ctx context.Context, url string) (string, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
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
}

func Example() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "30")
		http.Error(w, `{"error":{"message":"Search allowance spent."}}`, http.StatusTooManyRequests)
	}))
	defer server.Close()

	_, err := get(context.Background(), server.URL)
	fmt.Println(problem.From(err).Render())
	// Output:
	// {"is_error":true,"type":"about:blank","title":"Too Many Requests","status":429,"detail":"Search allowance spent.","hint":"Wait 30 seconds before calling again.","error_category":"rate_limit","retryable":true,"retry_after":30,"owner_action_required":false}
}

func ExampleHandlerFunc() {
	// docs:begin handler
	mux := http.NewServeMux()
	mux.Handle("GET /search", httpproblem.HandlerFunc(func(http.ResponseWriter, *http.Request) error {
		p := problem.New(problem.Unavailable, "The index is being rebuilt.", "")
		p.RetryAfter = 20 * time.Second
		return p
	}))
	// docs:end

	recorder := httptest.NewRecorder()
	mux.ServeHTTP(recorder, httptest.NewRequest(http.MethodGet, "/search", nil))
	fmt.Println(recorder.Code, recorder.Header().Get("Retry-After"))
	fmt.Println(httpproblem.Check(recorder.Result()))
	// Output:
	// 503 20
	// Service unavailable: The index is being rebuilt.
}
