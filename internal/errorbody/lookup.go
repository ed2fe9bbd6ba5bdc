package errorbody

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// An object is a body's members, whether it was JSON, XML, a form or Markdown.
// Their order says nothing, and they end up in a problem's Extensions.
type object = map[string]any

// Fold makes errorCode, error_code and Error-Code the same name.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// sameName is Fold(name) == folded, for ASCII and without the allocation.
func sameName(name, folded string) bool {
	n := 0
	for i := range len(name) {
		switch c := name[i]; {
		case strings.IndexByte("_-.@$", c) >= 0:
		case n < len(folded) && c|0x20 == folded[n]:
			n++
		default:
			return false
		}
	}
	return n == len(folded)
}

// at follows a path of folded names, separated by dots. It is nil if nothing is there.
func at(value any, path string) any {
	for step := range strings.SplitSeq(path, ".") {
		members, _ := value.(object)
		value = members[step]
		if value != nil {
			continue
		}
		found := ""
		for name, member := range members {
			first := value == nil || name < found // so that the map's order does not decide
			if first && member != nil && sameName(name, step) {
				found, value = name, member
			}
		}
	}
	return value
}

func firstAt(value any, paths []string) any {
	for _, path := range paths {
		if found := at(value, path); found != nil {
			return found
		}
	}
	return nil
}

// textAt is the first string at one of the paths.
func textAt(value any, paths ...string) string {
	for _, path := range paths {
		if text, _ := at(value, path).(string); strings.TrimSpace(text) != "" {
			return strings.TrimSpace(text)
		}
	}
	return ""
}

// spelling is a string or a number as text, and "" for any other value.
func spelling(value any) string {
	switch value := value.(type) {
	case string:
		return strings.TrimSpace(value)
	case json.Number:
		return value.String()
	}
	return ""
}

// firstEntries is the start of a list. A single value counts as a list of one.
func firstEntries(value any) []any {
	if list, ok := value.([]any); ok || value == nil {
		return list[:min(len(list), maxEntries)]
	}
	return []any{value}
}

func sortedNames(members object) []string { return slices.Sorted(maps.Keys(members)) }

// Set holds the folded words of a list that white space separates.
func Set(words string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		members[Fold(word)] = true
	}
	return members
}
