package spec

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/text/spell"
)

// The methods here read one value of the file each. They note a fault and
// return the zero value if it is of the wrong kind.

// mostFaults keeps the error of a file that is no spec at all short.
const mostFaults = 20

func (r *reader) fail(at *jsontree.Value, format string, args ...any) {
	r.note(r.doc.Errorf(at, format, args...))
}

func (r *reader) note(fault error) {
	if len(r.faults) < mostFaults {
		r.faults = append(r.faults, fault)
	}
}

// given returns an object's member, or nil if it is absent or left blank.
func given(object *jsontree.Value, key string) *jsontree.Value {
	if v := object.Get(key); v != nil && v.Kind != jsontree.Null {
		return v
	}
	return nil
}

func (r *reader) onlyKeys(object *jsontree.Value, keys ...string) {
	for _, member := range object.Items {
		if !slices.Contains(keys, member.Key) {
			r.fail(member, "unknown key %q%s", member.Key, spell.Suggest(member.Key, keys))
		}
	}
}

func (r *reader) mistyped(v *jsontree.Value, wanted string) {
	r.fail(v, "%s must be %s, not %s", cmp.Or(v.Key, "an item"), wanted, v.Brief())
}

// text also takes a number or a boolean, as which YAML reads some unquoted texts.
func (r *reader) text(v *jsontree.Value) string {
	switch {
	case v.IsContainer():
		r.fail(v, "%s must be text; if it starts with { or [, put it in single quotes", cmp.Or(v.Key, "an item"))
	case v.Kind == jsontree.Null || strings.TrimSpace(v.Text) == "":
		r.fail(v, "%s is empty", cmp.Or(v.Key, "an item"))
	default:
		return v.Text
	}
	return ""
}

// textAt returns "" for a key that is not given.
func (r *reader) textAt(object *jsontree.Value, key string) string {
	if v := given(object, key); v != nil {
		return r.text(v)
	}
	return ""
}

// items lets one value stand for a list of one.
func (r *reader) items(v *jsontree.Value) []*jsontree.Value {
	if v.Kind != jsontree.Array {
		return []*jsontree.Value{v}
	}
	if len(v.Items) == 0 {
		r.fail(v, "%s is empty", v.Key)
	}
	return v.Items
}

// texts wants a list, since "a, b" without brackets would pass for one text.
func (r *reader) texts(v *jsontree.Value) []string {
	if v.Kind != jsontree.Array {
		r.mistyped(v, "a list, as in [a, b]")
		return nil
	}
	var texts []string
	for _, item := range r.items(v) {
		texts = append(texts, r.text(item))
	}
	return texts
}

// textsByName reads an object of texts, which may be empty ones.
func (r *reader) textsByName(v *jsontree.Value) map[string]string {
	if v.Kind != jsontree.Object {
		r.mistyped(v, "names with their texts")
		return nil
	}
	texts := map[string]string{}
	for _, member := range v.Items {
		if member.IsContainer() || member.Kind == jsontree.Null {
			r.mistyped(member, "text")
		}
		texts[member.Key] = member.Text
	}
	return texts
}

func (r *reader) count(v *jsontree.Value) int {
	digits, _ := jsontree.Integer(v.Text)
	n, err := strconv.Atoi(digits)
	if v.Kind != jsontree.Number || err != nil || n < 0 {
		r.mistyped(v, "a whole number, 0 or more")
		return 0
	}
	return n
}

func (r *reader) flagAt(object *jsontree.Value, key string) bool {
	v := object.Get(key)
	if v != nil && v.Kind != jsontree.Bool {
		r.mistyped(v, "true or false")
	}
	return v.IsTrue()
}

// paths reads JSON Pointers that the schema has. The first slash may be left out.
func (r *reader) paths(v *jsontree.Value) []string {
	var paths []string
	for _, item := range r.items(v) {
		path := r.text(item)
		if path == "" {
			continue
		}
		if !strings.HasPrefix(path, "/") {
			path = "/" + path
		}
		_, err := r.output.Follow(path)
		// Without a schema any key may be meant, but one that looks like another notation is not.
		isMiswritten := strings.ContainsAny(path, ".[,") && (err != nil || !r.output.IsDescribed())
		switch {
		case isMiswritten:
			r.fail(item, "%s is no path into the output; write each as in /lines/*/amount, and several as a list", item.Brief())
		case err != nil:
			r.fail(item, "%w", err)
		}
		paths = append(paths, path)
	}
	return paths
}
