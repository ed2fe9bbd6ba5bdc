package retry_test

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/need"
	"github.com/redraft-go/redraft/middleware/retry"
)

// hasPlaceFor reports whether accepted has a place for all of kept, at path, that is not one of the failed places.
func hasPlaceFor(kept, accepted *jsontree.Value, path string, failed []string) bool {
	switch {
	case slices.Contains(failed, path):
		return true
	case accepted == nil:
		return false
	case !kept.IsContainer():
		return accepted.Kind != jsontree.Null || kept.Kind == jsontree.Null
	case kept.Kind != accepted.Kind:
		return false
	case kept.Kind == jsontree.Object:
		return !slices.ContainsFunc(kept.Items, func(member *jsontree.Value) bool {
			return !hasPlaceFor(member, accepted.Get(member.Key), path+jsontree.Segment(member.Key), failed)
		})
	}
	// Each item that passed needs an item of its own, in any position.
	free := slices.Clone(accepted.Items)
	for i, item := range kept.Items {
		inner := path + kept.Segment(i)
		if slices.Contains(failed, inner) {
			continue
		}
		at := slices.IndexFunc(free, func(other *jsontree.Value) bool { return hasPlaceFor(item, other, inner, failed) })
		if at < 0 {
			return false
		}
		free = slices.Delete(free, at, at+1)
	}
	return true
}

// A mender makes random replies to the mend of one value.
type mender struct {
	random *rand.Rand
	kept   *jsontree.Value
	places []string
	// valid is an instance that fits the schema. It is about something else than kept.
	valid *jsontree.Value
}

// rewritten returns v with each part as change gives it, and without those for which that is nil.
func rewritten(v *jsontree.Value, path string, change func(path string, part *jsontree.Value) *jsontree.Value) *jsontree.Value {
	if !v.IsContainer() {
		return v
	}
	var items []*jsontree.Value
	for i, item := range v.Items {
		inner := path + v.Segment(i)
		if changed := change(inner, rewritten(item, inner, change)); changed != nil {
			items = append(items, changed.WithKey(item.Key))
		}
	}
	return v.WithItems(items)
}

// whole returns the kept value with what the valid instance has at its places.
func (m mender) whole() *jsontree.Value {
	return rewritten(m.kept, "", func(path string, part *jsontree.Value) *jsontree.Value {
		if slices.Contains(m.places, path) {
			return m.valid.At(path)
		}
		return part
	})
}

// thinned returns v with some of the parts that lead to no place replaced by filler, which may be nil.
func (m mender) thinned(v, filler *jsontree.Value) *jsontree.Value {
	oneIn := 1 + m.random.IntN(8)
	return rewritten(v, "", func(path string, part *jsontree.Value) *jsontree.Value {
		leadsToPlace := slices.ContainsFunc(m.places, func(place string) bool { return strings.HasPrefix(place+"/", path+"/") })
		if leadsToPlace || m.random.IntN(oneIn) > 0 {
			return part
		}
		return filler
	})
}

// padded returns v with the first item of each list given once more, so that no list shows a loss by its length.
func padded(v *jsontree.Value) *jsontree.Value {
	return rewritten(v, "", func(_ string, part *jsontree.Value) *jsontree.Value {
		if part.Kind != jsontree.Array || len(part.Items) == 0 {
			return part
		}
		return part.WithItems(append(slices.Clone(part.Items), part.Items[0]))
	})
}

// nulls returns null for each place, by its pointer.
func (m mender) nulls() *jsontree.Value {
	answer := jsontree.NewObject()
	for _, place := range m.places {
		answer = answer.With(place, jsontree.NewNull())
	}
	return answer
}

var replyKinds = []struct {
	name  string
	write func(mender) *jsontree.Value
}{
	{"whole", mender.whole},
	{"partial", func(m mender) *jsontree.Value { return m.thinned(m.whole(), nil) }},
	{"partial, with longer lists", func(m mender) *jsontree.Value { return padded(m.thinned(m.whole(), nil)) }},
	{"null for the places", mender.nulls},
	{"null for what passed", func(m mender) *jsontree.Value { return m.thinned(m.whole(), jsontree.NewNull()) }},
	{"something else", func(m mender) *jsontree.Value { return m.valid }},
	{"a part of something else", func(m mender) *jsontree.Value { return m.thinned(m.valid, nil) }},
}

func TestNoMendOfMaskBenchLosesWhatPassed(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(need.PublicData(t, "maskbench"), "*.json"))
	expect.NoError(t, err)
	random := rand.New(rand.NewPCG(20, 2))
	mends, accepted := 0, map[string]int{}
	for _, path := range paths {
		var c maskBenchCase
		data, err := os.ReadFile(path)
		expect.NoError(t, errors.Join(err, json.Unmarshal(data, &c)))
		s := compile(t, string(c.Schema))
		var valid, invalid []string
		for _, instance := range c.Tests {
			if instance.Valid {
				valid = append(valid, string(instance.Data))
			} else {
				invalid = append(invalid, string(instance.Data))
			}
		}
		if len(valid) == 0 {
			continue
		}
		for _, first := range invalid {
			// This call is made only to learn the value that is kept, and its places.
			probe, _ := retry.Do(t.Context(), s, saying(first, "{}").attempt, mending)
			if len(probe.Attempts) < 2 || probe.Attempts[1].Places == nil {
				continue
			}
			mends++
			m := mender{random: random, kept: parse(probe.Attempts[0].Output), places: probe.Attempts[1].Places}
			for _, kind := range replyKinds {
				m.valid = parse(valid[random.IntN(len(valid))])
				answer := kind.write(m).JSON()
				report, err := retry.Do(t.Context(), s, saying(first, answer).attempt, mending)
				if errors.Is(err, retry.ErrRejected) {
					continue
				}
				expect.NoError(t, err)
				accepted[kind.name]++
				got := report.Attempts[1].Output
				if !hasPlaceFor(m.kept, parse(got), "", m.places) {
					t.Errorf("%s, %s: a mend of %q in\n%s with\n%s gave\n%s", filepath.Base(path), kind.name, m.places, m.kept.JSON(), answer, got)
				}
			}
		}
	}
	t.Logf("%d mends; accepted: %v", mends, accepted)
	for _, kind := range replyKinds {
		if accepted[kind.name] < mends/10 {
			t.Errorf("too few replies of the kind %q were accepted for the property to mean much", kind.name)
		}
	}
}
