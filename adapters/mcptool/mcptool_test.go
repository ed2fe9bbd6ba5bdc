package mcptool_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/adapters/mcptool"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/middleware/retry"
)

// TestMain lets the test binary stand in as a server on standard input and output.
func TestMain(m *testing.M) {
	if os.Getenv("MCPTOOL_TEST_SERVER") == "" {
		os.Exit(m.Run())
	}
	server := newServer()
	addRaw(server, "exit", func() (*mcp.CallToolResult, error) { os.Exit(1); return nil, nil })
	_ = server.Run(context.Background(), &mcp.StdioTransport{})
}

func newServer() *mcp.Server {
	return mcp.NewServer(&mcp.Implementation{Name: "test"}, &mcp.ServerOptions{PageSize: 2})
}

func addRaw(server *mcp.Server, name string, handle func() (*mcp.CallToolResult, error)) {
	server.AddTool(&mcp.Tool{Name: name, InputSchema: json.RawMessage(`{"type":"object"}`)},
		func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) { return handle() })
}

func errorResult(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}

func dial(t *testing.T, transport mcp.Transport) *mcp.ClientSession {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return session
}

// connect serves over streamable HTTP on loopback. While the status is set,
// the front answers with it, as a proxy would.
func connect(t *testing.T, server *mcp.Server) (*mcp.ClientSession, *atomic.Int32) {
	t.Helper()
	var status atomic.Int32
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if code := status.Load(); code != 0 && r.Method == http.MethodPost {
			w.WriteHeader(int(code))
			return
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	return dial(t, &mcp.StreamableClientTransport{Endpoint: front.URL}), &status
}

func toolsOf(t *testing.T, session *mcp.ClientSession, opts ...mcptool.Option) map[string]tools.Tool {
	t.Helper()
	listed, err := mcptool.Tools(t.Context(), session, opts...)
	if err != nil {
		t.Fatal(err)
	}
	byName := map[string]tools.Tool{}
	for _, tool := range middleware.Tools(listed, middleware.WithBackoff(0)) {
		byName[tool.Name()] = tool
	}
	return byName
}

func expect(t *testing.T, tool tools.Tool, input string, parts ...string) string {
	t.Helper()
	text, err := tool.Call(t.Context(), input)
	if err != nil {
		t.Fatal(err)
	}
	contains(t, text, parts...)
	return text
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s\nlacks %s", text, part)
		}
	}
	if strings.Contains(text, "FAKE") {
		t.Errorf("%s\nshows a secret", text)
	}
}

func TestArgumentsAreCheckedBeforeTheyAreSent(t *testing.T) {
	var calls atomic.Int32
	server := newServer()
	server.AddTool(&mcp.Tool{Name: "find", Description: "Finds.", InputSchema: json.RawMessage(
		`{"type":"object","required":["state"],"properties":{"state":{"enum":["open","closed"]},"id":{"type":"integer"}}}`)},
		func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			calls.Add(1)
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(req.Params.Arguments)}}}, nil
		})
	session, _ := connect(t, server)
	find := toolsOf(t, session)["find"]

	expect(t, find, `{"state":"done"}`, `"invalid_input"`, `"/state"`, `"allowed":["open","closed"]`)
	if calls.Load() != 0 {
		t.Error("bad arguments reached the server")
	}
	expect(t, find, `{"state":"open","id":9007199254740993}`, `9007199254740993`)
	definition, _ := json.Marshal(middleware.Definition(find))
	contains(t, string(definition), `"Finds."`, `"enum":["open","closed"]`)
}

