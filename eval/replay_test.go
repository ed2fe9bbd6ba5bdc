package main

import (
	"os"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/need"
)

// The manual's tables of answers are what the recordings give through today's
// library. After a change of wording, record again as that page says.
func TestThePublishedFiguresReplay(t *testing.T) {
	need.PublicData(t, "sgd")
	page, err := os.ReadFile("../docs/evaluation.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, args := range []string{"-strategies published -peers", "-tasks long -strategies none,redraft-whole,redraft", "-tasks tools"} {
		out, err := evaluate(t, strings.Fields("-replay -recordings recordings "+args)...)
		if err != nil {
			t.Fatalf("%s: %v", args, err)
		}
		for line := range strings.Lines(out) {
			isTotal := strings.HasPrefix(line, "| `") && !strings.Contains(line, " to ") && !strings.Contains(line, "against")
			if isTotal && !strings.Contains(string(page), strings.TrimSpace(line)) {
				t.Errorf("%s: the manual lacks the row\n%s", args, line)
			}
		}
	}
}
