package project_test

import (
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
)

// TestAPI holds the exported API to api/released.txt, from which nothing may go,
// and api/next.txt, which lists what has come since.
func TestAPI(t *testing.T) {
	current := exportedAPI(t)
	released := strings.FieldsFunc(read(t, root+"api/released.txt"), func(r rune) bool { return r == '\n' })
	for _, line := range released {
		if !slices.Contains(current, line) {
			t.Errorf("released, and now gone or changed: %s", line)
		}
	}
	var next string
	for _, line := range current {
		expect.Lacks(t, line, "jsonschema.")
		if !slices.Contains(released, line) {
			next += line + "\n"
		}
	}
	if *update {
		expect.NoError(t, os.WriteFile(root+"api/next.txt", []byte(next), 0o600))
	} else if next != read(t, root+"api/next.txt") {
		t.Errorf("api/next.txt is out of date; run: go test ./internal/testing/project -run API -update\n%s", next)
	}
}

func exportedAPI(t *testing.T) []string {
	all, err := packages()
	expect.NoError(t, err)
	imports := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(all[path].Export) })
	var lines []string
	for _, name := range layers {
		pkg, err := imports.Import(module + name)
		expect.NoError(t, err)
		for _, id := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(id); object.Exported() {
				for _, line := range describe(object) {
					lines = append(lines, pkg.Name()+": "+line)
				}
			}
		}
	}
	return lines
}

// describe returns a line for the object, and one for each exported field and method.
func describe(object types.Object) []string {
	short := func(p *types.Package) string {
		if p == object.Pkg() {
			return ""
		}
		return p.Name()
	}
	if constant, ok := object.(*types.Const); ok {
		return []string{types.ObjectString(object, short) + " = " + constant.Val().ExactString()}
	}
	if _, ok := object.(*types.TypeName); !ok {
		return []string{types.ObjectString(object, short)}
	}
	var lines []string
	member := func(kind string, m types.Object) {
		if m.Exported() {
			lines = append(lines, kind+" "+object.Name()+"."+m.Name()+" "+types.TypeString(m.Type(), short))
		}
	}
	receiver := types.Type(types.NewPointer(object.Type()))
	switch underlying := object.Type().Underlying().(type) {
	case *types.Struct:
		lines = []string{"type " + object.Name() + " struct"}
		for field := range underlying.Fields() {
			member("field", field)
		}
	case *types.Interface:
		lines, receiver = []string{"type " + object.Name() + " interface"}, object.Type()
	default:
		lines = []string{types.ObjectString(object, short)}
	}
	for method := range types.NewMethodSet(receiver).Methods() {
		member("method", method.Obj())
	}
	return lines
}
