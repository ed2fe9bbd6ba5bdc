package main

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
)

func get(llm llms.Model, path string) string {
	recorder := httptest.NewRecorder()
	routes(llm).ServeHTTP(recorder, httptest.NewRequest(http.MethodGet, path, nil))
	return recorder.Body.String()
}

func TestEventsEndWithTheMendedRecipe(t *testing.T) {
	body := get(scripted(0), "/recipe?dish=pancakes")
	events := strings.Split(strings.TrimSpace(body), "\n\n")
	expect.Contains(t, events[0], `data: {"Value":{"title":"Pancakes ",`, `"Done":false,"Attempt":1}`)
	expect.Contains(t, events[len(events)-1], `"difficulty":"easy","minutes":25`, `"Done":true,"Attempt":2}`)
	expect.Lacks(t, body, "trivial", "Something quick")
}

func TestFailureIsAnEvent(t *testing.T) {
	expect.Equal(t, "body", get(middlewaretest.NewModel(), "/recipe"), "event: failed\ndata: {}\n\n")
}
