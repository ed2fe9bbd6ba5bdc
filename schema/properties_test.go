package schema_test

import (
	"cmp"
	"encoding/json"
	"math"
	"math/big"
	"math/rand/v2"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/schema"
)

// A subject is one document, compiled three ways.
type subject struct {
	repairing, strict *schema.Schema
	bare              *jsonschema.Schema
}

func subjects(t testing.TB) (all []subject, replies [][]string) {
	index := map[string]int{}
	add := func(document, reply string) {
		if _, ok := index[document]; !ok {
			index[document] = len(all)
			all = append(all, subject{compile(t, document), compile(t, document, schema.Strict()), jsonschema.MustCompileString("mem:///s.json", document)})
			replies = append(replies, nil)
		}
		replies[index[document]] = append(replies[index[document]], reply)
	}
	for _, c := range replyCases(t) {
		add(string(c.Schema), c.Reply)
	}
	add(`true`, `["</think>[1]",{"a":"} {\"b\":[]}"},"`+fence+`\n2\n`+fence+`"]`)
	add(shapeSchema, `{"kind":"square","side":2}`)
	add(expressionSchema, expression(2, "1"))
	add(`{"uniqueItems":true,"contains":{"not":{"type":"null"}},"prefixItems":[{"multipleOf":0.5}],"unevaluatedItems":{"type":"array"}}`, `[1.5,[1]]`)
	return all, replies
}

// checkReply checks every property of a reply, beginning with no panic.
func checkReply(t *testing.T, s subject, reply string, cut uint) {
	verdict, strict := validate(t, s.repairing, reply), validate(t, s.strict, reply)
	if strict.Output != "" || strict.Repairs != nil {
		t.Fatalf("Strict repaired %q", reply)
	}
	const beyondV5 = "unreadable duplicate_key"
	if json.Valid([]byte(reply)) && (strict.OK() || !strings.Contains(beyondV5, strict.Failures[0].Criterion)) && strings.Count(reply, "[") < 8 {
		if err := s.bare.Validate(decodeAny(reply)); (err == nil) != strict.OK() {
			t.Fatalf("on %q v5 says %v, but the failures are %+v", reply, err, strict.Failures)
		}
	}
	twice := len(verdict.Failures) > 0 && verdict.Failures[0].Criterion == "duplicate_key" || len(verdict.Repairs) > 0 && verdict.Repairs[0].Kind == "duplicate_key"
	unmeant := jsontree.Whole(reply, jsontree.Strict).Suspect ||
		!verdict.OK() && slices.Contains([]string{"schema_echo", "wrapper", "control_token"}, verdict.Failures[0].Criterion)
	if strict.OK() && !twice && !unmeant && (!verdict.OK() || verdict.Output != "") {
		t.Fatalf("the valid reply %q came back as %+v", reply, verdict)
	}
	for _, f := range verdict.Failures {
		if f.Criterion == "" || f.Criterion == "schema" || f.Expected == "" && f.Allowed == nil {
			t.Fatalf("%q has the failure %+v", reply, f)
		}
	}
	if !verdict.OK() {
		return
	}
	output := strings.TrimSpace(cmp.Or(verdict.Output, reply))
	if !json.Valid([]byte(output)) || !validate(t, s.strict, output).OK() {
		t.Fatalf("%q was accepted as %q, which is not valid", reply, output)
	}
	if output[0] != '{' && output[0] != '[' {
		return
	}
	// Every prefix of a short value, and about 64 of a long one.
	stride := len(output)/64 + 1
	for end := int(cut % uint(stride)); end < len(output); end += stride {
		if validate(t, s.repairing, output[:end]).OK() {
			t.Fatalf("the prefix %q was accepted", output[:end])
		}
	}
}

func FuzzReply(f *testing.F) {
	all, replies := subjects(f)
	for i := range all {
		for _, reply := range replies[i] {
			f.Add(uint(i), reply, uint(0))
		}
	}
	f.Fuzz(func(t *testing.T, which uint, reply string, cut uint) {
		checkReply(t, all[which%uint(len(all))], reply, cut)
	})
}

func TestReplyProperties(t *testing.T) {
	all, replies := subjects(t)
	random := rand.New(rand.NewPCG(1, 2))
	scraps := strings.Fields(`{ } [ ] , : " ' \ // /* */ # 1 1.0 null True <think> </think> <answer> “ ” ... ` + fence)
	for range 5000 {
		i := random.IntN(len(all))
		reply := replies[i][random.IntN(len(replies[i]))]
		for range random.IntN(3) {
			at := random.IntN(len(reply) + 1)
			reply = reply[:at] + scraps[random.IntN(len(scraps))] + reply[min(len(reply), at+random.IntN(3)):]
		}
		checkReply(t, all[i], reply, random.Uint())
	}
}

