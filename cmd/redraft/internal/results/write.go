package results

import (
	"bufio"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/middleware/problem"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/validators"
)

// A record is a line of the results, or what a dead letter has beside its report.
type record struct {
	Line int             `json:"line"`
	ID   json.RawMessage `json:"id,omitempty"`
	// Output is JSON if the spec has a schema, and else a string.
	Output json.RawMessage `json:"output,omitempty"`
	// Review is "accepted" or "corrected" if a person has settled the output. ModelOutput is what they corrected.
	Review      string          `json:"review,omitempty"`
	ModelOutput json.RawMessage `json:"model_output,omitempty"`
	Correct     *bool           `json:"correct,omitempty"`
	// An output that a person has settled has no doubts, and no evidence for what they changed.
	Evidence []validators.Evidence `json:"evidence,omitempty"`
	Doubts   []validators.Doubt    `json:"doubts,omitempty"`
	// Input is the line as JSON, or as a string if it is none.
	Input json.RawMessage `json:"input"`
}

// A writer sorts the inputs into the results and the dead letters, by their latest reports.
type writer struct {
	setup         Setup
	results, dead *replacement
	decisions     *Decisions
	// corrections is nil in a folder that was never reviewed.
	corrections *replacement
	// sheet is nil unless the folder has one.
	sheet   *sheet
	summary *Summary
	// found counts the inputs that have a report.
	found int
}

// Write makes the views anew. The folder must be one that Begin returned.
func (f *Folder) Write() (*Summary, error) {
	decisions, err := f.checkViews()
	if err = errors.Join(err, f.journal.file.Sync()); err != nil {
		return nil, err
	}
	views := map[string]*replacement{}
	for _, name := range f.views(decisions) {
		views[name], err = f.replace(name)
		if err != nil {
			return nil, err
		}
		defer views[name].file.Close()
	}
	w := writer{
		setup: f.Setup, decisions: decisions, summary: &Summary{HasCSV: f.Setup.CSV},
		results: views[ResultsFile], dead: views[DeadFile], corrections: views[correctionsFile],
	}
	if f.Setup.CSV {
		w.sheet = newSheet(views[CSVFile].Writer, f.Setup.Columns)
	}
	if err := f.Each(w.add); err != nil {
		return nil, err
	}
	w.summary.Gone = f.journal.inputs() - w.found
	for _, name := range f.views(decisions) {
		if err := views[name].commit(); err != nil {
			return nil, err
		}
	}
	return w.summary, nil
}

// views names the files that Write makes. The sheet comes last, since Windows
// refuses to replace it while a spreadsheet has it open.
func (f *Folder) views(decisions *Decisions) []string {
	names := []string{ResultsFile, DeadFile}
	if !decisions.IsEmpty() {
		names = append(names, correctionsFile)
	}
	if f.Setup.CSV {
		names = append(names, CSVFile)
	}
	return names
}

func (w *writer) add(e Entry) error {
	w.summary.Inputs++
	r := record{Line: e.Line, Input: json.RawMessage(e.Text)}
	if e.Fault != "" {
		return w.addUnusable(e, r)
	}
	if e.State == Unasked {
		return nil
	}
	w.found++
	w.summary.addTokens(e.Report)
	if e.State == CutShort {
		return nil
	}
	if e.ID != nil {
		r.ID = json.RawMessage(e.ID.JSON())
	}
	output := e.Output()
	correct := e.State == Accepted && e.IsLabelled() && e.IsCorrect(output)
	w.summary.add(e.Report, e.State, e.IsLabelled(), correct)
	settled := w.decisions.Value(e.Key)
	if e.State != Accepted && settled == "" {
		return w.addDead(r, e.Report)
	}

	r.Output = json.RawMessage(w.setup.OutputJSON(e))
	r.Evidence, r.Doubts = e.Report.Evidence(), e.Report.Doubts()
	if settled != "" {
		if err := w.settle(e, &r, settled); err != nil {
			return err
		}
	} else if e.IsLabelled() {
		r.Correct = &correct
	}
	w.summary.Doubted += one(len(r.Doubts) > 0)
	if w.sheet != nil {
		if err := w.sheet.add(r); err != nil {
			return err
		}
	}
	return w.results.writeLine(r)
}

// OutputJSON returns an entry's output as a result holds it.
func (s Setup) OutputJSON(e Entry) string {
	output := e.Output()
	if s.IsText || !json.Valid([]byte(output)) {
		return jsontree.NewString(output).JSON()
	}
	return output
}

// settle puts a person's value in the place of the model's, and adds it to the corrections as a spec's example.
func (w *writer) settle(e Entry, r *record, value string) error {
	w.summary.Reviewed++
	if e.State != Accepted {
		w.summary.Revived++
	}
	r.Review = Review(string(r.Output), value)
	if r.Review == Corrected && e.Output() != "" {
		r.ModelOutput = r.Output
	}
	r.Output, r.Doubts = json.RawMessage(value), nil
	r.Evidence = e.evidenceFor(jsontree.Unambiguous(value))
	return w.corrections.writeLine(record{Line: e.Line, ID: r.ID, Input: json.RawMessage(e.Fields.JSON()), Output: r.Output})
}

// addUnusable makes a dead letter of a line that was never asked about.
func (w *writer) addUnusable(e Entry, r record) error {
	if !json.Valid(r.Input) {
		r.Input = json.RawMessage(jsontree.NewString(e.Text).JSON())
	}
	report := &retry.Report{
		Kind: retry.KindModel, Name: w.setup.Name, Attempts: []retry.Attempt{},
		Stop: retry.StopError, Cause: retry.Cause{Kind: string(problem.InvalidInput), Message: e.Fault},
	}
	w.summary.Unusable++
	w.summary.digest.Add(report)
	return w.addDead(r, report)
}

// addDead writes the record's members and the report's as one object, which reports.Read takes for a report.
func (w *writer) addDead(r record, report *retry.Report) error {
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

func (f *Folder) replace(name string) (*replacement, error) {
	file, err := os.CreateTemp(f.Scratch, name)
	if err != nil {
		return nil, err
	}
	return &replacement{Writer: bufio.NewWriter(file), file: file, target: filepath.Join(f.Path, name)}, nil
}

func (r *replacement) writeLine(value any) error {
	line, err := jsontree.Marshal(value)
	if err == nil {
		_, err = r.Write(append(line, '\n'))
	}
	return err
}

func (r *replacement) commit() error {
	if err := errors.Join(r.Flush(), r.file.Sync(), r.file.Close()); err != nil {
		return err
	}
	return os.Rename(r.file.Name(), r.target)
}
