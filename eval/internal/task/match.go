package task

import (
	"encoding/json"
	"math/big"
	"slices"
	"strings"
)

// In an expected value, {"$anyOf": [...]} accepts any value of the list, and
// "$optional": true beside it lets the member be left out.
const (
	anyOfKey    = "$anyOf"
	optionalKey = "$optional"
)

// Correct reports whether an output is valid and says the right thing.
func (t *Task) Correct(output string) bool {
	if t.Check(output) != nil {
		return false
	}
	if t.Schema == nil {
		return !slices.ContainsFunc(t.Mentions, func(m string) bool { return !strings.Contains(fold(output), fold(m)) })
	}
	value, err := decode(output)
	if t.Kind == KindBFCL {
		return err == nil && matches(t.expected, value, foldAsBFCL)
	}
	return err == nil && matches(t.expected, value, fold)
}

func fold(s string) string { return strings.ToLower(strings.TrimSpace(s)) }

// foldAsBFCL ignores what BFCL's own checker ignores in a string.
func foldAsBFCL(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case strings.ContainsRune(" ,./-_*^", r):
			return -1
		case r == '\'':
			return '"'
		}
		return r
	}, strings.ToLower(s))
}

func matches(want, got any, fold func(string) string) bool {
	switch want := want.(type) {
	case map[string]any:
		if choices, ok := want[anyOfKey].([]any); ok {
			return slices.ContainsFunc(choices, func(choice any) bool { return matches(choice, got, fold) })
		}
		object, ok := got.(map[string]any)
		return ok && membersMatch(want, object, fold)
	case []any:
		items, ok := got.([]any)
		return ok && slices.EqualFunc(want, items, func(w, g any) bool { return matches(w, g, fold) })
	case string:
		s, ok := got.(string)
		return ok && fold(s) == fold(want)
	case json.Number:
		n, ok := got.(json.Number)
		return ok && sameNumber(want, n)
	}
	return want == got
}

func membersMatch(want, got map[string]any, fold func(string) string) bool {
	for key, member := range got {
		if w, ok := want[key]; !ok || !matches(w, member, fold) {
			return false
		}
	}
	for key, w := range want {
		choice, _ := w.(map[string]any)
		if _, ok := got[key]; !ok && choice[optionalKey] != true {
			return false
		}
	}
	return true
}

func sameNumber(a, b json.Number) bool {
	const bits = 256 // keeps 77 digits, so long integers stay distinct
	x, _, errA := big.ParseFloat(a.String(), 10, bits, big.ToNearestEven)
	y, _, errB := big.ParseFloat(b.String(), 10, bits, big.ToNearestEven)
	return errA == nil && errB == nil && x.Cmp(y) == 0
}
