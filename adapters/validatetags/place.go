package validatetags

import (
	"cmp"
	"encoding"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// A place is a part of the Go value, with where it stands in the JSON.
type place struct {
	value reflect.Value
	path  string
	// key is set for an entry of a map.
	key reflect.Value
	// owner is the struct whose field this is, or is an item of.
	owner *place
	// isHidden means that the model is not shown the part.
	isHidden bool
}

// locate follows the validator's name for a part, such as Lines[2].Tags[a.b],
// through the value. The name alone cannot be split, since a key may hold any
// character. If the way is lost, as for a name that a struct's rule made up, the
// place is the last one reached.
func locate(root reflect.Value, path, name string) place {
	at, _ := place{value: root, path: path}.follow(name)
	return at
}

func (p place) follow(name string) (at place, found bool) {
	name = strings.TrimPrefix(name, ".")
	switch value := concrete(p.value); {
	case name == "":
		return p, true
	case value.Kind() == reflect.Struct:
		end := strings.IndexAny(name+".", ".[")
		if field, ok := p.field(value, name[:end]); ok {
			return field.follow(name[end:])
		}
	case value.Kind() == reflect.Map:
		return p.followKey(value, name)
	case value.Kind() == reflect.Slice || value.Kind() == reflect.Array:
		digits, rest, _ := strings.Cut(strings.TrimPrefix(name, "["), "]")
		if i, err := strconv.Atoi(digits); err == nil && i >= 0 && i < value.Len() {
			return p.step(value.Index(i), digits).follow(rest)
		}
	}
	return p, false
}

func (p place) step(value reflect.Value, name string) place {
	return place{value: value, path: p.path + "/" + jsontree.EscapeKey(name), owner: p.owner, isHidden: p.isHidden}
}

// field finds a field by its name in Go, or else in JSON.
func (p place) field(value reflect.Value, name string) (place, bool) {
	f, ok := value.Type().FieldByName(name)
	for i := 0; i < value.NumField() && !ok; i++ {
		f = value.Type().Field(i)
		ok = name != "" && jsonName(f) == name
	}
	if !ok {
		return p, false
	}
	inner, _ := value.FieldByIndexErr(f.Index) // Behind a nil pointer there is still a path.
	at := p.step(inner, cmp.Or(jsonName(f), f.Name))
	at.owner = &p
	isEmbedded := f.Anonymous && indirect(f.Type).Kind() == reflect.Struct
	if isEmbedded && jsonName(f) == "" {
		at.path = p.path
	}
	isLeftOut := f.Tag.Get("json") == "-" || f.Tag.Get("jsonschema") == "-" || !f.IsExported() && !isEmbedded
	at.isHidden = p.isHidden || isLeftOut
	return at, true
}

func jsonName(f reflect.StructField) string {
	name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
	return name
}

// followKey tries each key that the name may start with: "a" and "a][b" both start [a][b].
func (p place) followKey(entries reflect.Value, name string) (place, bool) {
	for entry := entries.MapRange(); entry.Next(); {
		rest, ok := strings.CutPrefix(name, fmt.Sprintf("[%v]", entry.Key()))
		if !ok {
			continue
		}
		next := p.step(entry.Value(), keyText(entry.Key()))
		next.key = entry.Key()
		if at, found := next.follow(rest); found {
			return at, true
		}
	}
	return p, false
}

// keyText writes a map's key as encoding/json does.
func keyText(key reflect.Value) string {
	if key.Kind() == reflect.String {
		return key.String()
	}
	if marshaler, ok := key.Interface().(encoding.TextMarshaler); ok {
		text, _ := marshaler.MarshalText() // It was read from text.
		return string(text)
	}
	if key.CanInt() {
		return strconv.FormatInt(key.Int(), 10)
	}
	if key.CanUint() {
		return strconv.FormatUint(key.Uint(), 10)
	}
	return fmt.Sprint(key)
}
