// Package prompt fills a text/template with an input, so that JSON's values
// print as they were written and behave as the template's author expects.
package prompt

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// A Template is a parsed prompt. It is safe for concurrent use.
type Template struct {
	template *template.Template
	Fields   Fields
}

// Fields says what a prompt reads of its input.
type Fields struct {
	// Named are the input's fields that it names, in order of first use.
	Named []string
	// Tested are those among them that it tests, compares or formats, and so may take for numbers or booleans.
	Tested []string
	// Computed are those among the tested that it compares or formats. Of the others it asks only whether they are true.
	Computed []string
	// Optional are those whose presence it asks about, as in {{with index . "note"}}.
	Optional []string
	// Whole means that it also uses the input as one value, as in {{.}}.
	Whole bool

	// held has the fields that a variable, or the dot inside a with, may stand for.
	held map[string][]string
}

// Parse reads a template.
func Parse(source string) (*Template, error) {
	parsed, err := template.New("prompt").Option("missingkey=error").Funcs(functions()).Parse(source)
	if err != nil {
		return nil, err
	}
	t := &Template{template: parsed, Fields: Fields{held: map[string][]string{}}}
	for _, part := range parsed.Templates() { // The dot in one that is defined may be any value.
		t.Fields.survey(part.Root, place{atRoot: part == parsed})
	}
	return t, nil
}

// Fill returns the prompt for an input, which may be JSON as a json.RawMessage.
func (t *Template) Fill(input any) (string, error) {
	var fields *jsontree.Value
	if raw, isJSON := input.(json.RawMessage); isJSON {
		parsed := jsontree.Whole(string(raw), jsontree.Document)
		if parsed.Err != nil {
			return "", fmt.Errorf("the input is not JSON: expected %s", parsed.Err.Expected)
		}
		fields, input = parsed.Value, valueOf(parsed.Value)
	}
	var filled strings.Builder
	err := t.template.Execute(&filled, input)
	if err == nil {
		return filled.String(), nil
	}
	// The template's own words for a missing field speak of maps and keys.
	members, _ := input.(object)
	for _, name := range t.Fields.Named {
		if members != nil && !fields.Has(name) && strings.HasSuffix(err.Error(), fmt.Sprintf("%s %q", noEntry, name)) {
			return "", missing(name, members)
		}
	}
	return "", err
}

// FixedWords returns the texts that the prompt holds whatever its input is. One or two words,
// such as a label, are left out, since the input may well have them too. t may be nil.
func (t *Template) FixedWords() []string {
	if t == nil || t.template.Tree == nil {
		return nil
	}
	var fixed []string
	for _, node := range t.template.Root.Nodes {
		if text, ok := node.(*parse.TextNode); ok && len(bytes.Fields(text.Text)) > 2 {
			fixed = append(fixed, string(bytes.TrimSpace(text.Text)))
		}
	}
	return fixed
}

// A place is where a node stands in the template.
type place struct {
	// atRoot means that the dot is the input itself, as it is outside every with and range.
	atRoot bool
	// tested means that the value here is not simply printed.
	tested bool
	// asked means that only the value's truth counts, as in an if, so that index may find nothing.
	asked bool
	// computed means that the value here may be taken for a number.
	computed bool
	// dot is the holder that the dot stands for, and into the one that gets the value here.
	dot, into string
}

// survey notes the fields that a node reads.
func (f *Fields) survey(node parse.Node, at place) {
	switch n := node.(type) {
	case *parse.ListNode:
		if n != nil {
			for _, child := range n.Nodes {
				f.survey(child, at)
			}
		}
	case *parse.ActionNode:
		f.survey(n.Pipe, at)
	case *parse.TemplateNode:
		f.survey(n.Pipe, at)
	case *parse.IfNode:
		f.surveyBranch(n.BranchNode, at, at)
	case *parse.WithNode:
		f.surveyBranch(n.BranchNode, at, place{dot: holderOf(n.Pipe)})
	case *parse.RangeNode:
		f.surveyBranch(n.BranchNode, at, place{})
	case *parse.PipeNode:
		if n != nil {
			f.surveyPipe(n, at)
		}
	case *parse.ChainNode:
		f.survey(n.Node, at)
	case *parse.FieldNode:
		if at.atRoot {
			f.note(n.Ident[0], at)
		}
	case *parse.VariableNode:
		if n.Ident[0] == "$" && len(n.Ident) > 1 {
			f.note(n.Ident[1], at)
		}
		f.noteHeld(n.String(), at)
	case *parse.DotNode:
		f.noteHeld(at.dot, at)
	}
	f.Whole = f.Whole || isInput(node, at)
}

