package mcptool

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/middleware/retry"
)

// tellRun shows a handler's failure to the run that the server was started in,
// if there is one, and so to its observers. A run hears only of wrapped calls,
// so the failure is played back through one. The error is ctx's.
func tellRun(ctx context.Context, params *mcp.CallToolParamsRaw, p *problem.Problem, idempotent bool) error {
	options := []middleware.ToolOption{retry.WithMaxRetries(0)}
	if idempotent {
		options = append(options, retry.Idempotent())
	}
	_, err := middleware.Tool(playback{params.Name, p}, options...).Call(ctx, string(params.Arguments))
	return err
}

// playback is a call that has already failed.
type playback struct {
	name    string
	problem *problem.Problem
}

func (p playback) Name() string                                 { return p.name }
func (p playback) Description() string                          { return "" }
func (p playback) Call(context.Context, string) (string, error) { return "", p.problem }
