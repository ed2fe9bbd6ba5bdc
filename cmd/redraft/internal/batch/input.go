package batch

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/redraft-go/redraft/adapters/spec"
	"github.com/redraft-go/redraft/internal/jsontree"
)

// An input is one line of the file, read.
type input struct {
	// id and expected are nil if the line has none.
	id, expected *jsontree.Value
	prompt       string
}

// readInput returns why the line cannot be asked about, if it cannot.
func readInput(s *spec.Spec, line string) (input, error) {
	if !utf8.ValidString(line) || strings.Contains(line, "\x00") {
		return input{}, errors.New("the line is not UTF-8; save the file as UTF-8")
	}
	parsed := jsontree.Whole(line, jsontree.Document)
	if err := parsed.Err; err != nil {
		if strings.Contains(line, "\r") {
			return input{}, errors.New("the lines end in CR alone; save the file with LF or CRLF")
		}
		return input{}, fmt.Errorf("the line is not one JSON value: expected %s at column %d", err.Expected, 1+utf8.RuneCountInString(line[:err.Offset]))
	}
	if len(parsed.Conflicts) > 0 {
		return input{}, fmt.Errorf("%s has two different values", parsed.Conflicts[0].Path)
	}
	in := input{id: member(parsed.Value, "id"), expected: member(parsed.Value, "expected")}
	shown := line
	if in.expected != nil {
		shown = parsed.Value.Without(in.expected.Key).JSON() // or {{.}} would give the answer away
	}
	var err error
	in.prompt, err = s.Prompt(json.RawMessage(shown))
	switch {
	case err != nil && parsed.Value.Kind != jsontree.Object:
		err = errors.New("the line is not an object, so it has no fields for the prompt")
	case err == nil && strings.TrimSpace(in.prompt) == "":
		err = errors.New("the input makes an empty prompt")
	}
	return in, err
}

// member finds a key in any letter case, as a spreadsheet's export may have it.
func member(v *jsontree.Value, name string) *jsontree.Value {
	if exact := v.Get(name); exact != nil {
		return exact
	}
	at := slices.IndexFunc(v.Items, func(item *jsontree.Value) bool { return strings.EqualFold(item.Key, name) })
	if at < 0 {
		return nil
	}
	return v.Items[at]
}

// idText returns "" for an input with no id.
func (in input) idText() string {
	switch {
	case in.id == nil:
		return ""
	case in.id.IsContainer():
		return in.id.JSON()
	}
	return in.id.Text
}

// isLabelled reports whether the input carries an expected value.
func (in input) isLabelled() bool { return in.expected != nil && in.expected.Kind != jsontree.Null }

// isCorrect compares an output with the expected value. In JSON the order of keys,
// the spelling of a number, and null against an absent property make no difference.
func (in input) isCorrect(output string) bool {
	want := in.expected
	if want.Kind == jsontree.String && strings.TrimSpace(want.Text) == strings.TrimSpace(output) {
		return true
	}
	got := jsontree.Unambiguous(output)
	if got == nil {
		return false
	}
	if want.Kind == jsontree.String && got.IsContainer() {
		want = jsontree.Unambiguous(want.Text) // JSON in a string, as a table's cell holds it
	}
	return want != nil && jsontree.Equal(withoutNulls(want), withoutNulls(got))
}

func withoutNulls(v *jsontree.Value) *jsontree.Value {
	if v.Kind == jsontree.Object {
		v = v.WithItems(slices.DeleteFunc(slices.Clone(v.Items), func(m *jsontree.Value) bool { return m.Kind == jsontree.Null }))
	}
	return v.Map(func(_ int, item *jsontree.Value) *jsontree.Value { return withoutNulls(item) })
}
