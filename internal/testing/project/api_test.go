package project_test

import (
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
)

// TestAPI holds the exported API to api/released.txt, from which nothing may go,
// and api/next.txt, which lists what has come since.
func TestAPI(t *testing.T) {
	all, err := packages()
	expect.NoError(t, err)
	current := load(t, all)
	released := splitLines(read(t, root+"api/released.txt"))
	for _, line := range current.without(released, current.lines()) {
		t.Errorf("released, and now gone or changed: %s", line)
	}
	var next string
	for _, line := range current.without(current.lines(), released) {
		expect.Lacks(t, line, "jsonschema.")
		next += line + "\n"
	}
	if *update {
		expect.NoError(t, os.WriteFile(root+"api/next.txt", []byte(next), 0o600))
	} else if next != read(t, root+"api/next.txt") {
		t.Errorf("api/next.txt is out of date; run: go test ./internal/testing/project -run API -update\n%s", next)
	}
}

func splitLines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

// api is the public packages of one version of the module.
type api []*types.Package

// load imports the layers that this version has.
func load(t *testing.T, all map[string]listed) api {
	imports := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(all[path].Export) })
	var loaded api
	for _, name := range layers {
		if _, ok := all[module+name]; ok {
			pkg, err := imports.Import(module + name)
			expect.NoError(t, err)
			loaded = append(loaded, pkg)
		}
	}
	return loaded
}

func (a api) exported() []types.Object {
	var objects []types.Object
	for _, pkg := range a {
		for _, id := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(id); object.Exported() {
				objects = append(objects, object)
			}
		}
	}
	return objects
}

func (a api) lines() []string {
	var lines []string
	for _, object := range a.exported() {
		for _, line := range describe(object) {
			lines = append(lines, object.Pkg().Name()+": "+line)
		}
	}
	return lines
}

// without returns the lines that say what none of the others says.
func (a api) without(lines, others []string) []string {
	said := map[string]bool{}
	for _, line := range others {
		said[a.resolve(line)] = true
	}
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return said[a.resolve(line)] })
}

var identifier = regexp.MustCompile(`\w+(?:\.\w+)?`)

// resolve spells each of the module's types in a line by where it is declared
// today, so that middleware.Report and the retry.Report behind it read the same.
func (a api) resolve(line string) string {
	home, rest, _ := strings.Cut(line, ": ")
	return home + ": " + identifier.ReplaceAllStringFunc(rest, func(word string) string {
		qualifier, name, qualified := strings.Cut(word, ".")
		if !qualified {
			qualifier, name = home, word
		}
		for _, pkg := range a {
			if pkg.Name() != qualifier {
				continue
			}
			if named := namedType(pkg.Scope().Lookup(name)); named != nil {
				return types.TypeString(named, (*types.Package).Name)
			}
		}
		return word
	})
}

// namedType returns the declared type that object is, or is an alias of, or nil.
func namedType(object types.Object) *types.Named {
	if _, ok := object.(*types.TypeName); !ok {
		return nil
	}
	named, _ := types.Unalias(object.Type()).(*types.Named)
	return named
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
	if namedType(object) == nil {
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
		lines = []string{"type " + object.Name() + " " + types.TypeString(underlying, short)}
	}
	for method := range types.NewMethodSet(receiver).Methods() {
		member("method", method.Obj())
	}
	return lines
}
