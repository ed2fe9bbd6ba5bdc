package mcptool

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"regexp"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/redraft-go/redraft/middleware/problem"
)

// codeRejected is the SDK's own code for a request that its transport failed to deliver.
const codeRejected = -32005

var (
	// badArguments begins the text with which the official SDKs reject arguments.
	badArguments = regexp.MustCompile(`^(?:validating "arguments"|Input validation error|MCP error -32602)`)
	// echoedValue is where the Go SDK's validator repeats a submitted value.
	echoedValue = regexp.MustCompile(`(?s)\b(type|enum|const|pattern|minLength|maxLength): .* (has type|does not equal|does not match|contains \d)`)
	unknownTool = regexp.MustCompile(`(?i)unknown tool|tool \S+ not found`)
)

// textProblem makes a problem of the text of an isError result.
func textProblem(text string) *problem.Problem {
	p, ours := problem.Parse(text)
	switch {
	case ours:
	case isProblemObject(text) && json.Unmarshal([]byte(text), &p) == nil:
	case badArguments.MatchString(text):
		p = problem.New(problem.InvalidInput, echoedValue.ReplaceAllString(text, "$1: the value $2"), "")
	default:
		p = problem.New(problem.Internal, text, "Act on the detail: change the arguments, try another way, or tell the user.")
		p.Title = "Tool failed"
	}
	p.Cause = errors.New(text)
	return p
}

// isProblemObject is true of an RFC 9457 object that says what kind of failure it is.
func isProblemObject(text string) bool {
	var object struct {
		Title, Detail string
		Status        int
		Category      string `json:"error_category"`
	}
	if json.Unmarshal([]byte(text), &object) != nil {
		return false
	}
	hasKind := object.Status >= 400 || object.Category != ""
	return hasKind && object.Title+object.Detail != ""
}

// callProblem makes a problem of an error of the protocol or the transport.
func callProblem(err error) *problem.Problem {
	p := problem.From(err)
	var answer *jsonrpc.Error
	answered := errors.As(err, &answer) && answer.Code != codeRejected
	badParams := answered && answer.Code == jsonrpc.CodeInvalidParams
	// A pipe to a server that has exited gives one of these, and nothing more exact.
	pipeClosed := p.Category == problem.Internal && (errors.Is(err, io.EOF) || errors.Is(err, io.ErrClosedPipe))
	switch {
	case errors.Is(err, mcp.ErrConnectionClosed), errors.Is(err, mcp.ErrSessionMissing), pipeClosed:
		p = problem.New(problem.Unavailable, "The connection to the MCP server is closed.", "")
		p.Retryable = false // a session does not reopen
	case answered && answer.Code == jsonrpc.CodeMethodNotFound, badParams && unknownTool.MatchString(answer.Message):
		p = problem.New(problem.NotFound, answer.Message, "The server no longer has this tool. Use another, or tell the user.")
	case badParams:
		p = problem.New(problem.InvalidInput, answer.Message, "")
	case answered:
		p = textProblem(answer.Message)
	case p.Category == problem.Internal:
		p = httpProblem(p)
	}
	p.Cause = err
	return p
}

// httpProblem finds the status of a failed HTTP request, which the SDK gives
// only as its phrase. It returns p if there is none.
func httpProblem(p *problem.Problem) *problem.Problem {
	for status := http.StatusBadRequest; status <= http.StatusNetworkAuthenticationRequired; status++ {
		if phrase := http.StatusText(status); phrase != "" && strings.Contains(p.Detail+":", ": "+phrase+":") {
			byStatus := problem.FromStatus(status)
			byStatus.Detail = p.Detail
			return byStatus
		}
	}
	return p
}
