package schema_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/need"
	"github.com/redraft-go/redraft/schema"
)

type instance struct {
	Description string
	Data        json.RawMessage
	Valid       bool
}

type suiteGroup struct {
	Description string
	Schema      json.RawMessage
	Tests       []instance
}

func glob(t *testing.T, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("nothing matches %s (%v)", pattern, err)
	}
	return paths
}

// misjudged returns how many instances get the wrong verdict, and checks the
// failures of the others.
func misjudged(t *testing.T, name string, s *schema.Schema, instances []instance) (wrong, longest int) {
	t.Helper()
	for _, in := range instances {
		verdict := validate(t, s, string(in.Data))
		if verdict.OK() != in.Valid {
			wrong++
			t.Errorf("%s: %s: valid is %v, but the failures are %+v", name, in.Description, in.Valid, verdict.Failures)
		}
		for _, f := range verdict.Failures {
			if f.Criterion == "" || f.Criterion == "schema" || f.Expected == "" && len(f.Allowed) == 0 {
				t.Errorf("%s: %s: a failure says too little: %+v", name, in.Description, f)
			}
		}
		if !verdict.OK() {
			longest = max(longest, len(feedback(t, s, string(in.Data))))
		}
	}
	return wrong, longest
}

func TestOfficialSuite(t *testing.T) {
	root := need.PublicData(t, "json-schema-suite")
	remotes, files := map[string][]byte{}, os.DirFS(filepath.Join(root, "remotes"))
	if err := fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			remotes["http://localhost:1234/"+path], err = fs.ReadFile(files, path)
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
	for folder, draft := range map[string]int{"draft7": 7, "draft2020-12": 2020} {
		total, wrong := 0, 0
		for _, path := range glob(t, filepath.Join(root, folder, "*.json")) {
			var formats []schema.Option
			if filepath.Base(path) == "format.json" {
				formats = append(formats, schema.WithoutFormatAssertion())
			}
			opts := append([]schema.Option{schema.Strict(), schema.WithDraft(draft), schema.WithDocuments(remotes)}, formats...)
			for _, group := range readJSON[[]suiteGroup](t, path) {
				name := folder + "/" + filepath.Base(path) + ": " + group.Description
				missed := len(group.Tests)
				if s, err := schema.Compile(group.Schema, opts...); err != nil {
					t.Errorf("%s: %v", name, err)
				} else {
					missed, _ = misjudged(t, name, s, group.Tests)
					misjudged(t, name+", written from its graph", rewritten(t, s, formats...), group.Tests)
				}
				total, wrong = total+len(group.Tests), wrong+missed
			}
		}
		t.Logf("%s: %d of %d right", folder, total-wrong, total)
	}
}

func TestMaskBench(t *testing.T) {
	paths := glob(t, filepath.Join(need.PublicData(t, "maskbench"), "*.json"))
	var compiled, total, wrong, longest int
	var unmeant []string
	for _, path := range paths {
		group := readJSON[suiteGroup](t, path)
		s, err := schema.Compile(group.Schema, schema.Strict())
		if err != nil {
			t.Errorf("%s: %v", filepath.Base(path), err)
			continue
		}
		missed, size := misjudged(t, filepath.Base(path), s, group.Tests)
		compiled, total, wrong, longest = compiled+1, total+len(group.Tests), wrong+missed, max(longest, size)

		repairing := compile(t, string(group.Schema))
		for _, in := range group.Tests {
			verdict := validate(t, repairing, string(in.Data))
			if in.Valid && !verdict.OK() {
				unmeant = append(unmeant, filepath.Base(path)+" "+verdict.Failures[0].Criterion)
			} else if in.Valid && verdict.Output != "" {
				t.Errorf("%s: a valid instance did not come back unchanged: %+v", filepath.Base(path), verdict)
			}
			if !in.Valid && verdict.OK() && !validate(t, s, verdict.Output).OK() {
				t.Errorf("%s: a repair is not valid: %+v", filepath.Base(path), verdict)
			}
		}
	}
	// These are valid only because their schema ignores every key. Three hold their
	// data inside an echo of the schema, and the last ends each key with a space.
	expect.Equal(t, "valid instances that are asked again", unmeant, []string{
		"Github_hard---o81131.json schema_echo",
		"Github_medium---o68435.json wrapper",
		"Github_medium---o68435.json wrapper",
		"JsonSchemaStore---ts-force-config.json wrapper",
	})
	if longest > 2000 {
		t.Errorf("the longest feedback has %d bytes", longest)
	}
	t.Logf("%d of %d compile; %d of %d verdicts wrong; longest feedback %d bytes", compiled, len(paths), wrong, total, longest)
}
