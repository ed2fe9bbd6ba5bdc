package subset_test

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/redraft-go/redraft/internal/testing/need"
)

type corpusCase struct {
	Description string
	Schema      json.RawMessage
	Tests       []struct {
		Valid bool
		Data  json.RawMessage
	}
}

func publicFiles(t *testing.T, pattern string) []string {
	t.Helper()
	dir := need.PublicData(t, ".")
	files, _ := filepath.Glob(filepath.Join(dir, pattern))
	if len(files) == 0 {
		t.Fatalf("no file matches %s", pattern)
	}
	return files
}

func load[T any](t *testing.T, file string) (value T) {
	t.Helper()
	text, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(text, &value)
	}
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func TestMaskBench(t *testing.T) {
	var cases []corpusCase
	for _, file := range publicFiles(t, "maskbench/*.json") {
		c := load[corpusCase](t, file)
		c.Description = filepath.Base(file)
		cases = append(cases, c)
	}
	checkCorpus(t, cases)
}

func TestOfficialSuite(t *testing.T) {
	var cases []corpusCase
	for _, file := range publicFiles(t, "json-schema-suite/draft2020-12/*.json") {
		if filepath.Base(file) != "format.json" { // it takes formats for annotations
			cases = append(cases, load[[]corpusCase](t, file)...)
		}
	}
	checkCorpus(t, cases)
}

// checkCorpus requires that a rewrite keeps to its provider's rules and admits every valid instance.
func checkCorpus(t *testing.T, cases []corpusCase) {
	for _, p := range providers() {
		count := map[string]int{}
		for _, c := range cases {
			rewrite, ok := p.rewrite(c.Schema)
			if !ok {
				continue
			}
			count["schemas sent"]++
			if rewrite.Strict {
				count["schemas strict"]++
			}
			sent, err := compile(rewrite.Schema)
			if err == nil {
				err = checkRules(p, rewrite)
			}
			if err != nil {
				t.Errorf("%s, %s: %v", p.name, c.Description, err)
				continue
			}
			for _, test := range c.Tests {
				value, _ := decode(test.Data)
				switch err := sent.Validate(value); {
				case !test.Valid && err == nil:
					count["invalid, admitted"]++
				case !test.Valid:
					count["invalid, excluded"]++
				case err == nil:
					count["valid, admitted"]++
				case isNoObjectForUntypedRoot(c.Schema, value):
					count["valid, but no object"]++
				case p.name == "Anthropic" && fitsWithoutUndeclaredKeys(c.Schema, sent, value, err):
					count["valid, admitted without its undeclared keys"]++
				default:
					t.Errorf("%s, %s: %.80s is valid, and fails: %v", p.name, c.Description, test.Data, err)
				}
			}
		}
		if count["valid, admitted"] == 0 || count["invalid, excluded"] == 0 {
			t.Errorf("%s: the rewrites were not exercised", p.name)
		}
		t.Logf("%s, of %d schemas: %v", p.name, len(cases), count)
	}
}

func isNoObjectForUntypedRoot(document []byte, value any) bool {
	var root map[string]json.RawMessage
	_, isObject := value.(map[string]any)
	return json.Unmarshal(document, &root) == nil && !isObject && root["type"] == nil && root["properties"] != nil
}

// fitsWithoutUndeclaredKeys deletes the keys that failure names, and checks what is left against both schemas.
func fitsWithoutUndeclaredKeys(document []byte, sent *jsonschema.Schema, value any, failure error) bool {
	var cause *jsonschema.ValidationError
	if !errors.As(failure, &cause) {
		return false
	}
	for _, e := range cause.BasicOutput().Errors {
		if !strings.HasSuffix(e.KeywordLocation, "/additionalProperties") {
			continue
		}
		at := value
		for _, step := range strings.Split(e.InstanceLocation, "/")[1:] {
			if items, ok := at.([]any); ok {
				i, _ := strconv.Atoi(step)
				at = items[i]
			} else {
				members, _ := at.(map[string]any)
				at = members[step]
			}
		}
		members, _ := at.(map[string]any)
		maps.DeleteFunc(members, func(key string, _ any) bool { return strings.Contains(e.Error, "'"+key+"'") })
	}
	full, err := compile(document)
	return err == nil && full.Validate(value) == nil && sent.Validate(value) == nil
}
