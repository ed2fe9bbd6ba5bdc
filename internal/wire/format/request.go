package format

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/wire"
)

// A Request is the body of a request for a reply. Its With methods return a copy.
type Request struct {
	Format *Format
	// Conversation is as the caller gave it, whatever has been edited since.
	chat.Conversation
	// Target names the API's maker, as telemetry does for a compatible server too, and the model.
	Target wire.Target
	Stream bool
	// Schema is the JSON Schema that the request declares for the output, or nil.
	Schema []byte
	// JSONMode means that Schema only stands for a wish for JSON of any shape.
	JSONMode bool
	// WantsJSON means that the reply must be JSON. Whoever knows of another schema than Schema sets it.
	WantsJSON bool
	Tools     []Tool
	Choice    chat.ToolChoice

	// Signed means that an edit would void the request's signature, so WithEdit makes none. See IsSigned.
	Signed bool
	// Resumed means that the request asks for the rest of a reply whose start only the caller has.
	Resumed bool
	// Stateful means that the request adds to, or goes on from, state that the provider keeps.
	Stateful bool
	// Deferred means that the response will only say where to ask for the reply.
	Deferred bool
	// Words are those of which the reply must be one, if the request declares any.
	Words []string
	// WantsSeveral means that the request asks for more than one reply.
	WantsSeveral bool

	// moreTools means that the model may know of tools that Tools lacks.
	moreTools bool
	// addedUsage means that the request asks for a stream's usage, and its caller did not.
	addedUsage bool
	open       openTurn
	body       *value
	// original is the body as it came, until an edit outdates it.
	original string
	// holders has an entry for each result of each turn.
	holders [][]resultHolder
}

type (
	// A Tool is a function that the caller offers.
	Tool = chat.Tool
	// A Call is a call to such a function. Some APIs give it no ID.
	Call = chat.Call
)

// A turn is one message as it is being read.
type turn struct {
	chat.Turn
	holders []resultHolder
}

// A resultHolder says where a tool's result stands in the body.
type resultHolder struct {
	// text is the value that is the result's text, or nil if no one value is.
	text *value
	// flaggable is the object that may take is_error, or nil.
	flaggable *value
}

const anyObject = `{"type":"object"}`

// ReadRequest returns nil, and no error, for a body that is no request of the API.
// The error is for one that a server may take, but that cannot be read with certainty.
func (f *Format) ReadRequest(body string) (*Request, error) {
	parsed := jsontree.Whole(body, jsontree.Document)
	switch {
	case parsed.Err != nil: // such as NaN, which a server in Python takes
		return nil, fmt.Errorf("expected %s, at %s", parsed.Err.Expected, parsed.Err.Position(body))
	case !isObject(parsed.Value):
		return nil, nil
	}
	r, isOurs := f.request(parsed.Value)
	switch key, meant := f.miscasedKey(parsed.Value); {
	case key != "":
		return nil, fmt.Errorf("the key %q must be spelt %q, since only some servers ignore its case", key, meant)
	case !isOurs:
		return nil, nil
	case len(parsed.Conflicts) > 0: // servers differ on which value counts
		return nil, fmt.Errorf("the key at %q comes twice", parsed.Conflicts[0].Path)
	}
	r.original = body
	return r, nil
}

// decisiveKeys say what a reply must be, and whether it may be asked for again.
var decisiveKeys = []string{
	"messages", "input", "contents", "stream", "n", "store", "background", "conversation", "previous_response_id",
	"tools", "tool_choice", "parallel_tool_calls", "functions", "function_call", "toolConfig",
	"response_format", "text", "format", "output_config", "output_format", "generationConfig",
}

