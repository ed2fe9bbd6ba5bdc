package format

import (
	"slices"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/jsontree"
)

func (r *Request) withBody(body *value) *Request {
	edited := *r
	edited.body, edited.original = body, ""
	return &edited
}

func (r *Request) withMessages(messages []*value) *Request {
	return r.withBody(r.body.With(r.Format.messages, array(messages...)))
}

// WithEdit applies an edit of the request's Conversation, and returns r itself if
// nothing changes. It must come before any other edit of the messages. earlier are
// the responses to the call's earlier attempts.
func (r *Request) WithEdit(edit *chat.Edit, earlier ...*Response) *Request {
	if r.Signed {
		return r
	}
	r = r.withProblems(edit.Problems)
	if edit.Kept == len(r.Turns) && len(edit.Joins) == 0 && len(edit.Added) == 0 && len(edit.Inserted) == 0 {
		return r
	}
	messages := slices.Clone(r.messages()[:edit.Kept])
	for _, join := range edit.Joins {
		messages[join.Turn] = r.Format.withTextIn(messages[join.Turn], join.Around)
	}
	messages = slices.Insert(messages, edit.InsertAt, r.messagesOf(edit.Inserted, nil)...)
	edited := r.withMessages(append(messages, r.messagesOf(edit.Added, earlier)...))
	if endsAsGiven := edit.Kept == len(r.Turns) && len(edit.Added) == 0; !endsAsGiven {
		edited.open = openTurn{}
	}
	if edit.Reasks {
		edited.body = edited.body.Without(r.Format.leftOpen...)
	}
	return edited
}

func (r *Request) messagesOf(turns []chat.Said, earlier []*Response) []*value {
	var messages []*value
	for _, said := range turns {
		turn := r.Format.newTurn("user", said.Text)
		if said.Role == chat.RoleModel {
			turn = r.withMarks(r.Format.newTurn(r.Format.modelRole, said.Text), earlier)
		}
		messages = append(messages, turn)
	}
	return messages
}

// withProblems sets is_error too, where the API has it and the caller has not said.
func (r *Request) withProblems(problems []chat.Problem) *Request {
	swaps := map[*value]*value{}
	for _, problem := range problems {
		at := problem.At
		holder := r.holders[at.Turn][at.Index]
		if holder.text == nil {
			continue
		}
		if problem.Text != r.Turns[at.Turn].Results[at.Index].Text {
			swaps[holder.text] = like(holder.text, problem.Text)
		}
		if holder.flaggable != nil {
			flagged := holder.flaggable.Replace(swaps).With("is_error", jsontree.NewBool(true))
			swaps[holder.flaggable] = flagged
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

// withTextIn edits the last text of a message, or adds one.
func (l layout) withTextIn(message *value, edit func(theirs string) string) *value {
	content := message.Get(l.content)
	if isString(content) || !isSet(content) && l.textType != "" {
		content = jsontree.NewString(edit(textOf(message, l.content)))
	} else {
		content = array(l.withTextPart(listOf(content), edit)...)
	}
	return with(message, member(l.content, content))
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
