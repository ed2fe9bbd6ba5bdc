package format

import (
	"slices"
	"strconv"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// ForAll makes the response stand for all those of one call, itself among them. It
// reports their summed usage, and echoes the request and its files as the first of them did.
func (r *Response) ForAll(all []*Response) *Response {
	if len(all) < 2 {
		return r
	}
	body := r.body
	for _, key := range r.request.Format.usage {
		var total *value
		for _, other := range all {
			total = sum(total, other.body.Get(key))
		}
		body = with(body, member(key, total))
	}
	for _, key := range r.request.Format.echoed {
		body = with(body, all[0].body.Get(key))
	}
	if message := firstMessage(body); isObject(message) {
		body = replaced(body, message, withParsedFiles(message, parsedFiles(firstMessage(all[0].body))))
	}
	return r.withBody(body)
}

// sum adds the numbers in two values, at any depth, so that it needs to know none
// of the counts that a provider gives. Of anything else it keeps the first.
func sum(a, b *value) *value {
	switch {
	case !isSet(a) && b != nil:
		return b
	case !isSet(b) || a.Kind != b.Kind:
		return a
	case a.Kind == jsontree.Number:
		return sumNumbers(a.Text, b.Text)
	case a.Kind == jsontree.Object:
		for _, count := range b.Items {
			a = a.With(count.Key, sum(a.Get(count.Key), count))
		}
	case a.Kind == jsontree.Array:
		return sumLists(a.Items, b.Items)
	}
	return a
}

func sumNumbers(a, b string) *value {
	// A float holds any count of tokens or nanoseconds exactly, and a cost as well as it came.
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	const exact = 1 << 53
	if errX != nil || errY != nil || max(x, y, -x, -y) > exact {
		return jsontree.NewNumber(a)
	}
	return jsontree.NewNumber(strconv.FormatFloat(x+y, 'f', -1, 64))
}

// sumLists adds Gemini's counts for each modality, and joins any other lists.
func sumLists(a, b []*value) *value {
	all := slices.Clone(a)
	for _, item := range b {
		modality := textOf(item, "modality")
		at := slices.IndexFunc(a, func(other *value) bool { return textOf(other, "modality") == modality })
		if modality == "" || at < 0 {
			all = append(all, item)
		} else {
			all[at] = sum(all[at], item)
		}
	}
	return array(all...)
}

// WithUsage has a stream report its tokens, which that of Chat Completions does only if asked.
// Its caller gets them in the last chunk of the reply, and not in one without choices.
func (r *Request) WithUsage() *Request {
	if r.Format.API != Chat || !r.Stream || r.Signed || r.body.At("/stream_options/include_usage").IsTrue() {
		return r
	}
	options := with(r.body.Get("stream_options"), member("include_usage", jsontree.NewBool(true)))
	asking := r.withBody(with(r.body, member("stream_options", options)))
	asking.addedUsage = true
	return asking
}
