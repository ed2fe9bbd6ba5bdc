package main

import (
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/upstream"
)

const seating = `prompt: "{{.text}}"
schema: {type: object, properties: {city: {type: string}, seat: {enum: [aisle, window]}}}
criteria: [grounded: /city]
`

func TestResultsCarryEvidenceAndDoubts(t *testing.T) {
	inFolder(t, "seat.yaml", seating, "in.jsonl", `{"text":"To OSLO."}`)
	model := upstream.Script(t, upstream.Reply{Text: `{"city":"Oslo","seat":"aisle"}`})
	redraft(t, 0, "run -url "+model.URL+"/v1 -model m -out out seat.yaml in.jsonl")
	expect.Contains(t, read(t, "out/results.jsonl"), `"evidence":[{"path":"/city","text":"OSLO",`, `"start":3,"end":7}],"doubts":[{"path":"/seat","kind":"unsupported"`)
}

func TestCheckAsksNoModelForASpecWithExamples(t *testing.T) {
	inFolder(t, "seat.yaml", seating+"second_reading: true\nexamples: [{input: To Rome., output: {city: Rome}}]", "text", "To Oslo.", "output", `{"city":"Oslo"}`)
	redraft(t, 0, "check -source text seat.yaml output")
}

func TestCheckRejectsDoubtsIfTheSpecDoes(t *testing.T) {
	inFolder(t, "seat.yaml", seating+"reject_doubts: true", "text", "To Oslo.", "sure", `{"city":"Oslo"}`, "guess", `{"city":"Oslo","seat":"aisle"}`)
	redraft(t, 0, "check -source text seat.yaml sure")
	redraft(t, 1, "check -source text seat.yaml guess")
}
