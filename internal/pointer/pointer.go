// Package pointer spells JSON Pointers, and generalises them so that failures can be counted and logged.
package pointer

import (
	"strings"
)

// Escape writes a key as one step of a pointer.
func Escape(key string) string {
	return strings.ReplaceAll(strings.ReplaceAll(key, "~", "~0"), "/", "~1")
}

// Unescape returns the key that a step stands for.
func Unescape(step string) string {
	return strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")
}

// Fold replaces each array index with a star: /lines/3/qty becomes /lines/*/qty.
func Fold(path string) string {
	return Star(path, isIndex)
}

// Star replaces with a star each step of the path that hide picks.
func Star(path string, hide func(segment string) bool) string {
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
