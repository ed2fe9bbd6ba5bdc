package batch

import (
	"bufio"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/unwrap"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

// A record is a line of the results, or what a dead letter has beside its report.
type record struct {
	Line int             `json:"line"`
	ID   json.RawMessage `json:"id,omitempty"`
	// Output is JSON if the spec has a schema, and else a string.
	Output  json.RawMessage `json:"output,omitempty"`
	Correct *bool           `json:"correct,omitempty"`
	// Input is the line as JSON, or as a string if it is none.
	Input json.RawMessage `json:"input"`
}

// A resultWriter sorts the inputs into the two files, by their latest reports.
type resultWriter struct {
	job           Job
	past          *journal
	results, dead *replacement
	hasSchema     bool
	summary       *Summary
	// found counts the inputs that have a report.
	found int
}

func writeResults(job Job, todo *plan, past *journal, scratch string) (*Summary, error) {
	results, err := replace(job.Folder, scratch, ResultsFile)
	if err != nil {
		return nil, err
	}
	defer results.file.Close()
	dead, err := replace(job.Folder, scratch, DeadFile)
	if err != nil {
		return nil, err
	}
	defer dead.file.Close()

	w := resultWriter{job: job, past: past, results: results, dead: dead, summary: &Summary{}}
	_, w.hasSchema = unwrap.First[*schema.Schema, validators.Validator](job.Spec)
	if err := todo.each(w.add); err != nil {
		return nil, err
	}
	w.summary.Gone = past.inputs() - w.found
	return w.summary, errors.Join(results.commit(), dead.commit())
}

func (w *resultWriter) add(it item) error {
	w.summary.Inputs++
	r := record{Line: it.Line, Input: json.RawMessage(it.Text)}
	if it.Fault != "" {
		return w.addUnusable(it, r)
	}
	e, err := w.past.find(it.Key)
	if err != nil || e.state == unasked {
		return err
	}
	w.found++
	report, err := w.past.report(e)
	if err != nil {
		return err
	}
	w.summary.addTokens(report)
	if e.state == cutShort {
		return nil
	}
	in, err := readInput(w.job.Spec, it.Text)
	if err != nil {
		return err
	}
	if in.id != nil {
		r.ID = json.RawMessage(in.id.JSON())
	}
	best, _ := report.Best()
	correct := e.state == accepted && in.isLabelled() && in.isCorrect(best.Output)
	w.summary.add(report, e.state, in.isLabelled(), correct)
	if e.state != accepted {
		return w.addDead(r, report)
	}

	r.Output = json.RawMessage(best.Output)
	if !w.hasSchema || !json.Valid(r.Output) {
		r.Output = json.RawMessage(jsontree.NewString(best.Output).JSON())
	}
	if in.isLabelled() {
		r.Correct = &correct
	}
	line, err := jsontree.Marshal(r)
	if err == nil {
		_, err = w.results.Write(append(line, '\n'))
	}
	return err
}

// addUnusable makes a dead letter of a line that was never asked about.
func (w *resultWriter) addUnusable(it item, r record) error {
	text := strings.ToValidUTF8(it.Text, "\ufffd")
	r.Input = json.RawMessage(text)
	if !json.Valid(r.Input) {
		r.Input = json.RawMessage(jsontree.NewString(text).JSON())
	}
	report := &retry.Report{
		Kind: retry.KindModel, Name: w.job.Spec.Name(), Attempts: []retry.Attempt{},
		Stop: retry.StopError, Cause: retry.Cause{Kind: string(problem.InvalidInput), Message: it.Fault},
	}
	w.summary.Unusable++
	w.summary.digest.Add(report)
	return w.addDead(r, report)
}

// addDead writes the record's members and the report's as one object, which reports.Read takes for a report.
func (w *resultWriter) addDead(r record, report *retry.Report) error {
	own, err := jsontree.Marshal(r)
	if err != nil {
		return err
	}
	saved, err := encodeReport(report)
	if err != nil {
		return err
	}
	own[len(own)-1] = ','
	_, err = w.dead.Write(append(own, saved[1:]...))
	return err
}

// A replacement is written aside and then renamed, so that its target is always whole.
type replacement struct {
	*bufio.Writer
	file   *os.File
	target string
}

func replace(folder, scratch, name string) (*replacement, error) {
	file, err := os.CreateTemp(scratch, name)
	if err != nil {
		return nil, err
	}
	return &replacement{Writer: bufio.NewWriter(file), file: file, target: filepath.Join(folder, name)}, nil
}

func (r *replacement) commit() error {
	if err := errors.Join(r.Flush(), r.file.Sync(), r.file.Close()); err != nil {
		return err
	}
	return os.Rename(r.file.Name(), r.target)
}
