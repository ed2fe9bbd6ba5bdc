package format

import (
	"cmp"
	"crypto/rand"
	"slices"

	"github.com/redraft-go/redraft/internal/wire"
)

// WithCalls puts calls in the place of the reply's Calls, and makes them its reason
// to stop. Each keeps what else the provider said of the call that it replaces.
func (r *Response) WithCalls(calls []Call) *Response {
	if slices.Equal(calls, r.Calls) && r.End == (wire.Dropped{}) {
		return r
	}
	return r.withBody(r.request.Format.withCalls(r.body, r.request, calls))
}

// A callList is how one API keeps calls in a list, perhaps among other items.
type callList struct {
	// read reports whether the item is a call to a function.
	read func(item *value) (Call, bool)
	// write returns the item for a call. old is the one that it replaces, or nil.
	write func(old *value, call Call) *value
	// signature names a member that must stay on the first call, whichever that becomes.
	signature string
	// keep returns what langchaingo's client loses of a call, and restore puts that
	// back into one that the client sends. Both are nil if it loses nothing.
	keep    func(item *value) wire.TurnCall
	restore func(item *value, kept wire.TurnCall) *value
}

// all returns the calls among the items.
func (l callList) all(items []*value) []Call {
	var calls []Call
	for _, item := range items {
		if call, ok := l.read(item); ok {
			calls = append(calls, call)
		}
	}
	return calls
}

// replace writes the calls over those of the items that the request checks.
func (l callList) replace(items []*value, r *Request, calls []Call) []*value {
	var places []int
	var olds []*value
	for i, item := range items {
		if call, ok := l.read(item); ok && r.checks(call.Name) {
			places, olds = append(places, i), append(olds, item)
		}
	}
	written := make([]*value, len(calls))
	for i, old := range l.match(olds, calls) {
		written[i] = l.write(old, calls[i])
	}
	if l.signature != "" && len(olds) > 0 && len(written) > 0 {
		written[0] = with(written[0], olds[0].Get(l.signature))
	}

	result := slices.Clone(items)
	for i, place := range places {
		result[place] = nil
		if i < len(written) {
			result[place] = written[i]
		}
	}
	result = append(result, written[min(len(places), len(written)):]...)
	return slices.DeleteFunc(result, func(item *value) bool { return item == nil })
}

// match returns the item that each call replaces: the next with its ID, or if
// the items have none, the one at its position.
func (l callList) match(olds []*value, calls []Call) []*value {
	byID := map[string][]*value{}
	for _, old := range olds {
		call, _ := l.read(old)
		byID[call.ID] = append(byID[call.ID], old)
	}
	matched := make([]*value, len(calls))
	for i, call := range calls {
		id := call.ID
		if len(byID[id]) == 0 {
			id = ""
		}
		if waiting := byID[id]; len(waiting) > 0 {
			matched[i], byID[id] = waiting[0], waiting[1:]
		}
	}
	return matched
}

// idOr gives a call an ID if it has none, for the APIs that require one.
func idOr(call Call, prefix string) string { return cmp.Or(call.ID, prefix+rand.Text()) }

// optionalID is the member for the APIs in which a call may have no ID.
func optionalID(call Call) *value {
	if call.ID == "" {
		return nil
	}
	return textMember("id", call.ID)
}

// argumentsOf reads arguments that come as JSON in a string, or as the value itself.
func argumentsOf(v *value) string {
	switch {
	case !isSet(v):
		return "{}"
	case isString(v):
		return v.Text
	}
	return encode(v)
}

// argumentsValue is for the APIs that give arguments as a value.
func argumentsValue(call Call) *value { return cmp.Or(parse(cmp.Or(call.Arguments, "{}")), object()) }

// replaceText puts the text into the last of the items that hold some, and drops the
// others. write gets nil if there is none.
func replaceText(items []*value, holdsText func(*value) bool, write func(old *value) *value) []*value {
	for last, item := range slices.Backward(items) {
		if holdsText(item) {
			before := slices.DeleteFunc(slices.Clone(items[:last]), holdsText)
			return slices.Concat(before, []*value{write(item)}, items[last+1:])
		}
	}
	return append(slices.Clip(items), write(nil))
}
