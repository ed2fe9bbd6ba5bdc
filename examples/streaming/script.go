package main

import (
	"context"
	"strings"
	"time"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/middleware/middlewaretest"
)

// firstReply has reasoning, a fence, markup that must stay text, and a word that is not in the enum.
const firstReply = "<think>Something quick.</think>\n```json\n" + `{"title": "Pancakes for two", "difficulty": "trivial", "minutes": 25, "steps": [
"Whisk 125 g of flour with two eggs and 300 ml of milk.",
"Let the batter rest for <b>ten minutes</b>.",
"Fry thin rounds in butter, a minute on each side."]}` + "\n```"

// scripted returns a model that writes firstReply, and then mends it, with a pause after each word.
func scripted(pause time.Duration) llms.Model {
	return slow{pause: pause, Model: middlewaretest.NewFunc(func(r middlewaretest.Request) middlewaretest.Reply {
		if strings.Contains(r.Text(), "Your previous output failed") {
			return middlewaretest.Reply{Text: `{"difficulty": "easy"}`}
		}
		return middlewaretest.Reply{Text: firstReply}
	})}
}

type slow struct {
	llms.Model
	pause time.Duration
}

func (m slow) GenerateContent(ctx context.Context, messages []llms.MessageContent, options ...llms.CallOption) (*llms.ContentResponse, error) {
	var call llms.CallOptions
	for _, set := range options {
		set(&call)
	}
	return m.Model.GenerateContent(ctx, messages, llms.WithStreamingFunc(func(ctx context.Context, word []byte) error {
		time.Sleep(m.pause)
		return call.StreamingFunc(ctx, word)
	}))
}
