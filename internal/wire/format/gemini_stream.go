package format

import "slices"

// A geminiAssembler lists the parts of each candidate. Each event is a whole response with a few of them.
type geminiAssembler struct {
	progress
	body       merger
	candidates indexed[streamedCandidate]
}

type streamedCandidate struct {
	merger
	parts    []*merger
	lastPart *value // as it came
}

func (gemini) newAssembler() assembler { return &geminiAssembler{} }

func (a *geminiAssembler) add(event *value) {
	a.body.replaceMembers(event, "candidates")
	a.ended = a.ended || enumOf(event.At("/promptFeedback/blockReason")) != ""
	for _, candidate := range listOf(event.Get("candidates")) {
		index := countAt(candidate, "/index")
		a.began, a.ended = true, a.ended || index == 0 && enumOf(candidate.Get("finishReason")) != ""
		c := a.candidates.at(index)
		c.replaceMembers(candidate, "content")
		c.at("content").replaceMembers(candidate.Get("content"), "parts")
		for _, part := range listOf(candidate.At("/content/parts")) {
			if !continuesText(c.lastPart, part) {
				c.parts = append(c.parts, &merger{})
			}
			c.parts[len(c.parts)-1].extend(part)
			c.lastPart = part
		}
	}
}

// continuesText reports whether two parts are pieces of one text. A part with a signature must stay apart.
func continuesText(before, part *value) bool {
	isPlain := func(p *value) bool {
		isOther := func(m *value) bool { return m.Key != "text" && m.Key != "thought" }
		return isString(p.Get("text")) && !slices.ContainsFunc(p.Items, isOther)
	}
	return isPlain(before) && isPlain(part) && isAnswerPart(before) == isAnswerPart(part)
}

func (a *geminiAssembler) finish() *value {
	return with(a.body.value(), a.candidates.list("candidates", (*streamedCandidate).finish))
}

func (c *streamedCandidate) finish() *value {
	parts := make([]*value, len(c.parts))
	for i, part := range c.parts {
		parts[i] = part.value()
	}
	return candidateWith(c.value(), parts)
}

// events sends one event, as the API does for a short reply.
func (gemini) events(body *value, _ *Request) []*value { return []*value{body} }

// Rest returns the request for the rest of a reply that Gemini gave only a piece of, and else
// nil. That is the same request with a token, after continuation.go in google.golang.org/genai.
func (r *Response) Rest() *Request {
	candidate := r.body.At("/candidates/0")
	token, reason := textOf(candidate, "continuationToken"), enumOf(candidate.Get("finishReason"))
	isPiece := token != "" && (reason == "" || reason == "CONTINUATION") && r.Failure == ""
	if !isPiece || token == textOf(r.request.body, "continuationToken") {
		return nil
	}
	return r.request.withBody(with(withoutFields(r.request.body, "continuationToken"), textMember("continuationToken", token)))
}

// After returns the response to earlier's Rest as one reply with it. earlier may be nil.
func (r *Response) After(earlier *Response) *Response {
	candidate := r.body.At("/candidates/0")
	if earlier == nil || r.Failure != "" || candidate == nil {
		return r
	}
	before := earlier.body.At("/candidates/0")
	parts := slices.Concat(listOf(before.At("/content/parts")), listOf(candidate.At("/content/parts")))
	candidate = with(without(before, "continuationToken", "finishReason", "finishMessage", "logprobsResult"), membersOf(candidate)...)
	joined := r.withBody(gemini{}.withParts(r.body, candidate, parts)).ForAll([]*Response{earlier, r})
	joined.read()
	joined.mendQuirks()
	return joined
}
