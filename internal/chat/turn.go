// Package chat is the one form of a conversation: its turns, the tool calls in
// them, and the edits that redraft makes to them. It knows no client and no API.
//
// A backend reads its own request as a [Conversation], and applies an [Edit] to
// that request, so it keeps all that this package does not describe.
package chat

import (
	"slices"

	"github.com/redraft-go/redraft/internal/wire"
)

// A Role says whose turn a message is.
type Role int

// The roles. A message that holds a tool's result has RoleTool, whatever its API calls it.
const (
	RoleSystem Role = iota
	RoleUser
	RoleModel
	RoleTool
)

// A Turn is what one message holds.
type Turn struct {
	Role    Role
	Texts   []string
	Calls   []Call
	Results []Result
	// Opaque means that it also holds what is not text, such as an image.
	Opaque bool
	// Signed means that it holds thinking that is bound to all that came before it.
	Signed bool
}

// A Result is what a tool returned.
type Result struct {
	// ID and Tool are those of its call. Either may be empty.
	ID, Tool string
	Text     string
	// Failed means that the caller marked it as a failure, where the API has a way to.
	Failed bool
}

// A Conversation is what a request says to a model.
type Conversation struct {
	// Turns has one entry for each message. System is what the request says outside them.
	Turns  []Turn
	System Turn
	// Prefill is the start of the reply, where the last turn gives one for the model to continue.
	Prefill string
	// Remote means that the provider holds a part of the prompt.
	Remote bool
}

// hasSignedThinking reports whether an edit to an earlier turn could void a signature.
func (c Conversation) hasSignedThinking() bool {
	return slices.ContainsFunc(c.Turns, func(t Turn) bool { return t.Signed })
}

// LastUserTurn returns the index of the turn in which the user last spoke, or -1.
func (c Conversation) LastUserTurn() int {
	for i, turn := range slices.Backward(c.Turns) {
		if turn.Role == RoleUser {
			return i
		}
	}
	return -1
}

// questionTurn returns the index of the user's turn that redraft's words go with, or -1. That is
// the last one. Under signed thinking it is the first, so that those words never move or change.
func (c Conversation) questionTurn() int {
	if c.hasSignedThinking() {
		return slices.IndexFunc(c.Turns, func(t Turn) bool { return t.Role == RoleUser })
	}
	return c.LastUserTurn()
}

// Question returns the text of that turn.
func (c Conversation) Question() string {
	at := c.questionTurn()
	if at < 0 {
		return ""
	}
	return Paragraphs(c.Turns[at].Texts...)
}

// A Reply is what a model answered. Of several alternatives it is the first.
type Reply struct {
	// Text is all of the text that is not thinking.
	Text string
	// Prefill is the request's last turn, if Text goes on from it.
	Prefill string
	// Calls are those to the functions that the request describes.
	Calls []Call
	// OtherCalls are for the caller to make too, but cannot be checked, as is so of a
	// tool that takes free text. One that has no name goes by its kind.
	OtherCalls []Call
	// Paused means that the provider will go on with the turn when it is sent back.
	Paused bool
	// RanTools means that the provider itself ran a tool.
	RanTools bool
	End      wire.Dropped
	Usage    Usage
	// Target is who was asked. A backend sets it also beside an error.
	Target wire.Target
}

// IsInterim reports whether the reply is a step towards the answer, such as a tool call.
func (r Reply) IsInterim() bool { return len(r.Calls) > 0 || len(r.OtherCalls) > 0 || r.Paused }

// Usage counts tokens as retry.Usage does, and converts to it.
type Usage struct {
	InputTokens, OutputTokens, TotalTokens             int
	ReasoningTokens, CacheReadTokens, CacheWriteTokens int
}
