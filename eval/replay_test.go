package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/need"
)

// Each row of figures in the manual is one that the recordings give through today's
// library. After a change of wording, record again as that page says.
func TestThePublishedFiguresReplay(t *testing.T) {
	need.PublicData(t, "sgd")
	page, err := os.ReadFile("../docs/evaluation.md")
	if err != nil {
		t.Fatal(err)
	}
	var printed string
	for _, args := range []string{"-strategies published -peers", "-tasks long -strategies none,redraft-whole,redraft", "-tasks tools"} {
		out, err := evaluate(t, strings.Fields("-replay -recordings recordings "+args)...)
		if err != nil {
			t.Fatalf("%s: %v", args, err)
		}
		printed += out
	}
	rows := regexp.MustCompile("(?m)^\\| `[^|]+` \\| \\d.*\\|").FindAllString(string(page), -1)
	if len(rows) == 0 {
		t.Fatal("the manual has no rows of figures")
	}
	for _, row := range rows {
		if !strings.Contains(printed, row+"\n") {
			t.Errorf("no replay gives the manual's row\n%s", row)
		}
	}
}