// everything has no constraint, and one of each kind of field.
type everything struct {
	*Base
	Bool    bool
	Int8    int8
	Int64   int64
	Uint16  uint16 `json:"u,omitempty"`
	Uint64  uint64
	Float32 float32
	Float64 float64
	String  string `json:"a/b c"`
	Bytes   []byte
	Array   [2]*int8
	Quoted  *int32  `json:",string"`
	Text    string  `json:",string"`
	Real    float64 `json:",string"`
	Names   map[string][]bool
	Numbers map[int16]*string
	Time    time.Time
	Wait    time.Duration
	Address netip.Addr
	Big     *big.Int
	Any     any
	Page    Page[*everything] `json:",omitzero"`
	Lists   Lists
}

// A filler makes a Go value out of bytes.
type filler struct{ data []byte }

func (f *filler) take(n int) []byte {
	taken := f.data[:min(n, len(f.data))]
	f.data = f.data[len(taken):]
	return taken
}

func (f *filler) bits(bytes int) (n uint64) {
	for _, b := range f.take(bytes) {
		n = n<<8 | uint64(b)
	}
	return n
}

func (f *filler) fill(v reflect.Value, depth int) {
	switch target := v.Addr().Interface().(type) {
	case *time.Time:
		*target = time.Unix(int64(f.bits(4)), int64(f.bits(3))).UTC()
		return
	case *netip.Addr:
		*target, _ = netip.AddrFromSlice(f.take(4))
		return
	case *big.Int:
		target.SetBytes(f.take(20))
		return
	case *any:
		*target = []any{nil, string(f.take(3)), float64(f.bits(4)) / 8, map[string]any{"a": []any{true}}}[f.bits(1)%4]
		return
	}
	size := int(f.bits(1) % 3)
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		v.SetBool(size == 1)
	case v.CanInt():
		v.SetInt(int64(f.bits(8)))
	case v.CanUint():
		v.SetUint(f.bits(8))
	case v.CanFloat():
		v.SetFloat(float64(math.Float32frombits(uint32(f.bits(4)))) / 3)
	case kind == reflect.String:
		v.SetString(string(f.take(4 * size)))
	case kind == reflect.Struct:
		for i := range v.NumField() {
			f.fill(v.Field(i), depth)
		}
	case kind == reflect.Array:
		for i := range v.Len() {
			f.fill(v.Index(i), depth)
		}
	case size == 0 || depth > 5:
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		f.fill(v.Elem(), depth+1)
	case kind == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2*size-2, 2))
		for i := range v.Len() {
			f.fill(v.Index(i), depth+1)
		}
	case kind == reflect.Map:
		key, elem := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		f.fill(key, depth+1)
		f.fill(elem, depth+1)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, elem)
	}
}

// checkGoValue checks that a marshalled value passes its type's schema as it
// is, and decodes as encoding/json decodes it.
func checkGoValue(t *testing.T, data []byte) {
	var original, want everything
	(&filler{data}).fill(reflect.ValueOf(&original).Elem(), 0)
	text, err := json.Marshal(original)
	if err != nil {
		return // NaN has no JSON.
	}
	got, verdict, err := schema.Decode[everything](t.Context(), schema.MustFor[everything](), string(text))
	if err != nil || !verdict.OK() || verdict.Output != "" {
		t.Fatalf("%s: %v, %+v", text, err, verdict)
	}
	if err := json.Unmarshal(text, &want); err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\ngot  %+v\nwant %+v (%v)", text, got, want, err)
	}
}

func randomBytes(random *rand.Rand) []byte {
	data := make([]byte, random.IntN(800))
	for i := range data {
		data[i] = byte(random.Uint32())
	}
	return data
}

func FuzzGoValue(f *testing.F) {
	f.Add(randomBytes(rand.New(rand.NewPCG(3, 4))))
	f.Fuzz(checkGoValue)
}

func TestGoValueProperties(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 500 {
		checkGoValue(t, randomBytes(random))
	}
}

func FuzzCompile(f *testing.F) {
	for _, document := range []string{itemSchema, treeSchema, shapeSchema, expressionSchema,
		`{"$id":"a","$dynamicAnchor":"x","nullable":true,"items":{"$dynamicRef":"#x"},"patternProperties":{"(?=a)\\u00e9[^]":false},"multipleOf":2}`,
		`{"if":{"enum":[1]},"else":{"contains":true},"dependencies":{"a":["b"]},"propertyNames":{"format":"uri"},"unevaluatedProperties":false}`,
	} {
		f.Add(document, `{"a":["1",{"sku":null}]}`)
	}
	f.Fuzz(func(t *testing.T, document, reply string) {
		s, err := schema.Compile([]byte(document))
		if err != nil {
			return
		}
		marshalled, _ := s.MarshalJSON()
		strict := compile(t, string(marshalled), schema.Strict())
		if verdict := validate(t, s, reply); verdict.OK() && !validate(t, strict, cmp.Or(verdict.Output, reply)).OK() {
			t.Fatalf("%s accepted %q as %q", document, reply, verdict.Output)
		}
	})
}
