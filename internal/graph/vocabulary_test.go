package graph_test

import (
	"testing"

	"github.com/redraft-go/redraft/internal/graph"
)

func TestEverySuggestedKeywordIsOne(t *testing.T) {
	for _, keyword := range graph.KnownKeywords() {
		if !graph.IsKeyword(keyword) {
			t.Errorf("%s is suggested, but is no keyword", keyword)
		}
	}
	if graph.IsKeyword("requierd") {
		t.Error("requierd counts as a keyword")
	}
}
