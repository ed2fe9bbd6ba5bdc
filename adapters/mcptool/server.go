package mcptool

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/redraft-go/redraft/internal/redact"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/middleware/retry"
)

// ServerOption adjusts [Middleware].
type ServerOption interface{ applyServer(*serverConfig) }

type serverConfig struct {
	idempotent  []string
	classifiers []problem.Classifier
	rendering   []problem.RenderOption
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
	return serverOption(func(c *serverConfig) { c.classifiers = append(c.classifiers, classify) })
}

// WithRendering is [middleware.WithRendering] for a server's handlers.
func WithRendering(opts ...problem.RenderOption) ServerOption {
	return serverOption(func(c *serverConfig) { c.rendering = append(c.rendering, opts...) })
}

// Middleware is for [mcp.Server.AddReceivingMiddleware]. It answers every
// failed tool call with isError and a problem as the only content. That covers
// errors of typed and raw handlers, their own isError results, rejected
// arguments and panics, whose value and stack go to [slog.Default] alone.
//
// The answer has no structuredContent, which would have to fit the tool's output
// schema. Of a handler's own isError result it keeps the text, and the status and
// wait of the structured content, but no content that is for the user alone.
//
// A bare *jsonrpc.Error, as for an unknown tool, stays a protocol error. No
// handler is run twice.
//
// Return a plain nil from a typed handler that succeeds. The SDK takes a nil *problem.Problem for
// an error, and throws the result away.
func Middleware(opts ...ServerOption) mcp.Middleware {
	var config serverConfig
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
				"panic", redact.Text(redact.Bound(fmt.Sprint(value))), "stack", string(debug.Stack()))
			result, err = nil, problem.New(problem.Internal, "The tool crashed.", "")
		}
	}()
	return handle()
}

// fail writes the answer to a call that ended in err, or else in an isError result.
func (c *serverConfig) fail(ctx context.Context, params *mcp.CallToolParamsRaw, result *mcp.CallToolResult, err error) (mcp.Result, error) {
	answer := &mcp.CallToolResult{Content: []mcp.Content{}}
	if err == nil {
		answer.Meta, err = result.Meta, failureIn(params.Name, result)
	} else if problem.From(err) == nil && result != nil {
		return result, nil
	}
	idempotent := slices.Contains(c.idempotent, params.Name)
	p, text, err := c.explain(err, string(params.Arguments), idempotent)
	if err != nil {
		return nil, err
	}
	if p == nil {
		return answer, nil // a raw handler returned a nil *Problem, and no result
	}
	if err := tellRun(ctx, params, p, idempotent); err != nil {
		return nil, err
	}
	// The promise covered this handler. Whatever passes the problem on as its
	// own error may have done work before it.
	p.NothingRan = false
	answer.Content = []mcp.Content{&mcp.TextContent{Text: text}}
	answer.SetError(p)
	return answer, nil
}

// explain returns the problem behind a handler's failure, and its text for the
// client. The error is a panic in the application's classifier or redactor.
func (c *serverConfig) explain(failure error, arguments string, idempotent bool) (p *problem.Problem, text string, err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("mcptool: a classifier or redactor panicked: %v", value)
		}
	}()
	p = problem.FromCall(failure, problem.Call{Arguments: arguments, Classifiers: c.classifiers, Idempotent: idempotent})
	return p, p.Render(c.rendering...), nil
}

// failureIn prefers the handler's Go error to its text, unless the handler
// chose other words for the client.
func failureIn(tool string, result *mcp.CallToolResult) error {
	text, err := strings.Join(contentParts(result), "\n"), result.GetError()
	if err == nil || text != err.Error() || badArguments.MatchString(text) {
		return resultProblem(tool, result)
	}
	if problem.From(err) == nil {
		// The SDK took a nil *Problem for an error, and threw the result away.
		return problem.New(problem.Internal, "The tool ran, but its result was lost.", "")
	}
	return err
}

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
