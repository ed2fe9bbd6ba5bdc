package problem

import (
	"encoding/json"

	"github.com/redraft-go/redraft/internal/redact"
)

// mapText returns a copy with edit applied to every string. Its extensions are
// plain JSON values, masked where their name is that of a credential.
func (p *Problem) mapText(edit func(string) string) *Problem {
	out := *p
	for _, text := range []*string{&out.Type, &out.Title, &out.Detail, &out.Instance, &out.Hint} {
		*text = edit(*text)
	}
	out.Errors = make([]FieldError, len(p.Errors))
	for i, field := range p.Errors {
		out.Errors[i] = FieldError{Pointer: edit(field.Pointer), Detail: edit(redact.EchoAt(field.Pointer, field.Detail))}
		for _, value := range field.Allowed {
			out.Errors[i].Allowed = append(out.Errors[i].Allowed, edit(value))
		}
	}
	out.Extensions = map[string]any{}
	for name, value := range p.Extensions {
		if plain, ok := jsonValue(value); ok && !isMember(edit(name)) {
			out.Extensions[edit(name)] = mapValue(plain, redact.Field(name), edit)
		}
	}
	return &out
}

func mapValue(value any, secret bool, edit func(string) string) any {
	switch value := value.(type) {
	case string:
		if secret {
			return redact.Mask
		}
		return edit(value)
	case json.Number:
		if secret {
			return redact.Mask
		}
	case []any:
		for i, item := range value {
			value[i] = mapValue(item, secret, edit)
		}
	case map[string]any:
		out := make(map[string]any, len(value))
		for name, item := range value {
			out[edit(name)] = mapValue(item, secret || redact.Field(name), edit)
		}
		return out
	}
	return value
}
