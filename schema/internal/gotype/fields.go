// Package gotype derives a schema from a Go type and fills a Go value from
// JSON, both by the rules of encoding/json.
package gotype

import (
	"reflect"
	"slices"
	"strings"
	"unicode"
)

// A field is a struct field that encoding/json reads, perhaps a promoted one.
type field struct {
	reflect.StructField
	name   string
	tagged bool
	// optional means that marshalling can leave it out.
	optional bool
	// quoted is the option "string".
	quoted bool
	// unreachable means that it lies behind an unexported embedded pointer.
	unreachable bool
	// hidden is the tag jsonschema:"-", on it or on a struct that it is promoted from.
	hidden bool
	// outerTags are those of the embedded structs that it is promoted from.
	outerTags []reflect.StructTag
}

// fieldsOf lists a struct's fields in order of declaration. Of several with
// one name the shallowest wins, then the only tagged one, else none.
func fieldsOf(t reflect.Type) []field {
	var fields []field
	taken := map[string]bool{}
	visited := map[reflect.Type]bool{}
	for level := []field{{StructField: reflect.StructField{Type: t}}}; len(level) > 0; {
		var found, next []field
		times := map[reflect.Type]int{}
		for _, outer := range level {
			// A second copy of a struct makes its fields ambiguous; more add nothing.
			times[outer.Type]++
			if !visited[outer.Type] && times[outer.Type] <= 2 {
				own, embedded := declaredFields(outer)
				found = append(found, own...)
				if times[outer.Type] == 1 {
					next = append(next, embedded...)
				}
			}
		}
		for _, outer := range level {
			visited[outer.Type] = true
		}
		rivals := map[string][]field{}
		for _, f := range found {
			rivals[f.name] = append(rivals[f.name], f)
		}
		for name, same := range rivals {
			if len(same) > 1 {
				same = slices.DeleteFunc(same, func(f field) bool { return !f.tagged })
			}
			if !taken[name] && len(same) == 1 {
				fields = append(fields, same[0])
			}
			taken[name] = true
		}
		level = next
	}
	slices.SortFunc(fields, func(a, b field) int { return slices.Compare(a.Index, b.Index) })
	return fields
}

// declaredFields splits the fields of outer's struct into its own and the embedded structs.
func declaredFields(outer field) (own, embedded []field) {
	for i := range outer.Type.NumField() {
		f := field{StructField: outer.Type.Field(i), optional: outer.optional, unreachable: outer.unreachable, outerTags: outer.outerTags}
		target, pointer := f.Type, f.Type.Kind() == reflect.Pointer && f.Type.Name() == ""
		if pointer {
			target = target.Elem()
		}
		embeds := f.Anonymous && target.Kind() == reflect.Struct
		tag := f.Tag.Get("json")
		isPrivate := !f.IsExported() && !embeds
		if tag == "-" || isPrivate {
			continue
		}
		options := strings.Split(tag, ",")
		f.Index = append(slices.Clone(outer.Index), i)
		f.unreachable = f.unreachable || pointer && !f.IsExported()
		f.hidden = outer.hidden || f.Tag.Get("jsonschema") == "-"
		f.name, f.tagged = options[0], isValidName(options[0])
		if embeds && !f.tagged {
			f.Type, f.optional = target, f.optional || pointer
			f.outerTags = append(slices.Clone(f.outerTags), f.Tag)
			embedded = append(embedded, f)
			continue
		}
		if !f.tagged {
			f.name = f.Name
		}
		options = options[1:]
		f.optional = f.optional || slices.Contains(options, "omitempty") || slices.Contains(options, "omitzero")
		f.quoted = slices.Contains(options, "string") && isScalar(target.Kind())
		own = append(own, f)
	}
	return own, embedded
}

func isValidName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return !strings.ContainsRune("!#$%&()*+-./:;<=>?@[]^_{|}~ ", r) && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}

func isSigned(k reflect.Kind) bool   { return reflect.Int <= k && k <= reflect.Int64 }
func isUnsigned(k reflect.Kind) bool { return reflect.Uint <= k && k <= reflect.Uintptr }
func isInteger(k reflect.Kind) bool  { return isSigned(k) || isUnsigned(k) }
func isFloat(k reflect.Kind) bool    { return k == reflect.Float32 || k == reflect.Float64 }

func isScalar(k reflect.Kind) bool {
	return k == reflect.Bool || k == reflect.String || isInteger(k) || isFloat(k)
}
