package langchain

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/tools"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/journal"
	"github.com/redraft-go/redraft/internal/unwrap"
	"github.com/redraft-go/redraft/internal/wire/subset"
	"github.com/redraft-go/redraft/middleware"
)

// A toolset is the tool agent's tools, as its executor and as its model know them.
type toolset struct {
	tools       []tools.Tool
	definitions []llms.Tool
	// offered has the name that the model is given for each tool.
	offered []chat.Tool
	// byName finds a tool by its own name or by that one, in upper case, as the executor matches names.
	byName map[string]int
}

// newToolset takes wrapped tools, and the name of the model's client.
func newToolset(wrapped []tools.Tool, client string) (toolset, error) {
	s := toolset{byName: map[string]int{}}
	for i, t := range wrapped {
		key := strings.ToUpper(t.Name())
		if key == "" {
			return toolset{}, fmt.Errorf("redraft: langchain.NewToolAgent: tool %d is nil or has no name", i)
		}
		if _, taken := s.byName[key]; taken {
			return toolset{}, fmt.Errorf("redraft: langchain.NewToolAgent: two tools are named %q, letter case aside", t.Name())
		}
		s.byName[key] = i
	}
	lastSuffix := map[string]int{}
	for i, t := range wrapped {
		definition := definitionFor(t, client)
		definition.Function.Name = s.alias(i, t.Name(), lastSuffix)
		s.tools = append(s.tools, nativeTool{t})
		s.definitions = append(s.definitions, definition)
		s.offered = append(s.offered, chat.Tool{Name: definition.Function.Name})
	}
	return s, nil
}

// alias gives tool i a name that providers take, and that no other tool has.
func (s *toolset) alias(i int, name string, lastSuffix map[string]int) string {
	legal := legalName(name)
	if legal == name {
		return name
	}
	for alias := legal; ; {
		if _, taken := s.byName[strings.ToUpper(alias)]; !taken {
			s.byName[strings.ToUpper(alias)] = i
			return alias
		}
		lastSuffix[legal]++
		suffix := "_" + strconv.Itoa(lastSuffix[legal]+1)
		alias = legal[:min(len(legal), longestName-len(suffix))] + suffix
	}
}

const longestName = 64

var illegalInName = regexp.MustCompile(`[^a-zA-Z0-9_-]+`)

// legalName fits a name to what OpenAI, Anthropic and Gemini all take. Gemini's starts with a letter or an underscore.
func legalName(name string) string {
	name = illegalInName.ReplaceAllString(name, "_")
	if name == "" || strings.ContainsAny(name[:1], "0123456789-") {
		name = "_" + name
	}
	return name[:min(len(name), longestName)]
}

// find returns the index of the tool that a name means, be it the tool's own or the model's for it.
func (s *toolset) find(name string) (int, bool) {
	i, ok := s.byName[strings.ToUpper(name)]
	if !ok {
		i, ok = s.byName[strings.ToUpper(strings.TrimPrefix(name, "functions."))]
	}
	return i, ok
}

// ownName returns the name under which the executor finds a tool. An unknown one stays as it is.
func (s *toolset) ownName(name string) string {
	if i, ok := s.find(name); ok {
		return s.tools[i].Name()
	}
	return name
}

// offeredName returns a tool's name for the model. Providers check even an unknown one, in the history.
func (s *toolset) offeredName(name string) string {
	if i, ok := s.find(name); ok {
		return s.offered[i].Name
	}
	return legalName(name)
}

func (s *toolset) isIdempotent(name string) bool {
	i, ok := s.find(name)
	if !ok {
		return false
	}
	promise, _ := journal.PromiseOf(s.tools[i])
	return promise.Idempotent
}

// schemaOf returns the inside of a wrapped tool's schema, or nil.
func schemaOf(t tools.Tool) *compiled.Parts {
	holder, _ := unwrap.First[compiled.Holder](t)
	return compiled.Of(holder)
}

// definitionFor writes a tool's parameters in the best form that the client carries.
func definitionFor(t tools.Tool, client string) llms.Tool {
	definition := middleware.Definition(t)
	parts := schemaOf(t)
	if parts == nil {
		return definition
	}
	root, _ := graph.ToolRoot(parts.Graph)
	switch client {
	case "openai", "anthropic", "mistral", "ollama", "bedrock":
		// A map would sort the properties, and a model writes them in the order that it reads them.
		definition.Function.Parameters = json.RawMessage(graph.ToolParameters(root).JSON())
	case "googleai", "googleai/vertex":
		definition.Function.Parameters = subset.GoogleClient(root).Plain()
	}
	return definition
}

// A nativeTool is a wrapped tool that takes its arguments in the shape of its definition.
type nativeTool struct{ tools.Tool }

func (t nativeTool) Unwrap() tools.Tool { return t.Tool }

func (t nativeTool) Call(ctx context.Context, arguments string) (string, error) {
	text, _, err := middleware.CallTool(ctx, t.Tool, arguments)
	return text, err
}
