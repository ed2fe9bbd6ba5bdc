package validity

import (
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/need"
)

// These tests reach inside the package, since only here can v5 be asked about
// a value that the quick pass accepts.

// A contest puts values to both the quick pass and v5. The pass also gets the
// schema's opposite, since under a not its wrong "no" would be a wrong "yes".
type contest struct {
	source         *jsontree.Value
	root, opposite *graph.Node
	checker        *Checker
}

// newContest returns nil for a document that does not compile.
func newContest(document string, opts graph.Options) *contest {
	source, err := graph.Parse([]byte(document))
	if err != nil {
		return nil
	}
	g, err := graph.Compile(source, opts)
	if err != nil {
		return nil
	}
	both := *g
	both.Root = &graph.Node{Types: graph.All, Not: g.Root}
	return &contest{source: source, root: g.Root, opposite: both.Root, checker: New(&both)}
}

// A tally counts v5's verdicts, and how many of each the pass knew.
type tally struct{ valid, accepted, invalid, refuted int }

func (c *contest) judge(t *testing.T, v *jsontree.Value, count *tally) (valid bool) {
	t.Helper()
	var accepted, refuted bool
	err := c.checker.Run(t.Context(), v.Count(), func(s *Session) {
		accepted, refuted = s.PlainlyValid(c.root, v), s.PlainlyValid(c.opposite, v)
		valid = s.valid(c.root, v.Plain())
	})
	switch {
	case err != nil: // v5 gave no verdict within its limits.
	case valid && refuted, !valid && accepted:
		t.Fatalf("v5 says that valid is %v, and the quick pass is sure of the opposite:\n%s\n%s", valid, c.source.JSON(), v.JSON())
	case valid:
		count.valid++
	default:
		count.invalid++
	}
	if accepted {
		count.accepted++
	}
	if refuted {
		count.refuted++
	}
	return valid
}

// judgeMutants judges a value, and so many that are one or two changes away.
func (c *contest) judgeMutants(t *testing.T, m maker, v *jsontree.Value, mutants int, count *tally) {
	t.Helper()
	c.judge(t, v, count)
	for range mutants / 2 {
		once := m.mutated(v, c.source)
		c.judge(t, once, count)
		c.judge(t, m.mutated(once, c.source), count)
	}
}

// requireShare fails if the pass agrees with v5 only by saying nothing.
func (count tally) requireShare(t *testing.T, percent int) {
	t.Helper()
	t.Logf("the pass knew %d of %d valid values and %d of %d invalid ones", count.accepted, count.valid, count.refuted, count.invalid)
	if count.accepted*100 <= count.valid*percent || count.refuted*100 <= count.invalid*percent {
		t.Errorf("that is not over %d%% of each", percent)
	}
}

type group struct {
	Schema json.RawMessage
	Tests  []struct{ Data json.RawMessage }
}

// readAll decodes each JSON file of a folder.
func readAll[T any](t testing.TB, folder string) []T {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(folder, "*.json"))
	all := make([]T, len(paths))
	for i := 0; i < len(paths) && err == nil; i++ {
		var data []byte
		data, err = os.ReadFile(paths[i])
		if err == nil {
			err = json.Unmarshal(data, &all[i])
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func (g group) judge(t *testing.T, m maker, opts graph.Options, count *tally) {
	t.Helper()
	c := newContest(string(g.Schema), opts)
	if c == nil {
		t.Fatalf("%s does not compile", g.Schema)
	}
	for _, test := range g.Tests {
		c.judgeMutants(t, m, jsontree.Whole(string(test.Data), jsontree.Document).Value, 20, count)
	}
}

func TestQuickPassAgreesOnTheOfficialSuite(t *testing.T) {
	root := need.PublicData(t, "json-schema-suite")
	remotes, files := map[string][]byte{}, os.DirFS(filepath.Join(root, "remotes"))
	expect.NoError(t, fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			remotes["http://localhost:1234/"+path], err = fs.ReadFile(files, path)
		}
		return err
	}))
	var count tally
	for folder, draft := range map[string]int{"draft7": graph.Draft7, "draft2020-12": graph.Draft2020} {
		m := newMaker(1)
		for _, file := range readAll[[]group](t, filepath.Join(root, folder)) {
			for _, g := range file {
				g.judge(t, m, graph.Options{Draft: draft, Documents: remotes}, &count)
			}
		}
	}
	count.requireShare(t, 80)
}

func TestQuickPassAgreesOnMaskBench(t *testing.T) {
	var count tally
	m := newMaker(2)
	for _, g := range readAll[group](t, need.PublicData(t, "maskbench")) {
		g.judge(t, m, graph.Options{Draft: graph.Draft2020}, &count)
	}
	count.requireShare(t, 95)
}

