package gateway_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"

	"github.com/redraft-go/redraft/adapters/gateway"
	"github.com/redraft-go/redraft/schema"
)

type City struct {
	Name       string `json:"name"`
	Country    string `json:"country"`
	Population int    `json:"population" jsonschema:"minimum=1"`
}

// scriptedProvider stands for a model whose first reply has one wrong field.
func scriptedProvider() *httptest.Server {
	replies := []string{`{"name":"Oslo","country":"Norway","population":0}`, `{"/population":717710}`}
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"choices":[{"message":{"content":%q},"finish_reason":"stop"}]}`, replies[0])
		replies = replies[1:]
	}))
}

// complete stands for any SDK that takes an *http.Client and a base URL.
func complete(ctx context.Context, client *http.Client, baseURL string) string {
	const body = `{"model":"any","messages":[{"role":"user","content":"Describe the capital of Norway."}]}`
	req, _ := http.NewRequestWithContext(ctx, http.MethodPost, baseURL+"/chat/completions", strings.NewReader(body))
	resp, err := client.Do(req)
	if err != nil {
		log.Fatal(err)
	}
	defer resp.Body.Close()
	var completion struct {
		Choices []struct{ Message struct{ Content string } }
	}
	_ = json.NewDecoder(resp.Body).Decode(&completion)
	return completion.Choices[0].Message.Content
}

func Example() {
	provider := scriptedProvider()
	defer provider.Close()

	client := gateway.Client(nil)
	ctx := gateway.Expect(context.Background(), schema.MustFor[City]())
	city, err := gateway.Decode[City](ctx, complete(ctx, client, provider.URL))
	fmt.Println(city, err)
	// Output: {Oslo Norway 717710} <nil>
}

func ExampleHandler() {
	provider := scriptedProvider()
	defer provider.Close()
	upstream, _ := url.Parse(provider.URL)

	proxy := gateway.Handler(upstream)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		proxy.ServeHTTP(w, r.WithContext(gateway.Expect(r.Context(), schema.MustFor[City]())))
	}))
	defer server.Close()

	fmt.Println(complete(context.Background(), http.DefaultClient, server.URL))
	// Output: {"name":"Oslo","country":"Norway","population":717710}
}