func (f *Fields) surveyBranch(n parse.BranchNode, outside, inside place) {
	isRange := n.NodeType == parse.NodeRange
	f.survey(n.Pipe, place{atRoot: outside.atRoot, dot: outside.dot, tested: true, asked: !isRange, computed: isRange})
	f.survey(n.List, inside)
	f.survey(n.ElseList, outside)
}

func (f *Fields) surveyPipe(pipe *parse.PipeNode, at place) {
	testers := []string{"eq", "ne", "lt", "le", "gt", "ge", "and", "or", "not", "printf"}
	isTest := func(c *parse.CommandNode) bool { return slices.Contains(testers, c.Args[0].String()) }
	// What is put in a variable may be tested later.
	at.tested = at.tested || len(pipe.Decl) > 0 || slices.ContainsFunc(pipe.Cmds, isTest)
	at.computed = at.computed || slices.ContainsFunc(pipe.Cmds, computes)
	at.into = cmp.Or(at.into, holderOf(pipe))
	isAsked := at.asked && len(pipe.Cmds) == 1
	for _, command := range pipe.Cmds {
		args := command.Args
		function := args[0].String()
		if function == "index" && isAsked {
			args[0] = parse.NewIdentifier(optionalIndex).SetPos(command.Pos)
		}
		if function == "index" && len(args) > 2 && isInput(args[1], at) {
			if name, isText := args[2].(*parse.StringNode); isText { // as in {{index . "Item name"}}
				f.note(name.Text, at)
				if isAsked {
					f.Optional = append(f.Optional, name.Text)
				}
				args = args[3:]
			}
		}
		for i, arg := range args {
			// The last value of an or, and any of an and, may become its result.
			at.asked = function == "not" || function == "or" && i < len(args)-1 || isAsked && (function == "or" || function == "and")
			argAt := at
			argAt.tested = at.tested && !comparesText(command)
			f.survey(arg, argAt)
		}
	}
}

// holderOf names what keeps the value of a pipeline: its variable, or else its place in the template.
func holderOf(pipe *parse.PipeNode) string {
	if len(pipe.Decl) > 0 {
		return pipe.Decl[0].String()
	}
	return fmt.Sprint(pipe.Pos)
}

// textFormat matches a format in quotes whose verbs all print a value as it is.
var textFormat = regexp.MustCompile(`^"(?:[^%]|%-?\d*[sqv%])*"$`)

// computes reports whether a command may take its arguments for numbers.
func computes(command *parse.CommandNode) bool {
	function := command.Args[0].String()
	if function == "printf" && len(command.Args) > 1 {
		return !textFormat.MatchString(command.Args[1].String())
	}
	return slices.Contains([]string{"eq", "ne", "lt", "le", "gt", "ge"}, function) && !comparesText(command)
}

// comparesText reports whether a command is such as eq .paid "TRUE", which takes its field for the text that it is.
func comparesText(command *parse.CommandNode) bool {
	function := command.Args[0].String()
	isText := func(arg parse.Node) bool { return arg.Type() == parse.NodeString }
	return (function == "eq" || function == "ne") && slices.ContainsFunc(command.Args, isText)
}

func isInput(node parse.Node, at place) bool {
	variable, isVariable := node.(*parse.VariableNode)
	_, isDot := node.(*parse.DotNode)
	return isDot && at.atRoot || isVariable && variable.String() == "$"
}

func (f *Fields) note(name string, at place) {
	add := func(names []string, applies bool) []string {
		if applies && !slices.Contains(names, name) {
			return append(names, name)
		}
		return names
	}
	f.Named = add(f.Named, true)
	f.Tested = add(f.Tested, at.tested)
	f.Computed = add(f.Computed, at.tested && at.computed)
	f.held[at.into] = add(f.held[at.into], true)
}

func (f *Fields) noteHeld(holder string, at place) {
	for _, name := range f.held[holder] {
		f.note(name, at)
	}
}
