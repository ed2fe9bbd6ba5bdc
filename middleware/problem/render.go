package problem

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	"github.com/redraft-go/redraft/internal/redact"
	"github.com/redraft-go/redraft/internal/text/quote"
)

const (
	defaultMaxBytes = 1500
	// leastMaxBytes holds the members that are always there, with any default hint.
	leastMaxBytes = 320
	// omittedName is the extension that counts the field errors left out.
	omittedName = "errors_omitted"
)

// RenderOption adjusts [Problem.Render].
type RenderOption interface{ applyRender(*renderer) }

type renderOption func(*renderer)

func (o renderOption) applyRender(r *renderer) { o(r) }

// WithMaxBytes sets the size limit of the text, 1,500 by default. Anything
// below 320, which the members that are always there need, counts as 320.
func WithMaxBytes(n int) RenderOption {
	return renderOption(func(r *renderer) { r.maxBytes = max(n, leastMaxBytes) })
}

// WithRedactor adds a function that masks secrets of the application's own. It
// sees every decoded string before Render cleans or clips it, and again if
// cleaning changed it. Of a string over 64 KiB it sees the start and the end,
// which are all that is kept. Several add up, in order.
func WithRedactor(redactor func(string) string) RenderOption {
	return renderOption(func(r *renderer) {
		if redactor != nil {
			r.redactors = append(r.redactors, redactor)
		}
	})
}

type renderer struct {
	maxBytes  int
	redactors []func(string) string
	brief     bool
	tool      string
	// again says that the problem was rendered before, so an author's hint has its caution.
	again bool
}

// Render writes the text for a model: one line of valid JSON, or of [Brief]
// sentences, within the size limit, without credentials, HTML pages' markup or stack
// frames. To fit, it drops extensions first, then shortens texts and lists, and
// counts the field errors that it left out in errors_omitted. The wait is rounded
// up to whole seconds. A nil problem gives "".
func (p *Problem) Render(opts ...RenderOption) string {
	if p == nil {
		return ""
	}
	r := renderer{maxBytes: defaultMaxBytes}
	for _, opt := range opts {
		if opt != nil {
			opt.applyRender(&r)
		}
	}
	return r.render(p)
}

func (r *renderer) render(p *Problem) string {
	out := p.filled()
	out.RetryAfter = time.Duration(roundUp(min(out.RetryAfter, maxWait), time.Second)) * time.Second
	if out.Status < 100 || out.Status > 999 {
		out.Status = 0
	}
	out = out.bounded(r.maxBytes).mapText(r.clean).filled() // cleaning may have emptied the title or the hint
	out.Type = cmp.Or(out.Type, blankType)
	if r.brief {
		return fit(r.abridged(out), r.maxBytes, func(p *Problem) string { return p.sentences(r.tool) })
	}
	if out.MayHaveRun {
		out.Hint = out.cautiousHint()
	}
	return fit(out, r.maxBytes, func(p *Problem) string { return string(p.encode()) })
}

// bounded returns a copy without the field errors and extensions that could
// never fit in limit bytes, so that no time goes into cleaning them.
func (p *Problem) bounded(limit int) *Problem {
	out := *p
	out.Extensions = map[string]any{}
	for name, value := range p.Extensions {
		if is[string](value) || len(marshal(value)) <= max(limit, redact.MaxText) {
			out.Extensions[name] = value
		}
	}
	if most := limit / len(`{"detail":""}`); len(p.Errors) > most {
		omitted := len(p.Errors) - most + int(number(p.Extensions[omittedName]))
		out.Errors = p.Errors[:most]
		out.Extensions[omittedName] = json.Number(strconv.Itoa(omitted))
	}
	return &out
}

func (r *renderer) clean(text string) string {
	if text == "" {
		return ""
	}
	own := r.redactOwn(redact.Bound(text))
	cleaned := redact.Clean(own)
	if cleaned != own {
		return r.redactOwn(cleaned) // a tag or an entity may have hidden a secret
	}
	return cleaned
}

func (r *renderer) redactOwn(text string) string {
	for _, redactor := range r.redactors {
		text = redactor(text)
	}
	return text
}

