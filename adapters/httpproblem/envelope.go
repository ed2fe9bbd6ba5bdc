package httpproblem

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/redact"
	"github.com/redraft-go/redraft/middleware/problem"
)

// The shapes that services send, as paths of folded names. To read another
// shape, add its names here.
var (
	// holderPaths lead to the objects that describe the error. The root is one too.
	holderPaths = strings.Fields(`error error.error error.details error.innererror error.data errors.error
		odataerror fault body.fault response.error detail details data.error meta status parameters`)
	messagePaths = strings.Fields(`detail message errordescription errormessage errormsg msg description
		errorsummary errortext exceptionmessage message.value message.message faultstring reason.text errormessages messages`)
	// looseTextPaths hold a sentence at one service and a code at another.
	looseTextPaths = strings.Fields(`error err reason details cause`)
	// codePaths go from the specific to the general.
	codePaths = strings.Fields(`errorname errorcode code extensions.code detail.errorcode reason error type
		extensions.classification status faultcode errortype errorcategory`)
	hintPaths     = strings.Fields(`hint whatyoushoulddo`)
	instancePaths = strings.Fields(`instance requestid rayid traceid correlationid`)
	tracePaths    = strings.Fields(`trace stack stacktrace traceback exception`)
	// factNames are kept from any envelope, since they say what to change.
	factNames = strings.Fields(`needed provided decline_code`)
	// spentNames have gone into other members, or say nothing.
	spentNames = set(`message what_you_should_do footer cloudflare_error invalid_params violations`)
)

// maxEntries bounds the items that are read of any list, and the entries of a body.
const maxEntries = 1000

// statement is what a body says about the failure.
type statement struct {
	uri, title, detail, instance, hint string
	fields                             []problem.FieldError
	entries                            int // read so far
	seenFields                         map[[2]string]bool
	extensions                         object
	codes                              []string
	// holders are the objects that describe the error as a whole.
	holders    []object
	isProblem  bool
	mayHaveRun bool
}

func readEnvelope(doc document, status int) *statement {
	said := &statement{isProblem: doc.isProblem, seenFields: map[[2]string]bool{}}
	if status < 500 && isFieldMap(doc.root) {
		said.readFieldMap(doc.root, "", false)
		if len(said.fields) > 0 {
			return said
		}
	}
	said.holders = holdersOf(doc.root)
	var messages []string
	for _, holder := range slices.Clone(said.holders) {
		messages = append(messages, said.readFields(holder)...)
	}
	var general []string
	for _, holder := range said.holders {
		general = append(general, messagesOf(holder)...)
		said.codes = append(said.codes, codesOf(holder)...)
		said.hint = cmp.Or(said.hint, emphasis.Replace(textAt(holder, hintPaths...)))
		said.instance = cmp.Or(said.instance, textAt(holder, instancePaths...))
	}
	said.title = textAt(doc.root, "title")
	said.detail = sentences(append(general, messages...), status)
	if said.saysNothing(status) {
		said.readUnknownShape(doc.root, status)
	}
	said.readExtensions(doc)
	// A GraphQL server that sends data has run some of the request.
	partial := at(doc.root, "errors") != nil && len(asObject(at(doc.root, "data"))) > 0
	said.mayHaveRun = partial || doc.root["may_have_run"] == true
	return said
}

func asObject(value any) object {
	members, _ := value.(object)
	return members
}

func holdersOf(root object) []object {
	holders := []object{root}
	// A gateway may pass on the upstream body as its message.
	for _, path := range []string{"message", "error", "error.message", "detail"} {
		if text := textAt(root, path); strings.HasPrefix(text, `{"`) {
			holders = append(holders, asObject(readJSON(text)))
		}
	}
	for _, outer := range slices.Clone(holders) {
		for _, path := range holderPaths {
			if holder := asObject(at(outer, path)); len(holder) > 0 {
				holders = append(holders, holder)
			}
		}
	}
	return holders
}

