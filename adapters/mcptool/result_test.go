package mcptool_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/redraft-go/redraft/adapters/mcptool"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/problem"
)

// callPay calls a tool named pay that always answers the same.
func callPay(t *testing.T, result *mcp.CallToolResult, failure error, layers ...mcp.Middleware) (string, *problem.Problem) {
	t.Helper()
	server := newServer()
	server.AddReceivingMiddleware(layers...)
	addRaw(server, "pay", func() (*mcp.CallToolResult, error) { return result, failure })
	session, _ := connect(t, server)
	text, p, err := middleware.CallTool(t.Context(), toolsOf(t, session)["pay"], "{}")
	if err != nil {
		t.Fatal(err)
	}
	return text, p
}

func textFor(text string, audience ...mcp.Role) mcp.Content {
	return &mcp.TextContent{Text: text, Annotations: &mcp.Annotations{Audience: audience}}
}

func TestTheModelReadsAllThatIsForItOnce(t *testing.T) {
	forUser := &mcp.Annotations{Audience: []mcp.Role{"user"}}
	for _, c := range []struct {
		content          []mcp.Content
		structured, want string
	}{
		{[]mcp.Content{textFor("Found 1.")}, `{"id":9007199254740993,"q":"a<b"}`, "Found 1.\n" + `{"id":9007199254740993,"q":"a<b"}`},
		{[]mcp.Content{textFor(`{"b": 2, "a": 1.0}`)}, `{"a":1,"b":2}`, `{"b": 2, "a": 1.0}`},
		{[]mcp.Content{textFor(`{"a":1}`)}, `{"a":2}`, `{"a":1}` + "\n" + `{"a":2}`},
		{[]mcp.Content{textFor("sunny")}, `{"result":"sunny"}`, "sunny"},
		{[]mcp.Content{textFor("1"), textFor("2")}, `{"result":[1,2]}`, "1\n2"},
		{[]mcp.Content{textFor("Paid.")}, `null`, "Paid."},
		{[]mcp.Content{textFor("Your code is 4711.", "user"), textFor("Sent.", "user", "assistant")}, `null`, "Sent."},
		{[]mcp.Content{textFor("A table.", "user")}, `{"rows":0}`, `{"rows":0}`},
		{[]mcp.Content{
			&mcp.ResourceLink{Name: "bill", URI: "file:///bill", Annotations: forUser},
			&mcp.EmbeddedResource{Resource: &mcp.ResourceContents{URI: "ui://a", Text: "<p>"}, Annotations: forUser},
		}, `null`, "[content for the user only, not shown]"},
	} {
		got, _ := callPay(t, &mcp.CallToolResult{Content: c.content, StructuredContent: json.RawMessage(c.structured)}, nil)
		if got != c.want {
			t.Errorf("got %s\nwant %s", got, c.want)
		}
	}
}

func TestAStructuredErrorKeepsItsStatusAndWait(t *testing.T) {
	stated := problem.FromStatus(503)
	stated.RetryAfter = 9 * time.Second
	for _, c := range []struct {
		text, structured string
		category         problem.Category
		status           int
		wait             time.Duration
		says             []string
	}{
		{"Slow down.", `{"status":429,"retry_after":30}`, problem.RateLimit, 429, 30 * time.Second, []string{`"detail":"Slow down."`}},
		{"It failed.", `{"error":{"statusCode":503,"message":"Back soon.","retryAfterMs":2000}}`, problem.Unavailable, 503, 2 * time.Second, []string{"It failed.", "Back soon."}},
		{"Busy.", `{"title":"Busy","status":429,"detail":"Busy.","retry_after":5}`, problem.RateLimit, 429, 5 * time.Second, []string{`"detail":"Busy."`}},
		{"Down.", stated.Render(), problem.Unavailable, 503, 9 * time.Second, nil},
		{`{"code":"RATE_LIMITED","retryAfter":4}`, `null`, problem.RateLimit, 0, 4 * time.Second, nil},
		{"Taken.", `{"status":409,"free":["10:00"],"token":"FAKE-01"}`, problem.Conflict, 409, 0, []string{"Taken.", "10:00"}},
		{"Out of stock.", `{"left":3}`, problem.Internal, 0, 0, []string{"Out of stock.", "left"}},
		{"Closed.", `{"total":0,"name":""}`, problem.Internal, 0, 0, []string{`"detail":"Closed."`}},
	} {
		for _, layers := range [][]mcp.Middleware{nil, {mcptool.Middleware()}} {
			text, p := callPay(t, &mcp.CallToolResult{
				IsError: true, Content: []mcp.Content{textFor(c.text), textFor("FAKE, for the user", "user")},
				StructuredContent: json.RawMessage(c.structured),
			}, nil, layers...)
			if p == nil || p.Category != c.category || p.Status != c.status || p.RetryAfter != c.wait {
				t.Errorf("%s gave %s", c.structured, text)
			}
			contains(t, text, c.says...)
		}
	}
}

// The messages are those of the TypeScript SDK's server/mcp.ts, old and new.
func TestCode32602IsNotAlwaysBadArguments(t *testing.T) {
	for _, c := range []struct {
		message    string
		category   problem.Category
		mayHaveRun bool
	}{
		{"Invalid arguments for tool pay: structuredContent is required", problem.InvalidInput, false},
		{"Input validation error: Invalid arguments for tool pay: unknown tool kind", problem.InvalidInput, false},
		{"Input validation error: Invalid arguments for tool notify: no address", problem.InvalidInput, true},
		{"Output validation error: Invalid structured content for tool pay: id is required", problem.Internal, true},
		{"Invalid structured content for tool pay: id is required", problem.Internal, true},
		{"Tool pay has an output schema but no structured content was provided", problem.Internal, true},
		{"Invalid tools/call result: content is required", problem.Internal, true},
		{"Tool pay not found", problem.NotFound, false},
		{"Tool pay disabled", problem.NotFound, false},
	} {
		prefixed := "MCP error -32602: " + c.message
		for form, answer := range map[string]struct {
			result *mcp.CallToolResult
			err    error
		}{
			"result":         {result: errorResult(prefixed)},
			"error":          {err: &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: c.message}},
			"prefixed error": {err: &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: prefixed}},
		} {
			text, p := callPay(t, answer.result, answer.err)
			if p == nil || p.Category != c.category || p.MayHaveRun != c.mayHaveRun || p.Retryable {
				t.Errorf("as %s: %s", form, text)
			}
		}
	}
}

func TestWithoutTheCodeOnlyThisToolCanBeUnknown(t *testing.T) {
	for message, missing := range map[string]bool{"Unknown tool: pay": true, "Tool pay not found": true, "Tool hammer not found": false} {
		text, _ := callPay(t, errorResult(message), nil)
		if strings.Contains(text, "no longer has this tool") != missing {
			t.Errorf("%s gave %s", message, text)
		}
	}
}
