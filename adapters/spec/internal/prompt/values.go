package prompt

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/text/spell"
)

// These are JSON values that print as JSON, and not as Go's map[a:1] and <no value>.
type (
	object map[string]any
	list   []any
	null   []any // a list, so that it is false in an if and empty in a range
	// A zero is a number such as 0.00. It is empty, so that it is false in an if, and keeps its digits beyond its length.
	zero []string
)

func (o object) String() string { return asJSON(o) }

func (l list) String() string { return asJSON(l) }

func (null) String() string { return "null" }

func (z zero) String() string { return z[:1][0] }

// MarshalJSON writes the digits.
func (z zero) MarshalJSON() ([]byte, error) { return []byte(z.String()), nil }

func asJSON(value any) string {
	data, _ := jsontree.Marshal(value) // it was made of JSON
	return string(data)
}

func valueOf(v *jsontree.Value) any {
	switch v.Kind {
	case jsontree.Null:
		return null(nil)
	case jsontree.Array:
		items := make(list, len(v.Items))
		for i, item := range v.Items {
			items[i] = valueOf(item)
		}
		return items
	case jsontree.Object:
		members := make(object, len(v.Items))
		for _, member := range v.Items {
			members[member.Key] = valueOf(member)
		}
		return members
	case jsontree.Number:
		if n, err := strconv.Atoi(v.Text); err == nil && strconv.Itoa(n) == v.Text {
			return n
		}
		if jsontree.Equal(v, jsontree.NewNumber("0")) {
			return zero{v.Text}[:0]
		}
	}
	return v.Plain()
}

// functions adds fence and json. It replaces those of the template's own that take
// a json.Number for a text, cannot compare 5 with 5.5, or pass over a missing field.
func functions() template.FuncMap {
	return template.FuncMap{
		"fence": func(value any) string { return chat.Fence(fmt.Sprint(value)) },
		"json": func(value any) (string, error) {
			data, err := jsontree.Marshal(value)
			return string(data), err
		},
		"index": index,
		optionalIndex: func(item reflect.Value, keys ...reflect.Value) reflect.Value {
			found, err := index(item, keys...)
			if err != nil {
				return reflect.ValueOf(null(nil))
			}
			return found
		},
		"printf": printf,
		"eq":     equalsAny,
		"ne":     func(a, b any) bool { return !equalsAny(a, b) },
		"lt":     ordered(-1), "le": ordered(-1, 0), "gt": ordered(1), "ge": ordered(0, 1),
	}
}

// optionalIndex stands in for index where the template asks whether a field is there.
const optionalIndex = "indexOrNull"

// noEntry is what text/template says of a missing field, before its name.
const noEntry = "map has no entry for key"

func missing(name string, members object) error {
	return fmt.Errorf("the input has no field %q for the prompt%s", name, spell.Suggest(name, slices.Sorted(maps.Keys(members))))
}

// index may panic on a key of the wrong type or out of range, which the template reports as its error.
func index(item reflect.Value, keys ...reflect.Value) (reflect.Value, error) {
	for _, key := range keys {
		item, key = reflect.Indirect(reflect.ValueOf(item.Interface())), reflect.ValueOf(key.Interface())
		if item.Kind() != reflect.Map {
			item = item.Index(int(key.Int()))
			continue
		}
		item = item.MapIndex(key.Convert(item.Type().Key()))
		if !item.IsValid() {
			return item, fmt.Errorf("%s %q", noEntry, fmt.Sprint(key))
		}
	}
	return item, nil
}

func isNumber(value any) bool {
	switch value.(type) {
	case json.Number, zero:
		return true
	}
	v := reflect.ValueOf(value)
	return v.CanInt() || v.CanUint() || v.CanFloat()
}

// compareNumbers reports false unless one value is a number and the other is one too, or a text that holds one.
func compareNumbers(a, b any) (order int, ok bool) {
	if !isNumber(a) && !isNumber(b) {
		return 0, false
	}
	x, y := numberIn(a), numberIn(b)
	if x == nil || y == nil {
		return 0, false
	}
	return x.Cmp(y), true
}

// numberIn goes by a value's decimal digits, so that the template's 0.1 equals the input's. It is nil for no number.
func numberIn(value any) *big.Float {
	const bits = 512
	digits := fmt.Sprint(value)
	if v := reflect.ValueOf(value); v.CanInt() { // A time.Duration prints as "5s".
		digits = strconv.FormatInt(v.Int(), 10)
	}
	n, _, _ := big.ParseFloat(digits, 10, bits, big.ToNearestEven)
	return n
}

func equalsAny(a any, others ...any) bool {
	return slices.ContainsFunc(others, func(b any) bool {
		if order, ok := compareNumbers(a, b); ok {
			return order == 0
		}
		return fmt.Sprint(a) == fmt.Sprint(b)
	})
}

// ordered makes a comparison that holds for these results of cmp.Compare.
func ordered(wanted ...int) func(a, b any) (bool, error) {
	// A text such as "7,5" is a number in another spelling, and by its letters would come after "10,5".
	isText := func(value any) bool {
		v := reflect.ValueOf(value)
		return v.Kind() == reflect.String && !isNumber(value) && strings.Trim(v.String(), "-0123456789.") != ","
	}
	return func(a, b any) (bool, error) {
		order, ok := compareNumbers(a, b)
		if !ok && isText(a) && isText(b) {
			order, ok = strings.Compare(fmt.Sprint(a), fmt.Sprint(b)), true
		}
		if !ok {
			return false, fmt.Errorf("cannot compare %.40q with %.40q; write a number as in 1234.5", fmt.Sprint(a), fmt.Sprint(b))
		}
		return slices.Contains(wanted, order), nil
	}
}

func printf(format string, args ...any) (string, error) {
	const complaint = "%!" // fmt writes this in place of a value that does not suit its verb
	given := strings.Count(format+fmt.Sprint(args...), complaint)
	for i, arg := range args {
		switch arg.(type) {
		case json.Number, zero:
			args[i] = numeral(fmt.Sprint(arg))
		case int:
			if !strings.Contains(format, "*") { // A width must stay an int.
				args[i] = numeral(fmt.Sprint(arg))
			}
		}
	}
	filled := fmt.Sprintf(format, args...)
	if strings.Count(filled, complaint) > given {
		return "", errors.New("a value does not suit the format " + strconv.Quote(format))
	}
	return filled, nil
}

// A numeral is a number's digits, which suit the verbs of fractions, of texts and, if it is whole, of integers.
type numeral string

// Format implements fmt.Formatter.
func (n numeral) Format(state fmt.State, verb rune) {
	var value any = string(n)
	switch {
	case strings.ContainsRune("eEfFgG", verb):
		value, _ = strconv.ParseFloat(string(n), 64) // One that is too large prints as Inf.
	case strings.ContainsRune("bdoxX", verb):
		digits, _ := jsontree.Integer(string(n))
		if whole, ok := new(big.Int).SetString(digits, 10); ok {
			value = whole
		}
	}
	fmt.Fprintf(state, fmt.FormatString(state, verb), value)
}
