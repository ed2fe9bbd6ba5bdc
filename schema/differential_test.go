package schema_test

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/redraft-go/redraft/internal/testing/need"
	"github.com/redraft-go/redraft/schema"
)

// mutate changes, adds or removes one value somewhere in v.
func mutate(random *rand.Rand, v any) any {
	const deeper = 8
	switch v := v.(type) {
	case map[string]any:
		if keys := slices.Sorted(maps.Keys(v)); len(keys) > 0 && random.IntN(deeper) > 0 {
			switch key := keys[random.IntN(len(keys))]; random.IntN(deeper) {
			case 0:
				delete(v, key)
			case 1:
				v[key+"s"] = v[key]
			default:
				v[key] = mutate(random, v[key])
			}
			return v
		}
	case []any:
		if len(v) > 0 && random.IntN(deeper) > 0 {
			i := random.IntN(len(v))
			if random.IntN(deeper) == 0 {
				return append(v, v[i])
			}
			v[i] = mutate(random, v[i])
			return v
		}
	}
	others := []any{nil, true, -1, 7, 0.5, "", "word", "7", []any{}, []any{1}, map[string]any{}}
	return others[random.IntN(len(others))]
}

// The rewrite for v5 must not change a verdict of v5's own compiler.
func TestRewriteAgreesWithBareV5(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	compared := 0
	for _, path := range glob(t, filepath.Join(need.PublicData(t, "maskbench"), "*.json")) {
		group := readJSON[suiteGroup](t, path)
		bare, err := jsonschema.CompileString("mem:///s.json", string(group.Schema))
		// Formats and nullable differ on purpose.
		if err != nil || strings.Contains(string(group.Schema), `"format"`) || strings.Contains(string(group.Schema), `"nullable"`) {
			continue
		}
		s := compile(t, string(group.Schema), schema.Strict())
		for _, in := range group.Tests {
			for range 3 {
				text, _ := json.Marshal(mutate(random, decodeAny(string(in.Data))))
				verdict, err := validate(t, s, string(text)), bare.Validate(decodeAny(string(text)))
				if compared++; verdict.OK() != (err == nil) || !verdict.OK() && verdict.Failures[0].Criterion == "schema" {
					t.Errorf("%s on %s: v5 says %v, but the failures are %+v", filepath.Base(path), text, err, verdict.Failures)
				}
			}
		}
	}
	t.Logf("%d verdicts compared", compared)
}
