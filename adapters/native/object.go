package native

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
)

// An object is a JSON object whose members keep their order and their bytes.
//
// It reads one level only. jsontree would read every level, spell each string
// afresh, and refuse what passes a reply's limits, whereas a caller's request
// must reach the provider as it was written, whatever it holds.
type object []member

type member struct {
	key   string
	value json.RawMessage
}

// UnmarshalJSON refuses a repeated key, since servers differ on which one counts.
func (o *object) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if open, err := decoder.Token(); err != nil || open != json.Delim('{') {
		return errors.New("not a JSON object")
	}
	seen := map[string]bool{}
	for decoder.More() {
		token, err := decoder.Token()
		if err != nil {
			return err
		}
		var m member
		m.key, _ = token.(string)
		if seen[m.key] {
			return errors.New("repeated key")
		}
		seen[m.key] = true
		if err := decoder.Decode(&m.value); err != nil {
			return err
		}
		*o = append(*o, m)
	}
	if _, err := decoder.Token(); err != nil {
		return err
	}
	if len(bytes.Trim(data[decoder.InputOffset():], " \t\r\n")) > 0 {
		return errors.New("text follows the object")
	}
	return nil
}

func (o object) encode() []byte {
	var members [][]byte
	for _, m := range o {
		key, _ := json.Marshal(m.key) // a string always encodes
		members = append(members, slices.Concat(key, []byte(":"), m.value))
	}
	return enclose("{", members, "}")
}

// enclose writes an object's members or an array's items as they are, where json.Marshal would respell them.
func enclose(opener string, parts [][]byte, closer string) []byte {
	return slices.Concat([]byte(opener), bytes.Join(parts, []byte(",")), []byte(closer))
}

func (o object) find(key string) int {
	return slices.IndexFunc(o, func(m member) bool { return m.key == key })
}

// get returns nil for a member that is absent or null.
func (o object) get(key string) json.RawMessage {
	if i := o.find(key); i >= 0 && string(o[i].value) != "null" {
		return o[i].value
	}
	return nil
}

func (o *object) set(key string, value json.RawMessage) {
	if i := o.find(key); i >= 0 {
		(*o)[i].value = value
		return
	}
	*o = append(*o, member{key, value})
}

// field returns a member as a T, or the zero T if it is absent or of another type.
func field[T any](o object, key string) T {
	var value, zero T
	if json.Unmarshal(o.get(key), &value) != nil {
		return zero
	}
	return value
}
