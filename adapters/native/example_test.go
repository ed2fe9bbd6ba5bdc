package native_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/tmc/langchaingo/llms/openai"

	"github.com/redraft-go/redraft/adapters/native"
	"github.com/redraft-go/redraft/middleware"
)

func Example() {
	// This stands in for the provider, and prints the format that it is asked for.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request map[string]json.RawMessage
		_ = json.NewDecoder(r.Body).Decode(&request)
		fmt.Println(string(request["response_format"]))
		fmt.Fprint(w, `{"choices":[{"message":{"content":"{\"name\":\"Oslo\"}"},"finish_reason":"stop"}]}`)
	}))
	defer server.Close()
	ctx, baseURL, key := context.Background(), server.URL, "example"

	// docs:begin hook
	llm, err := openai.New(
		openai.WithBaseURL(baseURL),
		openai.WithToken(key),
		openai.WithHTTPClient(native.OpenAI(nil)),
	)
	if err != nil {
		log.Fatal(err)
	}
	type City struct {
		Name string `json:"name"`
	}
	city, err := middleware.Generate[City](ctx, llm, "What is the capital of Norway?")
	// docs:end
	fmt.Println(city.Name, err)
	// Output:
	// {"type":"json_schema","json_schema":{"name":"response","strict":true,"schema":{"type":"object","properties":{"name":{"type":"string"}},"required":["name"],"additionalProperties":false}}}
	// Oslo <nil>
}
