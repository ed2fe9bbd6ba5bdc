package langchain

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	lcschema "github.com/tmc/langchaingo/schema"
	"github.com/tmc/langchaingo/tools"
	"github.com/tmc/langchaingo/tools/sqldatabase"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/scope"
)

// fetched is what the chain of one call got from the world, which is a part of its
// source. It is safe for concurrent use, and a nil one keeps nothing.
type fetched struct {
	// question is the user's input, and asked what the attempt under way has made of it.
	question, asked string

	mu      sync.Mutex
	results []chat.Result
}

func (f *fetched) add(text string) {
	if f == nil {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.results = append(f.results, chat.Result{Text: text})
}

func (f *fetched) turn() chat.Turn {
	f.mu.Lock()
	defer f.mu.Unlock()
	return chat.Turn{Role: chat.RoleTool, Results: slices.Clone(f.results)}
}

type probedRetriever struct {
	lcschema.Retriever
	fetched *fetched
}

// GetRelevantDocuments searches for the user's own words, without the schema and the feedback.
func (r probedRetriever) GetRelevantDocuments(ctx context.Context, query string) ([]lcschema.Document, error) {
	if r.fetched != nil {
		query = strings.Replace(query, r.fetched.asked, r.fetched.question, 1)
	}
	documents, err := r.Retriever.GetRelevantDocuments(ctx, query)
	for _, document := range documents {
		r.fetched.add(document.PageContent)
	}
	return documents, err
}

type probedAgent struct {
	agents.Agent
	fetched *fetched
}

func (a probedAgent) Unwrap() agents.Agent { return a.Agent }

func (a probedAgent) GetTools() []tools.Tool {
	return decorateEach(a.Agent.GetTools(), func(t tools.Tool) tools.Tool { return probedTool{t, a.fetched} })
}

type probedTool struct {
	tools.Tool
	fetched *fetched
}

func (t probedTool) Unwrap() tools.Tool { return t.Tool }

func (t probedTool) Call(ctx context.Context, input string) (string, error) {
	if isUnwrapped(t.Tool) { // a wrapped tool counts its own effects
		scope.Of(ctx).Effects.Begin()
	}
	result, err := t.Tool.Call(ctx, input)
	t.fetched.add(result)
	return result, err
}

// A probedClient is an APIChain's.
type probedClient struct {
	chains.HTTPRequest
	fetched *fetched
}

func (c probedClient) Do(req *http.Request) (*http.Response, error) {
	if req.Method != http.MethodGet && req.Method != http.MethodHead {
		scope.Of(req.Context()).Effects.Begin()
	}
	resp, err := c.HTTPRequest.Do(req)
	if err != nil || resp.StatusCode >= http.StatusBadRequest { // a failure may quote what the model made up
		return resp, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body) // the chain reads it whole too
	if err != nil {
		return nil, err
	}
	c.fetched.add(string(body))
	resp.Body = io.NopCloser(bytes.NewReader(body))
	return resp, nil
}

// A probedEngine is a SQLDatabaseChain's. Any query may write, since even a SELECT can call a function.
type probedEngine struct {
	sqldatabase.Engine
	fetched *fetched
}

func (e probedEngine) Query(ctx context.Context, query string, args ...any) ([]string, [][]string, error) {
	scope.Of(ctx).Effects.Begin()
	columns, rows, err := e.Engine.Query(ctx, query, args...)
	for _, row := range rows {
		e.fetched.add(jsontree.NewStrings(row).JSON())
	}
	return columns, rows, err
}
