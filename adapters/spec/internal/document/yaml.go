package document

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/markup"
)

// These bound what aliases can make of a small file, and end one that holds itself.
const (
	mostValues = 1_000_000
	mostDepth  = 500
)

const quoteAdvice = "put it in single quotes"

func (d *Document) readYAML(source string) error {
	c := converter{Document: d, sourceLines: strings.Split(source, "\n")}
	decoder := yaml.NewDecoder(strings.NewReader(source))
	for {
		var node yaml.Node
		err := decoder.Decode(&node)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return c.syntaxError(err)
		}
		if len(node.Content) == 0 || node.Content[0].ShortTag() == "!!null" {
			continue // as after a closing ---
		}
		if d.Root != nil {
			return d.errorAt(node.Line, "a second YAML document starts here; give each a file of its own")
		}
		d.Root, err = c.value(node.Content[0], 0)
		if err != nil {
			return err
		}
	}
}

// A converter makes JSON values of YAML nodes.
type converter struct {
	*Document
	sourceLines []string
	values      int
}

func (c *converter) syntaxError(err error) error {
	var load *yaml.LoadError
	if !errors.As(err, &load) {
		return fmt.Errorf("%s: not YAML: %w", c.Name, err)
	}
	message := load.Message
	if start := load.ContextMark.Line; start > 0 && start != load.Mark.Line {
		message += fmt.Sprintf(", %s from line %d", load.ContextMsg, start)
	}
	line := c.sourceLine(load.Mark.Line)
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	_, isFence := markup.FenceAt(line, 0)
	switch {
	case strings.Contains(indent, "\t"):
		message += "; indent with spaces, not tabs"
	case strings.Contains(line+c.sourceLine(load.Mark.Line-1), "\u00a0"):
		message += "; this line or the one before has a no-break space, which YAML does not take for a space"
	case isFence:
		message += "; take the Markdown fence out"
	case strings.Count(line, ": ") > 1 || strings.ContainsAny(line, `\{[`):
		message += "; if the value is text, " + quoteAdvice
	}
	return c.errorAt(load.Mark.Line, "not YAML: %s", message)
}

func (c *converter) sourceLine(number int) string {
	if number < 1 || number > len(c.sourceLines) {
		return ""
	}
	return c.sourceLines[number-1]
}

func (c *converter) value(node *yaml.Node, depth int) (*jsontree.Value, error) {
	c.values++
	if c.values > mostValues || depth > mostDepth {
		return nil, c.errorAt(node.Line, "the file expands to over %d values, or nests over %d deep", mostValues, mostDepth)
	}
	var v *jsontree.Value
	var err error
	switch node.Kind {
	case yaml.AliasNode:
		return c.value(node.Alias, depth+1)
	case yaml.MappingNode:
		v, err = c.object(node, depth)
	case yaml.SequenceNode:
		v, err = c.list(node, depth)
	default:
		v, err = c.scalar(node)
	}
	c.lines[v] = node.Line
	return v, err
}

func (c *converter) list(node *yaml.Node, depth int) (*jsontree.Value, error) {
	list := jsontree.NewArray()
	for _, part := range node.Content {
		item, err := c.value(part, depth+1)
		if err != nil {
			return nil, err
		}
		list.Items = append(list.Items, item)
	}
	return list, nil
}

func (c *converter) object(node *yaml.Node, depth int) (*jsontree.Value, error) {
	object := jsontree.NewObject()
	has := map[string]bool{}
	var merged []*jsontree.Value
	for pair := range slices.Chunk(node.Content, 2) {
		key := pair[0]
		if key.Kind != yaml.ScalarNode {
			return nil, c.errorAt(key.Line, "a key must be plain text; if the value is a text that starts with {, %s", quoteAdvice)
		}
		if err := c.checkUncut(key.Value, pair[1]); err != nil {
			return nil, err
		}
		member, err := c.value(pair[1], depth+1)
		switch {
		case err != nil:
			return nil, err
		case key.ShortTag() == "!!merge" && member.Kind == jsontree.Array:
			merged = append(merged, member.Items...)
		case key.ShortTag() == "!!merge":
			merged = append(merged, member)
		case has[key.Value]:
			return nil, c.errorAt(key.Line, repeatedKey, key.Value)
		default:
			member.Key, c.lines[member], has[key.Value] = key.Value, key.Line, true
			object.Items = append(object.Items, member)
		}
	}
	for _, other := range merged {
		if other.Kind != jsontree.Object {
			return nil, c.Errorf(other, "<< takes a mapping, or a list of them")
		}
		for _, member := range other.Items {
			if !has[member.Key] {
				has[member.Key] = true
				object.Items = append(object.Items, member)
			}
		}
	}
	return object, nil
}

func (c *converter) scalar(node *yaml.Node) (*jsontree.Value, error) {
	// YAML drops the ! of "! paid" and of "!paid", which would turn a rule round.
	if written := c.writtenFrom(node); strings.HasPrefix(written, "!") && !strings.HasPrefix(written, "!!") {
		return nil, c.errorAt(node.Line, "YAML reads a value that starts with ! as a tag; %s", quoteAdvice)
	}
	switch node.ShortTag() {
	case "!!null":
		return jsontree.NewNull(), nil
	case "!!bool":
		return jsontree.NewBool(strings.EqualFold(node.Value, "true")), nil
	case "!!int", "!!float":
		return c.number(node)
	}
	v := jsontree.NewString(node.Value)
	if node.Style == 0 && node.LineComment != "" {
		c.commented[v] = true
	}
	return v, nil
}

// writtenFrom returns the start of what stands in the file where the node does.
func (c *converter) writtenFrom(node *yaml.Node) string {
	line := c.sourceLine(node.Line)
	if !strings.Contains(line, "!") {
		return ""
	}
	column := 0
	for at := range line {
		column++
		if column == node.Column {
			return line[at:]
		}
	}
	return ""
}

var bareFraction = regexp.MustCompile(`^(-?)\.`)

// number keeps every digit. It refuses 010, 0x10 and 1_0, which may be meant as text, and
// which YAML's versions read differently.
func (c *converter) number(node *yaml.Node) (*jsontree.Value, error) {
	literal := bareFraction.ReplaceAllString(strings.TrimPrefix(node.Value, "+"), "${1}0.")
	parsed := jsontree.Whole(strings.TrimSuffix(literal, "."), jsontree.Document)
	if parsed.Err != nil || parsed.Value.Kind != jsontree.Number {
		return nil, c.errorAt(node.Line, "%s is not a plain decimal number; write it as one or, if it is text, %s", node.Value, quoteAdvice)
	}
	return jsontree.NewNumber(parsed.Value.Text), nil
}
