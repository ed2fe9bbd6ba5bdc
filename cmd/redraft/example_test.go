package main

import (
	"os"
	"regexp"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
)

// The README and docs/batches.md tell of the two rejected answers and the wrong one. If this fails
// after a change of wording, record again in examples/receipts, which asks only for what changed:
//
//	redraft run -record replies.jsonl -url URL -model granite-3.3-2b-instruct-Q4_0 -out "$(mktemp -d)" receipt.yaml notes.csv
func TestTheREADMEsCommandsReplayAndReviewTheExample(t *testing.T) {
	commands := regexp.MustCompile(`(?m)^go run \./cmd/redraft (.*\S)`).FindAllStringSubmatch(read(t, "../../README.md"), -1)
	folder := t.TempDir()
	expect.NoError(t, os.CopyFS(folder+"/examples/receipts", os.DirFS("../../examples/receipts")))
	t.Chdir(folder)
	t.Setenv("OPENAI_API_KEY", "")
	const out = "examples/receipts/notes.out"
	expect.NoError(t, os.RemoveAll(out)) // that of someone who has tried the commands

	expect.Contains(t, redraft(t, 1, commands[0][1]), "20 inputs: 18 accepted, 2 rejected", "correct: 17 of 20")
	expect.Equal(t, "the second command", commands[1][1], "review "+out)
	expect.Equal(t, "answers to review", startReview(t, out).find("").Total, 20)

	redraft(t, 1, "run -replay examples/receipts/replies.jsonl -out lines examples/receipts/receipt.yaml examples/receipts/notes.jsonl")
	expect.Contains(t, redraft(t, 0, "compare lines "+out), "They share 20", "0 better, 0 worse")
}
