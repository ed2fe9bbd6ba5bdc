package spec

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/text/spell"
)

// Prompt fills the spec's prompt, a text/template, with an input: a struct, a map,
// a string for {{.}}, or JSON as a json.RawMessage. A field that the input lacks
// is an error. The input is only ever text, whatever braces it holds.
//
// The template also has the functions fence, which quotes a value in a code fence
// that nothing in it can close, and json.
func (s *Spec) Prompt(input any) (string, error) {
	if s == nil || s.prompt == nil {
		return "", ErrNoPrompt
	}
	if raw, isJSON := input.(json.RawMessage); isJSON {
		parsed := jsontree.Whole(string(raw), jsontree.Document)
		if parsed.Err != nil {
			return "", fmt.Errorf("the input is not JSON: expected %s", parsed.Err.Expected)
		}
		input = templateValue(parsed.Value)
	}
	var filled strings.Builder
	if err := s.prompt.Execute(&filled, input); err != nil {
		return "", s.explain(err, input)
	}
	return filled.String(), nil
}

// explain names the missing field, if that is why the template failed.
func (s *Spec) explain(err error, input any) error {
	members, isObject := input.(object)
	if !isObject {
		return err
	}
	for _, name := range fieldsOf(s.prompt.Root) {
		if _, has := members[name]; !has {
			return fmt.Errorf("the input has no field %q for the prompt%s", name, spell.Suggest(name, slices.Sorted(maps.Keys(members))))
		}
	}
	return err
}

// fieldsOf lists the input's fields that a template prints whatever the input is.
func fieldsOf(root *parse.ListNode) []string {
	var names []string
	for _, node := range root.Nodes {
		action, ok := node.(*parse.ActionNode)
		if !ok {
			continue
		}
		for _, command := range action.Pipe.Cmds {
			for _, argument := range command.Args {
				if field, ok := argument.(*parse.FieldNode); ok {
					names = append(names, field.Ident[0])
				}
			}
		}
	}
	return names
}

// These are JSON values that print as JSON, and not as Go's map[a:1] and <no value>.
type (
	object map[string]any
	list   []any
	null   []any // a list, so that it is false in an if and empty in a range
)

func (o object) String() string { return asJSON(o) }

func (l list) String() string { return asJSON(l) }

func (null) String() string { return "null" }

func asJSON(value any) string {
	data, _ := jsontree.Marshal(value) // it was made of JSON
	return string(data)
}

func templateValue(v *jsontree.Value) any {
	switch v.Kind {
	case jsontree.Null:
		return null(nil)
	case jsontree.Array:
		items := make(list, len(v.Items))
		for i, item := range v.Items {
			items[i] = templateValue(item)
		}
		return items
	case jsontree.Object:
		members := make(object, len(v.Items))
		for _, member := range v.Items {
			members[member.Key] = templateValue(member)
		}
		return members
	}
	return v.Plain()
}

// bareName matches a field as other template languages write it.
var bareName = regexp.MustCompile(`\{\{\s*(\w+)\s*\}\}`)

func (r *reader) template(v *jsontree.Value) *template.Template {
	source := r.text(v)
	t, err := template.New("prompt").Option("missingkey=error").Funcs(template.FuncMap{
		"fence": func(value any) string { return chat.Fence(fmt.Sprint(value)) },
		"json": func(value any) (string, error) {
			data, err := jsontree.Marshal(value)
			return string(data), err
		},
	}).Parse(source)
	if err == nil {
		return t
	}
	advice := ""
	for _, match := range bareName.FindAllStringSubmatch(source, -1) {
		if advice == "" && match[1] != "end" && match[1] != "else" {
			advice = "; write a field of the input as {{." + match[1] + "}}"
		}
	}
	r.fail(v, "%w%s", err, advice)
	return nil
}
