package problem

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/redact"
)

const (
	blankType = "about:blank"
	// maxWait keeps an absurd wait from overflowing a Duration or a Time.
	maxWait = 100 * 365 * 24 * time.Hour
)

// members is a problem on the wire, less its extensions.
type members struct {
	IsError             bool         `json:"is_error"`
	Type                string       `json:"type,omitempty"`
	Title               string       `json:"title"`
	Status              int          `json:"status,omitempty"`
	Detail              string       `json:"detail,omitempty"`
	Instance            string       `json:"instance,omitempty"`
	Errors              []FieldError `json:"errors,omitempty"`
	Hint                string       `json:"hint"`
	Category            Category     `json:"error_category"`
	Retryable           bool         `json:"retryable"`
	RetryAfter          float64      `json:"retry_after,omitempty"`
	OwnerActionRequired bool         `json:"owner_action_required"`
	MayHaveRun          bool         `json:"may_have_run,omitempty"`
}

var memberNames = []string{
	"is_error", "type", "title", "status", "detail", "instance", "errors", "hint",
	"error_category", "retryable", "retry_after", "owner_action_required", "may_have_run",
}

// isMember ignores case, as encoding/json does when it fills a struct.
func isMember(name string) bool {
	return slices.ContainsFunc(memberNames, func(member string) bool { return strings.EqualFold(member, name) })
}

// MarshalJSON writes the whole problem, with defaults filled in and
// credentials masked. [Problem.Render] writes the short form for a model.
func (p Problem) MarshalJSON() ([]byte, error) {
	for name, value := range p.Extensions {
		if _, err := json.Marshal(value); err != nil {
			return nil, fmt.Errorf("problem: extension %q: %w", name, err)
		}
	}
	out := p.filled().mapText(redact.Text)
	out.Type = cmp.Or(out.Type, blankType)
	return out.encode(), nil
}

// encode writes a problem whose extensions are plain JSON values, as mapText leaves them.
func (p *Problem) encode() []byte {
	object := marshal(members{
		IsError: true, Type: p.Type, Title: p.Title, Status: p.Status, Detail: p.Detail,
		Instance: p.Instance, Errors: p.Errors, Hint: p.Hint, Category: p.Category,
		Retryable: p.Retryable, RetryAfter: p.RetryAfter.Seconds(),
		OwnerActionRequired: p.OwnerActionRequired, MayHaveRun: p.MayHaveRun,
	})
	return addMembers(object, p.Extensions)
}

// addMembers writes more members at the end of an encoded object that has some.
func addMembers(object []byte, more map[string]any) []byte {
	if len(more) == 0 {
		return object
	}
	object[len(object)-1] = ','
	return append(object, marshal(more)[1:]...)
}

// marshal leaves < and & as they are, and returns nil for what is not JSON.
func marshal(value any) []byte {
	data, _ := jsontree.Marshal(value)
	return data
}

