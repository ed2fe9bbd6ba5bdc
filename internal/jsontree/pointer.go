package jsontree

import (
	"strings"
)

// EscapeKey writes a key as one step of a pointer.
func EscapeKey(key string) string {
	return strings.ReplaceAll(strings.ReplaceAll(key, "~", "~0"), "/", "~1")
}

// UnescapeKey returns the key that a step stands for.
func UnescapeKey(step string) string {
	return strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")
}

// StarIndexes replaces each array index with a star: /lines/3/qty becomes /lines/*/qty.
func StarIndexes(path string) string {
	return StarSteps(path, isIndex)
}

// StarSteps replaces with a star each step of the path that hide picks.
func StarSteps(path string, hide func(segment string) bool) string {
	segments := strings.Split(path, "/")
	for i := 1; i < len(segments); i++ {
		if hide(segments[i]) {
			segments[i] = "*"
		}
	}
	return strings.Join(segments, "/")
}

func isIndex(segment string) bool {
	return segment != "" && strings.Trim(segment, "0123456789") == ""
}
