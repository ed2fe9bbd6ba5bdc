package subset_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/wire/subset"
)

type provider struct {
	name    string
	rewrite func([]byte) (subset.Rewrite, bool)
}

var openAI, anthropic, ollama = onDocument(subset.OpenAI), onDocument(subset.Anthropic), onDocument(subset.Ollama)

// onDocument compiles a document first. One that does not compile has no rewrite.
func onDocument(rewrite func(*graph.Graph) (subset.Rewrite, bool)) func([]byte) (subset.Rewrite, bool) {
	return func(document []byte) (subset.Rewrite, bool) {
		root, err := graph.Parse(document)
		if err != nil {
			return subset.Rewrite{}, false
		}
		g, err := graph.Compile(root, graph.Options{Draft: graph.Draft2020})
		if err != nil {
			return subset.Rewrite{}, false
		}
		return rewrite(g)
	}
}

func providers() []provider {
	return []provider{{"OpenAI", openAI}, {"Anthropic", anthropic}, {"Ollama", ollama}}
}

func decode(text []byte) (any, error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var value any
	return value, decoder.Decode(&value)
}

func compile(document []byte) (*jsonschema.Schema, error) {
	compiler := jsonschema.NewCompiler()
	compiler.LoadURL = func(string) (io.ReadCloser, error) { return nil, errors.New("no remote schemas") }
	if err := compiler.AddResource("mem:///sent.json", bytes.NewReader(document)); err != nil {
		return nil, err
	}
	compiler.AssertFormat = true
	return compiler.Compile("mem:///sent.json")
}

// checkRules holds a rewrite to what its provider documents. It is no evidence of what a server accepts.
func checkRules(p provider, r subset.Rewrite) error {
	value, err := decode(r.Schema)
	if err != nil {
		return err
	}
	root := value.(map[string]any)
	if p.name == "OpenAI" && root["type"] != "object" {
		return errors.New("the root is not an object")
	}
	allowed := strings.Fields("type description enum anyOf $ref $defs properties required additionalProperties items minItems format pattern")
	if p.name != "Anthropic" {
		allowed = append(allowed, "maxItems", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")
	}
	defs, _ := root["$defs"].(map[string]any)
	entered := map[string]bool{} // true while inside the definition
	var check func(s map[string]any) error
	check = func(s map[string]any) error {
		for key := range s {
			if !slices.Contains(allowed, key) {
				return fmt.Errorf("keyword %s", key)
			}
		}
		if ref, ok := s["$ref"].(string); ok {
			target, _ := defs[strings.TrimPrefix(ref, "#/$defs/")].(map[string]any)
			inside, known := entered[ref]
			switch {
			case len(s) > 1 || target == nil:
				return fmt.Errorf("bad reference %v", s)
			case inside && p.name == "Anthropic":
				return errors.New("recursion")
			case known:
				return nil
			}
			entered[ref] = true
			defer func() { entered[ref] = false }()
			return check(target)
		}
		if (s["type"] == nil) == (s["anyOf"] == nil) {
			return fmt.Errorf("not exactly one of type and anyOf in %v", s)
		}
		properties, _ := s["properties"].(map[string]any)
		required, _ := s["required"].([]any)
		least, _ := s["minItems"].(json.Number)
		switch isObject := s["type"] == "object"; {
		case isObject && (r.Strict || p.name == "Anthropic") && s["additionalProperties"] != false:
			return errors.New("an open object")
		case isObject && r.Strict && len(required) != len(properties):
			return errors.New("an optional property")
		case s["type"] == "array" && s["items"] == nil:
			return errors.New("an array with no items")
		case p.name == "Anthropic" && least != "" && least != "1":
			return errors.New("minItems above 1")
		}
		branches, _ := s["anyOf"].([]any)
		for _, child := range slices.Concat(branches, slices.Collect(maps.Values(properties)), []any{s["items"], s["additionalProperties"]}) {
			if child, ok := child.(map[string]any); ok {
				if err := check(child); err != nil {
					return err
				}
			}
		}
		return nil
	}
	return check(root)
}
