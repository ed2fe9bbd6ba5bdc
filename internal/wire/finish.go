package wire

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// Dropped is what a response said of how its reply ended, which a client may not
// pass on. It is zero for a reply that the model finished.
type Dropped struct {
	CutOff  bool   // the token limit ended the reply
	Refused bool   // the model declined to answer, or a filter stopped it
	Refusal string // its words, if any

	// BrokenOff means that the provider failed part of the way through. What came
	// before may look whole, as 12 does for 1250. No feedback can mend that.
	BrokenOff bool
	// Malformed means that the provider itself rejected what the model wrote.
	Malformed bool
	// BadCall narrows Malformed to a tool call.
	BadCall bool
	// Generation is the malformed text, where the provider returns it.
	Generation string
	// Cause is the provider's account of a broken-off or malformed reply.
	Cause string
	// Rounded means that the client may have changed a number in a tool call.
	Rounded bool
	// Empty means that the reply held nothing, of which the client made an error.
	Empty bool
}

// With returns all that d and other say. Where both have a text, d's stands.
func (d Dropped) With(other Dropped) Dropped {
	return Dropped{
		CutOff:     d.CutOff || other.CutOff,
		Refused:    d.Refused || other.Refused,
		Refusal:    cmp.Or(d.Refusal, other.Refusal),
		BrokenOff:  d.BrokenOff || other.BrokenOff,
		Malformed:  d.Malformed || other.Malformed,
		BadCall:    d.BadCall || other.BadCall,
		Generation: cmp.Or(d.Generation, other.Generation),
		Cause:      cmp.Or(d.Cause, other.Cause),
		Rounded:    d.Rounded || other.Rounded,
		Empty:      d.Empty || other.Empty,
	}
}

// IsModelsFault reports whether the reply was cut off, refused, malformed or empty. That is a
// failure of the attempt, where a broken-off reply is an error of the call.
func (d Dropped) IsModelsFault() bool { return d.CutOff || d.Refused || d.Malformed || d.Empty }

// Err returns the error for a broken-off reply, and nil for any other.
func (d Dropped) Err() error {
	if !d.BrokenOff {
		return nil
	}
	return fmt.Errorf("redraft: the provider broke off its reply: %.300q", d.Cause)
}

// Explain returns the error of a request whose client returned err, which may be nil.
func (d Dropped) Explain(err error) error {
	switch {
	case !d.BrokenOff:
		return err
	case err == nil:
		return d.Err()
	}
	return fmt.Errorf("%w: %w", d.Err(), err)
}

// Output returns the malformed text to show as the model's rejected reply. A call
// is not shown, since a model that sees one written as text writes the next so too.
func (d Dropped) Output() string {
	if d.BadCall {
		return ""
	}
	return d.Generation
}

// Unfinished describes a stream that ended without its last event.
func Unfinished() Dropped {
	return Dropped{BrokenOff: true, Cause: "the stream ended before its last event"}
}

// Finish returns what a finish reason of any provider says. It takes the word in
// any case, as Google's Go client prints it too, and Gemini's number for it.
// An empty or unknown word says nothing, since servers invent words for success.
func Finish(reason string) Dropped {
	word := strings.TrimPrefix(strings.ToLower(strings.ReplaceAll(reason, "_", "")), "finishreason")
	if number, err := strconv.Atoi(strings.Trim(word, "()")); err == nil {
		word = geminiReason(number)
	}
	cause := "finish reason " + reason
	switch word {
	case "length", "maxtokens", "maxoutputtokens", "modellength", "modelcontextwindowexceeded":
		return Dropped{CutOff: true}
	case "refusal", "contentfilter", "contentfiltered", "errortoxic", "guardrailintervened",
		"safety", "recitation", "language", "blocklist", "prohibitedcontent", "spii", "modelarmor",
		"imagesafety", "imageprohibitedcontent", "imagerecitation":
		return Dropped{Refused: true}
	case "malformedfunctioncall", "unexpectedtoolcall", "malformedtooluse":
		return Dropped{Malformed: true, BadCall: true, Cause: cause}
	case "malformedresponse", "malformedmodeloutput":
		return Dropped{Malformed: true, Cause: cause}
	case "error", // Mistral, OpenRouter
		"abort",                      // vLLM, SGLang
		"insufficientsystemresource", // DeepSeek
		"other", "toomanytoolcalls", "missingthoughtsignature":
		return Dropped{BrokenOff: true, Cause: cause}
	}
	return Dropped{}
}

// IsPause reports whether a finish reason of Anthropic's asks for the turn to be sent back, so that it can go on.
func IsPause(reason string) bool { return reason == "pause_turn" || reason == "compaction" }

// geminiReason names a value of Candidate.FinishReason in the Gemini API's
// protocol buffers. Every value but 1 is an early end. Vertex AI numbers them differently.
func geminiReason(number int) string {
	names := [...]string{
		"", "stop", "maxtokens", "safety", "recitation", "other", "language", "blocklist",
		"prohibitedcontent", "spii", "malformedfunctioncall", "imagesafety", "unexpectedtoolcall",
		"toomanytoolcalls", "imageprohibitedcontent", "other", "other", "imagerecitation",
	}
	if number < 0 || number >= len(names) {
		return "other"
	}
	return names[number]
}
