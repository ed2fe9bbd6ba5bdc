// Package errorbody reads what a service says of a failure, in whatever shape:
// its messages, field errors, codes and waits. What they mean is for
// middleware/problem to decide.
package errorbody

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/redact"
)

// The shapes that services send, as paths of folded names. To read another
// shape, add its names here.
var (
	// holderPaths lead to the objects that describe the error. The root is one too.
	holderPaths = strings.Fields(`error error.error error.details error.innererror error.data errors.error
		odataerror fault body.fault response.error detail details data.error meta status parameters error.metadata extensions`)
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
	spentNames = Set(`message what_you_should_do footer cloudflare_error invalid_params violations`)
)

// maxEntries bounds the items that are read of any list, and the entries of a body.
const maxEntries = 1000

// Statement is what a body says about the failure.
type Statement struct {
	URI, Title, Detail, Instance, Hint string
	Fields                             []Field
	Extensions                         map[string]any
	Codes                              []string // from the specific to the general
	MayHaveRun                         bool
	// BadQuery says that a GraphQL server rejected the request before it ran any of it.
	BadQuery bool

	// holders are the objects that describe the error as a whole.
	holders    []object
	entries    int // read so far
	seenFields map[[2]string]bool
	isProblem  bool
}

// Field is a fault in one field of the input.
type Field struct {
	Pointer, Detail string
	Allowed         []string
}

// Read finds what a body says. The status is the response's, or zero.
// labelledProblem says that the body came as an RFC 9457 object.
func Read(root map[string]any, status int, labelledProblem bool) *Statement {
	said := &Statement{isProblem: labelledProblem || looksLikeProblem(root), seenFields: map[[2]string]bool{}}
	if status < 500 && isFieldMap(root) {
		said.readFieldMap(root, "", false)
		if len(said.Fields) > 0 {
			said.addStrays(root, status, said.doubt(status))
			return said
		}
	}
	said.holders = holdersOf(root)
	var messages []string
	for _, holder := range slices.Clone(said.holders) {
		messages = append(messages, said.readFields(holder)...)
	}
	var general []string
	for _, holder := range said.holders {
		general = append(general, messagesOf(holder)...)
		said.Codes = append(said.Codes, codesOf(holder)...)
		said.Hint = cmp.Or(said.Hint, emphasis.Replace(textAt(holder, hintPaths...)))
		said.Instance = cmp.Or(said.Instance, textAt(holder, instancePaths...))
	}
	said.Title = textAt(root, "title")
	said.Detail = sentences(append(general, messages...), status)
	doubt := said.doubt(status)
	if said.saysNothing(status) {
		said.readUnknownShape(root, status)
	}
	said.addStrays(root, status, doubt)
	said.readExtensions(root)
	said.MayHaveRun = partlyRan(root) || root["may_have_run"] == true
	said.BadQuery = isBadQuery(root)
	return said
}

// Flag is nil unless the error has a boolean at one of the paths of folded names.
func (said *Statement) Flag(paths ...string) *bool {
	for _, holder := range said.holders {
		for _, path := range paths {
			if flag, ok := at(holder, path).(bool); ok {
				return &flag
			}
		}
	}
	return nil
}

// Texts lists the strings that the error has at the paths of folded names.
func (said *Statement) Texts(paths ...string) []string {
	var texts []string
	for _, holder := range said.holders {
		if text := textAt(holder, paths...); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

var emphasis = strings.NewReplacer("**", "", "`", "")

func asObject(value any) object {
	members, _ := value.(object)
	return members
}

func holdersOf(root object) []object {
	holders := []object{root}
	// A gateway may pass on the upstream body as its message.
	for _, path := range []string{"message", "error", "error.message", "detail"} {
		if text := textAt(root, path); strings.HasPrefix(text, `{"`) {
			holders = append(holders, asObject(ReadJSON(text)))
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
		if code := BareCode(textAt(holder, path)); code != "" && !emptyCodes[Fold(code)] && !decimal.MatchString(code) {
			codes = append(codes, code)
		}
	}
	if code := BareCode(textAt(holder, "__type")); code != "" {
		codes = append(codes, code)
	}
	// grpc-gateway sends a status as its number, its message and its details.
	_, hasDetails := holder["details"].([]any)
	if code := lastingNumbers[spelling(holder["code"])]; code != "" && hasDetails && holder["message"] != nil {
		codes = append(codes, code)
	}
	return codes
}

// lastingNumbers names the gRPC codes that say more than the HTTP status that they come with.
var lastingNumbers = map[string]string{"12": "UNIMPLEMENTED", "15": "DATA_LOSS"}

var emptyCodes = Set(`error failure fail failed about`)

// BareCode drops the namespace that AWS puts around a code. It is "" for a URI or a sentence.
func BareCode(text string) string {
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

func (said *Statement) saysNothing(status int) bool {
	return len(said.Fields) == 0 && (said.Detail == "" || said.Detail == http.StatusText(status))
}

// readUnknownShape is for a body with no message in a known place.
func (said *Statement) readUnknownShape(root object, status int) {
	if said.isProblem || said.Title != "" && len(said.Codes) == 0 {
		return
	}
	if status < 500 && len(said.Codes) == 0 {
		said.readFieldMap(root, "", false)
		if len(said.Fields) > 0 {
			return
		}
	}
	said.Detail = cmp.Or(redact.Plain(textAt(root, tracePaths...)), said.Detail, strings.Join(flatten("", WithoutEchoedMembers(root), nil), "; "))
}

// flatten lists the texts and numbers in value, each with its name.
func flatten(name string, value any, lines []string) []string {
	const maxLines = 20
	switch value := value.(type) {
	case object:
		for _, name := range sortedNames(value) {
			if !redact.Field(name) && !metadataNames[Fold(name)] {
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
var metadataNames = Set(`timestamp request_id trace_id documentation_url doc_url`)

func (said *Statement) readExtensions(root object) {
	said.Extensions = object{}
	if said.isProblem {
		said.URI, _ = root["type"].(string)
		for name, value := range asObject(WithoutEchoedMembers(root)) {
			if !spentNames[Fold(name)] {
				said.Extensions[name] = value
			}
		}
		return
	}
	if len(said.Codes) > 0 && !strings.Contains(said.Detail, said.Codes[0]) {
		said.Extensions["code"] = said.Codes[0]
	}
	for _, holder := range said.holders {
		for _, name := range factNames {
			if text := textAt(holder, Fold(name)); text != "" && !strings.Contains(said.Detail, name+": ") {
				said.Extensions[name] = text
			}
		}
	}
}
