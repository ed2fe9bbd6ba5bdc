// Package validatetags has a schema check the validate:"…" tags of
// github.com/go-playground/validator.
package validatetags

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/go-playground/validator/v10"

	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/internal/text/quote"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

// maxFailures is as many as a verdict keeps of one kind.
const maxFailures = 100

// Option makes a schema check each decoded value by its validate tags, and tell
// the model of them beforehand. v holds the app's own rules and types; nil stands
// for validator.New().
//
//	s := schema.MustFor[User](validatetags.Option(nil))
//	user, err := middleware.Generate[User](ctx, llm, prompt, middleware.WithSchema(s))
//
// The tags mean what they mean to v.Struct, so the items of a slice or a map in a
// field need dive. A failure's Criterion is the tag, and its Path a JSON Pointer.
// A field that the model cannot see, such as one with json:"-", is not held against
// it. A tag that v cannot apply is a broken check.
//
// As in that library, required refuses 0 and false, and a decimal needs RegisterCustomTypeFunc.
func Option(v *validator.Validate) schema.Option {
	if v == nil {
		v = validator.New()
	}
	return option.Set(func(t *compiled.Tags) { *t = tags{v} })
}

// tags implements compiled.Tags.
type tags struct{ validate *validator.Validate }

// Describe words the rules that look at the field alone.
func (tags) Describe(field reflect.StructField) string {
	var notes []string
	t, prefix := field.Type, ""
	rules := strings.Split(field.Tag.Get("validate"), ",")
	for i := 0; i < len(rules); i++ {
		t = indirect(t)
		switch name, param, _ := strings.Cut(rules[i], "="); {
		case name == "dive" && !hasItems(t):
			return ""
		case name == "dive":
			t, prefix = t.Elem(), "each: "
		case name == "keys":
			i += max(slices.Index(rules[i:], "endkeys"), 0)
		case name == "required":
			if prefix == "" && offersNull(field) { // Elsewhere the outline already asks for a value.
				notes = append(notes, "required, never null")
			}
		case strings.Contains(rules[i], "|"):
			notes = appendNote(notes, prefix, alternatives(rules[i], t))
		default:
			notes = appendNote(notes, prefix, words(name, unescape(param), t))
		}
	}
	return strings.Join(notes, "; ")
}

// offersNull reports whether the outline lets the model write null for a field.
func offersNull(field reflect.StructField) bool {
	_, options, _ := strings.Cut(field.Tag.Get("json"), ",")
	kind := field.Type.Kind()
	return kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map || strings.Contains(options, "omit")
}

func appendNote(notes []string, prefix, note string) []string {
	if note == "" {
		return notes
	}
	return append(notes, prefix+note)
}

// Check runs the validator on the value, or on each struct of a slice or a map.
func (t tags) Check(ctx context.Context, value reflect.Value, isPartial bool) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = validators.Broken(fmt.Errorf("a validate tag cannot be applied: %v", r))
		}
	}()
	c := check{tags: t, isPartial: isPartial}
	c.structsIn(ctx, value, "")
	return errors.Join(c.failures...)
}

type check struct {
	tags
	isPartial bool
	failures  []error
}

func (c *check) structsIn(ctx context.Context, value reflect.Value, path string) {
	if len(c.failures) >= maxFailures {
		return
	}
	value = concrete(value)
	switch value.Kind() {
	case reflect.Struct:
		c.run(ctx, value, path)
	case reflect.Slice, reflect.Array:
		for i := range value.Len() {
			c.structsIn(ctx, value.Index(i), path+"/"+strconv.Itoa(i))
		}
	case reflect.Map:
		keys := value.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(keyText(a), keyText(b)) })
		for _, key := range keys {
			c.structsIn(ctx, value.MapIndex(key), path+"/"+jsontree.EscapeKey(keyText(key)))
		}
	}
}

func (c *check) run(ctx context.Context, root reflect.Value, path string) {
	receiver := root
	if root.CanAddr() {
		receiver = root.Addr()
	}
	// Its only other error is for a time, which has no tags to check.
	var failed validator.ValidationErrors
	if !errors.As(c.validate.StructCtx(ctx, receiver.Interface()), &failed) {
		return
	}
	var failures []*validators.Failure
	for _, e := range failed {
		if len(c.failures)+len(failures) >= maxFailures {
			break
		}
		at := locate(root, path, strings.TrimPrefix(e.StructNamespace(), root.Type().Name()+"."))
		f, standsAlone := failureOf(e, at)
		if !at.isHidden && (standsAlone || !c.isPartial) {
			failures = append(failures, f)
		}
	}
	// The validator walks a map in random order, and feedback must repeat.
	slices.SortStableFunc(failures, func(a, b *validators.Failure) int { return strings.Compare(a.Path, b.Path) })
	for _, f := range failures {
		c.failures = append(c.failures, f)
	}
}

// failureOf words an error, and reports whether it surely depends on that one value alone.
func failureOf(e validator.FieldError, at place) (f *validators.Failure, standsAlone bool) {
	f = &validators.Failure{Criterion: e.Tag(), Path: at.path}
	rule := e.ActualTag()
	switch {
	case strings.Contains(rule, "|"):
		f.Expected = alternatives(rule, e.Type())
	case rule == "oneof":
		for _, choice := range choices(e.Param()) {
			if e.Kind() == reflect.String {
				choice = quote.Value(choice)
			}
			f.Allowed = append(f.Allowed, choice)
		}
	default:
		f.Expected = words(rule, e.Param(), e.Type())
	}
	standsAlone = f.Expected != "" || f.Allowed != nil
	if !standsAlone {
		f.Expected, f.Related = relation(rule, e.Param(), at)
	}
	if f.Expected == "" && f.Allowed == nil {
		f.Expected = "a value that passes the rule " + quote.String(strings.TrimSuffix(e.Tag()+"="+e.Param(), "="))
	}
	if at.key.IsValid() && reflect.DeepEqual(at.key.Interface(), e.Value()) && !reflect.DeepEqual(at.value.Interface(), e.Value()) {
		// A key cannot be mended in place, so the failure is the map's.
		f.Path = at.path[:strings.LastIndexByte(at.path, '/')]
		f.Received, f.Hint = quote.Value(keyText(at.key)), "This is about a key."
	}
	return f, standsAlone
}

func hasItems(t reflect.Type) bool {
	return t.Kind() == reflect.Slice || t.Kind() == reflect.Array || t.Kind() == reflect.Map
}

func indirect(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
}

// concrete looks behind pointers and interfaces. It gives the zero Value for nil.
func concrete(v reflect.Value) reflect.Value {
	for v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	return v
}
