package spec

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/adapters/spec/internal/document"
	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/graph/field"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/validators"
)

// Load reads the spec in a file of fsys: as JSON if its name ends in .json, and
// else as YAML. A schema's file is found from the spec's own folder.
//
// The error lists the faults, each with its file and line. A spec with a command
// or a judge needs a Loader.
func Load(fsys fs.FS, name string) (*Spec, error) { return Loader{}.Load(fsys, name) }

// A Loader says what a spec may use that only the program can grant.
type Loader struct {
	// AllowCommands lets a spec run programs, with this process's rights. Set it
	// only for files that you trust as you trust your code.
	AllowCommands bool
	// Judge makes the validator for a judge criterion, as middleware.Judge does given a model.
	Judge func(name, rubric string, threshold float64) validators.Validator
}

// ErrCommand matches the error for a spec with a command that the Loader does not allow.
var ErrCommand = errors.New("the spec runs a command, which the program that loads it has not allowed")

// Load is the package's Load, with what l grants.
func (l Loader) Load(fsys fs.FS, name string) (*Spec, error) {
	if fsys == nil {
		return nil, errors.New("spec: the file system is nil")
	}
	doc, err := document.Read(fsys, name)
	if err != nil {
		return nil, err
	}
	r := &reader{Loader: l, fsys: fsys, doc: doc}
	s := r.spec()
	if len(r.faults) > 0 {
		return nil, errors.Join(r.faults...)
	}
	return s, nil
}

// A reader makes a Spec of one file. It goes on after a fault, so that one run shows several.
type reader struct {
	Loader
	fsys fs.FS
	doc  *document.Document
	// output is what the schema says of the output.
	output field.Field
	faults []error
}

func (r *reader) spec() *Spec {
	root := r.doc.Root
	if root.Kind != jsontree.Object {
		r.fail(root, "a spec has keys such as schema and criteria, but this is %s", root.Brief())
		return nil
	}
	if isBareSchema(root) {
		r.fail(root, "%w; name it in a spec, as in \"schema: %s\"", ErrOnlySchema, path.Base(r.doc.Name))
		return nil
	}
	r.onlyKeys(root, specKeys()...)

	base := path.Base(r.doc.Name)
	s := &Spec{name: strings.TrimSuffix(base, path.Ext(base))}
	if name := given(root, "name"); name != nil {
		s.name = r.text(name)
	}
	if limit := given(root, "max_retries"); limit != nil {
		n := r.count(limit)
		if n > retry.MostRetries {
			r.fail(limit, "max_retries must be from 0 to %d", retry.MostRetries)
		}
		s.maxRetries = &n
	}
	if prompt := given(root, "prompt"); prompt != nil {
		s.prompt = r.template(prompt)
	}
	if declared := root.Get("schema"); declared != nil {
		s.schema = r.schema(declared)
	}
	if s.schema != nil {
		r.output = field.Root(compiled.Of(s.schema).Graph.Root)
	}
	if list := given(root, "criteria"); list != nil {
		s.criteria = r.criteria(list)
	}
	if s.isEmpty() && len(r.faults) == 0 {
		r.fail(root, "the spec checks nothing; give it a schema or criteria")
	}
	s.options = r.options(s)
	s.fingerprint = fingerprint(s, root)
	return s
}

func specKeys() []string {
	return []string{"name", "prompt", "schema", "max_retries", "criteria", "examples", "second_reading", "reject_doubts"}
}

func isBareSchema(root *jsontree.Value) bool {
	has := func(key string) bool { return root.Get(key) != nil }
	opensSchema := []string{"type", "properties", "items", "enum", "allOf", "anyOf", "oneOf", "$ref", "$defs", "definitions", "components"}
	isOwn := func(key string) bool { return has(key) && key != "examples" } // a schema may have those too
	return slices.ContainsFunc(opensSchema, has) && !slices.ContainsFunc(specKeys(), isOwn)
}

func fingerprint(s *Spec, root *jsontree.Value) string {
	hash := sha256.New()
	schema, _ := s.schema.MarshalJSON() // it is empty without a schema
	hash.Write(schema)                  // as written, since the order of its properties reaches the prompt
	for _, key := range []string{"prompt", "criteria", "examples", "second_reading", "reject_doubts"} {
		if v := given(root, key); v != nil {
			fmt.Fprintf(hash, "\n%s %s", key, jsontree.Canonical(v.Plain()))
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:8])
}
