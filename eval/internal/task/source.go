package task

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/jsontree"
)

// CheckSource is the source check of the baselines and the peers: the library's
// search, in plain words. Only strings and numbers are looked for.
func CheckSource(source *ground.Source, value any) error {
	switch value := value.(type) {
	case string:
		if !source.Gives(jsontree.NewString(value)) {
			return fmt.Errorf("%q was not found in the source text", value)
		}
	case json.Number:
		if !source.Gives(jsontree.NewNumber(value.String())) {
			return fmt.Errorf("%s was not found in the source text", value)
		}
	}
	return nil
}

func (t *Task) checkCopied(value any) error {
	var errs []error
	for _, path := range t.Copied {
		for _, copied := range lookUp(value, path) {
			if err := CheckSource(t.source, copied.value); err != nil {
				errs = append(errs, fmt.Errorf("%s: %w", copied.path, err))
			}
		}
	}
	return errors.Join(errs...)
}

// GroundedSchema is the schema with "x-grounded": true at each copied path.
func (t *Task) GroundedSchema() json.RawMessage { return t.grounded }

func (t *Task) prepareSource() error {
	t.source = ground.NewSource(t.Source)
	if len(t.Copied) > 0 && t.source.Empty() {
		return errors.New(`"copied" needs a "source" to search`)
	}
	t.grounded = t.Schema
	for _, path := range t.Copied {
		marked, err := markGrounded(t.grounded, strings.Split(path, "/")[1:])
		if err != nil || !strings.HasPrefix(path, "/") {
			return fmt.Errorf(`the copied path %q does not lead through the schema's "properties" and "items"`, path)
		}
		t.grounded = marked
	}
	return nil
}

// markGrounded keeps the order of members, which is the order of the prompt.
func markGrounded(schema json.RawMessage, steps []string) (json.RawMessage, error) {
	if len(steps) == 0 {
		rest, err := mapMembers(schema, func(_ string, value json.RawMessage) (json.RawMessage, error) { return value, nil })
		if err != nil {
			return nil, err
		}
		if string(rest) == "{}" {
			return json.RawMessage(`{"x-grounded":true}`), nil
		}
		return append(rest[:len(rest)-1], `,"x-grounded":true}`...), nil
	}
	markRest := func(inner json.RawMessage) (json.RawMessage, error) { return markGrounded(inner, steps[1:]) }
	if steps[0] == "*" {
		return changeMember(schema, "items", markRest)
	}
	return changeMember(schema, "properties", func(properties json.RawMessage) (json.RawMessage, error) {
		return changeMember(properties, jsontree.UnescapeKey(steps[0]), markRest)
	})
}

func changeMember(object json.RawMessage, name string, change func(json.RawMessage) (json.RawMessage, error)) (json.RawMessage, error) {
	found := false
	changed, err := mapMembers(object, func(key string, value json.RawMessage) (json.RawMessage, error) {
		if key != name {
			return value, nil
		}
		found = true
		return change(value)
	})
	if err == nil && !found {
		return nil, fmt.Errorf("there is no %q", name)
	}
	return changed, err
}
