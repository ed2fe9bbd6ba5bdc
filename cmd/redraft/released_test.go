package main

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/loopback"
)

// This file is the command's part of internal/testing/released, which describes the samples.

// inReleasedFolder moves the test to a copy of the samples.
func inReleasedFolder(t *testing.T) {
	folder := t.TempDir()
	expect.NoError(t, os.CopyFS(folder, os.DirFS("../../internal/testing/released/testdata/c42374f")))
	t.Chdir(folder)
	t.Setenv("OPENAI_API_KEY", "")
}

func TestTheFlagsOfTheReleasedManualRemain(t *testing.T) {
	for command, flags := range map[string][]string{
		"check":  {"source", "allow-commands", "model"},
		"run":    {"model", "url", "out", "retry-dead", "allow-commands"},
		"serve":  {"upstream", "reports", "listen", "specs", "allow-commands"},
		"digest": nil,
	} {
		help := redraft(t, 0, "help "+command)
		for _, name := range flags {
			if !regexp.MustCompile(`(?m)^  -` + name + `\s`).MatchString(help) {
				t.Errorf("redraft %s has no flag -%s", command, name)
			}
		}
	}
}

func TestCheckAndDigestWorkAsTheReleasedManualShows(t *testing.T) {
	inReleasedFolder(t)
	write(t, "note.txt", "A map for 12 at Quay.")
	write(t, "right.json", `{"shop":"Quay","prices":[12],"total":12}`)
	write(t, "wrong.json", `{"shop":"Quay","prices":[12],"total":13}`)
	redraft(t, 0, "check specs/receipt.yaml")
	redraft(t, 0, "check -source note.txt specs/receipt.yaml right.json")
	expect.Contains(t, redraft(t, 1, "check -source note.txt specs/receipt.yaml wrong.json"), "/total (adds_up)")
	redraft(t, 2, "check specs/missing.yaml")
	expect.Contains(t, redraft(t, 0, "digest batches/finished/dead.jsonl"), "/total (adds_up)")
}

// receiptReader answers rightly about the notes that a sample has not accepted.
func receiptReader(t *testing.T) *loopback.Server {
	prices := map[string]int{"Quay": 12, "Inkwell": 1}
	return loopback.Start(t, loopback.OpenAI, func(_ int, r loopback.Request) loopback.Reply {
		for shop, price := range prices {
			if strings.Contains(r.Body, shop) {
				return loopback.Reply{Text: fmt.Sprintf(`{"shop":%q,"prices":[%d],"total":%[2]d}`, shop, price)}
			}
		}
		return loopback.Reply{Text: `{"/total":9}`}
	})
}

// shownMembers returns, of each result or dead letter, what the manual says that it holds.
func shownMembers(t *testing.T, name string) []string {
	var lines []string
	eachLine(t, name, func(line map[string]any) {
		lines = append(lines, fmt.Sprint(line["line"], line["id"], line["output"], line["correct"], line["input"], line["stop"]))
	})
	return lines
}

// Of five notes, the third was rejected. The runs that did not finish were stopped at the fourth.
func TestAReleasedBatchFolderResumes(t *testing.T) {
	for folder, toAsk := range map[string]int{"finished": 0, "interrupted": 2, "killed": 2} {
		t.Run(folder, func(t *testing.T) {
			inReleasedFolder(t)
			results, dead := shownMembers(t, "batches/finished/results.jsonl"), shownMembers(t, "batches/finished/dead.jsonl")
			out, model := "batches/"+folder, receiptReader(t)
			journal := read(t, out+"/reports.jsonl")
			command := "run -model m -url " + model.URL + " -out " + out + " specs/receipt.yaml batches/notes.jsonl"

			redraft(t, 1, command)
			expect.Equal(t, "requests", len(model.Requests()), toAsk)
			expect.Equal(t, "results", shownMembers(t, out+"/results.jsonl"), results)
			expect.Equal(t, "dead letters", shownMembers(t, out+"/dead.jsonl"), dead)
			expect.Contains(t, read(t, out+"/reports.jsonl"), journal)

			redraft(t, 0, command+" -retry-dead")
			expect.Equal(t, "requests with the dead letter's", len(model.Requests()), toAsk+1)
			expect.Contains(t, model.Requests()[toAsk].Body, "Birch", "/total (adds_up)")
			expect.Contains(t, read(t, out+"/results.jsonl"), `{"shop":"Birch","prices":[4,5],"total":9}`)
		})
	}
}
