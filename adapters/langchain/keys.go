package langchain

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/redraft-go/redraft/internal/chat"
)

// The keys that langchaingo's agents use unless told otherwise.
const (
	defaultInputKey  = "input"
	defaultOutputKey = "output"
)

// inputKey returns the input that takes the feedback. An agent's usual input
// needs no naming, whatever else its prompt takes.
func inputKey(chosen string, keys []string, ofAgent bool) (string, error) {
	if chosen == "" && ofAgent && (len(keys) == 0 || slices.Contains(keys, defaultInputKey)) {
		return defaultInputKey, nil
	}
	return soleKey(chosen, keys, "input takes the feedback", "WithInputKey")
}

func outputKey(chosen string, keys []string) (string, error) {
	return soleKey(chosen, keys, "output is checked", "WithOutputKey")
}

func soleKey(chosen string, keys []string, question, optionName string) (string, error) {
	keys = slices.Compact(slices.Sorted(slices.Values(keys)))
	switch {
	case chosen != "" && len(keys) > 0 && !slices.Contains(keys, chosen):
		return "", fmt.Errorf("redraft: langchain.%s(%q) names none of %q", optionName, chosen, keys)
	case chosen != "":
		return chosen, nil
	case len(keys) == 1:
		return keys[0], nil
	}
	return "", fmt.Errorf("redraft: it is unclear which %s, of %q: name it with langchain.%s", question, keys, optionName)
}

// checkedText returns the output under key, which must be text.
func checkedText(outputs map[string]any, key string) (string, error) {
	text, ok := outputs[key].(string)
	if !ok {
		return "", fmt.Errorf("redraft: output %q is %T, and only a string can be checked: "+
			"remove the output parser, or name another output with langchain.WithOutputKey", key, outputs[key])
	}
	return text, nil
}

// encodeInput writes a list as an input for the tool agent, since an executor takes only strings.
func encodeInput[Item reask | chat.Said](items []Item) string {
	encoded, _ := json.Marshal(items) // strings and numbers always encode
	return string(encoded)
}

// decodeInput reads what encodeInput wrote.
func decodeInput[Item reask | chat.Said](input string) []Item {
	var items []Item
	_ = json.Unmarshal([]byte(input), &items) // without the input there are none
	return items
}
