// Package mcptool connects the official MCP Go SDK to problems, both ways.
// [Tools] makes a server's tools into checked langchaingo tools, and
// [Middleware] makes a server answer its handlers' errors and panics with problems.
package mcptool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
)

// maxListed bounds both the tools and the pages of a server's list.
const maxListed = 10_000

// Option adjusts [Tools].
type Option interface{ applyClient(*clientConfig) }

type clientConfig struct{ trusted bool }

type trusted struct{}

func (trusted) applyClient(c *clientConfig) { c.trusted = true }

// Trusted believes the server's idempotentHint and readOnlyHint, so that a tool
// with either is retried. Without it no tool is, since a wrong hint would repeat
// a side effect.
func Trusted() Option { return trusted{} }

// Tools lists the session's tools, each wrapped as by [middleware.Tool].
// Arguments that miss a tool's schema never reach the server, and isError
// results and protocol errors become problems. To add options, pass the result
// to [middleware.Tools].
//
// A tool whose schema does not compile is left out: the others come back,
// together with an error that names it. The list is read once, up to 10,000 tools.
//
// The model reads a result's text and embedded text resources, and then its
// structured content unless the text holds the same value. Content whose audience
// lacks the assistant is left out. An image, audio, a binary resource, a link and
// an unanswered request for input each become a note. A failure becomes:
//
//   - The problem that the result holds, or else what its JSON says, read as an HTTP
//     body is, with its other members as extensions. A protocol error's data is
//     read only if it states an HTTP status.
//   - invalid_input for an official SDK's rejection of the arguments, with
//     may_have_run if it names another tool, and for any other code -32602.
//   - internal, not retryable, for an SDK's rejection of the handler's output, and
//     for a failure of no known kind, with all its text.
//   - not_found for an unknown or disabled tool. The TypeScript SDK uses -32602 for
//     this and for both rejections, so they are told apart by its wording.
//   - The category of its status for an HTTP failure. The SDK does not pass on Retry-After.
//   - unavailable, not retryable, for a closed connection or a lost session, or the
//     category of the 401 or 403 that closed it.
func Tools(ctx context.Context, session *mcp.ClientSession, opts ...Option) ([]tools.Tool, error) {
	if session == nil {
		return nil, errors.New("mcptool: the session is nil")
	}
	var config clientConfig
	for _, opt := range opts {
		if opt != nil {
			opt.applyClient(&config)
		}
	}
	listed, err := list(ctx, session)
	if err != nil {
		return nil, fmt.Errorf("mcptool: listing tools: %w", err)
	}
	var wrapped []tools.Tool
	var faults []error
	for _, described := range listed {
		arguments, err := compile(described.InputSchema)
		if err != nil {
			faults = append(faults, fmt.Errorf("mcptool: the input schema of %q: %w", described.Name, err))
			continue
		}
		options := []middleware.ToolOption{middleware.WithSchema(arguments)}
		hints := described.Annotations
		claimsSafe := hints != nil && (hints.IdempotentHint || hints.ReadOnlyHint)
		if config.trusted && claimsSafe {
			options = append(options, retry.Idempotent())
		}
		wrapped = append(wrapped, middleware.Tool(remote{session, described}, options...))
	}
	return wrapped, errors.Join(faults...)
}

func list(ctx context.Context, session *mcp.ClientSession) ([]*mcp.Tool, error) {
	var listed []*mcp.Tool
	cursor := ""
	for pages := 0; pages < maxListed && len(listed) <= maxListed; pages++ {
		page, err := session.ListTools(ctx, &mcp.ListToolsParams{Cursor: cursor})
		if err != nil {
			return nil, err
		}
		for _, described := range page.Tools {
			if described != nil {
				listed = append(listed, described)
			}
		}
		if page.NextCursor == "" {
			return listed, nil
		}
		if page.NextCursor == cursor {
			return nil, errors.New("the server repeats a page")
		}
		cursor = page.NextCursor
	}
	return nil, fmt.Errorf("the list goes on beyond %d tools or pages", maxListed)
}

func compile(inputSchema any) (*schema.Schema, error) {
	if inputSchema == nil {
		return schema.Compile([]byte(`{"type":"object"}`))
	}
	document, err := json.Marshal(inputSchema)
	if err != nil {
		return nil, err
	}
	return schema.Compile(document)
}

// remote is a server's tool, to be called with arguments that fit its schema.
type remote struct {
	session   *mcp.ClientSession
	described *mcp.Tool
}

func (r remote) Name() string        { return r.described.Name }
func (r remote) Description() string { return r.described.Description }

func (r remote) Call(ctx context.Context, input string) (string, error) {
	result, err := r.session.CallTool(ctx, &mcp.CallToolParams{Name: r.Name(), Arguments: json.RawMessage(input)})
	switch {
	case err != nil:
		return "", callProblem(r.Name(), err)
	case result.IsError:
		return "", resultProblem(r.Name(), result)
	case result.NeedsInput():
		return "The tool has not finished: it needs input from the user, which this client cannot ask for.", nil
	}
	return resultText(result), nil
}
