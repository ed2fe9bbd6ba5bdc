package provider_test

import (
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/provider"
)

func TestResolve(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "")
	t.Setenv("ANTHROPIC_API_KEY", "key")
	for given, want := range map[provider.Config]provider.Config{
		{Model: "m", URL: "http://host/v1/"}: {Provider: "openai", Model: "m", URL: "http://host/v1", Key: provider.NoKey},
		{Model: "m", Provider: "anthropic"}:  {Provider: "anthropic", Model: "m", URL: "https://api.anthropic.com/v1", Key: "key"},
	} {
		if got, err := given.Resolve(); err != nil || got != want {
			t.Errorf("%v: got %v, %v", given, got, err)
		}
	}
	for given, cause := range map[provider.Config]string{
		{Model: "m"}:                   "OPENAI_API_KEY",
		{Provider: "ollama"}:           "-model",
		{Model: "m", Provider: "acme"}: `unknown provider "acme"`,
		{Model: "m", URL: "host:8089"}: "http://",
	} {
		if _, err := given.Resolve(); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%v: got %v, want %q", given, err, cause)
		}
	}
}
