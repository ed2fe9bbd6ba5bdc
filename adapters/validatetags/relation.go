package validatetags

import (
	"reflect"
	"strings"

	"github.com/redraft-go/redraft/internal/text/quote"
)

// relation words a rule that names other fields, and lists their paths, which a
// re-ask may change too. It gives "" for any other rule.
func relation(rule, param string, at place) (expected string, related []string) {
	if at.owner == nil {
		return "", nil
	}
	// other turns a field's name in Go into the path that the model knows it by.
	other := func(name string) string {
		field, found := at.owner.follow(name)
		if !found || field.isHidden {
			return name
		}
		related = append(related, field.path)
		return quote.Line(field.path)
	}
	comparison := strings.TrimSuffix(strings.TrimSuffix(rule, "field"), "cs")
	subject, condition, _ := strings.Cut(rule, "_")
	switch {
	case strings.HasSuffix(rule, "field") && comparisons[comparison] != "":
		expected = compared(comparison, concrete(at.value)) + " " + other(param)
	case rule == "fieldcontains":
		expected = "text that contains " + other(param)
	case rule == "fieldexcludes":
		expected = "text that does not contain " + other(param)
	case subject == "required" && condition != "":
		expected = "a value that is not empty, " + when(condition, choices(param), other)
	case subject == "excluded" && condition != "":
		expected = "no value, " + when(condition, choices(param), other)
	}
	return expected, related
}

func compared(comparison string, value reflect.Value) string {
	isEquality := comparison == "eq" || comparison == "ne"
	switch {
	case isEquality || value.IsValid() && isTime(value.Type()):
		return "a value " + timeComparisons[comparison]
	case value.Kind() == reflect.String:
		return "a length of " + comparisons[comparison] + " that of"
	}
	return comparisons[comparison] + " the value of"
}

// when words the condition of required_if, excluded_with and their like.
func when(condition string, arguments []string, other func(name string) string) string {
	if condition == "if" || condition == "unless" {
		var tests []string
		for i := 0; i+1 < len(arguments); i += 2 {
			tests = append(tests, other(arguments[i])+" is "+quote.Value(arguments[i+1]))
		}
		return condition + " " + strings.Join(tests, " and ")
	}
	condition, needsAll := strings.CutSuffix(condition, "_all")
	joint, state := " or ", " is given"
	if needsAll {
		joint = " and "
	}
	if condition == "without" {
		state = " is not given"
	}
	return "if " + strings.Join(mapped(arguments, func(name string) string { return other(name) + state }), joint)
}
