package explain

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/text/quote"
	"github.com/redraft-go/redraft/validators"
)

const (
	maxExpectedBytes = 400
	// A list longer than shortList is sorted by likeness, and cut at maxAllowed.
	shortList  = 10
	maxAllowed = 500
)

// assertion words a keyword that holds no schema.
func (e *explainer) assertion(n *graph.Node, keyword string, v *jsontree.Value) validators.Failure {
	f := validators.Failure{Received: v.Shown(), Hint: hint("", e.about)}
	switch keyword {
	case "enum":
		return e.notListed(n.Enum, v)
	case "const":
		f.Allowed = []string{allowed(n.Const)}
	case "format":
		f.Expected = formatWords(n.Format)
	case "pattern":
		f.Expected = patternWords(n)
	case "uniqueItems":
		f.Expected, f.Hint = "no repeated items", hint(repeated(v), e.about)
	case "minLength", "maxLength":
		f.Expected, f.Hint = BoundWords(keyword, n.Bounds[keyword]), e.has(utf8.RuneCountInString(v.Text))
	case "minItems", "maxItems", "minProperties", "maxProperties":
		f.Expected, f.Hint = BoundWords(keyword, n.Bounds[keyword]), e.has(len(v.Items))
	default:
		f.Expected = BoundWords(keyword, n.Bounds[keyword])
	}
	return f
}

func (e *explainer) notListed(choices []*jsontree.Value, v *jsontree.Value) validators.Failure {
	f := validators.Failure{Allowed: e.choices(choices, v), Received: v.Shown(), Hint: hint("", e.about)}
	if len(choices) == 0 {
		f.Expected = "no value"
	} else if len(choices) > maxAllowed {
		f.Expected = fmt.Sprintf("one of %d values", len(choices))
	}
	return f
}

// choices writes a failure's Allowed. A long list starts with what is nearest to got.
func (e *explainer) choices(choices []*jsontree.Value, got *jsontree.Value) []string {
	if len(choices) > shortList && got != nil && !got.IsContainer() {
		choices = e.speller.Sorted(got, choices)
	}
	var texts []string
	for _, choice := range choices[:min(len(choices), maxAllowed)] {
		texts = append(texts, allowed(choice))
	}
	return texts
}

func allowed(v *jsontree.Value) string {
	if v.Kind == jsontree.String {
		return quote.Value(v.Text)
	}
	return v.JSON()
}

func repeated(array *jsontree.Value) string {
	items, _ := array.Plain().([]any)
	index, earlier, _ := jsontree.FirstRepeat(items)
	return fmt.Sprintf("Item %d repeats item %d; remove it.", index, earlier)
}

func count(n, noun string) string {
	switch {
	case n == "1":
		return "1 " + noun
	case noun == "property":
		return n + " properties"
	}
	return n + " " + noun + "s"
}

// BoundWords words a numeric keyword, as in "at least 1 item".
func BoundWords(keyword, limit string) string {
	switch keyword {
	case "exclusiveMinimum":
		return "more than " + limit
	case "exclusiveMaximum":
		return "less than " + limit
	case "multipleOf":
		return "a multiple of " + limit
	}
	bound := "at most "
	if strings.HasPrefix(keyword, "min") {
		bound = "at least "
	}
	switch keyword[len("min"):] {
	case "Length":
		return bound + count(limit, "character")
	case "Items":
		return bound + count(limit, "item")
	case "Contains":
		return bound + count(limit, "matching item")
	case "Properties":
		return bound + count(limit, "property")
	}
	return bound + limit
}

func patternWords(n *graph.Node) string {
	return "text that matches the regular expression " + quote.Clip(n.Pattern.Source, maxExpectedBytes)
}

// formatWords shows a form rather than an example, which a model would copy.
func formatWords(format string) string {
	switch format {
	case "date":
		return "a real date as YYYY-MM-DD"
	case "date-time":
		return "a date and time as YYYY-MM-DDThh:mm:ssZ (RFC 3339)"
	case "time":
		return "a time with a zone, as hh:mm:ssZ"
	case "duration":
		return "an ISO 8601 duration, as PnDTnHnMnS"
	case "email", "idn-email":
		return "an email address, as name@domain"
	case "uri", "iri":
		return "a full URI that starts with a scheme such as https:// and has no spaces"
	case "uuid":
		return "a UUID, as 8-4-4-4-12 hex digits"
	case "ipv4":
		return "an IPv4 address"
	case "ipv6":
		return "an IPv6 address"
	}
	return "text in the " + format + " format"
}

func typeWords(types graph.Types) string {
	var words []string
	for _, name := range types.Names() {
		switch name {
		case "null":
		case "boolean":
			name = "true or false"
		case "object", "array", "integer":
			name = "an " + name
		default:
			name = "a " + name
		}
		words = append(words, name)
	}
	if words == nil {
		return "no value"
	}
	return strings.Join(words, " or ")
}

// listing joins the first few of the values.
func listing(values []*jsontree.Value, separator string) string {
	const most = 6
	var parts []string
	for _, v := range values[:min(len(values), most)] {
		parts = append(parts, v.Brief())
	}
	if len(values) > most {
		parts = append(parts, "others")
	}
	return strings.Join(parts, separator)
}

// undescribed is what describe says of a schema that it has no words for.
const undescribed = "a value that fits its schema"

// describe sums up a schema in a few words.
func describe(n *graph.Node) string {
	if n.Meta != nil {
		return "a valid JSON Schema"
	}
	if choices, finite := n.Choices(); finite && len(choices) > 0 {
		return listing(choices, " or ")
	}
	if required := n.Demands(); len(required) > 0 && n.Allows&^graph.Null&graph.Object != 0 {
		return describeObject(n, required)
	}
	var details []string
	if n.Format != "" && n.Allows&graph.String != 0 {
		details = append(details, formatWords(n.Format))
	}
	if n.Pattern != nil {
		details = append(details, patternWords(n))
	}
	for _, keyword := range slices.Sorted(maps.Keys(n.Bounds)) {
		details = append(details, BoundWords(keyword, n.Bounds[keyword]))
	}
	words := typeWords(n.Allows)
	switch {
	case n.Allows == graph.All && details == nil:
		return undescribed
	case n.Allows == graph.All:
		return strings.Join(details, ", ")
	case details != nil:
		words += " (" + strings.Join(details, ", ") + ")"
	}
	return words
}

func describeObject(n *graph.Node, required []string) string {
	const most = 6
	var parts []string
	for _, name := range required[:min(len(required), most)] {
		part := jsontree.NewString(name).Brief()
		if schema := n.Declared(name); schema != nil {
			if choices, _ := schema.Choices(); len(choices) == 1 {
				part += ": " + choices[0].Brief()
			}
		}
		parts = append(parts, part)
	}
	if len(required) > most {
		parts = append(parts, "others")
	}
	words := "an object with " + strings.Join(parts, ", ")
	if others := n.Allows &^ graph.Object; others != 0 && n.Allows != graph.All {
		words += ", or " + typeWords(others)
	}
	return words
}

// opposite words the keyword not.
func opposite(n *graph.Node) string {
	if n.Allows == graph.All && len(n.Related()) > 1 {
		return "anything but " + describeAll(n.Related()[1:])
	}
	if words := describe(n); words != undescribed {
		return quote.Clip("anything but "+words, maxExpectedBytes)
	}
	return "a value that the schema does not rule out"
}

// Allowed lists the values that n admits, if it lists them. got may be nil.
func Allowed(n *graph.Node, got *jsontree.Value) []string {
	choices, _ := n.Choices()
	return new(explainer).choices(choices, got)
}
