package main

import (
	"errors"
	"net/http"
	"regexp"
	"strings"

	"github.com/tmc/langchaingo/llms"

	"github.com/redraft-go/redraft/adapters/native"
	"github.com/redraft-go/redraft/internal/provider"
)

// modelFlags name a model, and say how to reach it.
type modelFlags struct {
	provider.Config
	// native sends the schema as the provider's structured output.
	native      bool
	httpRetries int
	connections int
	// hasTemperature means that the user set one.
	hasTemperature bool
}

// reasoningModel matches the names of models that take no temperature, or only their own.
var reasoningModel = regexp.MustCompile(`(?i)(^|[/:.])(o\d|gpt-[5-9])|reason`)

// resolve fills in the defaults. Mistral's URL may be given with or without the version, and is returned without it.
func (m modelFlags) resolve() (provider.Config, error) {
	config, err := m.Resolve()
	if config.Provider == "mistral" {
		config.URL = strings.TrimSuffix(config.URL, "/v1")
	}
	return config, err
}

func (m modelFlags) client() (llms.Model, error) {
	config, err := m.resolve()
	if err != nil {
		return nil, err
	}
	if config.Provider == "mistral" {
		if m.native {
			return nil, errors.New("-native works with openai, anthropic and ollama")
		}
		// Mistral's own client takes no context and no HTTP client, so no limit would hold. Its API is OpenAI's.
		config.Provider, config.URL = "openai", config.URL+"/v1"
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = m.connections // or all but two calls would each open their own
	patient := &patientTransport{base: transport, retries: m.httpRetries, guessesTemperature: !m.hasTemperature}
	// The clients send a temperature of 0 when none is set, which suits extraction on every model that takes it.
	patient.omitsTemperature.Store(!m.hasTemperature && reasoningModel.MatchString(config.Model))

	// A hook sees the cut-offs and refusals that the clients drop.
	hooks := map[string]func(*http.Client) *http.Client{"openai": native.OpenAI, "anthropic": native.Anthropic, "ollama": native.Ollama}
	client := hooks[config.Provider](&http.Client{Transport: patient})
	if !m.native {
		client.Transport = unconstrained{client.Transport}
	}
	return config.Client(client)
}

// named returns the flags for another model at the same provider.
func (m modelFlags) named(name string) modelFlags {
	m.Model = name
	return m
}
