package mcptool

import (
	"regexp"
	"strings"

	"github.com/redraft-go/redraft/middleware/problem"
)

// The official SDKs tell their own failures apart only by wording. The
// TypeScript one gives code -32602 to bad arguments, to an unknown or disabled
// tool, and to an output that it rejects after the handler has run. It sends
// them as protocol errors or as isError results, by its version.
var (
	invalidParamsPrefix = regexp.MustCompile(`^(?:MCP error -32602: ?)+`)
	badArguments        = regexp.MustCompile(`^(?:validating "arguments"|Input validation error|Invalid arguments for tool )`)
	argumentsOwner      = regexp.MustCompile(`^(?:Input validation error: )?Invalid arguments for tool ([^\s:]+):`)
	badOutput           = regexp.MustCompile(`(?i)output validation|validating tool output|output ?schema|structured ?content|invalid (?:[\w/]+ ){1,2}result\b`)
	unknownTool         = regexp.MustCompile(`(?i)^(?:unknown tool\b:? ?(\S*)|tool (?:(\S+) )?(?:not found|(?:is )?disabled))`)
	// echoedValue is where the Go SDK's validator repeats a submitted value.
	echoedValue = regexp.MustCompile(`(?s)\b(type|enum|const|pattern|minLength|maxLength): .* (has type|does not equal|does not match|contains \d)`)
)

// sdkProblem makes a problem of an SDK's own message about a call of the tool,
// and returns nil for any other. invalidParams says that it came with code -32602.
func sdkProblem(tool, text string, invalidParams bool) *problem.Problem {
	message := invalidParamsPrefix.ReplaceAllString(text, "")
	invalidParams = invalidParams || message != text
	unknown := unknownTool.FindStringSubmatch(message)
	switch {
	case badArguments.MatchString(message):
		p := problem.New(problem.InvalidInput, echoedValue.ReplaceAllString(text, "$1: the value $2"), "")
		// A handler that passes on another tool's rejection has itself run.
		owner := argumentsOwner.FindStringSubmatch(message)
		p.MayHaveRun = owner != nil && owner[1] != tool
		return p
	case unknown != nil && (invalidParams || strings.Trim(unknown[1]+unknown[2], `"'.`) == tool):
		return missingTool(text)
	case invalidParams && badOutput.MatchString(message), strings.HasPrefix(message, "Output validation error"):
		p := problem.New(problem.Internal, text, "")
		p.Title = "The tool ran, but its result was rejected"
		return p
	case invalidParams:
		return problem.New(problem.InvalidInput, text, "")
	}
	return nil
}

func missingTool(message string) *problem.Problem {
	return problem.New(problem.NotFound, message, "The server no longer has this tool. Use another, or tell the user.")
}
