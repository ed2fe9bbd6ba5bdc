package outline

import (
	"bytes"
	"encoding/json"
	"errors"
)

// An object is a JSON object that keeps the order of its members.
type object struct {
	keys   []string
	values map[string]json.RawMessage
}

func readObject(raw json.RawMessage) (object, error) {
	o := object{values: map[string]json.RawMessage{}}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	if open, err := decoder.Token(); err != nil || open != json.Delim('{') {
		return o, errCannotSay
	}
	for decoder.More() {
		token, err := decoder.Token()
		var value json.RawMessage
		if err = errors.Join(err, decoder.Decode(&value)); err != nil {
			return o, err
		}
		key, _ := token.(string)
		if o.has(key) {
			return o, errCannotSay
		}
		o.keys, o.values[key] = append(o.keys, key), value
	}
	return o, nil
}

func (o object) has(key string) bool { return o.values[key] != nil }

// take removes a member and returns it, or nil. Whatever is never taken from a
// schema was not said.
func (o object) take(key string) json.RawMessage {
	value := o.values[key]
	delete(o.values, key)
	return value
}

// quoted writes s as a JSON string, with < and & as they are.
func quoted(s string) string {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // a string cannot fail
	return string(bytes.TrimSpace(b.Bytes()))
}
