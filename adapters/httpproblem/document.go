package httpproblem

import (
	"encoding/json"
	"net/url"
	"regexp"
	"strings"

	"github.com/redraft-go/redraft/internal/redact"
)

// maxDepth is how deep a body's structure is read.
const maxDepth = 32

// document is a body of any format as JSON values, so that one set of tables
// reads them all.
type document struct {
	root      object
	isProblem bool // it is an RFC 9457 object, whose other members are extensions
}

var (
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
		doc.root = asRoot(readJSON(text))
	case htmlRoot.MatchString(text):
		doc.root = object{"message": pageMessage(text)}
	case xmlStart.MatchString(text):
		name, value := readXML(text)
		doc.root, doc.isProblem = asRoot(value), name == "problem"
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
	doc.isProblem = doc.isProblem || looksLikeProblem(doc.root)
	return doc
}

// looksLikeProblem knows an RFC 9457 object that came as plain JSON. A title
// alone is not enough, since many other envelopes have one.
func looksLikeProblem(root object) bool {
	_, titled := root["title"].(string)
	uri, _ := root["type"].(string)
	described := root["status"] != nil && root["detail"] != nil
	return titled && (strings.ContainsAny(uri, ":/") || described)
}

func asRoot(value any) object {
	switch value := value.(type) {
	case object:
		return value
	case []any:
		if len(value) == 1 && at(value[0], "error") != nil {
			return asRoot(value[0])
		}
		return object{"errors": value}
	case string:
		return object{"message": value}
	}
	return nil
}

// readJSON reads as much of a JSON value as stands before a cut or a fault.
// jsontree gives no value then, which is right for a reply, but the start of an
// error's body often holds its whole message.
func readJSON(text string) any {
	r := jsonReader{text: text, decoder: json.NewDecoder(strings.NewReader(text))}
	r.decoder.UseNumber()
	return r.value(0)
}

type jsonReader struct {
	text    string
	decoder *json.Decoder
	broken  bool
}

func (r *jsonReader) value(depth int) any {
	start := r.decoder.InputOffset()
	token, err := r.decoder.Token()
	r.broken = err != nil || depth > maxDepth
	if r.broken {
		return brokenString(strings.TrimLeft(r.text[start:], ":, \t\r\n"))
	}
	switch token {
	case json.Delim('{'):
		members := object{}
		for r.more() {
			name, isName := r.value(depth).(string)
			if !isName || r.broken {
				r.broken = true
				break
			}
			members[name] = r.value(depth + 1)
		}
		return members
	case json.Delim('['):
		items := []any{}
		for r.more() {
			items = append(items, r.value(depth+1))
		}
		return items
	case json.Delim('}'), json.Delim(']'):
		r.broken = true
		return nil
	}
	return token
}

// more reports whether the open object or array goes on, and else closes it.
func (r *jsonReader) more() bool {
	if r.broken || r.decoder.More() {
		return !r.broken
	}
	_, err := r.decoder.Token()
	r.broken = err != nil
	return false
}

var stringPiece = regexp.MustCompile(`\\u[0-9a-fA-F]{4}|\\["\\/bfnrt]|"`)

// brokenString reads a string that is cut off or badly escaped, if rest starts with one.
func brokenString(rest string) any {
	rest, isString := strings.CutPrefix(rest, `"`)
	if !isString {
		return nil
	}
	var b strings.Builder
	done := 0
	for _, piece := range stringPiece.FindAllStringIndex(rest, -1) {
		b.WriteString(rest[done:piece[0]])
		var decoded string
		if json.Unmarshal([]byte(`"`+rest[piece[0]:piece[1]]+`"`), &decoded) != nil {
			return b.String() // the closing quote
		}
		b.WriteString(decoded)
		done = piece[1]
	}
	return withoutCutWord(b.String() + rest[done:])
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
		case isHeading && fold(heading) == "whatyoushoulddo":
			section = "hint"
		case isHeading && fold(heading) == "whathappened":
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
