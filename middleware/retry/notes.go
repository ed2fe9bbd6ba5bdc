package retry

import (
	"encoding/json"
	"maps"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/internal/redact"
)

// watching is what the options of a wrapper or a run ask of its calls' reports and events.
type watching struct {
	observers observers
	labels    map[string]string // never changed in place
	request   bool
}

// WithLabel puts a label of your own, such as a document's id, in the report of
// a call, or of every call in a run. Labels add up, and for one key the nearest
// wins: a wrapper's over its run's, and a run's over its parent's.
//
// They are saved, logged and put on spans as they are, so keep secrets out of them.
func WithLabel(key, value string) ObserverOption {
	return option.Set(func(w *watching) { w.labels = merged(w.labels, map[string]string{key: value}) })
}

// WithRequestInReport fills Report.Request, for a call or for every call in a run.
func WithRequestInReport() ObserverOption {
	return option.Set(func(w *watching) { w.request = true })
}

// merged returns the labels of both, with nearer winning. It may be one of them.
func merged(farther, nearer map[string]string) map[string]string {
	if len(nearer) == 0 {
		return farther
	}
	all := map[string]string{}
	maps.Copy(all, farther)
	maps.Copy(all, nearer)
	return all
}

// note writes the caller's notes into the report. They win over those of a resumed one.
func (c *call) note(all watching, request func() any) {
	for run := c.run; run != nil; run = run.parent {
		all.labels = merged(run.watching.labels, all.labels)
		all.request = all.request || run.watching.request
	}
	c.report.Labels = merged(c.report.Labels, all.labels)
	if all.request && request != nil {
		c.report.Request = maskedJSON(request())
	}
}

// maskedJSON encodes a request with its credentials masked. For one that has no
// JSON form it gives a string that says why, since a report must not fail its call.
func maskedJSON(request any) json.RawMessage {
	encoded, err := json.Marshal(request)
	if err != nil {
		return notSaved(err.Error())
	}
	parsed := jsontree.Whole(string(encoded), jsontree.Strict)
	if parsed.Value == nil {
		return notSaved("the request is nested too deeply")
	}
	return json.RawMessage(masked(parsed.Value, redact.Text).JSON())
}

func notSaved(reason string) json.RawMessage {
	return json.RawMessage(jsontree.NewString("not saved: " + redact.Clean(reason)).JSON())
}

// masked goes string by string, because a mask in the JSON text could break its syntax.
func masked(v *jsontree.Value, redactor func(string) string) *jsontree.Value {
	switch {
	case v.IsContainer():
		return v.Map(func(_ int, item *jsontree.Value) *jsontree.Value { return masked(item, redactor) })
	case v.Kind != jsontree.String:
		return v
	case v.Text != "" && redact.Member(v.Key, v.Text):
		return jsontree.NewString(redact.Mask).WithKey(v.Key)
	}
	return jsontree.NewString(redactor(v.Text)).WithKey(v.Key)
}
