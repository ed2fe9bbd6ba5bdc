package spec_test

import (
	"errors"
	"testing"

	"github.com/redraft-go/redraft/adapters/spec"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/middlewaretest"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/validators"
)

const seat = `prompt: "Book {{.text}}"
schema: {type: object, required: [city], properties: {city: {type: string}, seat: {enum: [aisle, window]}}}
`

func TestGroundedCriterionGivesEvidenceAndDoubts(t *testing.T) {
	const grounded, guess = seat + "criteria: [grounded: /city]\n", `{"city":"Oslo","seat":"aisle"}`
	ctx, run := retry.NewRun(t.Context())
	_, err := middleware.Model(middlewaretest.NewModel(guess), load(t, grounded), retry.WithSource("a seat", "to OSLO")).Call(ctx, "?")
	expect.NoError(t, err)
	expect.Equal(t, "evidence", run.Reports()[0].Evidence(), []validators.Evidence{{Path: "/city", Text: "OSLO", Source: 1, Start: 3, End: 7}})
	expect.Equal(t, "doubted", run.Reports()[0].Doubts()[0].Path, "/seat")

	_, err = middleware.Model(middlewaretest.NewModel(guess, guess), load(t, grounded+"reject_doubts: true")).Call(ctx, "to Oslo")
	expect.Equal(t, "rejected", errors.Is(err, retry.ErrRejected), true)
}

func TestExamplesAndSecondReadingReachTheModel(t *testing.T) {
	const lines = "\ufeff" + `{"input":{"text":"Rome"},"output":{"city":"Rome"}}` + "\r\n\r\n" + `{"text":"Bari","expected":{"city":"Bari"}}`
	for _, examples := range []string{"known.jsonl", `[{input: Book Rome, output: {city: Rome}}, {text: Bari, expected: {city: Bari}}]`} {
		s, err := spec.Load(files("specs/task.yaml", seat+"second_reading: true\nexamples: "+examples, "specs/known.jsonl", lines), "specs/task.yaml")
		expect.NoError(t, err)
		llm := middlewaretest.NewModel(`{"city":"Oslo"}`, `{"city":"Oslo"}`)
		_, err = middleware.Model(llm, s).Call(t.Context(), "Book Oslo")
		expect.NoError(t, err)
		expect.Equal(t, "requests", len(llm.Requests()), 2)
		expect.Contains(t, llm.Requests()[0].Text(), "Book Rome\n{\"city\":\"Rome\"}", "Book Bari\n{\"city\":\"Bari\"}")
	}
}

func TestKeysThatCannotTakeEffectAreFaults(t *testing.T) {
	for source, want := range map[string]string{
		seat + "reject_doubts: true":                              "task.yaml:3: reject_doubts",
		seat + "second_reading: often":                            "must be true or false",
		"criteria: [words: {max: 9}]\nsecond_reading: true":       "needs a schema",
		seat + "examples: [{input: Rome, output: {}}]":            "fails the schema",
		seat + "examples: absent.jsonl":                           "cannot read the examples",
		seat + "examples: torn.jsonl":                             "torn.jsonl:2: an example is",
		seat + "examples: [{input: {txt: a}, output: {city: a}}]": `no field "text"`,
	} {
		_, err := spec.Load(files("task.yaml", source, "torn.jsonl", "\n{\"input\":"), "task.yaml")
		expect.Error(t, err, want)
	}
}
