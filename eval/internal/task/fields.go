package task

import (
	"strconv"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// Fields says of each field that a JSON output or the expected value has, by its path,
// whether it is right. One that both leave out is not counted. Items are paired by their index.
func (t *Task) Fields(output string) map[string]bool {
	value, err := decode(output)
	if err != nil || t.Schema == nil {
		return nil
	}
	right := map[string]bool{}
	var compare func(path string, want, got any)
	compare = func(path string, want, got any) {
		wantMembers, gotMembers := membersOf(want), membersOf(got)
		if choice, _ := want.(map[string]any); choice[anyOfKey] != nil || len(wantMembers)+len(gotMembers) == 0 {
			right[path] = matches(want, got, fold) || got == nil && choice[optionalKey] == true
			return
		}
		for _, members := range []map[string]any{wantMembers, gotMembers} {
			for step := range members {
				compare(path+step, wantMembers[step], gotMembers[step])
			}
		}
	}
	compare("", t.expected, value)
	return right
}

// membersOf returns what an object or a list holds, by the step of a path that leads to it.
func membersOf(value any) map[string]any {
	members := map[string]any{}
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			members[jsontree.Segment(key)] = member
		}
	case []any:
		for i, item := range value {
			members["/"+strconv.Itoa(i)] = item
		}
	}
	return members
}

// Answer returns a correct output for a form: its fields in the schema's order, each with its first accepted value or null.
func (t *Task) Answer() string {
	expected, answer := jsontree.Unambiguous(string(t.Expected)), jsontree.NewObject()
	for _, property := range jsontree.Unambiguous(string(t.Schema)).Get("properties").Items {
		value := expected.Get(property.Key)
		if choices := value.Get(anyOfKey); choices != nil {
			value = choices.Items[0]
		}
		if value == nil {
			value = jsontree.NewNull()
		}
		answer = answer.With(property.Key, value)
	}
	return answer.JSON()
}
