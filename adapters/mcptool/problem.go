package mcptool

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/redraft-go/redraft/internal/errorbody"
	"github.com/redraft-go/redraft/middleware/problem"
)

// codeRejected is the SDK's own code for a request that its transport failed to deliver.
const codeRejected = -32005

// toldNames are the members of a structured error that a problem has in its own.
var toldNames = errorbody.Set(`error errors ok success is_error status status_code http_status retry_after retry_after_ms
	retry_after_seconds is_retryable error_category`)

// resultProblem makes a problem of an isError result of the tool.
func resultProblem(tool string, result *mcp.CallToolResult) *problem.Problem {
	p := failureProblem(tool, contentParts(result), structuredJSON(result))
	p.Cause = errors.New(resultText(result))
	return p
}

// failureProblem reads a failure's texts, and the JSON that came beside them, if any did.
func failureProblem(tool string, parts []string, structured string) *problem.Problem {
	text := strings.Join(parts, "\n")
	for _, candidate := range append([]string{text, structured}, parts...) {
		if p, ours := problem.Parse(candidate); ours {
			return p
		}
	}
	if p := sdkProblem(tool, text, false); p != nil {
		return p
	}
	// The Go SDK gives a typed handler's failure the zero output, which says nothing.
	if errorbody.IsBlank(errorbody.ReadJSON(structured)) {
		structured = ""
	}
	whole := text
	if structured != "" && !repeats(parts, structured) {
		whole = strings.TrimSpace(text + "\n" + structured)
	}
	body, summary := splitBody(parts, structured)
	mask := errorbody.Masker(errorbody.EchoedSecrets(body))
	summary = mask(summary)
	if errorbody.Status(body) != 0 && body["message"] == nil {
		body["message"] = summary // its wording may say more than the status
	}
	p := problem.FromResponse(0, nil, body)
	if p.Category == problem.Internal && p.Status == 0 && !p.Retryable {
		// Of a failure of no known kind, any part may be what the model needs.
		p.Title, p.Detail, p.Errors, p.Extensions = "Tool failed", mask(whole), nil, nil
		p.Hint = cmp.Or(p.Hint, "Act on the detail: change the arguments, try another way, or tell the user.")
		return p
	}
	if strings.Contains(summary, p.Detail) {
		p.Detail = summary
	} else if !strings.Contains(p.Detail, summary) {
		p.Detail = summary + "\n" + p.Detail
	}
	keepOtherMembers(p, body)
	return p
}

// splitBody finds the JSON object that describes a failure, and the texts that are no such object.
func splitBody(parts []string, structured string) (body map[string]any, summary string) {
	body = asObject(structured)
	var prose []string
	for _, part := range parts {
		members := asObject(part)
		if body == nil && members != nil {
			body = members
		} else if members == nil || !repeats([]string{part}, structured) {
			prose = append(prose, part)
		}
	}
	return body, strings.Join(prose, "\n")
}

// asObject is nil unless the whole text is a JSON object.
func asObject(text string) map[string]any {
	if !json.Valid([]byte(text)) {
		return nil
	}
	members, _ := errorbody.ReadJSON(text).(map[string]any)
	return members
}

// keepOtherMembers makes extensions of what the tool's author added for the
// model, such as the slots that are still free.
func keepOtherMembers(p *problem.Problem, body map[string]any) {
	if p.Extensions == nil {
		p.Extensions = map[string]any{}
	}
	members, _ := errorbody.WithoutEchoedMembers(body).(map[string]any)
	for name, value := range members {
		text, isText := value.(string)
		inDetail := isText && strings.Contains(p.Detail, text)
		if !inDetail && !toldNames[errorbody.Fold(name)] {
			p.Extensions[name] = value
		}
	}
}

// callProblem makes a problem of an error of the protocol or the transport.
func callProblem(tool string, err error) *problem.Problem {
	p := problem.From(err)
	var answer *jsonrpc.Error
	answered := errors.As(err, &answer) && answer.Code != codeRejected
	// A pipe to a server that has exited gives one of these, and nothing more exact.
	pipeClosed := p.Category == problem.Internal && (errors.Is(err, io.EOF) || errors.Is(err, io.ErrClosedPipe))
	switch {
	case errors.Is(err, mcp.ErrConnectionClosed), errors.Is(err, mcp.ErrSessionMissing), pipeClosed:
		p = closedProblem(err)
	case answered && answer.Code == jsonrpc.CodeMethodNotFound:
		p = missingTool(answer.Message)
	case answered && answer.Code == jsonrpc.CodeInvalidParams:
		p = sdkProblem(tool, answer.Message, true)
	case answered:
		// The error's data is read only if it states a status, since it is often a stack trace.
		data := ""
		if errorbody.Status(asObject(string(answer.Data))) != 0 {
			data = string(answer.Data)
		}
		p = failureProblem(tool, []string{answer.Message}, data)
	case p.Category == problem.Internal:
		p = httpProblem(p)
	}
	p.Cause = err
	return p
}

// closedProblem makes a problem of a session that has ended. The SDK ends one
// whose credentials are refused, at times before the refused call returns, and
// keeps the status as the cause.
func closedProblem(err error) *problem.Problem {
	p := problem.New(problem.Unavailable, "The connection to the MCP server is closed.", "")
	for _, status := range []int{http.StatusUnauthorized, http.StatusForbidden} {
		if namesStatus(err.Error(), status) {
			p = problem.FromStatus(status)
			p.Detail = "The MCP server refused access, and the connection is closed."
			p.MayHaveRun = true // the refusal may have been another call's, with this one under way
		}
	}
	p.Retryable = false // a session does not reopen
	return p
}

// httpProblem finds the status of a failed HTTP request, which the SDK gives
// only as its phrase. It returns p if there is none.
func httpProblem(p *problem.Problem) *problem.Problem {
	for status := http.StatusBadRequest; status <= http.StatusNetworkAuthenticationRequired; status++ {
		if namesStatus(p.Detail, status) {
			byStatus := problem.FromStatus(status)
			byStatus.Detail = p.Detail
			return byStatus
		}
	}
	return p
}

// namesStatus reports whether the phrase of status is one link of an error's text.
func namesStatus(text string, status int) bool {
	phrase := http.StatusText(status)
	return phrase != "" && strings.Contains(text+":", ": "+phrase+":")
}