// fit encodes as much of p as limit allows.
func fit(p *Problem, limit int, encode func(*Problem) string) string {
	if whole := encode(p); len(whole) <= limit {
		return whole
	}
	bare := *p
	bare.Extensions = map[string]any{}
	if count, ok := p.Extensions[omittedName]; ok && number(count) < 1e9 && len(marshal(count)) < 10 {
		bare.Extensions[omittedName] = count
	}
	if len(encode(&bare)) <= limit {
		names := smallestFirst(p.Extensions)
		with := func(n int) string {
			some := bare
			some.Extensions = maps.Clone(bare.Extensions)
			for _, name := range names[:n] {
				some.Extensions[name] = p.Extensions[name]
			}
			return encode(&some)
		}
		return with(sort.Search(len(names), func(n int) bool { return len(with(n+1)) > limit }))
	}
	// The largest share that fits is found by bisection; share 0 always does.
	best := encode(shrink(&bare, 0))
	for low, high := 1, limit; low <= high; {
		share := (low + high) / 2
		if text := encode(shrink(&bare, share)); len(text) <= limit {
			best = text
			low = share + 1
		} else {
			high = share - 1
		}
	}
	return best
}

// smallestFirst lists the members' names by the room that each takes.
func smallestFirst(members map[string]any) []string {
	sizes := make(map[string]int, len(members))
	for name, value := range members {
		sizes[name] = len(marshal(name)) + len(marshal(value))
	}
	bySize := func(a, b string) int { return cmp.Or(cmp.Compare(sizes[a], sizes[b]), cmp.Compare(a, b)) }
	return slices.SortedFunc(maps.Keys(sizes), bySize)
}

// shrink gives the detail, the hint and the field errors about share bytes
// each, and the lesser members a part of that.
func shrink(p *Problem, share int) *Problem {
	out := *p
	if len(out.Type) > share/3 {
		out.Type = "" // a cut URI would name something else
	}
	if len(out.Instance) > share/3 {
		out.Instance = ""
	}
	out.Detail = clip(p.Detail, share)
	out.Title = clip(p.Title, share/3)
	out.Hint = clip(p.Hint, share)
	// Where little is left of a text, the default says more.
	if out.Title != p.Title && share/3 < 24 {
		out.Title = kinds[p.Category].title
	}
	if out.Hint != p.Hint && share < len(hintCheck)+len("…") {
		out.Hint = p.shortestHint()
	}
	out.Errors = nil
	for room := share; len(out.Errors) < len(p.Errors); {
		field := shrinkField(p.Errors[len(out.Errors)], share)
		size := len(marshal(field))
		if size > room && (len(out.Errors) > 0 || share < 40) {
			break
		}
		out.Errors = append(out.Errors, field)
		room -= size
	}
	if omitted := len(p.Errors) - len(out.Errors); omitted > 0 {
		omitted += int(number(p.Extensions[omittedName]))
		out.Extensions = map[string]any{omittedName: json.Number(strconv.Itoa(omitted))}
	}
	return &out
}

func (p *Problem) shortestHint() string {
	if p.MayHaveRun {
		return hintCheck
	}
	return strings.TrimSuffix(p.defaultHint(), hintTellOwner)
}

// shrinkField never cuts an allowed value, which the model would copy; it
// leaves values out and says so.
func shrinkField(field FieldError, share int) FieldError {
	out := FieldError{Pointer: clip(field.Pointer, max(share/4, 40)), Detail: clip(field.Detail, max(share/3, 40))}
	room := share / 2
	for _, value := range field.Allowed {
		room -= len(value) + len(`"",`)
		if room < 0 {
			out.Detail += fmt.Sprintf(" (%d of %d allowed values shown)", len(out.Allowed), len(field.Allowed))
			break
		}
		out.Allowed = append(out.Allowed, value)
	}
	return out
}

// clip keeps the end of a long text too, where a chain of errors names its cause.
func clip(text string, limit int) string {
	const leastForTail = 300
	if len(text) <= limit || limit < leastForTail {
		return quote.Clip(text, limit)
	}
	tail := strings.ToValidUTF8(text[len(text)-limit/4:], "")
	return quote.Clip(text, limit-len(tail)) + tail
}

// Redactor returns the redactors among the options as one function, or nil if there
// are none. A wrapped tool masks with it all that its reports and events hold.
func Redactor(opts ...RenderOption) func(string) string {
	var r renderer
	for _, opt := range opts {
		if opt != nil {
			opt.applyRender(&r)
		}
	}
	return redact.All(r.redactors...)
}
