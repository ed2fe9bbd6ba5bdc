package httpproblem

import (
	"encoding/json"
	"net/url"
	"regexp"
	"strings"

	"github.com/redraft-go/redraft/internal/errorbody"
	"github.com/redraft-go/redraft/internal/redact"
)

// An object is a body's members, whatever its format.
type object = map[string]any

// document is a body of any format as JSON values, so that one set of tables
// reads them all.
type document struct {
	root      object
	isProblem bool // its type or its root element says that it is an RFC 9457 object
}

var (
	decimal     = regexp.MustCompile(`^\d+(?:\.\d+)?$`)
	jsonStart   = regexp.MustCompile(`^(?:\{\s*(?:["}]|$)|\[\s*(?:[{"]|\]\s*$)|".*"\s*$|null\s*$)`)
	formBody    = regexp.MustCompile(`^(?:[\w.]+=[^\s&]*&)*(?:error\w*|message)=[^\s&]*(?:&[\w.]+=[^\s&]*)*\s*$`)
	streamEvent = regexp.MustCompile(`^(?:event:.*\n)?data: ?\{`)
	xmlStart    = regexp.MustCompile(`^<[?A-Za-z]`)
	htmlSign    = regexp.MustCompile(`(?i)<(?:!doctype html|(?:html|head|h[1-6]|p|div|span|center|pre|br|b|script|style|table)[\s/>])`)
	htmlRoot    = regexp.MustCompile(`(?is)^(?:<\?.*?\?>\s*)?<(?:!|(?:html|head|body|title|meta|main|section|h[1-6]|p|div|span|center|pre|br|b|script|style|table)[\s/>])`)
)

// readDocument goes by the text, since the content type is often wrong.
func readDocument(text, contentType string) document {
	text = strings.TrimLeft(strings.TrimPrefix(text, ")]}'"), ",\r\n") // a guard against script inclusion
	if event := streamEvent.FindString(text); event != "" {
		text = text[len(event)-len("{"):]
	}
	doc := document{isProblem: strings.Contains(contentType, "problem+")}
	switch {
	case jsonStart.MatchString(text):
		doc.root = errorbody.Root(errorbody.ReadJSON(text))
	case htmlRoot.MatchString(text):
		doc.root = object{"message": pageMessage(text)}
	case xmlStart.MatchString(text):
		name, value := readXML(text)
		doc.root, doc.isProblem = errorbody.Root(value), name == "problem"
		if len(doc.root) == 0 {
			doc.root = object{"message": text}
		}
	case strings.HasPrefix(text, "---") || strings.HasPrefix(text, "# ") || strings.Contains(contentType, "markdown"):
		doc.root = readMarkdown(text)
	case formBody.MatchString(text):
		doc.root = readForm(text)
	case strings.Contains(contentType, "html") && htmlSign.MatchString(text):
		doc.root = object{"message": pageMessage(text)}
	default:
		doc.root = object{"message": text}
	}
	return doc
}

func readForm(text string) object {
	values, _ := url.ParseQuery(strings.TrimSpace(text)) // the well-formed pairs are kept
	members := object{}
	for name := range values {
		members[name] = scalar(values.Get(name))
	}
	return members
}

// scalar types a value from a format that has only text.
func scalar(text string) any {
	text = strings.TrimSpace(text)
	switch {
	case text == "true" || text == "false":
		return text == "true"
	case text == "null":
		return nil
	case decimal.MatchString(text) && json.Valid([]byte(text)):
		return json.Number(text)
	}
	return text
}

var (
	frontMatter  = regexp.MustCompile(`(?s)^---\r?\n(.*?)(?:\n---\r?\n|$)`)
	markdownLink = regexp.MustCompile(`\[([^\[\]\n]+)\]\(([^()\s]*)\)`)
	emphasis     = strings.NewReplacer("**", "", "`", "")
)

// readMarkdown takes members from the front matter, the title from the first
// heading and the hint from a section of advice.
func readMarkdown(text string) object {
	members := object{}
	if match := frontMatter.FindStringSubmatch(text); match != nil {
		text = text[len(match[0]):]
		for line := range strings.Lines(match[1]) {
			if name, value, ok := strings.Cut(line, ":"); ok {
				members[strings.TrimSpace(name)] = scalar(strings.Trim(value, "\"' \r\n"))
			}
		}
	}
	text = redact.Text(markdownLink.ReplaceAllString(emphasis.Replace(text), "$1 ($2)"))
	sections := map[string][]string{}
	section := "detail"
	for line := range strings.Lines(text) {
		heading, isHeading := strings.CutPrefix(strings.TrimLeft(line, "#"), " ")
		isHeading = isHeading && line[0] == '#'
		switch {
		case isHeading && members["title"] == nil && len(sections) == 0 && strings.HasPrefix(line, "# "):
			members["title"] = strings.TrimSpace(heading)
		case isHeading && errorbody.Fold(heading) == "whatyoushoulddo":
			section = "hint"
		case isHeading && errorbody.Fold(heading) == "whathappened":
			section = "detail"
		case isHeading:
			sections[section] = append(sections[section], heading)
		case strings.TrimSpace(line) == "---" && len(sections["detail"]) > 0:
			section = "footer"
		case strings.Trim(line, "- \t\r\n") != "":
			sections[section] = append(sections[section], strings.TrimPrefix(line, "> "))
		}
	}
	for _, name := range []string{"detail", "hint"} {
		if lines := sections[name]; len(lines) > 0 {
			members[name] = strings.Join(lines, "")
		}
	}
	return members
}
