package format

import (
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/jsontree"
)

func (r *Request) withBody(body *value) *Request {
	edited := *r
	edited.body = body
	return &edited
}

func (r *Request) withMessages(messages []*value, turns []Turn) *Request {
	edited := r.withBody(r.body.With(r.Format.messages, array(messages...)))
	edited.Turns = turns
	return edited
}

// WithResults gives each tool result the text that edit returns, and marks it as a
// failure where the API can and the caller has not said. It returns r itself if
// nothing changes. Turns keeps the caller's texts, so call it once, before other edits.
func (r *Request) WithResults(edit func(Result) (text string, failed bool)) *Request {
	swaps := map[*value]*value{}
	for _, turn := range r.Turns {
		for _, result := range turn.Results {
			if result.holder == nil {
				continue
			}
			text, failed := edit(result)
			if text != result.Text {
				swaps[result.holder] = like(result.holder, text)
			}
			if failed && result.flaggable != nil {
				flagged := result.flaggable.Replace(swaps).With("is_error", jsontree.NewBool(true))
				swaps[result.flaggable] = flagged
			}
		}
	}
	if len(swaps) == 0 {
		return r
	}
	return r.withBody(r.body.Replace(swaps))
}

// like returns a text as the kind of value that it replaces: an object or a string.
func like(old *value, text string) *value {
	if parsed := parse(text); isObject(old) && isObject(parsed) {
		return parsed.WithKey(old.Key)
	}
	return textMember(old.Key, text)
}

// WithSchema sets the output schema, in the subset that the provider takes. It
// reports false if there is no such form of it.
func (r *Request) WithSchema(schema *graph.Graph) (*Request, bool) {
	body, ok := r.Format.withSchema(r.body, schema)
	if !ok {
		return nil, false
	}
	return r.withBody(body), true
}

// WithoutSchema removes the output schema.
func (r *Request) WithoutSchema() *Request { return r.withBody(r.Format.withoutSchema(r.body)) }

// HasSignedThinking reports whether an edit to an earlier turn could void a signature.
func (r *Request) HasSignedThinking() bool {
	return slices.ContainsFunc(r.Turns, func(t Turn) bool { return t.Signed })
}

// WithStatement puts a text before the user's question, in the user's last turn.
// Under signed thinking that is the first turn, where the text stood when it was signed.
func (r *Request) WithStatement(statement string) *Request {
	if statement == "" {
		return r
	}
	at, takesFirst := -1, r.HasSignedThinking()
	for i, turn := range r.Turns {
		if turn.Role == RoleUser {
			at = i
			if takesFirst {
				break
			}
		}
	}
	if at < 0 { // the question is a system message, or the provider holds it
		return r.withTurn(RoleUser, "user", statement)
	}
	return r.withTextIn(at, func(theirs string) string { return chat.Paragraphs(statement, theirs) })
}

// WithFeedback makes the request a re-ask. The rejected output, if there is one,
// becomes a turn of the model's. A prefill goes, so that the model starts afresh.
func (r *Request) WithFeedback(output, feedback string) *Request {
	if r.Prefill != "" {
		last := len(r.Turns) - 1
		r = r.withMessages(r.messages()[:last], r.Turns[:last])
		r.Prefill = ""
	}
	if strings.TrimSpace(output) == "" { // some APIs refuse a blank turn
		return r.withLastWords(feedback)
	}
	return r.withTurn(RoleModel, r.Format.modelRole, output).withTurn(RoleUser, "user", feedback)
}

// withLastWords ends the conversation with the user's text. Some servers refuse two user's turns in a row.
func (r *Request) withLastWords(text string) *Request {
	last := len(r.Turns) - 1
	switch {
	case last < 0:
	case r.Turns[last].Role == RoleUser:
		return r.withTextIn(last, func(theirs string) string { return chat.Paragraphs(theirs, text) })
	case r.Turns[last].Role == RoleTool:
		r = r.withTurn(RoleModel, r.Format.modelRole, chat.NoReply)
	}
	return r.withTurn(RoleUser, "user", text)
}

func (r *Request) withTurn(role Role, name, text string) *Request {
	messages := append(slices.Clip(r.messages()), r.Format.newTurn(name, text))
	return r.withMessages(messages, append(slices.Clip(r.Turns), Turn{Role: role}))
}

// withTextIn edits the last text of a message, or adds one.
func (r *Request) withTextIn(at int, edit func(theirs string) string) *Request {
	messages := slices.Clone(r.messages())
	content := messages[at].Get(r.Format.content)
	if isString(content) || !isSet(content) && r.Format.textType != "" {
		content = jsontree.NewString(edit(textOf(messages[at], r.Format.content)))
	} else {
		content = array(r.Format.withTextPart(listOf(content), edit)...)
	}
	messages[at] = with(messages[at], member(r.Format.content, content))
	return r.withMessages(messages, r.Turns)
}

func (l layout) withTextPart(parts []*value, edit func(theirs string) string) []*value {
	parts = slices.Clone(parts)
	for i, part := range slices.Backward(parts) {
		if isSet(part.Get("cache_control")) || isSet(part.Get("prompt_cache_breakpoint")) {
			break // a change before it would miss the cache
		}
		if text := part.Get("text"); isString(text) {
			parts[i] = with(part, textMember("text", edit(text.Text)))
			return parts
		}
	}
	return append(parts, l.textPart(edit("")))
}

func (l layout) textPart(text string) *value {
	if l.textType == "" {
		return object(textMember("text", text))
	}
	return object(textMember("type", l.textType), textMember("text", text))
}

func (l layout) newTurn(role, text string) *value {
	content := jsontree.NewString(text)
	if l.textType == "" {
		content = array(l.textPart(text))
	}
	return object(textMember("role", role), member(l.content, content))
}

func joinLines(texts []string) string { return strings.Join(texts, "\n") }