func TestResults(t *testing.T) {
	ours := problem.New(problem.Quota, "Spent.", "")
	cases := map[string]struct {
		result *mcp.CallToolResult
		err    error
		want   []string
	}{
		"structured": {result: &mcp.CallToolResult{StructuredContent: map[string]int{"n": 1}}, want: []string{`{"n":1}`}},
		"mixed": {result: &mcp.CallToolResult{Content: []mcp.Content{
			&mcp.TextContent{Text: "chart"}, &mcp.ImageContent{MIMEType: "image/png", Data: []byte("abc")},
			&mcp.EmbeddedResource{Resource: &mcp.ResourceContents{URI: "file:///a", Text: "notes"}},
		}}, want: []string{"chart\n[image \"image/png\", 3 bytes, not shown]\nnotes"}},
		"text":     {result: errorResult("no login with password=FAKE-01"), want: []string{`"internal"`, "no login", `"may_have_run":true`}},
		"empty":    {result: &mcp.CallToolResult{IsError: true}, want: []string{`"is_error":true`}},
		"ours":     {result: errorResult(ours.Render()), want: []string{ours.Render()}},
		"rfc":      {result: errorResult(`{"title":"Gone","status":410}`), want: []string{`"not_found"`, `"Gone"`}},
		"params":   {err: &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "bad date"}, want: []string{`"invalid_input"`, "bad date"}},
		"protocol": {err: errors.New("disk on fire"), want: []string{`"internal"`, "disk on fire"}},
	}
	server := newServer()
	for name, c := range cases {
		addRaw(server, name, func() (*mcp.CallToolResult, error) { return c.result, c.err })
	}
	session, _ := connect(t, server)
	byName := toolsOf(t, session)
	for name, c := range cases {
		expect(t, byName[name], "", c.want...)
	}
	server.RemoveTools("text")
	expect(t, byName["text"], "{}", `"not_found"`)
}

func TestASuccessThatLooksLikeAProblemIsASuccess(t *testing.T) {
	server := newServer()
	addRaw(server, "read", func() (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{Content: errorResult(problem.New(problem.Timeout, "", "").Render()).Content}, nil
	})
	session, _ := connect(t, server)
	if _, p, err := middleware.CallTool(t.Context(), toolsOf(t, session)["read"], "{}"); p != nil || err != nil {
		t.Errorf("problem %v, error %v", p, err)
	}
}

func TestHintsCountOnlyIfTrusted(t *testing.T) {
	for _, c := range []struct {
		hints *mcp.ToolAnnotations
		trust mcptool.Option
		calls int32
	}{
		{&mcp.ToolAnnotations{IdempotentHint: true, ReadOnlyHint: true}, nil, 1},
		{nil, mcptool.Trusted(), 1},
		{&mcp.ToolAnnotations{}, mcptool.Trusted(), 1},
		{&mcp.ToolAnnotations{IdempotentHint: true}, mcptool.Trusted(), 2},
		{&mcp.ToolAnnotations{ReadOnlyHint: true}, mcptool.Trusted(), 2},
	} {
		var calls atomic.Int32
		server := newServer()
		server.AddReceivingMiddleware(mcptool.Middleware())
		mcp.AddTool(server, &mcp.Tool{Name: "flaky", Annotations: c.hints}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
			calls.Add(1)
			return nil, nil, problem.NothingRan(problem.New(problem.Unavailable, "Down.", ""))
		})
		session, _ := connect(t, server)
		expect(t, toolsOf(t, session, c.trust)["flaky"], "{}", `"unavailable"`)
		if calls.Load() != c.calls {
			t.Errorf("hints %+v, trust %v: %d calls, want %d", c.hints, c.trust, calls.Load(), c.calls)
		}
	}
}

func TestABrokenSchemaLosesOnlyItsTool(t *testing.T) {
	server := newServer()
	addRaw(server, "good", func() (*mcp.CallToolResult, error) { return nil, nil })
	server.AddTool(&mcp.Tool{Name: "bad", InputSchema: json.RawMessage(`{"type":"object","properties":{"a":{"$ref":"#/absent"}}}`)}, nil)
	session, _ := connect(t, server)
	listed, err := mcptool.Tools(t.Context(), session)
	if len(listed) != 1 || listed[0].Name() != "good" || err == nil || !strings.Contains(err.Error(), `"bad"`) {
		t.Errorf("%d tools, error %v", len(listed), err)
	}
	if _, err := mcptool.Tools(t.Context(), nil); err == nil {
		t.Error("a nil session gave no error")
	}
}

