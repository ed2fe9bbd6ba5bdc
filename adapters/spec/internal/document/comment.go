package document

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// wordKeys are those whose value is a name or a path, after which a # can only start a comment.
// A rule is among them, since one that was cut does not compile, and its error says so.
var wordKeys = []string{
	"$schema", "at", "dir", "fenced", "file", "format", "grounded", "name", "quotes", "required", "rule", "schema", "timeout", "type",
}

var (
	// lostText matches a comment that reads as a part of a value: one that has no space
	// after its #, as in "ticket #12", or that has a template's action.
	lostText = regexp.MustCompile(`^#+[^\s#]|\{\{.*\}\}`)
	// lostPattern matches one that reads as the end of a regular expression.
	lostPattern = regexp.MustCompile(`\\[dswb]|\S\$$|[\]).][*+?{]`)
	// lostValue matches a line whose whole value starts with #, as in "- #fff".
	lostValue = regexp.MustCompile(`^[^#]*[:-] #+[^\s#]`)
)

// checkUncut refuses a key's value, or an item of it, that YAML seems to have ended at a # which belongs to it.
func (c *converter) checkUncut(key string, node *yaml.Node) error {
	if slices.Contains(wordKeys, key) {
		return nil
	}
	values := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		values = node.Content
	}
	for _, v := range values {
		if v.Kind == yaml.ScalarNode && v.Style == 0 && c.isCut(key, v) {
			return c.errorAt(v.Line, "YAML ends this value at the #; if the rest belongs to it, %s, and else put two spaces before the comment", quoteAdvice)
		}
	}
	return nil
}

func (c *converter) isCut(key string, v *yaml.Node) bool {
	line := c.sourceLine(v.Line)
	if v.Value == "" {
		return lostValue.MatchString(line)
	}
	comment := strings.TrimSpace(v.LineComment)
	isSetApart := strings.Contains(line, "  "+comment) || strings.Contains(line, "\t"+comment)
	if v.ShortTag() != "!!str" || comment == "" || isSetApart {
		return false
	}
	isPattern := key == "match" || key == "no_match" || key == "pattern"
	// A prompt that stops in the middle of a sentence went on, as in "give the order # and the total".
	isUnfinished := key == "prompt" && !strings.ContainsAny(v.Value[len(v.Value)-1:], ".?!:}")
	return isUnfinished || lostText.MatchString(comment) || isPattern && lostPattern.MatchString(comment)
}
