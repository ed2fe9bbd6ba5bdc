package wire

import (
	"net/http"
	"slices"
	"strings"
)

// MayBlameSchema reports whether a request that got this error may succeed without
// the output schema that was added to it. With status 200, text is the error in the body.
func MayBlameSchema(status int, text string) bool {
	switch status {
	case http.StatusBadRequest, http.StatusUnprocessableEntity:
		// Gateways often hide the cause. The schema is then the one thing that
		// was changed, and a rejected request has had no effect.
		return blamesSchema(text) || !blamesOther(text)
	case http.StatusOK, http.StatusInternalServerError, http.StatusNotImplemented:
		// Ollama and llama.cpp report a bad schema as their own fault.
		return blamesSchema(text)
	}
	return false
}

// BlamesReasoning reports whether the body of a 400 may be DeepSeek's refusal of a turn that lacks its reasoning.
func BlamesReasoning(text string) bool { return mentions(text, "reasoning_content") }

func blamesSchema(text string) bool {
	// A router such as LiteLLM hands the schema to Claude as a tool, whose keys may hold no "/", as a mend's do.
	if mentions(text, "property keys should match") {
		return true
	}
	return mentions(text,
		"response_format", "output_config", "output_format", "output format", "structured output",
		"json_schema", "json schema", "schema is too", "grammar", "initialize samplers",
		"invalid format", "for format", "chatrequest.format",
	) && !mentions(text, "input_schema", "schema for function")
}

func blamesOther(text string) bool {
	return mentions(text,
		"context length", "context_length", "context size", "context window", "prompt is too long",
		"max_tokens", "max_completion_tokens", "temperature", "top_p",
		"messages.", "messages[", "messages:", "'messages'", "tools.", "tools[", "tool_use", "tool_call",
		"input_schema", "schema for function",
		"api key", "api_key", "credit", "billing", "quota", "usage limit", "spend limit", "rate limit",
		"content_filter", "content_policy", "invalid_prompt",
		"model_not_found", "model not found", "invalid model", "unknown model", "model is required",
	)
}

func mentions(text string, phrases ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}