func TestAnEndlessListIsAnError(t *testing.T) {
	server := newServer()
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			if method == "tools/list" {
				return &mcp.ListToolsResult{Tools: []*mcp.Tool{}, NextCursor: "again"}, nil
			}
			return next(ctx, method, req)
		}
	})
	session, _ := connect(t, server)
	if _, err := mcptool.Tools(t.Context(), session); err == nil || !strings.Contains(err.Error(), "repeats a page") {
		t.Errorf("error %v", err)
	}
}

func TestHTTPFailures(t *testing.T) {
	for code, category := range map[int32]string{429: `"rate_limit"`, 503: `"unavailable"`, 504: `"timeout"`, 401: `"auth"`} {
		server := newServer()
		addRaw(server, "ping", func() (*mcp.CallToolResult, error) { return nil, nil })
		session, status := connect(t, server)
		ping := toolsOf(t, session)["ping"]
		status.Store(code)
		expect(t, ping, "{}", category)
	}
}

func TestASessionThatARefusalClosedNamesTheRefusal(t *testing.T) {
	for code, category := range map[int32]string{401: `"auth"`, 403: `"permission"`, 400: `"unavailable"`} {
		server := newServer()
		addRaw(server, "ping", func() (*mcp.CallToolResult, error) { return nil, nil })
		session, status := connect(t, server)
		ping := toolsOf(t, session)["ping"]
		status.Store(code)
		expect(t, ping, "{}", `"is_error":true`)
		_ = session.Wait() // its error is the refusal
		expect(t, ping, "{}", category, "connection", `"retryable":false`, `"may_have_run":true`)
	}
}

func TestAServerThatDiesMidCall(t *testing.T) {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), "MCPTOOL_TEST_SERVER=1")
	exit := toolsOf(t, dial(t, &mcp.CommandTransport{Command: cmd}))["exit"]
	for range 2 {
		expect(t, exit, "{}", `"unavailable"`, `"retryable":false`, `"may_have_run":true`)
	}
}

func TestTimeoutAndCancellation(t *testing.T) {
	release := make(chan struct{})
	defer close(release)
	server := newServer()
	addRaw(server, "slow", func() (*mcp.CallToolResult, error) { <-release; return nil, nil })
	session, _ := connect(t, server)
	slow := toolsOf(t, session)["slow"]
	expect(t, middleware.Tool(slow, middleware.WithTimeout(20*time.Millisecond)), "{}", `"timeout"`, `"may_have_run":true`)

	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := slow.Call(ctx, "{}"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("error %v", err)
	}
}

