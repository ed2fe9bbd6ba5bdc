package format

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/wire"
)

// A Request is the body of a request for a reply. Its With methods return a copy.
type Request struct {
	Format *Format
	// Target names the API's maker, as telemetry does for a compatible server too, and the model.
	Target wire.Target
	Stream bool
	// Schema is the JSON Schema that the request declares for the output, or nil.
	Schema []byte
	// JSONMode means that Schema only stands for a wish for JSON of any shape.
	JSONMode bool
	Tools    []Tool
	// Turns has one entry for each message. System is what the request says outside them.
	Turns  []Turn
	System Turn
	// Uses are the calls since the user last spoke, with their results.
	Uses []chat.Use
	// Prefill is the start of the reply, where the last turn gives one for the model to continue.
	Prefill string

	// Stateful means that the request adds to, or goes on from, state that the provider keeps.
	Stateful bool
	// Remote means that the provider holds a part of the prompt.
	Remote bool
	// Deferred means that the response will only say where to ask for the reply.
	Deferred bool

	// moreTools means that the model may know of tools that Tools lacks.
	moreTools bool
	body      *value
}

type (
	// A Tool is a function that the caller offers.
	Tool = chat.Tool
	// A Call is a call to such a function. Some APIs give it no ID.
	Call = chat.Call
)

// A Role says whose turn a message is.
type Role int

// The roles. A message that holds a tool's result has RoleTool, whatever the API calls it.
const (
	RoleSystem Role = iota
	RoleUser
	RoleModel
	RoleTool
)

// A Turn is what one message holds.
type Turn struct {
	Role    Role
	Texts   []string
	Calls   []Call
	Results []Result
	// Opaque means that it also holds what is not text, such as an image.
	Opaque bool
	// Signed means that it holds thinking that is bound to all that came before it.
	Signed bool
}

// A Result is what a tool returned.
type Result struct {
	// ID and Tool are those of its call. Either may be empty.
	ID, Tool string
	Text     string
	// Failed means that the caller marked it as a failure, where the API has a way to.
	Failed bool

	// holder is the value that is Text, or nil if no one value is.
	holder *value
	// flaggable is the object that may take is_error, or nil.
	flaggable *value
}

const anyObject = `{"type":"object"}`

// ReadRequest returns nil, and no error, for a body that is no request of the API.
// The error is for JSON that a server may take, but that cannot be read with certainty.
func (f *Format) ReadRequest(body string) (*Request, error) {
	parsed := jsontree.Whole(body, jsontree.Document)
	switch {
	case parsed.Err != nil && json.Valid([]byte(body)):
		return nil, fmt.Errorf("expected %s, at %s", parsed.Err.Expected, parsed.Err.Position(body))
	case !isObject(parsed.Value):
		return nil, nil
	}
	r, isOurs := f.request(parsed.Value)
	switch {
	case !isOurs:
		return nil, nil
	case len(parsed.Conflicts) > 0: // servers differ on which value counts
		return nil, fmt.Errorf("the key at %q comes twice", parsed.Conflicts[0].Path)
	}
	return r, nil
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
		r.Turns = append(r.Turns, f.readTurn(message))
	}
	r.pairResults()
	return r, f.readRequest(r)
}

// Encode returns the body.
func (r *Request) Encode() string { return encode(r.body) }

func (r *Request) messages() []*value {
	list := r.body.Get(r.Format.messages)
	if isString(list) { // the Responses API takes the user's text alone
		return []*value{r.Format.newTurn("user", list.Text)}
	}
	return listOf(list)
}

// pairResults finds the call of each result: the first that waits and has its ID and
// its tool's name, as far as the result gives those. An ID may be used again in a later turn.
func (r *Request) pairResults() {
	var waiting []int // places in Uses
	afterResult := false
	for _, turn := range r.Turns {
		if turn.Role == RoleUser {
			r.Uses, waiting = nil, nil
		}
		if afterResult && len(turn.Calls) > 0 {
			waiting, afterResult = nil, false
		}
		for _, call := range turn.Calls {
			waiting, r.Uses = append(waiting, len(r.Uses)), append(r.Uses, chat.Use{Call: call})
		}
		for i, result := range turn.Results {
			afterResult = true
			at := slices.IndexFunc(waiting, func(place int) bool { return result.answers(r.Uses[place].Call) })
			if at < 0 { // its call is not in the request
				r.Uses = append(r.Uses, chat.Use{Call: Call{Name: result.Tool}, Result: result.Text})
				continue
			}
			use := &r.Uses[waiting[at]]
			use.Result, turn.Results[i].Tool = result.Text, use.Name
			waiting = slices.Delete(waiting, at, at+1)
		}
	}
}

func (r Result) answers(call Call) bool {
	if r.ID != "" && call.ID != "" && r.ID != call.ID {
		return false
	}
	return r.Tool == "" || r.Tool == call.Name
}

// continueLastTurn notes that the model will go on from the last turn, if that is its own.
func (r *Request) continueLastTurn() {
	if len(r.Turns) == 0 {
		return
	}
	last := r.Turns[len(r.Turns)-1]
	// A turn with more than text in it is one that the provider paused.
	if last.Role == RoleModel && !last.Opaque && len(last.Calls) == 0 && len(last.Texts) > 0 {
		r.Prefill = last.Texts[len(last.Texts)-1]
	}
}

// checks reports whether the request says all that there is to know of a call by that name.
func (r *Request) checks(name string) bool {
	return len(r.Tools) > 0 && (!r.moreTools || slices.ContainsFunc(r.Tools, func(t Tool) bool { return t.Name == name }))
}

// addContent reads content that is a string, or a list of parts.
func (t *Turn) addContent(content *value) {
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

// addResult reads a tool's result from content that is a string, or a list of parts.
func (t *Turn) addResult(result Result, content *value) {
	var said Turn
	said.addContent(content)
	result.Text = joinLines(said.Texts)
	if isString(content) {
		result.holder = content
	} else if parts := listOf(content); len(parts) == 1 && !said.Opaque {
		result.holder = parts[0].Get("text")
	}
	t.Role, t.Opaque = RoleTool, t.Opaque || said.Opaque
	t.Results = append(t.Results, result)
}

func roleNamed(name string) Role {
	switch name {
	case "system", "developer":
		return RoleSystem
	case "assistant", "model":
		return RoleModel
	case "tool", "function":
		return RoleTool
	}
	return RoleUser
}

// Texts returns what a result says. Of one that came as an object, that is each
// of its keys and values, free of JSON's escapes.
func (r Result) Texts() []string {
	if r.holder == nil || !r.holder.IsContainer() {
		return []string{r.Text}
	}
	var texts []string
	r.holder.Contains(func(v *value) bool {
		texts = append(texts, v.Key)
		if !v.IsContainer() {
			texts = append(texts, v.Text)
		}
		return false
	})
	return texts
}
