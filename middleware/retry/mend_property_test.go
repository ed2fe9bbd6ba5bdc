package retry_test

import (
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/need"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
)

type maskBenchCase struct {
	Schema json.RawMessage
	Tests  []struct {
		Valid bool
		Data  json.RawMessage
	}
}

func parse(text string) *jsontree.Value { return jsontree.Whole(text, jsontree.Strict).Value }

// untouched reports whether merged is kept, but for what is at the places under
// path. An asked item may have gone, which moves the items after it.
func untouched(kept, merged *jsontree.Value, path string, places []string) bool {
	isPlace := func(path string) bool { return slices.Contains(places, path) }
	holdsPlace := slices.ContainsFunc(places, func(place string) bool { return strings.HasPrefix(place, path+"/") })
	switch {
	case isPlace(path):
		return true
	case kept == nil || merged == nil:
		return false
	case !holdsPlace || kept.Kind != merged.Kind:
		return jsontree.Equal(kept, merged)
	case kept.Kind == jsontree.Object:
		return !slices.ContainsFunc(slices.Concat(kept.Items, merged.Items), func(member *jsontree.Value) bool {
			return !untouched(kept.Get(member.Key), merged.Get(member.Key), path+jsontree.Segment(member.Key), places)
		})
	}
	var follows func(i int, rest []*jsontree.Value) bool
	follows = func(i int, rest []*jsontree.Value) bool {
		if i == len(kept.Items) {
			return len(rest) == 0
		}
		inner := path + kept.Segment(i)
		stayed := len(rest) > 0 && untouched(kept.Items[i], rest[0], inner, places) && follows(i+1, rest[1:])
		return stayed || isPlace(inner) && len(rest) < len(kept.Items)-i && follows(i+1, rest)
	}
	return follows(0, merged.Items)
}

// randomMend answers each place with what a valid instance has there, null or
// junk, and also tries to change what was not asked for.
func randomMend(random *rand.Rand, shape *schema.Schema, kept, valid *jsontree.Value) string {
	answer := jsontree.NewObject()
	for _, place := range compiled.Of(shape).Graph.Root.Required {
		value := valid.At(place)
		if random.IntN(6) == 0 {
			value = parse([]string{`null`, `"x"`, `-1`, `[]`, `{"a":1}`}[random.IntN(5)])
		}
		if value == nil {
			value = jsontree.NewNull()
		}
		answer = answer.With(place, value)
	}
	for i := range kept.Items {
		if answer.Get(kept.Segment(i)) == nil && random.IntN(3) == 0 {
			answer = answer.With(kept.Segment(i), jsontree.NewString("unasked"))
		}
	}
	return answer.JSON()
}

func TestMendsOfMaskBench(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(need.PublicData(t, "maskbench"), "*.json"))
	expect.NoError(t, err)
	random := rand.New(rand.NewPCG(11, 1))
	var invalid, mends, accepted, salvaged int
	for _, path := range paths {
		var c maskBenchCase
		data, err := os.ReadFile(path)
		expect.NoError(t, errors.Join(err, json.Unmarshal(data, &c)))
		s, strict := compile(t, string(c.Schema)), compile(t, string(c.Schema), schema.Strict())
		var valid *jsontree.Value
		for _, instance := range c.Tests {
			if instance.Valid {
				valid = parse(string(instance.Data))
			}
		}
		for _, instance := range c.Tests {
			if instance.Valid {
				continue
			}
			invalid++
			kept, err := compiled.Of(s).Read(t.Context(), string(instance.Data))
			expect.NoError(t, err)
			report, err := retry.Do(t.Context(), s, func(_ context.Context, told *retry.Feedback) (retry.Reply, error) {
				if told == nil || told.Shape == nil {
					return retry.Reply{Output: string(instance.Data)}, nil
				}
				return retry.Reply{Output: randomMend(random, told.Shape, kept, valid)}, nil
			}, mending, retry.WithSalvage())
			if err != nil && !errors.Is(err, retry.ErrRejected) {
				t.Fatalf("%s: %v", filepath.Base(path), err)
			}
			last := report.Attempts[len(report.Attempts)-1]
			if last.Places != nil {
				mends++
				if !untouched(kept, parse(last.Output), "", last.Places) {
					t.Errorf("%s: a mend of %q with %s made\n%s of\n%s", filepath.Base(path), last.Places, last.Raw, last.Output, kept.JSON())
				}
			}
			if err != nil {
				continue
			}
			best, _ := report.Best()
			if verdict, err := strict.Validate(t.Context(), best.Output); err != nil || !verdict.OK() {
				t.Errorf("%s: accepted, and not valid: %s", filepath.Base(path), best.Output)
			}
			if report.Salvaged != nil {
				salvaged++
			} else if last.Places != nil {
				accepted++
			}
		}
	}
	t.Logf("%d invalid instances, %d mends, %d of them accepted; %d salvaged", invalid, mends, accepted, salvaged)
	if mends < invalid/2 || accepted < mends/3 || salvaged == 0 {
		t.Error("too few were mended or salvaged for the properties to mean much")
	}
}

func FuzzMend(f *testing.F) {
	f.Add(withBadLine, `{"/lines/1/qty":2,"/lines/9/qty/x":1}`)
	f.Add(invoice(`"tags":["x","y"]`, `"ship":5`, `"x":{}`), `{"/tags":[null,"a"],"/ship/zip/0":null,"#/x":[]}`)
	f.Add(invoice(`"pay":{"by":"wire"}`), "```json\n{\"pay\": {\"by\": \"bank\"}}\n```")
	s, err := schema.Compile([]byte(invoiceSchema))
	if err != nil {
		f.Fatal(err)
	}
	strict, _ := schema.Compile([]byte(invoiceSchema), schema.Strict())
	f.Fuzz(func(t *testing.T, first, answer string) {
		report, err := retry.Do(t.Context(), s, saying(first, answer).attempt, mending, retry.WithSalvage())
		if errors.Is(err, retry.ErrRejected) {
			return
		}
		expect.NoError(t, err)
		best, _ := report.Best()
		if verdict, err := strict.Validate(t.Context(), best.Output); err != nil || !verdict.OK() {
			t.Errorf("accepted, and not valid: %s", best.Output)
		}
	})
}
