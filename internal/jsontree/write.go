package jsontree

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/redraft-go/redraft/internal/text/quote"
)

// maxShown bounds a value or a key that is kept in a failure or a repair.
const maxShown = 300

// JSON writes v as compact JSON.
func (v *Value) JSON() string { return string(v.appendJSON(make([]byte, 0, 64), math.MaxInt)) }

// Source is v as it was written, if that was JSON, and else as compact JSON.
func (v *Value) Source() string {
	if v.Kind != String && v.Text != "" {
		return v.Text
	}
	return v.JSON()
}

// Shown writes v, clipped, for a failure's Received. A nil v is absent.
func (v *Value) Shown() string {
	switch {
	case v == nil:
		return quote.Nothing
	case v.Kind == String:
		return quote.Value(quote.Clip(v.Text, maxShown))
	}
	return quote.Clip(string(v.appendJSON(nil, maxShown)), maxShown)
}

// Brief writes v as clipped JSON on one line, for use inside a sentence.
func (v *Value) Brief() string {
	const limit = 60
	if v.Kind == String {
		return quote.String(quote.Clip(v.Text, limit))
	}
	return quote.Line(quote.Clip(string(v.appendJSON(nil, limit)), limit))
}

// appendJSON stops once it has written more than limit bytes.
func (v *Value) appendJSON(b []byte, limit int) []byte {
	if v.Kind == String {
		return appendString(b, v.Text[:min(len(v.Text), limit)])
	}
	if !v.IsContainer() {
		return append(b, v.Text...)
	}
	brackets := "[]"
	if v.Kind == Object {
		brackets = "{}"
	}
	b = append(b, brackets[0])
	for i, item := range v.Items {
		if len(b) > limit {
			return b
		}
		if i > 0 {
			b = append(b, ',')
		}
		if v.Kind == Object {
			b = append(appendString(b, item.Key[:min(len(item.Key), limit)]), ':')
		}
		b = item.appendJSON(b, limit)
	}
	return append(b, brackets[1])
}

func appendString(b []byte, s string) []byte {
	b = append(b, '"')
	for i := range len(s) {
		switch c := s[i]; {
		case c == '"' || c == '\\':
			b = append(b, '\\', c)
		case c >= ' ':
			b = append(b, c)
		case c == '\n':
			b = append(b, `\n`...)
		case c == '\r':
			b = append(b, `\r`...)
		case c == '\t':
			b = append(b, `\t`...)
		default:
			b = fmt.Appendf(b, `\u%04x`, c)
		}
	}
	return append(b, '"')
}

// Marshal is json.Marshal for text that is no HTML: it leaves < and & as they are.
func Marshal(value any) ([]byte, error) {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(b.Bytes(), []byte("\n")), err
}

// Canonical returns a text that two plain values share only if they are equal.
func Canonical(plain any) string { return string(appendCanonical(nil, plain)) }

// FirstRepeat finds the first of the plain values that equals an earlier one.
func FirstRepeat(items []any) (index, earlier int, found bool) {
	first := map[string]int{}
	for i, item := range items {
		key := Canonical(item)
		if j, seen := first[key]; seen {
			return i, j, true
		}
		first[key] = i
	}
	return 0, 0, false
}

func appendCanonical(b []byte, plain any) []byte {
	switch v := plain.(type) {
	case bool:
		return strconv.AppendBool(b, v)
	case string:
		return appendString(b, v)
	case json.Number:
		digits, exponent := decimal(string(v))
		return strconv.AppendInt(append(append(b, digits...), 'e'), int64(exponent), 10)
	case []any:
		b = append(b, '[')
		for _, item := range v {
			b = append(appendCanonical(b, item), ',')
		}
		return append(b, ']')
	case map[string]any:
		b = append(b, '{')
		for _, key := range slices.Sorted(maps.Keys(v)) {
			b = append(appendCanonical(appendString(b, key), v[key]), ',')
		}
		return append(b, '}')
	}
	return append(b, "null"...)
}

// decimal splits a number into signed digits, with no zero at either end, and
// a power of ten.
func decimal(literal string) (digits string, exponent int) {
	if i := strings.IndexAny(literal, "eE"); i >= 0 {
		exponent, _ = strconv.Atoi(literal[i+1:]) // The parser has bounded it.
		literal = literal[:i]
	}
	literal, negative := strings.CutPrefix(literal, "-")
	whole, fraction, _ := strings.Cut(literal, ".")
	padded := strings.TrimLeft(whole+fraction, "0")
	digits = strings.TrimRight(padded, "0")
	if digits == "" {
		return "0", 0
	}
	exponent += len(padded) - len(digits) - len(fraction)
	if negative {
		digits = "-" + digits
	}
	return digits, exponent
}

// Integer writes a number with digits alone, as 3 for 3.0, if it is whole.
func Integer(literal string) (string, bool) {
	if !strings.ContainsAny(literal, ".eE") {
		return literal, true
	}
	digits, exponent := decimal(literal)
	if exponent < 0 || len(digits)+exponent > MaxNumberLength {
		return "", false
	}
	return digits + strings.Repeat("0", exponent), true
}

// Segment is a key as a JSON Pointer segment, with its slash. A key of
// unreasonable length is clipped.
func Segment(key string) string {
	key = quote.Clip(key, maxShown)
	return "/" + EscapeKey(key)
}

// A Path is the way down to a value. It becomes a JSON Pointer only on demand.
type Path []Step

// A Step leads to an array's item, or with a negative Index to an object's member.
type Step struct {
	Key   string
	Index int
}

// Push steps into item i of the container.
func (p *Path) Push(container *Value, i int) {
	step := Step{Index: i}
	if container.Kind == Object {
		step = Step{Key: container.Items[i].Key, Index: -1}
	}
	*p = append(*p, step)
}

// Pop steps back out.
func (p *Path) Pop() { *p = (*p)[:len(*p)-1] }

// Pointer writes the path as a JSON Pointer.
func (p Path) Pointer() string {
	var b strings.Builder
	for _, step := range p {
		if step.Index < 0 {
			b.WriteString(Segment(step.Key))
		} else {
			b.WriteString("/" + strconv.Itoa(step.Index))
		}
	}
	return b.String()
}
