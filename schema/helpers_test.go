package schema_test

import (
	"context"
	"encoding/json"
	"math/big"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

func compile(t testing.TB, document string, opts ...schema.Option) *schema.Schema {
	t.Helper()
	s, err := schema.Compile([]byte(document), opts...)
	if err != nil {
		t.Fatalf("Compile(%s): %v", document, err)
	}
	return s
}

func validate(t testing.TB, s *schema.Schema, reply string) validators.Verdict {
	t.Helper()
	verdict, err := s.Validate(t.Context(), reply)
	if err != nil {
		t.Fatalf("Validate(%.200q): %v", reply, err)
	}
	return verdict
}

// feedback is the message that the model would get for the reply.
func feedback(t testing.TB, s *schema.Schema, reply string) (message string) {
	t.Helper()
	_, _ = retry.Do(t.Context(), s, func(_ context.Context, f *retry.Feedback) (retry.Reply, error) {
		if f != nil {
			message = f.Message
		}
		return retry.Reply{Output: reply}, nil
	})
	return message
}

// sameJSON compares two texts by meaning, with exact numbers.
func sameJSON(a, b string) bool {
	return json.Valid([]byte(a)) && json.Valid([]byte(b)) && reflect.DeepEqual(exact(decodeAny(a)), exact(decodeAny(b)))
}

func decodeAny(text string) (v any) {
	d := json.NewDecoder(strings.NewReader(text))
	d.UseNumber()
	_ = d.Decode(&v)
	return v
}

func exact(v any) any {
	switch v := v.(type) {
	case json.Number:
		r, _ := new(big.Rat).SetString(string(v))
		return json.Number(r.String())
	case []any:
		for i := range v {
			v[i] = exact(v[i])
		}
	case map[string]any:
		for key := range v {
			v[key] = exact(v[key])
		}
	}
	return v
}

func readJSON[T any](t testing.TB, path string) (v T) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &v)
	}
	if err != nil {
		t.Fatal(err)
	}
	return v
}

type replyCase struct {
	ID, Reply, Want string
	Schema, Value   json.RawMessage
}

// replyCases are model-labelled replies, each with its right reading.
func replyCases(t testing.TB) []replyCase {
	t.Helper()
	return slices.Concat(readLines[replyCase](t, "testdata/replies.jsonl"), readLines[replyCase](t, "testdata/replies-open.jsonl"))
}

// readLines reads a file with one JSON value on each line.
func readLines[T any](t testing.TB, path string) []T {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var cases []T
	for line := range strings.Lines(string(data)) {
		var c T
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			t.Fatal(err)
		}
		cases = append(cases, c)
	}
	return cases
}
