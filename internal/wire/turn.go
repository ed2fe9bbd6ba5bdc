package wire

import (
	"encoding/json"
	"math"
	"strconv"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// A Turn is what langchaingo's clients lose of one message of the model's, as
// they read it or as they send it back. Its JSON is the part that a provider
// wants back, and that no field of llms.MessageContent holds.
type Turn struct {
	// Reasoning is DeepSeek's reasoning_content, which it wants back even if empty.
	Reasoning *string `json:"reasoning_content,omitempty"`
	// ReasoningDetails is OpenRouter's, which holds the signatures of the models behind it.
	ReasoningDetails json.RawMessage `json:"reasoning_details,omitempty"`
	// Calls has an entry for each tool call, in order.
	Calls []TurnCall `json:"calls,omitempty"`
	// ThinkingSignatures has an entry for each of Anthropic's thinking blocks in a stream.
	ThinkingSignatures []string `json:"-"`

	// Misread means that the client cannot read the reply as it was meant, which is as Text and Calls have it.
	Misread bool   `json:"-"`
	Text    string `json:"-"`
	// OnlyThoughts means that the reply holds reasoning, and no answer.
	OnlyThoughts bool `json:"-"`
	// Empty means that it has no block at all, of which Anthropic's client makes an error.
	Empty bool `json:"-"`
}

// A TurnCall is one tool call of a Turn.
type TurnCall struct {
	// ThoughtSignature is Gemini's, on its own API.
	ThoughtSignature string `json:"thought_signature,omitempty"`
	// ExtraContent holds that signature on Gemini's OpenAI-compatible endpoint.
	ExtraContent json.RawMessage `json:"extra_content,omitempty"`
	// Arguments has every digit that the model wrote, or is empty if that is not known.
	Arguments string `json:"-"`
	// ID and Name are set where the client may misread the call.
	ID, Name string `json:"-"`
}

// MustReplay reports whether the provider wants any of the turn back.
func (t Turn) MustReplay() bool {
	for _, call := range t.Calls {
		if call.ThoughtSignature != "" || call.ExtraContent != nil {
			return true
		}
	}
	return t.Reasoning != nil || t.ReasoningDetails != nil
}

// Differ reports whether two texts are both JSON, and mean different values.
func Differ(a, b string) bool {
	first, second := jsontree.Whole(a, jsontree.Strict).Value, jsontree.Whole(b, jsontree.Strict).Value
	return first != nil && second != nil && !jsontree.Equal(first, second)
}

// MayBeRounded reports whether arguments that went through float64 hold a number
// which stands for several whole numbers, as 1234567890123456800 does.
func MayBeRounded(arguments string) bool {
	const leastInexact = 1 << 53 // 2^53+1 rounds to it
	value := jsontree.Whole(arguments, jsontree.Document).Value
	return value != nil && value.Contains(func(v *jsontree.Value) bool {
		if v.Kind != jsontree.Number {
			return false
		}
		number, _ := strconv.ParseFloat(v.Text, 64) // out of range, it is infinite
		// Digits that no float64 prints were restored by a wrapper further in.
		printed, _ := json.Marshal(number)
		return math.Abs(number) >= leastInexact && string(printed) == v.Text
	})
}
