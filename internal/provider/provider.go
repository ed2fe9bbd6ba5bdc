// Package provider builds langchaingo clients from the flags that the
// quickstart and the evaluation share.
package provider

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/anthropic"
	"github.com/tmc/langchaingo/llms/mistral"
	"github.com/tmc/langchaingo/llms/ollama"
	"github.com/tmc/langchaingo/llms/openai"
)

const names = "openai, anthropic, ollama or mistral"

// NoKey stands in for a key where the server needs none and the client insists.
const NoKey = "none"

// A Config names a model and where it is served.
type Config struct {
	Provider, URL, Model, Key string
}

// Flags binds -provider, -url and -model to c.
func (c *Config) Flags(flags *flag.FlagSet) {
	flags.StringVar(&c.Provider, "provider", "", "client to use: "+names+" (default openai)")
	flags.StringVar(&c.URL, "url", "", "base URL of the API (default: the provider's own)")
	flags.StringVar(&c.Model, "model", "", "name of the model")
}

// Resolve checks c and fills in the defaults: the provider, its URL, and the
// key from its usual environment variable. A server given by URL needs no key.
func (c Config) Resolve() (Config, error) {
	c.Provider = cmp.Or(c.Provider, "openai")
	var home, variable string
	switch c.Provider {
	case "openai":
		home, variable = "https://api.openai.com/v1", "OPENAI_API_KEY"
	case "anthropic":
		home, variable = "https://api.anthropic.com/v1", "ANTHROPIC_API_KEY"
	case "mistral":
		home, variable = "https://api.mistral.ai", "MISTRAL_API_KEY"
	case "ollama":
		home = "http://127.0.0.1:11434"
	default:
		return c, fmt.Errorf("unknown provider %q: use %s", c.Provider, names)
	}
	if c.Model == "" {
		return c, errors.New("a live run needs -model")
	}
	if variable != "" {
		c.Key = os.Getenv(variable)
		if c.Key == "" && c.URL == "" {
			return c, fmt.Errorf("set %s, or give the -url of a server that needs no key", variable)
		}
	}
	c.Key = cmp.Or(c.Key, NoKey)
	c.URL = strings.TrimRight(cmp.Or(c.URL, home), "/")
	u, err := url.Parse(c.URL)
	isWeb := err == nil && (u.Scheme == "http" || u.Scheme == "https")
	if !isWeb || u.Host == "" {
		return c, errors.New("-url must start with http:// or https:// and name a host")
	}
	return c, nil
}

// Client builds the provider's client. httpClient may be nil; Mistral's client
// cannot take one.
func (c Config) Client(httpClient *http.Client) (llms.Model, error) {
	httpClient = cmp.Or(httpClient, http.DefaultClient)
	switch c.Provider {
	case "openai":
		return openai.New(openai.WithBaseURL(c.URL), openai.WithModel(c.Model), openai.WithToken(c.Key), openai.WithHTTPClient(httpClient))
	case "anthropic":
		return anthropic.New(anthropic.WithBaseURL(c.URL), anthropic.WithModel(c.Model), anthropic.WithToken(c.Key), anthropic.WithHTTPClient(httpClient))
	case "ollama":
		return ollama.New(ollama.WithServerURL(c.URL), ollama.WithModel(c.Model), ollama.WithHTTPClient(httpClient))
	case "mistral":
		return mistral.New(mistral.WithEndpoint(c.URL), mistral.WithModel(c.Model), mistral.WithAPIKey(c.Key))
	}
	return nil, fmt.Errorf("unknown provider %q: use %s", c.Provider, names)
}