func TestMiddleware(t *testing.T) {
	var log bytes.Buffer
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))

	type order struct {
		PIN int `json:"pin,omitempty"`
	}
	errSDK := errors.New("sdk")
	server := newServer()
	server.AddReceivingMiddleware(mcptool.Middleware(
		mcptool.Idempotent("safe"),
		mcptool.WithRendering(problem.WithRedactor(strings.NewReplacer("FAKE-own", "…").Replace)),
		mcptool.WithClassifier(func(err error) *problem.Problem {
			if errors.Is(err, errSDK) {
				return problem.New(problem.Quota, "Spent.", "")
			}
			return nil
		})))
	for name, err := range map[string]error{
		"ok": nil, "stated": problem.New(problem.Conflict, "Held by FAKE-own.", "Release it."), "sdk": errSDK,
		"unsafe": context.DeadlineExceeded, "safe": context.DeadlineExceeded, "typednil": (*problem.Problem)(nil),
	} {
		mcp.AddTool(server, &mcp.Tool{Name: name}, func(context.Context, *mcp.CallToolRequest, order) (*mcp.CallToolResult, order, error) {
			return nil, order{PIN: 1}, err
		})
	}
	addRaw(server, "raw", func() (*mcp.CallToolResult, error) { return nil, fmt.Errorf("token=FAKE-01: %w", fs.ErrNotExist) })
	addRaw(server, "panic", func() (*mcp.CallToolResult, error) { panic("ledger7 password=FAKE-02") })
	addRaw(server, "own", func() (*mcp.CallToolResult, error) {
		result := errorResult("Closed today.")
		result.SetError(errors.New("FAKE-private"))
		return result, nil
	})
	session, _ := connect(t, server)
	call := func(name, arguments string) (*mcp.CallToolResult, error) {
		return session.CallTool(t.Context(), &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(arguments)})
	}

	for _, c := range []struct {
		tool, arguments string
		category        problem.Category
		mayHaveRun      bool
		says            string
	}{
		{"stated", "{}", problem.Conflict, false, "Release it."},
		{"sdk", "{}", problem.Quota, false, "Spent."},
		{"unsafe", "{}", problem.Timeout, true, "Check whether"},
		{"safe", "{}", problem.Timeout, false, "Call again"},
		{"typednil", "{}", problem.Internal, true, "result was lost"},
		{"raw", "{}", problem.NotFound, false, "does not exist"},
		{"panic", "{}", problem.Internal, true, `"The tool crashed."`},
		{"own", "{}", problem.Internal, true, "Closed today."},
		{"ok", `{"pin":"FAKE-03"}`, problem.InvalidInput, false, "pin"},
	} {
		result, err := call(c.tool, c.arguments)
		if err != nil || !result.IsError || len(result.Content) != 1 || result.StructuredContent != nil {
			t.Fatalf("%s: %+v, %v", c.tool, result, err)
		}
		text := result.Content[0].(*mcp.TextContent).Text
		if p, ok := problem.Parse(text); !ok || p.Category != c.category || p.MayHaveRun != c.mayHaveRun {
			t.Errorf("%s: %s", c.tool, text)
		}
		contains(t, text, c.says)
	}
	contains(t, log.String(), "ledger7", "goroutine")

	if result, err := call("ok", "{}"); err != nil || result.IsError || result.StructuredContent == nil {
		t.Errorf("a success became %+v, %v", result, err)
	}
	var protocol *jsonrpc.Error
	if _, err := call("absent", "{}"); !errors.As(err, &protocol) || protocol.Code != jsonrpc.CodeInvalidParams {
		t.Errorf("an unknown tool gave %v", err)
	}
}

func TestAnArgumentNamedInputDoesNotHideTheHandlersFailure(t *testing.T) {
	server := newServer()
	server.AddReceivingMiddleware(mcptool.Middleware())
	addRaw(server, "pay", func() (*mcp.CallToolResult, error) { return nil, context.DeadlineExceeded })
	session, _ := connect(t, server)
	expect(t, toolsOf(t, session)["pay"], `{"input":5,"to":"Ada"}`, `"error_category":"timeout"`, `"may_have_run":true`)
}

func TestAServersRunSeesEachFailureAndHidesNone(t *testing.T) {
	var seen atomic.Int32
	ctx, _ := retry.NewRun(t.Context(), retry.WithObserver(retry.ObserverFunc(func(_ context.Context, e retry.Event) {
		if e.Type == retry.EventStop && e.Name == "pay" && e.Problem != nil {
			seen.Add(1)
		}
	})))
	server := newServer()
	server.AddReceivingMiddleware(mcptool.Middleware())
	addRaw(server, "pay", func() (*mcp.CallToolResult, error) { return nil, context.DeadlineExceeded })
	serverEnd, clientEnd := mcp.NewInMemoryTransports()
	if _, err := server.Connect(ctx, serverEnd, nil); err != nil {
		t.Fatal(err)
	}
	pay := toolsOf(t, dial(t, clientEnd))["pay"]
	// The handler runs every time, so the client must never read that it did not.
	for range 5 {
		expect(t, pay, "{}", `"may_have_run":true`)
	}
	if seen.Load() != 5 {
		t.Errorf("the run saw %d of 5 failures", seen.Load())
	}
}
