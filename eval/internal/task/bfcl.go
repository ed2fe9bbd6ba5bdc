package task

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

type bfclQuestion struct {
	ID       string
	Question [][]struct{ Content string }
	Function []struct {
		Name, Description string
		Parameters        json.RawMessage
	}
}

type bfclAnswer struct {
	ID          string
	GroundTruth []map[string]map[string]any `json:"ground_truth"`
}

func loadBFCL(publicData string, lastDigits []int) ([]*Task, error) {
	if publicData == "" {
		return nil, errors.New("set REDRAFT_PUBLIC_DATA to a folder that holds bfcl/questions.jsonl and bfcl/answers.jsonl (see docs/evaluation.md)")
	}
	questions, err := readLines[bfclQuestion](filepath.Join(publicData, "bfcl", "questions.jsonl"))
	if err != nil {
		return nil, err
	}
	answers, err := readLines[bfclAnswer](filepath.Join(publicData, "bfcl", "answers.jsonl"))
	if err != nil {
		return nil, err
	}
	if len(questions) != len(answers) {
		return nil, fmt.Errorf("BFCL has %d questions and %d answers", len(questions), len(answers))
	}
	var tasks []*Task
	for i, q := range questions {
		if !slices.Contains(lastDigits, i%10) {
			continue
		}
		t, err := bfclTask(q, answers[i])
		if err != nil {
			return nil, fmt.Errorf("BFCL task %s: %w", q.ID, err)
		}
		tasks = append(tasks, t)
	}
	return tasks, nil
}

func readLines[T any](path string) ([]T, error) {
	lines, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var values []T
	decoder := json.NewDecoder(bytes.NewReader(lines))
	decoder.UseNumber()
	for decoder.More() {
		var v T
		if err := decoder.Decode(&v); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		values = append(values, v)
	}
	return values, nil
}

func bfclTask(q bfclQuestion, a bfclAnswer) (*Task, error) {
	if q.ID != a.ID || len(q.Function) != 1 || len(q.Question) != 1 || len(q.Question[0]) != 1 || len(a.GroundTruth) != 1 {
		return nil, errors.New("it is not one question with one function and its answer")
	}
	function := q.Function[0]
	document, err := bfclSchema(function.Parameters)
	if err != nil {
		return nil, err
	}
	expected, err := json.Marshal(bfclExpected(a.GroundTruth[0][function.Name]))
	if err != nil {
		return nil, err
	}
	t := &Task{
		ID:   q.ID,
		Kind: KindBFCL,
		Prompt: fmt.Sprintf("Function: %s\nPurpose: %s\n\nGive this function's arguments for the request: %s",
			function.Name, function.Description, q.Question[0][0].Content),
		// BFCL counts an undeclared argument as wrong, so the schema forbids it.
		Schema:   append(document[:len(document)-1], `,"additionalProperties":false}`...),
		Expected: expected,
	}
	return t, t.prepare()
}

// bfclSchema respells BFCL's types as JSON Schema's, and keeps the order of members.
func bfclSchema(raw json.RawMessage) (json.RawMessage, error) {
	return mapMembers(raw, func(key string, value json.RawMessage) (json.RawMessage, error) {
		switch key {
		case "optional":
			return nil, nil
		case "items":
			return bfclSchema(value)
		case "properties":
			return mapMembers(value, func(_ string, property json.RawMessage) (json.RawMessage, error) {
				return bfclSchema(property)
			})
		case "type":
			switch string(value) {
			case `"any"`:
				return nil, nil
			case `"dict"`:
				return json.RawMessage(`"object"`), nil
			case `"float"`:
				return json.RawMessage(`"number"`), nil
			case `"tuple"`:
				return json.RawMessage(`"array"`), nil
			}
		}
		return value, nil
	})
}

// mapMembers rewrites each member of an object, and drops those that become nil.
func mapMembers(object json.RawMessage, f func(string, json.RawMessage) (json.RawMessage, error)) (json.RawMessage, error) {
	decoder := json.NewDecoder(bytes.NewReader(object))
	if open, err := decoder.Token(); err != nil || open != json.Delim('{') {
		return nil, errors.New("a schema is not an object")
	}
	var members [][]byte
	for decoder.More() {
		token, err := decoder.Token()
		var value json.RawMessage
		if err = errors.Join(err, decoder.Decode(&value)); err != nil {
			return nil, err
		}
		key, _ := token.(string)
		value, err = f(key, value)
		if err != nil {
			return nil, err
		}
		if value != nil {
			name, _ := json.Marshal(key) // a string cannot fail
			members = append(members, fmt.Appendf(nil, "%s:%s", name, value))
		}
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(members, []byte(","))), nil
}

// bfclExpected converts accepted answers. There, each member of an object lists
// its accepted values, and "" among them means that it may be left out.
func bfclExpected(value any) any {
	switch value := value.(type) {
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = bfclExpected(item)
		}
		return items
	case map[string]any:
		members := map[string]any{}
		for key, accepted := range value {
			list, _ := accepted.([]any)
			optional := slices.ContainsFunc(list, func(v any) bool { return v == "" })
			members[key] = map[string]any{anyOfKey: bfclExpected(list), optionalKey: optional}
		}
		return members
	}
	return value
}
