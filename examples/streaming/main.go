// Streaming serves a typed value to a page as server-sent events, while the model writes it.
//
// With no flags the model is scripted, and needs no key or server:
//
//	go run ./examples/streaming
//
// With -model it runs live:
//
//	go run ./examples/streaming -provider ollama -model llama3.2
package main

import (
	_ "embed"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"net/http"
	"time"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/provider"
	"github.com/redraft-go/redraft/middleware"
)

// A Recipe is what the page shows.
type Recipe struct {
	Title      string   `json:"title"`
	Difficulty string   `json:"difficulty" jsonschema:"enum=easy,enum=medium,enum=hard"`
	Minutes    int      `json:"minutes" jsonschema:"minimum=1"`
	Steps      []string `json:"steps" jsonschema:"minItems=1"`
}

//go:embed page.html
var page []byte

func main() {
	var config provider.Config
	config.Flags(flag.CommandLine)
	address := flag.String("listen", "127.0.0.1:8080", "`address` to serve the page on")
	flag.Parse()

	llm, err := connect(config)
	if err != nil {
		log.Fatal(err)
	}
	log.Printf("open http://%s", *address)
	server := &http.Server{Addr: *address, Handler: routes(llm), ReadHeaderTimeout: 10 * time.Second}
	log.Fatal(server.ListenAndServe())
}

func connect(config provider.Config) (llms.Model, error) {
	if config == (provider.Config{}) {
		log.Print("the model is scripted; give -model for a real one")
		return scripted(80 * time.Millisecond), nil
	}
	config, err := config.Resolve()
	if err != nil {
		return nil, err
	}
	return config.Client(nil)
}

func routes(llm llms.Model) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(page) })
	mux.HandleFunc("GET /recipe", func(w http.ResponseWriter, r *http.Request) { serveRecipe(w, r, llm) })
	return mux
}

// serveRecipe sends an event for each partial value. When the browser leaves, the
// request's context ends, and with it the call to the model.
func serveRecipe(w http.ResponseWriter, r *http.Request, llm llms.Model) {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-store")
	messages := []llms.MessageContent{llms.TextParts(llms.ChatMessageTypeHuman, "Write a short recipe for: "+r.FormValue("dish"))}

	for partial, err := range middleware.Stream[Recipe](r.Context(), llm, messages) {
		if err != nil {
			log.Print(err) // a provider's words are for the log, not for the page
			fmt.Fprint(w, "event: failed\ndata: {}\n\n")
			return
		}
		// JSON has no raw line break, so the model's text cannot end an event.
		data, _ := json.Marshal(partial) // a Recipe always encodes
		fmt.Fprintf(w, "data: %s\n\n", data)
		if http.NewResponseController(w).Flush() != nil {
			return
		}
	}
}
