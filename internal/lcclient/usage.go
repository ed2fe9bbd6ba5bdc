package lcclient

import (
	"reflect"

	"github.com/redraft-go/redraft/middleware/retry"
)

const (
	// anthropicInputKey, unlike the other input keys, leaves cached tokens out.
	anthropicInputKey = "InputTokens"
	// mistralUsageKey holds a struct whose fields are named like OpenAI's keys.
	mistralUsageKey = "usage"
)

// usageField returns the count that a key of GenerationInfo stands for, or nil.
func usageField(u *retry.Usage, key string) *int {
	switch key {
	case "PromptTokens", anthropicInputKey, "input_tokens", "prompt_tokens":
		return &u.InputTokens
	case "CompletionTokens", "OutputTokens", "output_tokens", "completion_tokens":
		return &u.OutputTokens
	case "TotalTokens", "total_tokens":
		return &u.TotalTokens
	case "ReasoningTokens", "CompletionReasoningTokens", "ThinkingTokens":
		return &u.ReasoningTokens
	case "PromptCachedTokens", "CacheReadInputTokens", "CachedTokens":
		return &u.CacheReadTokens
	case "CacheCreationInputTokens":
		return &u.CacheWriteTokens
	}
	return nil
}

// usageOf reads one choice's GenerationInfo. Keys that name one count are
// aliases, and are not added up.
func usageOf(info map[string]any) retry.Usage {
	var u retry.Usage
	read := func(key string, v reflect.Value) {
		n := usageField(&u, key)
		switch {
		case n != nil && v.CanInt():
			*n = max(*n, int(v.Int()))
		case n != nil && v.CanFloat(): // a cache that stores JSON gives these
			*n = max(*n, int(v.Float()))
		}
	}
	for key, value := range info {
		read(key, reflect.ValueOf(value))
	}
	switch nested := reflect.ValueOf(info[mistralUsageKey]); nested.Kind() {
	case reflect.Struct:
		for i := range nested.NumField() {
			read(nested.Type().Field(i).Name, nested.Field(i))
		}
	case reflect.Map:
		counts, _ := info[mistralUsageKey].(map[string]any)
		for key, value := range counts {
			read(key, reflect.ValueOf(value))
		}
	}
	if _, ok := info[anthropicInputKey]; ok {
		u.InputTokens += u.CacheReadTokens + u.CacheWriteTokens
	}
	u.TotalTokens = max(u.TotalTokens, u.InputTokens+u.OutputTokens)
	return u
}

// writeUsage puts the counts under the keys that info already has, in their types.
func writeUsage(info map[string]any, u retry.Usage) {
	if _, ok := info[anthropicInputKey]; ok {
		u.InputTokens -= u.CacheReadTokens + u.CacheWriteTokens
	}
	for key, value := range info {
		old := reflect.ValueOf(value)
		n := usageField(&u, key)
		switch {
		case n != nil && (old.CanInt() || old.CanFloat()):
			info[key] = reflect.ValueOf(*n).Convert(old.Type()).Interface()
		case key == mistralUsageKey && old.Kind() == reflect.Struct:
			counts := reflect.New(old.Type()).Elem()
			counts.Set(old)
			for i := range counts.NumField() {
				n, field := usageField(&u, old.Type().Field(i).Name), counts.Field(i)
				if n != nil && field.CanInt() && field.CanSet() {
					field.SetInt(int64(*n))
				}
			}
			info[key] = counts.Interface()
		}
	}
}
