package need_test

import (
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/need"
)

// ending ends a pretended test with a panic that says how it ended.
type ending struct{ testing.TB }

func (ending) Skip(...any)           { panic("skipped") }
func (ending) Fatal(...any)          { panic("failed") }
func (ending) Fatalf(string, ...any) { panic("failed") }

func TestOnlyOutsideCIIsAnythingSkipped(t *testing.T) {
	data := func(t testing.TB) { need.PublicData(t, "bfcl") }
	program := func(t testing.TB) { need.Program(t, "no-such-program") }
	for name, c := range map[string]struct {
		ci, root string
		ask      func(testing.TB)
		want     any
	}{
		"no data":          {"", "", data, "skipped"},
		"no data in CI":    {"true", "", data, "failed"},
		"an empty folder":  {"", t.TempDir(), data, "failed"},
		"no program":       {"", "", program, "skipped"},
		"no program in CI": {"true", "", program, "failed"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("CI", c.ci)
			t.Setenv("REDRAFT_PUBLIC_DATA", c.root)
			defer func() { expect.Equal(t, "the test", recover(), c.want) }()
			c.ask(ending{t})
		})
	}
}
