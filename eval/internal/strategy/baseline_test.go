package strategy_test

import (
	"testing"

	"github.com/redraft-go/redraft/eval/internal/strategy"
)

func TestUnfence(t *testing.T) {
	for reply, want := range map[string]string{
		" {\"a\":\"```\"}\n":                       "{\"a\":\"```\"}",
		"See [1]:\n```json\n{\"a\":1}\n```\nDone.": `{"a":1}`,
		"```\n\"[x]\"\n```":                        `"[x]"`,
		`Here: {"a":{"b":[1]}} as {asked}.`:        `{"a":{"b":[1]}}`,
		`Here: {"a":{"b":1},}`:                     `{"a":{"b":1},}`,
		`No.`:                                      `No.`,
	} {
		if got := strategy.Unfence(reply); got != want {
			t.Errorf("%q gave %q, want %q", reply, got, want)
		}
	}
}
