// Package format reads and edits the requests and responses of five chat APIs,
// whole or streamed. An edit keeps every member that it does not concern.
//
// Each API has a file, which names the SDK source that its fields come from.
package format

import (
	"net/http"
	"regexp"
	"strings"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/graph"
)

// An API names a Format.
type API int

// The APIs.
const (
	Chat API = iota // OpenAI's Chat Completions
	Responses
	Anthropic
	Gemini
	Ollama
)

// A Format is one API.
type Format struct {
	API API
	dialect
	layout
	// streamedByPath is set where the path, and not the body, asks for a stream.
	streamedByPath bool
	modelInPath    string
}

// ForPath returns the API whose endpoint the path ends in, or nil.
func ForPath(path string) *Format {
	path = strings.TrimSuffix(path, "/")
	switch {
	case strings.HasSuffix(path, "/chat/completions"):
		return of(Chat, completions{})
	case strings.HasSuffix(path, "/responses"):
		return of(Responses, responses{})
	case strings.HasSuffix(path, "/messages"):
		return of(Anthropic, anthropic{})
	case strings.HasSuffix(path, "/api/chat"):
		return of(Ollama, ollama{})
	case strings.HasSuffix(path, ":generateContent"), strings.HasSuffix(path, ":streamGenerateContent"):
		f := of(Gemini, gemini{})
		f.modelInPath = path[strings.LastIndex(path, "/")+1 : strings.LastIndex(path, ":")]
		f.streamedByPath = strings.HasSuffix(path, ":streamGenerateContent")
		return f
	}
	if match := claudeOnCloud.FindStringSubmatch(path); match != nil && match[1] != "count-tokens" {
		f := of(Anthropic, anthropic{})
		f.modelInPath, f.streamedByPath = match[1]+match[3], match[2] == "streamR"
		return f
	}
	return nil
}

// claudeOnCloud matches the paths of Messages on Vertex AI and on Bedrock, after vertex/vertex.go and
// bedrock/bedrock.go in anthropic-sdk-go. Bedrock's stream is binary, so its path is not among them.
var claudeOnCloud = regexp.MustCompile(`/publishers/anthropic/models/([^/]+):(r|streamR)awPredict$|/model/(.+)/invoke$`)

// IsSigned reports whether a request's signature covers its body, as AWS's does, so that an edit would void it.
func IsSigned(header http.Header) bool {
	return strings.HasPrefix(header.Get("Authorization"), "AWS4-")
}

func of(api API, d dialect) *Format { return &Format{API: api, dialect: d, layout: d.names()} }

// A dialect is what differs between the APIs. No method changes its arguments' trees.
type dialect interface {
	names() layout

	// readRequest fills in what the body declares, and reports whether it is a request of this API.
	readRequest(r *Request) bool
	readTurn(message *value) turn
	// withSchema sets the output schema, and reports whether the provider can take it.
	withSchema(body *value, schema *graph.Graph) (*value, bool)
	withoutSchema(body *value) *value
	calls() callList

	// newAssembler returns what makes a whole response's body of the events of a stream.
	newAssembler() assembler
	// readReply reports whether the body is a response of this API.
	readReply(body *value) (chat.Reply, bool)
	withText(body *value, text string) *value
	withCalls(body *value, r *Request, calls []Call) *value
	// events is the reverse of an assembler.
	events(body *value, r *Request) []*value
	// errorMember is the value of "error" in the body of a failure.
	errorMember(status int, code, message string) *value
}

// A layout is the names under which an API keeps what all of them have.
type layout struct {
	provider  string
	messages  string // the request's list of turns
	content   string // what a turn says
	modelRole string
	// textType is the type of a part that holds the user's text, or empty if parts have none.
	textType string
	// callItems is the list in a turn that holds its calls, and reply the path to that turn in a response.
	callItems, reply string
	// thoughts are the paths to a response's reasoning, where a server may file the answer there.
	thoughts []string
	// ending is the members that say that a reply is whole, as JSON, and endingAt the path to their object.
	ending, endingAt string
	// leftOpen lists the request's members that have the model go on with a reply, which a re-ask does not want.
	leftOpen []string
	// alternatives is the response's list of replies, if it may hold several.
	alternatives string
	// usage lists the response's members that count tokens or time.
	usage []string
	// echoed lists the response's members that repeat what a re-ask changes in the request.
	echoed []string

	delta       string // the path to what an event adds to the reply
	namedEvents bool   // each event is named for its type
	lastEvent   string // the data that ends a stream, if any
	lines       bool   // a stream is JSON Lines
}

// An assembler makes the body of a whole response of a stream's events.
type assembler interface {
	add(event *value)
	state() progress
	// finish returns the body, as far as it has come.
	finish() *value
}

// progress is what the events so far have said. Each assembler embeds it.
type progress struct {
	began       bool // the model has written something
	ended       bool // the reply is over
	sawParts    bool // content came as a list of parts, where the API has a text
	contradicts bool // a client that joins the deltas would read another reply, which is known after finish
}

func (p *progress) state() progress { return *p }

// ErrorMember returns, as JSON, what the API's clients expect under "error" in the body of a failure.
func (f *Format) ErrorMember(status int, code, message string) string {
	return f.errorMember(status, code, message).JSON()
}
