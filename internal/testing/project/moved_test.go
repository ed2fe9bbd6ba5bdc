package project_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
)

// A small module, before and after its types moved from old to core.
const (
	declarations = `
type Kind string
const Loop Kind = "loop"
type Report struct{ Kind Kind; Tries int }
func (Report) Best() *Report { return nil }
type Observer interface{ Observe(r Report) }
type RunOption interface{ run() }
type Option interface{ RunOption; tool() }
var Last *Report
`
	beforeMove = `package old` + declarations + `
package user; import "old"
func New() old.Observer { return nil }`

	afterMove = `package core` + declarations + `
package old; import "core"
type (Kind = core.Kind; Report = core.Report; Observer = core.Observer; RunOption = core.RunOption; Option = core.Option)
const Loop = core.Loop
var Last = core.Last
package user; import "core"
func New() core.Observer { return nil }`
)

// Import lets a fixture's packages import the earlier ones.
func (a api) Import(path string) (*types.Package, error) {
	return a[slices.IndexFunc(a, func(p *types.Package) bool { return p.Path() == path })], nil
}

func compile(t *testing.T, sources string) api {
	var compiled api
	files := token.NewFileSet()
	for _, source := range strings.Split(sources, "package ")[1:] {
		file, err := parser.ParseFile(files, "", "package "+source, 0)
		expect.NoError(t, err)
		pkg, err := (&types.Config{Importer: compiled}).Check(file.Name.Name, files, []*ast.File{file}, nil)
		expect.NoError(t, err)
		compiled = append(compiled, pkg)
	}
	return compiled
}

func TestATypeMayMoveButNotChange(t *testing.T) {
	released := compile(t, beforeMove)
	breaks := func(sources string) string {
		current := compile(t, sources)
		return strings.Join(append(current.without(released.lines(), current.lines()), lostTraits(released, current)...), "\n")
	}
	expect.Equal(t, "breaks of the move alone", breaks(afterMove), "")

	for _, c := range []struct{ from, to, broken string }{
		{"; Tries int", "", "field Report.Tries"},
		{"Tries int", "Tries int64", "field Report.Tries"},
		{"Kind Kind;", "Kind string;", "field Report.Kind"},
		{"Best()", "Worst()", "method Report.Best"},
		{"Best() *Report", "Best() *Kind", "method Report.Best"},
		{`"loop"`, `"cycle"`, "const Loop"},
		{"var Last = core.Last", "", "var Last"},
		{" Report = core.Report;", "", "type Report struct"},
		{" Report = core.Report;", " Summary = core.Report;", "type Report struct"},
		{"Observer = core.Observer", "Observer core.Observer", "user: func New"},
		{"New() core.Observer", "New() core.Option", "user: func New"},
		{"Tries int", "Tries int; notes []string", "old.Report is comparable"},
		{"(Report) Best", "(*Report) Best", "old.Report has the method Best"},
		{"Observe(r Report)", "Observe(r Report); Close()", "old.Observer is implemented by"},
		{"RunOption; tool()", "tool()", "old.Option implements old.RunOption"},
	} {
		expect.Contains(t, breaks(strings.Replace(afterMove, c.from, c.to, 1)), c.broken)
	}
}

func TestOnlyAnAliasExcusesAReportOfApidiff(t *testing.T) {
	current := compile(t, afterMove)
	for report, want := range map[string]bool{
		"old: Report: changed from Report to x.org/m/core.Report":                           true,
		"user: New: changed from func() x.org/m/old.Observer to func() x.org/core.Observer": true,
		"user: New: changed from func() x.org/m/old.Observer to func() x.org/core.Option":   false,
		"old: Last: changed from *Report to x.org/m/core.Report":                            false,
		"old: Report: removed": false,
	} {
		expect.Equal(t, report, current.aliasExplains(report), want)
	}
}
