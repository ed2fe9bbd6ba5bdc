// Package input reads a batch's inputs, each of which becomes one JSON value.
package input

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// An Input is one thing to ask about.
type Input struct {
	// ID and Expected are nil if the input has none.
	ID, Expected *jsontree.Value
	// Fields is what a prompt may show. It lacks the expected value, or {{.}} would give the answer away.
	Fields *jsontree.Value
}

// Parse reads an input from its JSON.
func Parse(line string) (Input, error) {
	if !utf8.ValidString(line) || strings.Contains(line, "\x00") {
		return Input{}, errors.New("the line is not UTF-8; save the file as UTF-8")
	}
	parsed := jsontree.Whole(line, jsontree.Document)
	if err := parsed.Err; err != nil {
		return Input{}, fmt.Errorf("the line is not one JSON value: expected %s at column %d; %s",
			err.Expected, 1+utf8.RuneCountInString(line[:err.Offset]), LinesAdvice)
	}
	if len(parsed.Conflicts) > 0 {
		return Input{}, fmt.Errorf("%s has two different values", parsed.Conflicts[0].Path)
	}
	in := Input{ID: member(parsed.Value, "id"), Expected: member(parsed.Value, expectedKey), Fields: parsed.Value}
	if in.Expected != nil {
		in.Fields = parsed.Value.Without(in.Expected.Key)
	}
	return in, nil
}

// A Source is the text of one field, in which an answer's values are looked for.
type Source struct{ Name, Text string }

// Sources returns the named fields in that order, or with no names all of them, by the alphabet.
func (in Input) Sources(names []string) []Source {
	if in.Fields == nil {
		return nil
	}
	if in.Fields.Kind != jsontree.Object {
		return []Source{{Text: plainText(in.Fields)}}
	}
	if len(names) == 0 {
		for _, field := range in.Fields.Items {
			names = append(names, field.Key)
		}
		slices.Sort(names)
	}
	var sources []Source
	for _, name := range names {
		if field := in.Fields.Get(name); field != nil {
			sources = append(sources, Source{Name: name, Text: plainText(field)})
		}
	}
	return sources
}

// Texts returns the sources without their names.
func Texts(sources []Source) []string {
	texts := make([]string, len(sources))
	for i, source := range sources {
		texts[i] = source.Text
	}
	return texts
}

// plainText writes a value with none of JSON's escapes, which would join "\n" to the word after it.
func plainText(v *jsontree.Value) string {
	switch {
	case v.Kind == jsontree.Null:
		return ""
	case v.Kind == jsontree.String:
		return v.Text
	case !v.IsContainer():
		return v.JSON()
	}
	lines := make([]string, len(v.Items))
	for i, item := range v.Items {
		lines[i] = plainText(item)
		if v.Kind == jsontree.Object {
			lines[i] = item.Key + ": " + lines[i]
		}
	}
	return strings.Join(lines, "\n")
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

// IDText returns "" for an input with no id.
func (in Input) IDText() string {
	switch {
	case in.ID == nil:
		return ""
	case in.ID.IsContainer():
		return in.ID.JSON()
	}
	return in.ID.Text
}

// IsLabelled reports whether the input carries an expected value.
func (in Input) IsLabelled() bool { return in.Expected != nil && in.Expected.Kind != jsontree.Null }

// IsCorrect reports whether an output matches the expected value.
func (in Input) IsCorrect(output string) bool {
	want := in.Expected
	if want.Kind == jsontree.String && isSameText(strings.TrimSpace(want.Text), strings.TrimSpace(output)) {
		return true
	}
	got := jsontree.Unambiguous(output)
	return got != nil && Matches(want, got)
}

// Matches reports whether a value, which is nil if it is absent, has all that is wanted of it.
// An object may have more members than those wanted, and a null is matched by an absent one.
// The order of keys, the spelling of a number and how accents are encoded make no difference.
func Matches(want, got *jsontree.Value) bool {
	switch {
	case got == nil:
		return want.Kind == jsontree.Null
	case want.Kind == jsontree.String && got.Kind == jsontree.String:
		return isSameText(want.Text, got.Text)
	case want.Kind == jsontree.String: // An export from a table writes every value in quotes, as in "4.30".
		quoted := jsontree.Unambiguous(want.Text)
		return quoted != nil && quoted.Kind == got.Kind && Matches(quoted, got)
	case want.Kind != got.Kind || !want.IsContainer():
		return jsontree.Equal(want, got)
	case want.Kind == jsontree.Array:
		return slices.EqualFunc(want.Items, got.Items, Matches)
	}
	return !slices.ContainsFunc(want.Items, func(m *jsontree.Value) bool { return !Matches(m, got.Get(m.Key)) })
}

func isSameText(a, b string) bool { return norm.NFC.String(a) == norm.NFC.String(b) }
