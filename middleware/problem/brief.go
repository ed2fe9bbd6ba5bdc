package problem

import (
	"maps"
	"strings"

	"github.com/redraft-go/redraft/internal/errorbody"
)

// Brief writes the form that a model acts on best, as one line of plain sentences:
// that the call failed, why, and what to do next.
//
//	error: Search allowance spent. Wait 30 seconds, then call search again.
//
// Where the last sentences do not imply the category, the wait and the flags, the
// opening states them, as in "error (timed out, may have taken effect): ". The type, the
// status, the instance and extensions such as a request's id are left out. So is a
// service's own code, unless the message is too vague to act on.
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

// bookkeeping names the extensions that help a service's staff, and not the caller.
var bookkeeping = errorbody.Set(`request_id trace_id correlation_id ray_id timestamp documentation_url doc_url
	zone cloudflare_error footer`)

// abridged returns a filled problem with what the brief form says of it.
func (r *renderer) abridged(p *Problem) *Problem {
	out := *p
	out.Detail = p.diagnosis()
	out.Extensions = maps.Clone(p.Extensions)
	maps.DeleteFunc(out.Extensions, func(name string, _ any) bool { return bookkeeping[errorbody.Fold(name)] })
	if p.Retryable || !errorbody.IsVague(out.Detail) {
		delete(out.Extensions, "code")
	}
	if !p.hasOwnHint() {
		out.Hint = "" // the next action is written last, and is never cut to fit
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
