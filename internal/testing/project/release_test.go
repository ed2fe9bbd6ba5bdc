package project_test

import (
	"flag"
	"fmt"
	"go/types"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
)

var release = flag.String("release", "", "a `folder` with the last release's source, and apidiff.txt")

func TestAgainstTheRelease(t *testing.T) {
	if *release == "" {
		t.Skip(".ci/apidiff runs this test")
	}
	then, err := list(*release)
	expect.NoError(t, err)
	now, err := packages()
	expect.NoError(t, err)
	current := load(t, now)
	for _, report := range splitLines(read(t, *release+"/apidiff.txt")) {
		if !current.aliasExplains(report) {
			t.Error(report)
		}
	}
	for _, trait := range lostTraits(load(t, then), current) {
		t.Errorf("no longer true: %s", trait)
	}
}

var (
	typeChanged  = regexp.MustCompile(`^(\w+: )\S+: changed from (.+) to (.+)$`)
	importFolder = regexp.MustCompile(`[\w.-]+/`)
)

// aliasExplains is true of a report of apidiff's that a type has changed, if
// the old and the new spelling name the same type.
func (a api) aliasExplains(report string) bool {
	match := typeChanged.FindStringSubmatch(importFolder.ReplaceAllString(report, ""))
	if match == nil {
		return false
	}
	home, from, to := match[1], match[2], match[3]
	return a.resolve(home+from) == a.resolve(home+to)
}

func lostTraits(released, current api) []string {
	kept := current.traits()
	return slices.DeleteFunc(released.traits(), func(trait string) bool { return slices.Contains(kept, trait) })
}

// traits lists what a program may rely on in a type, and its lines do not show.
func (a api) traits() []string {
	named := slices.DeleteFunc(a.exported(), func(object types.Object) bool { return namedType(object) == nil })
	var traits []string
	for _, object := range named {
		note := func(format string, args ...any) {
			traits = append(traits, object.Pkg().Name()+"."+object.Name()+" "+fmt.Sprintf(format, args...))
		}
		if types.Comparable(object.Type()) {
			note("is comparable")
		}
		var methods []string
		sealed := false
		for method := range types.NewMethodSet(object.Type()).Methods() {
			if method.Obj().Exported() {
				note("has the method %s without a pointer", method.Obj().Name())
				methods = append(methods, method.Obj().Name())
			} else {
				sealed = true
			}
		}
		if types.IsInterface(object.Type()) && !sealed {
			note("is implemented by whatever has %s", strings.Join(methods, ", "))
		}
		for _, other := range named {
			target, ok := other.Type().Underlying().(*types.Interface)
			if ok && types.Implements(object.Type(), target) {
				note("implements %s.%s", other.Pkg().Name(), other.Name())
			}
		}
	}
	return traits
}