// miscasedKey returns a key that a server in Go would take for a decisive one, and that one.
// It is empty if there is none, and for a body without turns, which is some other API's.
func (f *Format) miscasedKey(body *value) (key, meant string) {
	if !slices.ContainsFunc(body.Items, func(m *value) bool { return strings.EqualFold(m.Key, f.messages) }) {
		return "", ""
	}
	for _, m := range body.Items {
		for _, meant := range decisiveKeys {
			if m.Key != meant && strings.EqualFold(m.Key, meant) {
				return m.Key, meant
			}
		}
	}
	return "", ""
}

// ReadObject takes any JSON object for a request of the API. It returns nil for
// another body, and for one that cannot be read with certainty.
func (f *Format) ReadObject(body string) *Request {
	parsed, _ := parseCertain(body)
	if !isObject(parsed) {
		return nil
	}
	r, _ := f.request(parsed)
	return r
}

func (f *Format) request(body *value) (r *Request, isOurs bool) {
	r = &Request{Format: f, body: body}
	r.Target = wire.Target{Provider: f.provider, Model: cmp.Or(f.modelInPath, textOf(body, "model"))}
	r.Stream = f.streamedByPath || body.Get("stream").IsTrue()
	for _, message := range r.messages() {
		read := f.readTurn(message)
		r.Turns, r.holders = append(r.Turns, read.Turn), append(r.holders, read.holders)
	}
	isOurs = f.readRequest(r)
	r.WantsJSON = r.Schema != nil
	return r, isOurs
}

// Encode returns the body.
func (r *Request) Encode() string {
	if r.original != "" {
		return r.original
	}
	return encode(r.body)
}

func (r *Request) messages() []*value {
	list := r.body.Get(r.Format.messages)
	if isString(list) { // the Responses API takes the user's text alone
		return []*value{r.Format.newTurn("user", list.Text)}
	}
	return listOf(list)
}

// checks reports whether the request says all that there is to know of a call by that name.
func (r *Request) checks(name string) bool {
	return len(r.Tools) > 0 && (!r.moreTools || slices.ContainsFunc(r.Tools, func(t Tool) bool { return t.Name == name }))
}

// addContent reads content that is a string, or a list of parts.
func addContent(t *chat.Turn, content *value) {
	if isString(content) {
		t.Texts = append(t.Texts, content.Text)
	}
	for _, part := range listOf(content) {
		if text := part.Get("text"); isString(text) {
			t.Texts = append(t.Texts, text.Text)
		} else {
			t.Opaque = true
		}
	}
}

// addResult reads a tool's result from content that is a string, or a list of parts. flaggable may be nil.
func (t *turn) addResult(result chat.Result, content, flaggable *value) {
	var said chat.Turn
	addContent(&said, content)
	result.Text = strings.Join(said.Texts, "\n")
	holder := resultHolder{flaggable: flaggable}
	if isString(content) {
		holder.text = content
	} else if parts := listOf(content); len(parts) == 1 && !said.Opaque {
		holder.text = parts[0].Get("text")
	}
	t.Role, t.Opaque = chat.RoleTool, t.Opaque || said.Opaque
	t.Results, t.holders = append(t.Results, result), append(t.holders, holder)
}

// turnOf starts the reading of a message by its role.
func turnOf(message *value, calls []Call) turn {
	return turn{Turn: chat.Turn{Role: roleNamed(textOf(message, "role")), Calls: calls}}
}

func roleNamed(name string) chat.Role {
	switch name {
	case "system", "developer":
		return chat.RoleSystem
	case "assistant", "model":
		return chat.RoleModel
	case "tool", "function":
		return chat.RoleTool
	}
	return chat.RoleUser
}

// DeclaresOutput reports whether the request says what its reply's text must be.
func (r *Request) DeclaresOutput() bool { return r.Schema != nil || r.Words != nil }

// offer adds a function, unless it has no name.
func (r *Request) offer(function *value, parametersKey string) {
	if name := textOf(function, "name"); name != "" {
		r.Tools = append(r.Tools, Tool{Name: name, Parameters: sourceOf(function.Get(parametersKey))})
	}
}
