// Package schema checks a model's reply against a JSON Schema.
package schema

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"sort"
	"strings"
	"sync"

	derive "github.com/invopop/jsonschema"
	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/redraft-go/redraft/schema/internal/outline"
	"github.com/redraft-go/redraft/validators"
)

// A Schema is a compiled JSON Schema, and a validators.Validator.
type Schema struct {
	document []byte
	root     *jsonschema.Schema
	strict   bool
}

// An Option changes how a schema is compiled or applied.
type Option interface{ apply(*Schema) }

type strict struct{}

func (strict) apply(s *Schema) { s.strict = true }

// Strict turns repair off: the reply must be valid as sent.
func Strict() Option { return strict{} }

var errEmpty = errors.New("schema: the Schema is empty; make one with Compile or For")

// Compile compiles a JSON Schema document.
func Compile(document []byte, opts ...Option) (*Schema, error) {
	var compact bytes.Buffer
	if err := json.Compact(&compact, document); err != nil {
		return nil, fmt.Errorf("schema: %w", err)
	}
	s := &Schema{document: compact.Bytes()}
	for _, o := range opts {
		o.apply(s)
	}
	c := jsonschema.NewCompiler()
	c.LoadURL = func(url string) (io.ReadCloser, error) { return nil, fmt.Errorf("%s was not given", url) }
	err := c.AddResource("mem:///schema.json", bytes.NewReader(s.document))
	if err == nil {
		s.root, err = c.Compile("mem:///schema.json")
	}
	if err != nil {
		return nil, fmt.Errorf("schema: %w", err)
	}
	return s, nil
}

var derived sync.Map

// For derives a schema from a Go type.
func For[T any](opts ...Option) (*Schema, error) {
	t := reflect.TypeFor[T]()
	if s, ok := derived.Load(t); ok && len(opts) == 0 {
		return s.(*Schema), nil
	}
	d := (&derive.Reflector{Anonymous: true, DoNotReference: true}).ReflectFromType(t)
	d.Version = ""
	document, err := json.Marshal(d)
	if err != nil {
		return nil, err
	}
	s, err := Compile(document, opts...)
	if err == nil && len(opts) == 0 {
		derived.Store(t, s)
	}
	return s, err
}

// MustFor is For, and panics on an error.
func MustFor[T any](opts ...Option) *Schema {
	s, err := For[T](opts...)
	if err != nil {
		panic(err)
	}
	return s
}

// MarshalJSON returns the document.
func (s *Schema) MarshalJSON() ([]byte, error) {
	if s == nil || s.root == nil {
		return nil, errEmpty
	}
	return bytes.Clone(s.document), nil
}

// Instruction is the text that states the schema in a prompt.
func (s *Schema) Instruction() string {
	if s == nil || s.root == nil {
		return ""
	}
	return outline.Instruction(s.document)
}

// Validate judges a reply.
func (s *Schema) Validate(_ context.Context, output string) (v validators.Verdict, err error) {
	if s == nil || s.root == nil {
		return v, errEmpty
	}
	if inner, ok := strings.CutPrefix(strings.TrimSpace(output), "```json"); ok && !s.strict {
		output = strings.TrimSpace(strings.TrimSuffix(inner, "```"))
		v.Output, v.Repairs = output, []validators.Repair{{Kind: "fence"}}
	}
	var value any
	if json.Unmarshal([]byte(output), &value) != nil {
		v.Failures = []validators.Failure{{Criterion: validators.Unreadable, Expected: "one JSON value", Received: output}}
		return v, nil
	}
	var invalid *jsonschema.ValidationError
	if err := s.root.Validate(value); !errors.As(err, &invalid) {
		return v, err
	}
	for todo := []*jsonschema.ValidationError{invalid}; len(todo) > 0; todo = append(todo[1:], todo[0].Causes...) {
		if e := todo[0]; len(e.Causes) == 0 {
			keyword := e.KeywordLocation[strings.LastIndex(e.KeywordLocation, "/")+1:]
			v.Failures = append(v.Failures, validators.Failure{Criterion: keyword, Path: e.InstanceLocation, Expected: e.Message})
		}
	}
	sort.Slice(v.Failures, func(i, j int) bool { return v.Failures[i].Error() < v.Failures[j].Error() })
	return v, nil
}

// Decode is Validate plus the decoded value, which is zero unless the verdict is OK.
func Decode[T any](ctx context.Context, s *Schema, output string) (T, validators.Verdict, error) {
	var value, zero T
	v, err := s.Validate(ctx, output)
	if err != nil || !v.OK() {
		return zero, v, err
	}
	if v.Output != "" {
		output = v.Output
	}
	if json.Unmarshal([]byte(output), &value) != nil {
		v.Failures = []validators.Failure{{Criterion: "decode", Expected: "a value of the Go type"}}
		value = zero
	}
	return value, v, nil
}
