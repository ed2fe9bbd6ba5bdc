package chat

import (
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/text/quote"
)

// A Call is a model's request to run a tool. Arguments is the text as the model wrote it.
type Call struct{ ID, Name, Arguments string }

// A Tool is one that a request offers.
type Tool struct {
	Name string
	// Parameters is a JSON Schema. Nil admits any object.
	Parameters []byte
}

// Tooling is what the loop must know of one call's tools. The zero Tooling has none.
type Tooling struct {
	Checking Checking
	// Offered are the tools that calls are checked against.
	Offered []Tool
	// Choice is enforced under ByLoop. If it requires a call, that call is the answer, and the loop's checks apply to its arguments.
	Choice ToolChoice
	// Refused are calls whose tools rejected their arguments with these problems.
	// If there are any, the first attempt already asks for corrected ones.
	Refused []Use

	// Past returns the calls that the answer to a re-ask must not make again. It may be nil.
	Past func() []Use
	// Idempotent says which tools are safe to run again. If it is nil, only the run can say.
	Idempotent func(tool string) bool
	// ReAct means that a reply may also make calls in its text.
	ReAct bool
}

// Checking says who checks the tool calls of a reply.
type Checking int

// The ways to check calls.
const (
	Unchecked Checking = iota
	// ByLoop has each call repaired and checked against its tool's parameters, and asked for again if it fails.
	ByLoop
	// ByTools is for an agent, whose tools check their own arguments. Any call
	// passes then, and only a reply that is neither a call nor an answer fails.
	ByTools
)

// SameTool matches names as langchaingo's executor does.
func SameTool(a, b string) bool {
	return strings.ToUpper(a) == strings.ToUpper(b) //nolint:staticcheck // EqualFold differs for some letters
}

// SameCall reports whether two calls ask for the same thing, however their JSON is laid out.
func SameCall(a, b Call) bool {
	if !SameTool(a.Name, b.Name) {
		return false
	}
	first, second := jsontree.Unambiguous(a.Arguments), jsontree.Unambiguous(b.Arguments)
	if first != nil && second != nil {
		return jsontree.Equal(first, second)
	}
	return strings.TrimSpace(a.Arguments) == strings.TrimSpace(b.Arguments)
}

// FindTool returns the index of the tool that a model's name for it means, or -1.
// Letter case and OpenAI's prefix "functions." count only where two tools differ by them.
func FindTool(tools []Tool, name string) int {
	exact := slices.IndexFunc(tools, func(t Tool) bool { return t.Name == name })
	if exact >= 0 {
		return exact
	}
	name = strings.TrimPrefix(strings.TrimSpace(name), "functions.")
	isMeant := func(t Tool) bool { return SameTool(t.Name, name) }
	first := slices.IndexFunc(tools, isMeant)
	if slices.ContainsFunc(tools[first+1:], isMeant) {
		return -1
	}
	return first
}

// NoSuchTool is the result that langchaingo's executor gives a call to a name that it does not know.
func NoSuchTool(name string) string { return name + " is not a valid tool, try another one" }

// ToolNames lists the first of the tools, as many as a hint may have room for.
func ToolNames(tools []Tool) []string {
	const most = 100
	names := make([]string, min(len(tools), most))
	for i := range names {
		names[i] = tools[i].Name
	}
	return names
}

// QuotedName shows a name that a model wrote.
func QuotedName(name string) string {
	const nameBytes = 80
	return quote.String(quote.Clip(name, nameBytes))
}
