package wire

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"
)

// Failure reads the member "error" of a response or of a stream's event, which is
// a text on Ollama and an object elsewhere. It is zero if the member is absent or empty.
//
// Groq checks what the model wrote, and reports a fault in it as an error with
// failed_generation. That is a malformed reply. Any other error breaks the reply off.
func Failure(member json.RawMessage) Dropped {
	var text string
	if len(member) == 0 || json.Unmarshal(member, &text) == nil {
		return Dropped{BrokenOff: text != "", Cause: text}
	}
	var object struct {
		Message          string
		Code             json.RawMessage // a word or a number
		FailedGeneration *string         `json:"failed_generation"`
	}
	_ = json.Unmarshal(member, &object) // an error of another shape is still one
	if object.FailedGeneration == nil {
		if string(member) == "{}" || string(member) == "false" {
			return Dropped{}
		}
		return Dropped{BrokenOff: true, Cause: cmp.Or(object.Message, string(member))}
	}
	d := malformed(object.Message)
	d.BadCall = d.BadCall || string(object.Code) == `"tool_use_failed"`
	d.Generation = *object.FailedGeneration
	return d
}

// FailureMessage is Failure where a client has kept only the error's message.
// It knows Groq's wordings for a malformed reply, and is zero for any other.
func FailureMessage(message string) Dropped {
	d := malformed(message)
	if d.BadCall || strings.Contains(message, "'failed_generation'") {
		return d
	}
	return Dropped{}
}

var (
	groqBadCall = regexp.MustCompile(`(?i)^(tool call validation failed|failed to call a function|failed to parse tool call arguments)`)
	// groqAdvice is for the programmer, and would mislead a model.
	groqAdvice = regexp.MustCompile(` ?(Please adjust your prompt|See 'failed_generation' for more details)\.`)
	// calledTool matches {"name": "x", ... and Llama's <function=x>.
	calledTool = regexp.MustCompile(`(?:"name"\s*:\s*"|<function=)([\w.-]+)`)
)

func malformed(message string) Dropped {
	return Dropped{Malformed: true, BadCall: groqBadCall.MatchString(message), Cause: groqAdvice.ReplaceAllString(message, "")}
}

// CalledTool returns the tool that a malformed call names, or "".
func (d Dropped) CalledTool() string {
	if match := calledTool.FindStringSubmatch(d.Generation); d.BadCall && match != nil {
		return match[1]
	}
	return ""
}
