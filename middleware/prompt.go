package middleware

import (
	"slices"
	"strings"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/middleware/retry"
)

// A layout is a way to put a re-ask into messages.
type layout int

const (
	conversation     layout = iota // the rejected output and the feedback are new turns
	oneTurn                        // they are folded into the user's last turn
	afterResults                   // as oneTurn, but no reply came between the tools' results and the feedback
	firstMessageOnly               // they and the schema are folded into the first text
)

// request returns one attempt's messages. It never changes the caller's, and
// adds only what every client carries: one text that is not empty per turn.
func request(original []llms.MessageContent, statement string, feedback *retry.Feedback, l layout) []llms.MessageContent {
	var folded string
	if feedback != nil {
		folded = chat.WithRejected(feedback.Output, feedback.Message)
	}
	if isMend(feedback) && !slices.ContainsFunc(original, hasSignedThinking) {
		statement = "" // the feedback states the shape that is wanted now
	}
	if l == firstMessageOnly && len(original) > 0 {
		first := original[0]
		first.Parts = first.Parts[:min(len(first.Parts), 1)]
		first = withText(withText(first, statement, before), folded, after)
		first.Parts = extend(first.Parts, original[0].Parts[min(len(original[0].Parts), 1):]...)
		return append([]llms.MessageContent{first}, original[1:]...)
	}

	messages := addText(original, statementTurn(original), statement, before)
	last := len(messages) - 1
	switch {
	case feedback == nil:
		return messages
	case l == conversation && strings.TrimSpace(feedback.Output) != "":
		return extend(messages,
			llms.TextParts(llms.ChatMessageTypeAI, feedback.Output),
			llms.TextParts(llms.ChatMessageTypeHuman, feedback.Message))
	case last >= 0 && fromUser(messages[last]):
		return addText(messages, last, folded, after)
	case l != afterResults && last >= 0 && messages[last].Role == llms.ChatMessageTypeTool:
		messages = extend(messages, llms.TextParts(llms.ChatMessageTypeAI, chat.NoReply))
	}
	return addText(messages, -1, folded, after)
}

func isMend(feedback *retry.Feedback) bool { return feedback != nil && feedback.Shape != nil }

// statementTurn returns the turn that states the schema, or -1 for a new one.
// That is the user's last, next to the question. But signed thinking is bound to
// all that came before it, so there the statement stays where it first stood.
func statementTurn(messages []llms.MessageContent) int {
	if slices.ContainsFunc(messages, hasSignedThinking) {
		return slices.IndexFunc(messages, fromUser)
	}
	for i, m := range slices.Backward(messages) {
		if fromUser(m) {
			return i
		}
	}
	return -1
}

func fromUser(m llms.MessageContent) bool {
	return m.Role == llms.ChatMessageTypeHuman || m.Role == llms.ChatMessageTypeGeneric
}

func hasSignedThinking(m llms.MessageContent) bool {
	return slices.ContainsFunc(m.Parts, func(part llms.ContentPart) bool {
		_, redacted := part.(llms.RedactedThinkingContent)
		thinking, _ := part.(llms.ThinkingContent)
		return redacted || thinking.Signature != ""
	})
}

// A side is where our text goes, next to the user's.
type side func(theirs, ours string) string

// before is for the statement of the schema. A model fills in fewer fields that
// it should leave empty, and requests of one task share a prefix for a prompt cache.
func before(theirs, ours string) string { return chat.Paragraphs(ours, theirs) }

func after(theirs, ours string) string { return chat.Paragraphs(theirs, ours) }

func addText(messages []llms.MessageContent, turn int, text string, join side) []llms.MessageContent {
	switch {
	case text == "":
		return messages
	case turn < 0:
		return extend(messages, llms.TextParts(llms.ChatMessageTypeHuman, text))
	}
	messages = slices.Clone(messages)
	messages[turn] = withText(messages[turn], text, join)
	return messages
}

// withText adds to the message's last text, since Ollama takes only one per message.
func withText(m llms.MessageContent, text string, join side) llms.MessageContent {
	if text == "" {
		return m
	}
	m.Parts = slices.Clone(m.Parts)
	for i, part := range slices.Backward(m.Parts) {
		if _, cached := part.(llms.CachedContent); cached {
			break // a change before it would miss the cache
		}
		if old, ok := part.(llms.TextContent); ok {
			m.Parts[i] = llms.TextPart(join(old.Text, text))
			return m
		}
	}
	m.Parts = append(m.Parts, llms.TextPart(text))
	return m
}
