// Package chat describes a conversation with a model in no client's types: its
// tools and calls, and the text that redraft adds to it.
package chat

import (
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/text/quote"
)

// A Call is a model's request to run a tool. Arguments is the text as the model wrote it.
type Call struct{ ID, Name, Arguments string }

// A Use is a call with its result. Result is empty if none is known.
type Use struct {
	Call
	Result string
}

// A Tool is one that a request offers.
type Tool struct {
	Name string
	// Parameters is a JSON Schema. Nil admits any object.
	Parameters []byte
}

// Checks asks the loop to check tool calls. It belongs to one call of the loop.
type Checks struct {
	Tools []Tool
	// LeavesCallsToTools is for an agent, whose tools check their own arguments. Any
	// call passes then, and only a reply that is neither a call nor an answer fails.
	LeavesCallsToTools bool
	// Idempotent, if set, says which tools are safe to run again. An agent knows that without a run.
	Idempotent func(tool string) bool
	// Refused are calls whose tools rejected their arguments with these problems.
	// If there are any, the first attempt already asks for corrected ones.
	Refused []Use

	// Latest is set by each attempt to its reply's calls, or to nil if it made none.
	Latest []Call

	// Accepted is set by the loop if it ends in calls that are to be made. They take the
	// places of the calls in one reply, whose thinking and signatures stay, and
	// each has the id that it had there. There may be fewer or more of them.
	Accepted []Call
	// Reply is the number of the attempt that gave that reply.
	Reply int
}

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

// UnknownTool words the problem of a call to a name that none of the tools has.
func UnknownTool(name string, tools []Tool) (detail, hint string) {
	detail = "There is no tool named " + QuotedName(name) + "."
	if len(tools) == 0 {
		return detail, "Answer without tools."
	}
	return detail, "Call one of these instead: " + strings.Join(ToolNames(tools), ", ") + "."
}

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