func messagesOf(holder object) []string {
	var messages []string
	for _, path := range slices.Concat(messagePaths, looseTextPaths) {
		for _, item := range firstEntries(at(holder, path)) {
			text, _ := item.(string)
			code := isCode(text) && slices.Contains(looseTextPaths, path)
			if !code && !strings.HasPrefix(text, `{"`) { // holdersOf reads a quoted body
				messages = append(messages, text)
			}
		}
	}
	return messages
}

func isCode(text string) bool {
	return text != "" && len(text) <= 200 && !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' })
}

func codesOf(holder object) []string {
	var codes []string
	for _, path := range codePaths {
		if code := bareCode(textAt(holder, path)); code != "" && !emptyCodes[fold(code)] && !decimal.MatchString(code) {
			codes = append(codes, code)
		}
	}
	if code := bareCode(textAt(holder, "__type")); code != "" {
		codes = append(codes, code)
	}
	return codes
}

var emptyCodes = set(`error failure fail failed about`)

// bareCode drops the namespace that AWS puts around a code. It is "" for a URI or a sentence.
func bareCode(text string) string {
	code, rest, _ := strings.Cut(text, ":")
	if !isCode(text) || strings.HasPrefix(rest, "//") {
		return ""
	}
	code = code[strings.LastIndexByte(code, '#')+1:]
	if strings.Contains(code, "/") {
		return ""
	}
	return code
}

// sentences joins the messages that differ, and leaves out the status phrase
// beside any other.
func sentences(messages []string, status int) string {
	var kept []string
	seen := map[string]bool{"": true, "No message available": true}
	for _, message := range messages {
		message = withoutEchoes(strings.TrimSpace(message))
		if !seen[message] {
			kept, seen[message] = append(kept, message), true
		}
	}
	if len(kept) > 1 {
		kept = slices.DeleteFunc(kept, func(message string) bool { return message == http.StatusText(status) })
	}
	return strings.Join(kept, "\n")
}

func (said *statement) saysNothing(status int) bool {
	return len(said.fields) == 0 && (said.detail == "" || said.detail == http.StatusText(status))
}

// readUnknownShape is for a body with no message in a known place.
func (said *statement) readUnknownShape(root object, status int) {
	if said.isProblem || said.title != "" && len(said.codes) == 0 {
		return
	}
	if status < 500 && len(said.codes) == 0 {
		said.readFieldMap(root, "", false)
		if len(said.fields) > 0 {
			return
		}
	}
	said.detail = cmp.Or(redact.Plain(textAt(root, tracePaths...)), said.detail, strings.Join(flatten("", withoutEchoedMembers(root), nil), "; "))
}

// flatten lists the texts and numbers in value, each with its name.
func flatten(name string, value any, lines []string) []string {
	const maxLines = 20
	switch value := value.(type) {
	case object:
		for _, name := range sortedNames(value) {
			if !redact.Field(name) && !metadataNames[fold(name)] {
				lines = flatten(name, value[name], lines)
			}
		}
	case []any:
		for _, item := range value {
			lines = flatten(name, item, lines)
		}
	default:
		if text := spelling(value); text != "" && len(lines) < maxLines {
			lines = append(lines, fmt.Sprintf("%s: %s", name, text))
		}
	}
	return lines
}

// metadataNames are neither a message nor the name of a field.
var metadataNames = set(`timestamp request_id trace_id documentation_url doc_url`)

func (said *statement) readExtensions(doc document) {
	said.extensions = object{}
	if doc.isProblem {
		said.uri, _ = doc.root["type"].(string)
		for name, value := range asObject(withoutEchoedMembers(doc.root)) {
			if !spentNames[fold(name)] {
				said.extensions[name] = value
			}
		}
		return
	}
	if len(said.codes) > 0 && !strings.Contains(said.detail, said.codes[0]) {
		said.extensions["code"] = said.codes[0]
	}
	for _, holder := range said.holders {
		for _, name := range factNames {
			if text := textAt(holder, fold(name)); text != "" && !strings.Contains(said.detail, name+": ") {
				said.extensions[name] = text
			}
		}
	}
}
