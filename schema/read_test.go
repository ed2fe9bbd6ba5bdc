package schema_test

import (
	"cmp"
	"testing"

	"github.com/redraft-go/redraft/schema"
)

const reask = ""

func checkReading(t *testing.T, s *schema.Schema, reply, want string) {
	t.Helper()
	verdict := validate(t, s, reply)
	switch got := cmp.Or(verdict.Output, reply); {
	case want == reask && verdict.OK():
		t.Errorf("%q was accepted as %s", reply, got)
	case want == reask:
	case !verdict.OK():
		t.Errorf("%q was rejected: %+v", reply, verdict.Failures)
	case !sameJSON(got, want):
		t.Errorf("%q was read as %s, want %s", reply, got, want)
	case (verdict.Output == "") != (len(verdict.Repairs) == 0):
		t.Errorf("%q has the output %q but the repairs %+v", reply, verdict.Output, verdict.Repairs)
	}
}

func TestLabelledReplies(t *testing.T) {
	cases := replyCases(t)
	for _, c := range cases {
		t.Run(c.ID, func(t *testing.T) { checkReading(t, compile(t, string(c.Schema)), c.Reply, string(c.Value)) })
	}
	t.Logf("%d replies", len(cases))
}
