package format

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/wire"
)

// A listedCall is a call of a response, which a quirk may change.
type listedCall struct {
	Call
	// item is where it stands in the body. It is nil once another call has absorbed this one.
	item *value
}

// absorb makes one call of two. What only the other's item has, such as a signature, stays.
func (c *listedCall) absorb(other *listedCall) {
	c.item, other.item = with(other.item, c.item.Items...), nil
}

// overCalls makes a quirk of a change to the calls, whatever their format.
func overCalls(change func(*Response, []*listedCall)) func(*Response) *value {
	return func(r *Response) *value {
		f := r.request.Format
		list, given := f.calls(), f.itemsIn(r.body)
		var calls []*listedCall
		var places []int
		for i, item := range given {
			if call, ok := list.read(item); ok {
				calls, places = append(calls, &listedCall{call, item}), append(places, i)
			}
		}
		change(r, calls)
		items := slices.Clone(given)
		for i, call := range calls {
			if was, _ := list.read(call.item); call.item != nil && was != call.Call {
				call.item = list.write(call.item, call.Call)
			}
			items[places[i]] = call.item
		}
		if slices.Equal(items, given) {
			return nil
		}
		return f.withItems(r.body, slices.DeleteFunc(items, func(item *value) bool { return item == nil }))
	}
}

// itemsIn returns the list of a response that holds its calls.
func (l layout) itemsIn(body *value) []*value { return listOf(body.At(l.reply).Get(l.callItems)) }

func (l layout) withItems(body *value, items []*value) *value {
	turn := body.At(l.reply)
	if turn == nil {
		return nil
	}
	return replaced(body, turn, with(turn, member(l.callItems, array(items...))))
}

// isPlaceholder reports whether arguments are those that a server gives a call before it has the real ones.
func isPlaceholder(arguments string) bool { return arguments == "" || arguments == "{}" }

// joinNameless gives a call the nameless ones that follow it. While an earlier call
// has no arguments either, only an ID can show whose they are.
func joinNameless(r *Response, calls []*listedCall) {
	earlierWaits := false
	for i, call := range calls {
		if call.Name == "" {
			continue
		}
		pieces, end := []string{call.Arguments}, i+1
		for ; end < len(calls) && calls[end].Name == ""; end++ {
			id := calls[end].ID
			if id != "" && id != call.ID || id == "" && earlierWaits {
				break
			}
			pieces = append(pieces, calls[end].Arguments)
		}
		if arguments := r.request.joinArguments(call.Name, pieces); arguments != "" {
			call.Arguments = arguments
			for _, piece := range calls[i+1 : end] {
				call.absorb(piece)
			}
		}
		earlierWaits = earlierWaits || isPlaceholder(call.Arguments)
	}
}

// joinArguments joins pieces of one text, or objects that each have other parameters of the tool.
// It returns "" for anything else, such as a second call that has lost its name.
func (r *Request) joinArguments(tool string, pieces []string) string {
	if len(pieces) < 2 {
		return ""
	}
	if isPlaceholder(pieces[0]) {
		pieces = pieces[1:]
	}
	if text := strings.Join(pieces, ""); isObject(parse(text)) {
		return text
	}
	at := chat.FindTool(r.Tools, tool)
	if at < 0 {
		return ""
	}
	joined, declared := object(), parse(string(r.Tools[at].Parameters)).Get("properties")
	for _, piece := range pieces {
		some := jsontree.Unambiguous(piece)
		isStray := func(m *value) bool { return declared.Get(m.Key) == nil || joined.Get(m.Key) != nil }
		if !isObject(some) || slices.ContainsFunc(some.Items, isStray) {
			return ""
		}
		joined = with(joined, some.Items...)
	}
	return encode(joined)
}

// keepLastCopy reads arguments that are no JSON because their last object follows copies of itself or of its start.
func keepLastCopy(r *Response, calls []*listedCall) {
	for _, call := range calls {
		text := strings.TrimSpace(call.Arguments)
		start := lastObject(text)
		if start <= 0 || json.Valid([]byte(text)) {
			continue
		}
		head, last := text[:start], text[start:]
		before, final := jsontree.Unambiguous(head), jsontree.Unambiguous(last)
		// {"a":{"a":1} may lack a brace. Only a stream that has ended well could have sent its start twice.
		mayLackBrace := json.Valid([]byte(text+"}")) && (r.framing == whole || r.End != wire.Dropped{})
		switch {
		case final == nil || mayLackBrace:
		case isObject(before) && isPlaceholder(last):
			call.Arguments = head
		case isPlaceholder(head), before != nil && jsontree.Equal(before, final), isStartsOf(head, last):
			call.Arguments = last
		}
	}
}

// lastObject returns where the object that ends a text starts, or -1.
func lastObject(text string) int {
	depth, inString := 0, false
	for i := len(text) - 1; i >= 0; i-- {
		switch c := text[i]; {
		case c == '"':
			backslashes := i - len(strings.TrimRight(text[:i], `\`))
			inString = inString != (backslashes%2 == 0)
		case inString:
		case c == '}':
			depth++
		case c == '{' && depth == 1:
			return i
		case c == '{':
			depth--
		}
	}
	return -1
}

// isStartsOf reports whether head is made of starts of a text, one after another.
func isStartsOf(head, text string) bool {
	reach := 0 // every start of head up to this length is so made
	for i := 0; i <= reach && reach < len(head); i++ {
		n := 0
		for i+n < len(head) && n < len(text) && head[i+n] == text[n] {
			n++
		}
		reach = max(reach, i+n)
	}
	return reach == len(head)
}

// dropResent makes one call of those with one ID that say the same, are the halves of one object, or of which
// one has no arguments yet. Some servers give every call one ID, so calls that differ stay. So do equal ones with their own IDs.
func dropResent(_ *Response, calls []*listedCall) {
	latest := map[string]*listedCall{}
	var previous *listedCall
	for _, call := range calls {
		first := latest[call.ID]
		if call.ID == "" && previous != nil && previous.ID != "" { // only the first delta has the ID
			first = previous
		}
		switch isResent := first != nil && first.ID != "" && first.Name == call.Name; {
		case isResent && (isPlaceholder(first.Arguments) || strings.HasPrefix(call.Arguments, first.Arguments)):
			first.Arguments = call.Arguments
			first.absorb(call)
		case isResent && (isPlaceholder(call.Arguments) || chat.SameCall(first.Call, call.Call)):
			first.absorb(call)
		case isResent && parse(first.Arguments) == nil && isObject(parse(first.Arguments+call.Arguments)):
			first.Arguments += call.Arguments
			first.absorb(call)
		default:
			latest[call.ID], previous = call, call
		}
	}
}
