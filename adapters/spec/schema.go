package spec

import (
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/redraft-go/redraft/adapters/spec/internal/document"
	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/schema"
)

// A schemaText is a schema as it stands in a file.
type schemaText struct {
	doc  *document.Document
	root *jsontree.Value
}

// schemaFiles serves the files that a schema refers to as JSON, and remembers where their lines are.
type schemaFiles struct {
	fsys   fs.FS
	folder string
	// read has the schema itself under the empty name.
	read map[string]schemaText
}

// Open is never called, since fs.ReadFile prefers ReadFile.
func (f *schemaFiles) Open(string) (fs.File, error) { return nil, errors.ErrUnsupported }

// ReadFile is for schema.WithFS.
func (f *schemaFiles) ReadFile(name string) ([]byte, error) {
	doc, err := document.Read(f.fsys, path.Join(f.folder, name))
	if err != nil {
		return nil, err
	}
	f.read[name] = schemaText{doc, doc.Root}
	return []byte(doc.Root.JSON()), nil
}

// find returns what stands at a location, or else the nearest that holds it.
func (f *schemaFiles) find(at graph.Location) (*document.Document, *jsontree.Value) {
	text, ok := f.read[at.Document]
	if !ok {
		// Under an $id, a file goes by the URL that its name makes.
		text = f.read[""]
		for name, other := range f.read {
			if name != "" && strings.HasSuffix(at.Document, "/"+name) {
				text = other
			}
		}
	}
	pointer := at.Pointer
	for text.root.At(pointer) == nil {
		pointer = pointer[:max(strings.LastIndexByte(pointer, '/'), 0)]
	}
	return text.doc, text.root.At(pointer)
}

// schema compiles the schema that stands in the spec, or the file that it names. It returns nil for a broken one.
func (r *reader) schema(declared *jsontree.Value) *schema.Schema {
	text := schemaText{r.doc, declared}
	switch {
	case declared.Kind == jsontree.String && !strings.HasPrefix(strings.TrimSpace(declared.Text), "{"):
		name := strings.ReplaceAll(declared.Text, `\`, "/")
		if !path.IsAbs(name) {
			name = path.Join(path.Dir(r.doc.Name), name)
		}
		doc, err := document.Read(r.fsys, name)
		if errors.Is(err, fs.ErrInvalid) {
			r.fail(declared, "the schema's file %q is outside the folder that specs are loaded from", declared.Text)
			return nil
		}
		if err != nil {
			r.fail(declared, "cannot read the schema: %w", err)
			return nil
		}
		text = schemaText{doc, doc.Root}
	case declared.Kind != jsontree.Object:
		r.mistyped(declared, "a JSON Schema, with no quotes or | before it, or the name of a file")
		return nil
	}

	files := &schemaFiles{fsys: r.fsys, folder: path.Dir(text.doc.Name), read: map[string]schemaText{"": text}}
	s, err := schema.Compile([]byte(text.root.JSON()), schema.WithFS(files))
	var fault *graph.Fault
	switch {
	case errors.As(err, &fault):
		doc, v := files.find(fault.Location)
		r.note(doc.Errorf(v, "in the schema at #%s: %w%s", fault.Location.Pointer, fault.Err, nullAdvice(v)))
	case err != nil:
		r.fail(declared, "%w", err)
	default:
		for _, n := range compiled.Of(s).Graph.Nodes() {
			for _, slip := range lint(n) {
				at := n.Location()
				at.Pointer += jsontree.Segment(slip.keyword)
				doc, v := files.find(at)
				r.note(doc.Errorf(v, "%s", slip.message))
			}
		}
	}
	return s
}

// nullAdvice explains the type null, which YAML reads as a value and not as a name.
func nullAdvice(v *jsontree.Value) string {
	if v.Key == "type" && v.Contains(func(name *jsontree.Value) bool { return name.Kind == jsontree.Null }) {
		return `; write "null" in quotes`
	}
	return ""
}