// judgeRandom makes a schema and values of a seed. It also asks v5's own
// compiler, where the schema has nothing that we read otherwise on purpose.
func judgeRandom(t *testing.T, seed uint64, count *tally) {
	m := newMaker(seed)
	document := m.document()
	c := newContest(document, graph.Options{})
	if c == nil {
		t.Fatalf("%s does not compile", document)
	}
	var bare *jsonschema.Schema
	isReadAlike := strings.Contains(document, "2020-12")
	for _, text := range []string{`"format"`, `"nullable"`, `"enum":[]`, `"dependencies"`, `1e30`, `"unevaluated`} {
		isReadAlike = isReadAlike && !strings.Contains(document, text)
	}
	if isReadAlike {
		bare, _ = jsonschema.CompileString("mem:///s.json", document) // It refuses some, such as a lookahead.
	}
	for range 20 {
		v := jsontree.Whole(m.value(2), jsontree.Strict).Value
		valid := c.judge(t, v, count)
		if bare != nil && valid != (bare.Validate(v.Plain()) == nil) {
			t.Fatalf("valid is %v, but not by v5's own compiler:\n%s\n%s", valid, document, v.JSON())
		}
	}
}

func TestQuickPassAgreesOnRandomSchemas(t *testing.T) {
	var count tally
	for seed := range uint64(2000) {
		judgeRandom(t, seed, &count)
	}
	count.requireShare(t, 75)
}

// FuzzQuickPass looks for a value that the quick pass accepts and v5 rejects.
//
//	go test ./schema/internal/validity -run '^$' -fuzz FuzzQuickPass -fuzztime 10m -fuzzminimizetime 0
func FuzzQuickPass(f *testing.F) {
	for seed := range uint64(50) {
		m := newMaker(seed)
		f.Add(m.document(), m.value(2), seed)
	}
	f.Fuzz(func(t *testing.T, document, reply string, seed uint64) {
		judgeRandom(t, seed, new(tally))
		c := newContest(document, graph.Options{Draft: graph.Draft2020})
		v := jsontree.Whole(reply, jsontree.Strict).Value
		if c != nil && v != nil {
			c.judgeMutants(t, newMaker(seed), v, 6, new(tally))
		}
	})
}

func TestQuickPassLeavesWhatItDoesNotKnowToV5(t *testing.T) {
	for name, n := range map[string]*graph.Node{
		"a field":   {Types: graph.All, UnevaluatedItems: graph.Anything()},
		"a bound":   {Types: graph.All, Bounds: map[string]string{"maxWords": "3"}},
		"a keyword": {Types: graph.All, Notes: []*jsontree.Value{jsontree.NewBool(true).WithKey("unevaluatedItems")}},
	} {
		for _, root := range []*graph.Node{n, {Types: graph.All, Not: n}} {
			expect.NoError(t, New(&graph.Graph{Root: root}).Run(t.Context(), 1, func(s *Session) {
				expect.Equal(t, name+" is accepted", s.PlainlyValid(root, jsontree.NewNull()), false)
			}))
		}
	}
}

// The pass must judge each field of a node or leave the node to v5. Whoever adds
// a field that changes a verdict teaches it to package quick, and then lists it here.
func TestQuickPassKnowsEveryFieldOfANode(t *testing.T) {
	const (
		judged = `Never Always Types DigitsOnly Enum Const Format Pattern Bounds UniqueItems Properties PatternProperties
			AdditionalProperties PropertyNames Required Dependencies PrefixItems Items Contains AllOf AnyOf OneOf Not If Then Else `
		leftToV5  = `Meta UnevaluatedProperties UnevaluatedItems ContainsEvaluates `
		noVerdict = `Name Notes Description Grounded Shared Recursive Allows where refers typeNames declared summary`
	)
	for _, field := range reflect.VisibleFields(reflect.TypeFor[graph.Node]()) {
		if !slices.Contains(strings.Fields(judged+leftToV5+noVerdict), field.Name) {
			t.Errorf("the quick pass does not know Node.%s", field.Name)
		}
	}
}

func TestQuickPassStopsWhenTheContextHasEnded(t *testing.T) {
	c := newContest(`{"items":{"type":"null"}}`, graph.Options{Draft: graph.Draft2020})
	v := jsontree.Whole("["+strings.Repeat("null,", 5000)+"null]", jsontree.Strict).Value
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	expect.NoError(t, c.checker.Run(ctx, v.Count(), func(s *Session) {
		expect.Equal(t, "accepted before the end", s.PlainlyValid(c.root, v), true)
		cancel()
		expect.Equal(t, "accepted after the end", s.PlainlyValid(c.root, v), false)
	}))
}
