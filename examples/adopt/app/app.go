// Package app stands in for the model and tools that an app already has. The
// programs in before and after differ only by adopting redraft.
package app

import (
	"context"
	"fmt"
	"io/fs"
	"strings"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/middleware/middlewaretest"
)

// Model is scripted: it guesses a page's name, and tries another if it reads that there is none.
func Model() llms.Model {
	return middlewaretest.NewFunc(func(r middlewaretest.Request) middlewaretest.Reply {
		switch seen := r.Text(); {
		case strings.Contains(seen, "30 days"):
			return middlewaretest.Reply{Text: "Final Answer: Within 30 days."}
		case strings.Contains(seen, "not_found"):
			return middlewaretest.Reply{Text: "Action: handbook\nAction Input: returns"}
		}
		return middlewaretest.Reply{Text: "Action: handbook\nAction Input: refunds"}
	})
}

// Tools returns a tool that knows nothing of redraft.
func Tools() []tools.Tool { return []tools.Tool{handbook{}} }

type handbook struct{}

func (handbook) Name() string        { return "handbook" }
func (handbook) Description() string { return "Reads a page of the handbook." }

func (handbook) Call(_ context.Context, page string) (string, error) {
	if page != "returns" {
		return "", fmt.Errorf("page %q: %w", page, fs.ErrNotExist)
	}
	return "Goods can be sent back within 30 days.", nil
}
