package mcptool

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/redraft-go/redraft/internal/redact"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/problem"
)

// ServerOption adjusts [Middleware].
type ServerOption interface{ applyServer(*serverConfig) }

type serverConfig struct {
	idempotent []string
	options    []middleware.ToolOption
}

type serverOption func(*serverConfig)

func (o serverOption) applyServer(c *serverConfig) { o(c) }

// Idempotent names the server's tools that are safe to call again. A failure of
// unknown outcome in any other carries may_have_run.
func Idempotent(names ...string) ServerOption {
	return serverOption(func(c *serverConfig) { c.idempotent = append(c.idempotent, names...) })
}

// WithClassifier is [middleware.WithClassifier] for a server's handlers.
func WithClassifier(classify problem.Classifier) ServerOption {
	return serverOption(func(c *serverConfig) { c.options = append(c.options, middleware.WithClassifier(classify)) })
}

// WithRendering is [middleware.WithRendering] for a server's handlers.
func WithRendering(opts ...problem.RenderOption) ServerOption {
	return serverOption(func(c *serverConfig) { c.options = append(c.options, middleware.WithRendering(opts...)) })
}

// Middleware is for [mcp.Server.AddReceivingMiddleware]. It answers every
// failed tool call with isError and a problem as the only content. That covers
// errors of typed and raw handlers, their own isError results, rejected
// arguments and panics, whose value and stack go to [slog.Default] alone.
//
// A bare *jsonrpc.Error, as for an unknown tool, stays a protocol error. No
// handler is run twice.
func Middleware(opts ...ServerOption) mcp.Middleware {
	config := serverConfig{options: []middleware.ToolOption{middleware.WithMaxRetries(0)}}
	for _, opt := range opts {
		if opt != nil {
			opt.applyServer(&config)
		}
	}
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			call, ok := req.(*mcp.CallToolRequest)
			if !ok || call.Params == nil {
				return next(ctx, method, req)
			}
			result, err := recovering(ctx, call.Params.Name, func() (mcp.Result, error) { return next(ctx, method, req) })
			if _, protocol := err.(*jsonrpc.Error); protocol { //nolint:errorlint // a wrapped one came from another server
				return nil, err
			}
			answer, _ := result.(*mcp.CallToolResult)
			if err == nil && (answer == nil || !answer.IsError) {
				return result, nil
			}
			return config.fail(ctx, call.Params, answer, err)
		}
	}
}

func recovering(ctx context.Context, tool string, handle func() (mcp.Result, error)) (result mcp.Result, err error) {
	defer func() {
		if value := recover(); value != nil {
			slog.ErrorContext(ctx, "mcptool: handler panicked", "tool", tool,
				"panic", redact.Text(fmt.Sprint(value)), "stack", string(debug.Stack()))
			result, err = nil, problem.New(problem.Internal, "The tool crashed.", "")
		}
	}()
	return handle()
}

// fail writes the answer to a call that ended in err, or else in an isError result.
func (c *serverConfig) fail(ctx context.Context, params *mcp.CallToolParamsRaw, result *mcp.CallToolResult, err error) (mcp.Result, error) {
	answer := &mcp.CallToolResult{Content: []mcp.Content{}}
	if err == nil {
		answer.Meta, err = result.Meta, failureIn(result)
	} else if problem.From(err) == nil && result != nil {
		return result, nil
	}
	var p *problem.Problem
	options := append(slices.Clip(c.options), middleware.WithProblemHook(func(_ context.Context, _ string, found *problem.Problem) error {
		p = found
		return nil
	}))
	if slices.Contains(c.idempotent, params.Name) {
		options = append(options, middleware.Idempotent())
	}
	// The tool decorator decides what a failure means, here as in a client. Not
	// through CallTool, which would judge the arguments of a handler that has run.
	text, err := middleware.Tool(failed{params.Name, err}, options...).Call(ctx, string(params.Arguments))
	if err != nil {
		return nil, err
	}
	if p != nil {
		answer.Content = []mcp.Content{&mcp.TextContent{Text: text}}
		answer.SetError(p)
	}
	return answer, nil
}

// failureIn prefers the handler's Go error to its text, unless the handler
// chose other words for the client.
func failureIn(result *mcp.CallToolResult) error {
	text, err := resultText(result), result.GetError()
	if err == nil || text != err.Error() || badArguments.MatchString(text) {
		return textProblem(text)
	}
	if problem.From(err) == nil {
		// The SDK took a nil *Problem for an error, and threw the result away.
		return problem.New(problem.Internal, "The tool ran, but its result was lost.", "")
	}
	return err
}

// failed is a tool whose call has already ended in err.
type failed struct {
	name string
	err  error
}

func (f failed) Name() string                                 { return f.name }
func (f failed) Description() string                          { return "" }
func (f failed) Call(context.Context, string) (string, error) { return "", f.err }
