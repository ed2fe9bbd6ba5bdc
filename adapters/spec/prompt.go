package spec

import (
	"regexp"

	"github.com/redraft-go/redraft/adapters/spec/internal/prompt"
	"github.com/redraft-go/redraft/internal/jsontree"
)

// Prompt fills the spec's prompt, a text/template, with an input: a struct, a map,
// a string for {{.}}, or JSON as a json.RawMessage. A field that the input lacks
// is an error, unless the template asks for it, as in {{with index . "note"}}. The
// input is only ever text, whatever braces it holds. A number in JSON
// prints as it was written, and is a number to if, printf and the comparisons.
//
// The template also has the functions fence, which quotes a value in a code fence
// that nothing in it can close, and json.
func (s *Spec) Prompt(input any) (string, error) {
	if s == nil || s.prompt == nil {
		return "", ErrNoPrompt
	}
	return s.prompt.Fill(input)
}

// PromptFields says what a prompt reads of its input.
type PromptFields = prompt.Fields

// PromptFields returns what the spec's prompt reads. The caller must not change the lists.
func (s *Spec) PromptFields() PromptFields {
	if s == nil || s.prompt == nil {
		return PromptFields{}
	}
	return s.prompt.Fields
}

// bareName matches a field as other template languages write it.
var bareName = regexp.MustCompile(`\{\{\s*(\w+)\s*\}\}`)

func (r *reader) template(v *jsontree.Value) *prompt.Template {
	source := r.text(v)
	t, err := prompt.Parse(source)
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
