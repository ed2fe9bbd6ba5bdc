package lcclient

import (
	"slices"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/chat"
)

// Read returns messages as turns.
func Read(messages []llms.MessageContent) chat.Conversation {
	turns := make([]chat.Turn, len(messages))
	for i, message := range messages {
		turns[i] = readTurn(message)
	}
	return chat.Conversation{Turns: turns}
}

func readTurn(message llms.MessageContent) chat.Turn {
	turn := chat.Turn{Role: RoleOf(message.Role)}
	for _, part := range message.Parts {
		switch part := unmarked(part).(type) {
		case llms.TextContent:
			turn.Texts = append(turn.Texts, part.Text)
		case llms.ToolCall:
			turn.Calls = append(turn.Calls, callOf(part))
		case llms.ToolCallResponse:
			turn.Role = chat.RoleTool
			turn.Results = append(turn.Results, chat.Result{ID: part.ToolCallID, Tool: part.Name, Text: part.Content})
		case llms.ThinkingContent:
			turn.Signed = turn.Signed || part.Signature != ""
		case llms.RedactedThinkingContent:
			turn.Signed = true
		default:
			turn.Opaque = true
		}
	}
	return turn
}

// RoleOf returns the role of a message of this type.
func RoleOf(role llms.ChatMessageType) chat.Role {
	switch role {
	case llms.ChatMessageTypeSystem:
		return chat.RoleSystem
	case llms.ChatMessageTypeAI:
		return chat.RoleModel
	case llms.ChatMessageTypeTool, llms.ChatMessageTypeFunction:
		return chat.RoleTool
	}
	return chat.RoleUser
}

var messageTypes = map[chat.Role]llms.ChatMessageType{
	chat.RoleSystem: llms.ChatMessageTypeSystem,
	chat.RoleUser:   llms.ChatMessageTypeHuman,
	chat.RoleModel:  llms.ChatMessageTypeAI,
}

// Apply returns the messages as an edit of their conversation leaves them. It never changes the caller's.
func Apply(messages []llms.MessageContent, edit *chat.Edit) []llms.MessageContent {
	messages = slices.Clone(messages[:edit.Kept])
	for _, problem := range edit.Problems {
		messages[problem.At.Turn] = withResult(messages[problem.At.Turn], problem.At.Index, problem.Text)
	}
	for _, join := range edit.Joins {
		messages[join.Turn] = withText(messages[join.Turn], join)
	}
	return append(slices.Insert(messages, edit.InsertAt, messagesOf(edit.Inserted)...), messagesOf(edit.Added)...)
}

func messagesOf(turns []chat.Said) []llms.MessageContent {
	var messages []llms.MessageContent
	for _, said := range turns {
		messages = append(messages, llms.TextParts(messageTypes[said.Role], said.Text))
	}
	return messages
}

// withResult gives a text to one of the message's results.
func withResult(m llms.MessageContent, index int, text string) llms.MessageContent {
	at := partAt[llms.ToolCallResponse](m, index)
	m.Parts = slices.Clone(m.Parts)
	switch part := m.Parts[at].(type) {
	case llms.ToolCallResponse:
		part.Content = text
		m.Parts[at] = part
	case llms.CachedContent:
		result := part.ContentPart.(llms.ToolCallResponse)
		result.Content = text
		part.ContentPart = result
		m.Parts[at] = part
	}
	return m
}

// partAt returns the position of a message's call or result, by its index among those of its kind.
func partAt[Kind llms.ContentPart](m llms.MessageContent, index int) int {
	return slices.IndexFunc(m.Parts, func(part llms.ContentPart) bool {
		if is[Kind](part) {
			index--
		}
		return index < 0
	})
}

// is reports whether a part is of a kind, with or without a mark for the prompt cache.
func is[Kind llms.ContentPart](part llms.ContentPart) bool {
	_, ok := unmarked(part).(Kind)
	return ok
}

// unmarked returns a part without that mark.
func unmarked(part llms.ContentPart) llms.ContentPart {
	if cached, ok := part.(llms.CachedContent); ok {
		return cached.ContentPart
	}
	return part
}

// withText adds to the message's last text, since Ollama takes only one per message.
func withText(m llms.MessageContent, join chat.Join) llms.MessageContent {
	m.Parts = slices.Clone(m.Parts)
	for i, part := range slices.Backward(m.Parts) {
		if _, cached := part.(llms.CachedContent); cached {
			break // a change before it would miss the cache
		}
		if old, ok := part.(llms.TextContent); ok {
			m.Parts[i] = llms.TextPart(join.Around(old.Text))
			return m
		}
	}
	m.Parts = append(m.Parts, llms.TextPart(join.Around("")))
	return m
}

// applyToFirstPart is Apply for a client that sends nothing but the first part of the first message.
func applyToFirstPart(messages []llms.MessageContent, edit *chat.Edit) []llms.MessageContent {
	if len(messages) == 0 || len(messages[0].Parts) <= 1 {
		return Apply(messages, edit)
	}
	first, others := slices.Clone(messages), messages[0].Parts[1:]
	first[0].Parts = first[0].Parts[:1]
	joins := *edit
	joins.Problems = nil // no result is sent
	first = Apply(first, &joins)
	first[0].Parts = slices.Concat(first[0].Parts, others)
	return first
}
