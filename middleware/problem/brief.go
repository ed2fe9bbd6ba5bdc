package problem

import (
	"maps"
	"regexp"
	"strings"

	"github.com/redraft-go/redraft/internal/errorbody"
)

// Brief writes the form that a model acts on best, for fewer tokens: is_error,
// the category, the diagnosis in detail, the field errors and the hint. A flag
// or a wait appears only when it is set. The type, the status, the instance and
// extensions such as a request's id are left out.
func Brief() RenderOption {
	return renderOption(func(r *renderer) { r.brief = true })
}

// WithTool names the tool that failed, for the default hints of the [Brief]
// form. A wrapped tool gives its own name.
func WithTool(name string) RenderOption {
	return renderOption(func(r *renderer) { r.tool = name })
}

// Shorten returns a tool's result in the [Brief] form if it is a full problem
// object, and any other text as it is. It cuts no text, whatever size limit the
// result was rendered under. The same arguments always give the same text.
func Shorten(result, tool string) string {
	object, form := recognize(result)
	if form != fullForm {
		return result
	}
	const roomForHint = 400
	r := renderer{maxBytes: 2*len(result) + roomForHint, brief: true, tool: tool, again: true}
	return r.render(fromObject(object))
}

// briefMembers is the brief form on the wire, less the extensions and the hint.
type briefMembers struct {
	IsError             bool         `json:"is_error"`
	Category            Category     `json:"error_category"`
	Retryable           bool         `json:"retryable,omitempty"`
	RetryAfter          float64      `json:"retry_after,omitempty"`
	OwnerActionRequired bool         `json:"owner_action_required,omitempty"`
	MayHaveRun          bool         `json:"may_have_run,omitempty"`
	Detail              string       `json:"detail,omitempty"`
	Errors              []FieldError `json:"errors,omitempty"`
}

// encodeBrief puts the hint last, where a model reads it just before it acts.
func (p *Problem) encodeBrief() []byte {
	object := marshal(briefMembers{
		IsError: true, Category: p.Category, Retryable: p.Retryable, RetryAfter: p.RetryAfter.Seconds(),
		OwnerActionRequired: p.OwnerActionRequired, MayHaveRun: p.MayHaveRun, Detail: p.Detail, Errors: p.Errors,
	})
	return addMembers(addMembers(object, p.Extensions), map[string]any{"hint": p.Hint})
}

// bookkeeping names the extensions that help a service's staff, and not the caller.
var bookkeeping = errorbody.Set(`request_id trace_id correlation_id ray_id timestamp documentation_url doc_url
	zone cloudflare_error footer`)

// abridged returns a filled problem with what the brief form says of it.
func (r *renderer) abridged(p *Problem) *Problem {
	out := *p
	out.Detail = p.diagnosis()
	out.Extensions = maps.Clone(p.Extensions)
	maps.DeleteFunc(out.Extensions, func(name string, _ any) bool { return bookkeeping[errorbody.Fold(name)] })
	if !p.hasOwnHint() {
		out.Hint = p.nextAction(r.tool)
	} else if p.MayHaveRun && !r.again {
		out.Hint = p.cautiousHint()
	}
	return &out
}

// diagnosis is the detail, after the title if that says more than the category does.
func (p *Problem) diagnosis() string {
	byCategory := strings.EqualFold(p.Title, kinds[p.Category].title)
	byStatus := strings.EqualFold(p.Title, statusPhrase(p.Status))
	switch {
	case p.Detail == "" && (byCategory || byStatus && len(p.Errors) > 0):
		return ""
	case p.Detail == "":
		return p.Title
	case byCategory, byStatus, strings.Contains(p.Detail, p.Title):
		return p.Detail
	}
	return strings.TrimRight(p.Title, ".:") + ": " + p.Detail
}

// plainName matches a name that can stand in a sentence. A conversation may hold
// any name that a model made up.
var plainName = regexp.MustCompile(`^[\pL\d_./:-]{1,64}$`)

// nextAction is the default hint of the brief form.
func (p *Problem) nextAction(tool string) string {
	if !plainName.MatchString(tool) {
		tool = "the tool"
	}
	action := p.advice().brief
	switch {
	case p.MayHaveRun && p.OwnerActionRequired:
		action = "Do not call {tool} again: it may have taken effect. Tell the user that a person has to check."
	case p.MayHaveRun:
		action = "Do not call {tool} again yet: it may have taken effect. Check with another tool, or else tell the user."
	}
	return strings.NewReplacer("{tool}", tool, "{wait}", spell(p.RetryAfter)).Replace(action)
}
