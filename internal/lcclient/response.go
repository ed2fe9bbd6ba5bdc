package lcclient

import (
	"cmp"
	"errors"
	"maps"
	"regexp"
	"slices"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/wire"
	"github.com/redraft-go/redraft/middleware/retry"
)

var errNoChoices = errors.New("redraft: the model's response has no choices")

var (
	// bedrockStop matches the error in which Bedrock's client reports a stop reason.
	bedrockStop = regexp.MustCompile(`^completed due to (\w+)\. Maybe try increasing max tokens$`)
	// badRequest matches the error in which OpenAI's client reports the message of a 400.
	badRequest = regexp.MustCompile(`(?s)API returned unexpected status code: 400: (.*)`)
)

// endingInError returns what a client's error says of a reply that the model did write.
func endingInError(err error) wire.Dropped {
	if m := bedrockStop.FindStringSubmatch(err.Error()); m != nil {
		return wire.Finish(m[1])
	}
	if m := badRequest.FindStringSubmatch(err.Error()); m != nil {
		return wire.FailureMessage(m[1])
	}
	return wire.Dropped{}
}

// endingOf returns what a choice's stop reason says.
func endingOf(choice *llms.ContentChoice) wire.Dropped {
	if madeBy(choice) == vertexClient { // its numbers are not the Gemini API's
		switch choice.StopReason {
		case "FinishReason(9)":
			return wire.Finish("MALFORMED_FUNCTION_CALL")
		case "FinishReason(10)":
			return wire.Finish("MODEL_ARMOR")
		}
	}
	if wire.IsPause(choice.StopReason) {
		// The client cannot send such a turn back, and asking anew could run the provider's tools twice.
		return wire.Dropped{BrokenOff: true, Cause: "finish reason " + choice.StopReason}
	}
	return wire.Finish(choice.StopReason)
}

// readResponse makes a Reply of whatever a client returned. An error by which the
// client only says that the reply was cut off, refused or rejected is no error here.
func readResponse(response *llms.ContentResponse, end wire.Dropped, err error) (chat.Reply, error) {
	reply := chat.Reply{End: end}
	choices := answerChoices(response)
	if err == nil && len(choices) == 0 {
		err = errNoChoices
	}
	if err != nil && end.IsModelsFault() {
		return reply, nil
	}
	if err != nil {
		return reply, err
	}
	reply.Text, reply.Calls = textOf(response), CallsOf(response)
	for _, choice := range choices {
		for _, call := range choice.ToolCalls {
			if call.FunctionCall == nil {
				reply.OtherCalls = append(reply.OtherCalls, callOf(call))
			}
		}
		reply.End = reply.End.With(endingOf(choice))
		if reply.Usage == (chat.Usage{}) { // every choice repeats the whole request's usage
			reply.Usage = chat.Usage(usageOf(choice.GenerationInfo))
		}
	}
	return reply, nil
}

// answerChoices returns all the choices if they are the blocks of one reply, and
// the first if they are alternatives. The caller must not change the list.
func answerChoices(response *llms.ContentResponse) []*llms.ContentChoice {
	if response == nil {
		return nil
	}
	choices := slices.Clip(response.Choices)
	if slices.Contains(choices, nil) {
		choices = slices.DeleteFunc(slices.Clone(choices), func(c *llms.ContentChoice) bool { return c == nil })
	}
	if slices.ContainsFunc(choices, isBlock) {
		return choices
	}
	return choices[:min(len(choices), 1)]
}

func isBlock(c *llms.ContentChoice) bool {
	_, signed := c.GenerationInfo["ThinkingSignature"] // a cache may have lost the parts
	return len(c.Parts) > 0 || signed
}

// withAnswer returns a response whose choice 0 is text. The blocks of one reply
// merge into that choice, thinking first, so that it replays in order. The
// original is left alone, because a cache hands out the same one again.
func withAnswer(response *llms.ContentResponse, text string, keepAlternatives bool) *llms.ContentResponse {
	choices := answerChoices(response)
	answer := &llms.ContentChoice{Content: text, GenerationInfo: map[string]any{}}
	hasParts := false
	for _, choice := range choices {
		answer.StopReason = cmp.Or(choice.StopReason, answer.StopReason)
		answer.ReasoningContent += choice.ReasoningContent
		for key, value := range choice.GenerationInfo {
			if _, set := answer.GenerationInfo[key]; !set || value != "" {
				answer.GenerationInfo[key] = value
			}
		}
		for _, part := range choice.Parts {
			hasParts = true
			if _, isText := part.(llms.TextContent); !isText {
				answer.Parts = append(answer.Parts, part)
			}
		}
	}
	if hasParts && text != "" {
		answer.Parts = append(answer.Parts, llms.TextPart(text))
	}
	if _, ok := answer.GenerationInfo["OutputContent"]; ok && !keepAlternatives {
		answer.GenerationInfo["OutputContent"] = text
	}
	accepted := &llms.ContentResponse{Choices: []*llms.ContentChoice{answer}}
	if keepAlternatives {
		for _, other := range response.Choices {
			if other != nil && !slices.Contains(choices, other) && endingOf(other) == (wire.Dropped{}) {
				accepted.Choices = append(accepted.Choices, other)
			}
		}
	}
	return accepted
}

// withUsage returns a copy of the response that reports u on every choice.
func withUsage(response *llms.ContentResponse, u retry.Usage) *llms.ContentResponse {
	summed := &llms.ContentResponse{}
	for _, choice := range response.Choices {
		if choice != nil {
			c := *choice
			c.GenerationInfo = maps.Clone(c.GenerationInfo)
			writeUsage(c.GenerationInfo, u)
			summed.Choices = append(summed.Choices, &c)
		}
	}
	return summed
}
