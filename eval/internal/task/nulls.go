package task

import (
	"encoding/json"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

// DropNulls removes each null that stands for an optional property left out. The
// first prompt invites those, so whoever shares that prompt has to drop them.
// An output with none to drop, or that is not JSON, comes back as it is.
func (t *Task) DropNulls(output string) string {
	value, err := decode(output)
	if err != nil || dropNulls(t.compiled, value) == 0 {
		return output
	}
	rest, _ := json.Marshal(value) // what was decoded cannot fail
	return string(rest)
}

func dropNulls(schema *jsonschema.Schema, value any) (dropped int) {
	if schema == nil {
		return 0
	}
	dropped = dropNulls(schema.Ref, value)
	switch value := value.(type) {
	case map[string]any:
		for name, property := range schema.Properties {
			member, present := value[name]
			isOptional := !slices.Contains(schema.Required, name)
			if present && member == nil && isOptional && property.Validate(nil) != nil {
				delete(value, name)
				dropped++
			}
			if member != nil {
				dropped += dropNulls(property, member)
			}
		}
	case []any:
		draft7Items, _ := schema.Items.(*jsonschema.Schema)
		for _, item := range value {
			dropped += dropNulls(schema.Items2020, item) + dropNulls(draft7Items, item)
		}
	}
	return dropped
}
