package chat

import (
	"cmp"
	"strings"
)

// An Edit is all that redraft changes in one attempt's request. A backend applies
// its fields in their order. Make one with Conversation.Edit.
type Edit struct {
	// Problems are the results that are failures, each with the text that the model is to read.
	Problems []Problem
	// Kept is the number of the request's turns that stay.
	Kept int
	// Joins add words to turns that stay.
	Joins []Join
	// Added are the turns that follow. Each has one text that is not blank, which every client carries.
	Added []Said
	// Inserted are turns that go before the turn InsertAt of the request.
	Inserted []Said
	InsertAt int
	// Reasks means that the edit holds feedback, so the model is to write a new turn.
	Reasks bool

	of Conversation
}

// A Problem takes the place of a tool's result, and marks it as a failure where the API can.
type Problem struct {
	At   Place
	Text string
}

// A Join puts words on either side of a turn's last text.
type Join struct {
	Turn          int
	Before, After string
}

// Around returns the turn's own text with the words added.
func (j Join) Around(theirs string) string { return Paragraphs(j.Before, theirs, j.After) }

// Said is a turn of one text.
type Said struct {
	Role Role
	Text string
}

// Edit returns an edit that changes nothing yet.
func (c Conversation) Edit() *Edit { return &Edit{Kept: len(c.Turns), of: c} }

// A Layout is a way to put a re-ask into turns.
type Layout int

// The layouts.
const (
	NewTurns     Layout = iota // the rejected output and the feedback are turns of their own
	OneTurn                    // they are folded into the user's last turn
	AfterResults               // as OneTurn, but no reply came between the tools' results and the feedback
	AfterReply                 // as NewTurns, with a turn of the model's even if its output is not shown
	FirstTurn                  // they and the statement are folded into the first turn, since the client sends no other
)

// Ask adds an attempt's words to the conversation.
func (e *Edit) Ask(a Ask, layout Layout) {
	// Signed thinking is bound to all that came before it, so its statement must stay.
	if a.IsMend && !e.of.hasSignedThinking() {
		a.Statement, a.Examples = "", nil
	}
	if layout == FirstTurn && e.Kept > 0 {
		e.join(Join{Before: Paragraphs(a.inlineExamples(), a.Statement), After: a.folded()})
		return
	}
	e.Reasks = a.Feedback != ""
	if e.Reasks && e.of.Prefill != "" {
		e.Kept-- // the model starts afresh
	}
	e.show(a.Examples)
	e.state(a.Statement)
	switch {
	case !e.Reasks:
	case layout == AfterReply:
		e.Say(RoleModel, cmp.Or(strings.TrimSpace(a.Output), noReply))
		e.Say(RoleUser, a.Feedback)
	case layout == NewTurns:
		e.Say(RoleModel, a.Output)
		e.Say(RoleUser, a.Feedback)
	case layout == AfterResults:
		e.add(RoleUser, a.folded())
	default:
		e.Say(RoleUser, a.folded())
	}
}

// show puts the examples after the system's turns and before all others, where they part no call from its result.
func (e *Edit) show(examples []Example) {
	for e.InsertAt < e.Kept && e.of.Turns[e.InsertAt].Role == RoleSystem {
		e.InsertAt++
	}
	for _, example := range examples {
		e.Inserted = append(e.Inserted, Said{RoleUser, example.Input}, Said{RoleModel, example.Output})
	}
}

// state puts the statement before the question, in the user's last turn. A model then
// fills in fewer fields that it should leave empty, and the requests of one task share
// a prefix for a prompt cache. Under signed thinking it stays where it first stood.
func (e *Edit) state(statement string) {
	at := e.of.questionTurn()
	switch {
	case statement == "":
	case at < 0: // the question is a system message, or the provider holds it
		e.add(RoleUser, statement)
	default:
		e.join(Join{Turn: at, Before: statement})
	}
}

// Say ends the conversation with a text, unless it is blank. It keeps to alternate
// turns, on which some providers insist.
func (e *Edit) Say(role Role, text string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	// Anthropic takes a system turn within a conversation only if the model's comes next.
	afterSystem := e.endsWith(RoleSystem) && e.of.LastUserTurn() >= 0
	if role == RoleUser && (e.endsWith(RoleTool) || afterSystem) {
		e.add(RoleModel, noReply)
	}
	e.add(role, text)
}

// add joins the text to the last turn if that has the same role, and else starts a turn.
func (e *Edit) add(role Role, text string) {
	switch {
	case e.endsWith(role) && len(e.Added) > 0:
		last := &e.Added[len(e.Added)-1]
		last.Text = Paragraphs(last.Text, text)
	case e.endsWith(role) && role == RoleUser: // a turn that the model wrote is never changed
		e.join(Join{Turn: e.Kept - 1, After: text})
	default:
		e.Added = append(e.Added, Said{role, text})
	}
}

func (e *Edit) join(j Join) {
	if j.Before != "" || j.After != "" {
		e.Joins = append(e.Joins, j)
	}
}

func (e *Edit) endsWith(role Role) bool {
	if len(e.Added) > 0 {
		return e.Added[len(e.Added)-1].Role == role
	}
	return e.Kept > 0 && e.of.Turns[e.Kept-1].Role == role
}
