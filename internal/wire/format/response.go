package format

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/wire"
)

// A Response is the body of a response, whole or streamed. Its With methods return a copy.
type Response struct {
	chat.Reply
	// Failure is set if the provider reported an error in place of the reply's end.
	// It is a body that holds that error alone, without the text that came before it.
	Failure string

	request *Request
	body    *value // as the API gives it when it does not stream
	framing framing
	// stoppedShort means that a stream ended without saying so.
	stoppedShort bool
	// contradicts means that a stream's deltas do not add up to its body.
	contradicts bool
	// lostCall means that the model made a call, which the server did not pass on.
	lostCall bool
	// original is the body as it came, until an edit outdates it.
	original string
}

// ReadResponse reads the body of a successful response to the request.
func (r *Request) ReadResponse(body string) (*Response, error) {
	body = validUTF8(body)
	response := &Response{request: r, framing: r.framingOf(body), original: body}
	var failure *value
	var err error
	if response.framing == whole {
		response.body, err = parseCertain(body)
		failure = failureIn(response.body)
	} else {
		stream := streamReader{layout: r.Format.layout, parts: r.Format.newAssembler()}
		err = stream.read(body, response.framing)
		response.body, failure = stream.parts.finish(), stream.failure
		response.stoppedShort = !stream.parts.state().ended && !stream.sawLastEvent
		response.contradicts = stream.parts.state().contradicts
	}
	if err != nil {
		return nil, err
	}

	isReply := response.read()
	switch {
	case failure != nil:
		response.End = endBy(failure)
		if response.End.BrokenOff {
			response.Failure = r.Format.frame(response.framing, failure)
		}
	case isReply:
		response.mendQuirks()
	case !response.stoppedShort:
		return nil, errors.New("it holds no reply")
	}
	return response.firstAlternative(), nil
}

// read sets the Reply from the body, and reports whether that holds one.
func (r *Response) read() (isReply bool) {
	r.Reply, isReply = r.request.Format.readReply(r.body)
	r.Prefill = r.request.continuedBy(r.body, r.Text)
	if r.stoppedShort {
		r.End = r.End.With(wire.Unfinished())
	}
	if r.lostCall {
		r.End = wire.Dropped{Malformed: true, BadCall: true, Cause: "the reply held no call"}
	}
	r.sortCalls()
	return isReply
}

// validUTF8 replaces half of a character, which a local server may send, as the clients' decoders do.
func validUTF8(text string) string {
	if utf8.ValidString(text) { // much the quicker test
		return text
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

// Rejection reads the body of a 400. It is Malformed if the provider itself rejected what the model wrote.
func Rejection(body string) wire.Dropped { return endBy(parse(validUTF8(body))) }

// ReadRejection returns the reply in such a body, and nil for any other error.
func (r *Request) ReadRejection(body string) *Response {
	end := Rejection(body)
	if !end.Malformed {
		return nil
	}
	return &Response{Reply: chat.Reply{End: end}, request: r}
}

// failureIn returns what the caller may see of a body or an event that reports an error, and else nil.
func failureIn(v *value) *value {
	noOutput := member("output", array())
	switch {
	case textOf(v, "type") == "response.failed":
		return with(v, member("response", with(v.Get("response"), noOutput)))
	case textOf(v, "status") == "failed":
		return with(without(v, "output_text"), noOutput)
	case isSet(v.At("/x_groq/error")):
		return object(v.At("/x_groq/error"))
	case textOf(v, "type") == "error", len(membersOf(v.Get("error"))) > 0, textOf(v, "error") != "":
		return without(v, "choices", "candidates", "content", "output")
	}
	return nil
}

// endBy says how the error in a body or an event ends a reply.
func endBy(failure *value) wire.Dropped {
	details := cmp.Or(failure.Get("error"), failure.At("/response/error"), failure)
	return cmp.Or(wire.Failure(sourceOf(details)), wire.Dropped{BrokenOff: true, Cause: "it reported an error"})
}

// sortCalls keeps the calls that can be checked.
func (r *Response) sortCalls() {
	var checked []Call
	for _, call := range r.Calls {
		if r.request.checks(call.Name) {
			checked = append(checked, call)
		} else {
			r.OtherCalls = append(r.OtherCalls, call)
		}
	}
	r.Calls = checked
	others := len(r.OtherCalls)
	r.OtherCalls = slices.DeleteFunc(r.OtherCalls, r.request.isXSearch)
	r.RanTools = r.RanTools || len(r.OtherCalls) < others
}

// firstAlternative drops the others, which nothing checks.
func (r *Response) firstAlternative() *Response {
	key := r.request.Format.alternatives
	if key == "" {
		return r
	}
	all := listOf(r.body.Get(key))
	if len(all) < 2 {
		return r
	}
	return r.withBody(with(r.body, member(key, array(all[0]))))
}

func (r *Response) withBody(body *value) *Response {
	edited := *r
	edited.body, edited.original = body, ""
	return &edited
}

// WithText makes text all of the reply's text. Thinking and signatures stay.
func (r *Response) WithText(text string) *Response {
	if text == r.Text {
		return r
	}
	return r.withBody(r.request.Format.withText(r.body, text))
}

// Encode returns the body, framed as it came. Without an edit, those are the same bytes.
func (r *Response) Encode() string {
	switch {
	case r.original != "" && !r.request.addedUsage:
		return r.original
	case r.framing == whole:
		return encode(r.body)
	}
	f := r.request.Format
	return f.frame(r.framing, f.events(r.body, r.request)...)
}
