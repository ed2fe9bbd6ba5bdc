package format

import "slices"

// A geminiAssembler lists the parts of the first candidate. Each event is a whole response with a few of them.
type geminiAssembler struct {
	progress
	body, candidate merger
	parts           []*merger
	last            *value // the latest part, as it came
	sawOthers       bool
}

func (gemini) newAssembler() assembler { return &geminiAssembler{} }

func (a *geminiAssembler) add(event *value) {
	a.body.replaceMembers(event, "candidates")
	a.ended = a.ended || enumOf(event.At("/promptFeedback/blockReason")) != ""
	for _, candidate := range listOf(event.Get("candidates")) {
		if countAt(candidate, "/index") != 0 {
			a.sawOthers = true
			continue
		}
		a.began, a.ended = true, a.ended || enumOf(candidate.Get("finishReason")) != ""
		a.candidate.replaceMembers(candidate, "content")
		a.candidate.at("content").replaceMembers(candidate.Get("content"), "parts")
		for _, part := range listOf(candidate.At("/content/parts")) {
			if !continuesText(a.last, part) {
				a.parts = append(a.parts, &merger{})
			}
			a.parts[len(a.parts)-1].extend(part)
			a.last = part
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
	body, candidate := a.body.value(), a.candidate.value()
	if candidate == nil {
		return body
	}
	parts := make([]*value, len(a.parts))
	for i, part := range a.parts {
		parts[i] = part.value()
	}
	body = gemini{}.withParts(body, candidate, parts)
	if a.sawOthers { // the empty one stands for them, so that the stream is written anew without them
		body = body.With("candidates", array(body.At("/candidates/0"), object()))
	}
	return body
}

// events sends one event, as the API does for a short reply.
func (gemini) events(body *value, _ *Request) []*value { return []*value{body} }