// decode reads one JSON value, and keeps every digit of its numbers. It is not
// jsontree's parser, since UnmarshalJSON must take all that encoding/json does:
// a service's invalid UTF-8, a wait of 1e999, and the last of a repeated key.
func decode(data []byte) (value any, ok bool) {
	if !json.Valid(data) {
		return nil, false
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err := decoder.Decode(&value)
	return value, err == nil
}

// jsonValue copies any Go value into plain JSON values.
func jsonValue(value any) (any, bool) { return decode(marshal(value)) }

// UnmarshalJSON reads any RFC 9457 object. A member of the wrong type counts as
// absent, and absent flags follow from the category or else the status.
func (p *Problem) UnmarshalJSON(data []byte) error {
	value, valid := decode(data)
	object, ok := value.(map[string]any)
	switch {
	case valid && value == nil:
		return nil
	case p == nil:
		return errors.New("problem: cannot unmarshal into a nil *Problem")
	case !ok:
		return errors.New("problem: not a JSON object")
	}
	*p = *fromObject(object)
	return nil
}

// Parse reads the text that [Problem.Render] or MarshalJSON wrote, in the full
// form or the [Brief] one. Of the brief form it gives the category, the wait, the
// flags and the hint; the field errors and extensions are part of the detail.
//
// So that a tool's ordinary result is not taken for a failure, it reports false for
// anything else. A JSON object must have is_error true, a hint and one of the ten
// categories, and either a title and both flags, or no title and no flag that is false.
// A line of text must open as the brief form does, and state or imply a category in its words.
func Parse(text string) (*Problem, bool) {
	if p := readSentences(strings.TrimSpace(text)); p != nil {
		return p, true
	}
	object, form := recognize(text)
	switch form {
	case noProblem:
		return nil, false
	case untitledForm:
		// An absent flag is false here, whatever the category's default.
		object["retryable"] = as[bool](object["retryable"])
		object["owner_action_required"] = as[bool](object["owner_action_required"])
	}
	return fromObject(object), true
}

type form int

const (
	noProblem form = iota
	fullForm
	untitledForm // how checkpoints and conversations saved by the first release hold a brief problem
)

func recognize(text string) (map[string]any, form) {
	text = strings.TrimSpace(strings.TrimPrefix(text, "\ufeff"))
	if !strings.HasPrefix(text, "{") || !strings.Contains(text, `"is_error"`) {
		return nil, noProblem
	}
	value, _ := decode([]byte(text))
	object, _ := value.(map[string]any)
	hasCategory := Category(as[string](object["error_category"])).ifKnown() != ""
	if !as[bool](object["is_error"]) || !hasCategory || !is[string](object["hint"]) {
		return nil, noProblem
	}
	title, retryable, needsOwner := object["title"], object["retryable"], object["owner_action_required"]
	absentOrTrue := func(flag any) bool { return flag == nil || as[bool](flag) }
	switch {
	case is[string](title) && is[bool](retryable) && is[bool](needsOwner):
		return object, fullForm
	case title == nil && absentOrTrue(retryable) && absentOrTrue(needsOwner):
		return object, untitledForm
	}
	return nil, noProblem
}

func fromObject(object map[string]any) *Problem {
	status := 0
	if n := number(object["status"]); n >= 100 && n <= 999 && n == math.Trunc(n) {
		status = int(n)
	}
	p := FromStatus(status)
	if category := Category(as[string](object["error_category"])).ifKnown(); category != "" && category != p.Category {
		p = New(category, "", "")
		p.Status = status
	}
	if uri := as[string](object["type"]); uri != blankType {
		p.Type = uri
	}
	p.Title = cmp.Or(as[string](object["title"]), p.Title)
	p.Detail = as[string](object["detail"])
	p.Instance = as[string](object["instance"])
	p.Hint = as[string](object["hint"])
	p.MayHaveRun = as[bool](object["may_have_run"])
	if seconds := number(object["retry_after"]); seconds > 0 {
		p.RetryAfter = time.Duration(math.Round(min(seconds, maxWait.Seconds()) * float64(time.Second)))
	}
	if flag, ok := object["retryable"].(bool); ok {
		p.Retryable = flag
	}
	if flag, ok := object["owner_action_required"].(bool); ok {
		p.OwnerActionRequired = flag
	}
	p.Errors = fieldErrors(object["errors"])
	// The wire does not say who wrote the hint. One that these very fields give is taken as derived.
	if p.Hint == p.defaultHint() || p.MayHaveRun && p.Hint == p.defaultCaution() {
		p.derivedHint = p.Hint
	}
	for name, value := range object {
		if !isMember(name) {
			if p.Extensions == nil {
				p.Extensions = map[string]any{}
			}
			p.Extensions[name] = value
		}
	}
	return p
}

func fieldErrors(list any) []FieldError {
	var fields []FieldError
	for _, item := range as[[]any](list) {
		object, ok := item.(map[string]any)
		if !ok {
			continue
		}
		field := FieldError{Pointer: as[string](object["pointer"]), Detail: as[string](object["detail"])}
		for _, value := range as[[]any](object["allowed"]) {
			text, ok := value.(string)
			if !ok {
				text = string(marshal(value))
			}
			field.Allowed = append(field.Allowed, text)
		}
		fields = append(fields, field)
	}
	return fields
}

func number(value any) float64 {
	n, _ := as[json.Number](value).Float64() // zero if it is no number, infinite if too large
	return n
}

func as[T any](value any) T {
	typed, _ := value.(T)
	return typed
}

func is[T any](value any) bool {
	_, ok := value.(T)
	return ok
}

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
			out.Extensions[edit(name)] = mapValue(plain, holdsSecret(name, plain), edit)
		}
	}
	return &out
}

func holdsSecret(name string, value any) bool { return redact.Member(name, as[string](value)) }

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
			out[edit(name)] = mapValue(item, secret || holdsSecret(name, item), edit)
		}
		return out
	}
	return value
}
