package review

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/adapters/spec"
	"github.com/redraft-go/redraft/cmd/redraft/internal/results"
	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/validators"
)

// A verdict is what the spec and the source say of a value.
type verdict struct {
	Failures []failure             `json:"failures"`
	Evidence []validators.Evidence `json:"evidence"`
	// value is the JSON that was judged, after the schema's repairs.
	value string
}

// A failure is a criterion that a value missed, in words for a person.
type failure struct {
	Path        string `json:"path"`
	Words       string `json:"words"`
	Overrulable bool   `json:"overrulable"`

	criterion string
}

// ChecksOf is a spec without its examples and what it says of doubts, which are for asking a model.
type ChecksOf struct{ *spec.Spec }

// Options replaces the spec's own.
func (ChecksOf) Options() retry.WrapperOption { return retry.WithMaxRetries(1) }

// judge checks a value for an answer. The value is nil if its text was not JSON.
func (s *Server) judge(ctx context.Context, a *answer, value *jsontree.Value) verdict {
	if value == nil {
		return verdict{Failures: []failure{{Words: "This is not JSON with each key once."}}}
	}
	v := verdict{value: value.JSON()}
	isModels := results.Review(a.ModelValue, v.value) == results.Kept
	switch {
	case isModels && a.entry.State == results.Accepted:
		v.Evidence = a.entry.Report.Evidence() // The run has checked it.
	case s.config.Spec != nil:
		s.applySpec(ctx, &v, value, a)
	default:
		if best, _ := a.entry.Report.Best(); isModels {
			v.addFailures(best.Verdict)
		}
		v.Failures = append(v.Failures, failure{Words: noSpecAdvice})
	}
	v.Evidence = completeEvidence(v.Evidence, value, a.texts())
	return v
}

// applySpec checks a value as the run would have. A check that breaks is a failure too, since the value has not passed it.
func (s *Server) applySpec(ctx context.Context, v *verdict, value *jsontree.Value, a *answer) {
	output, isText := v.value, a.folder.Setup.IsText
	if isText && value.Kind == jsontree.String {
		output = value.Text
	}
	reply := func(context.Context, *retry.Feedback) (retry.Reply, error) { return retry.Reply{Output: output}, nil }
	// With best effort, a value that fails has its evidence too.
	report, err := retry.Do(ctx, ChecksOf{s.config.Spec}, reply, retry.WithMaxRetries(0), retry.WithBestEffort(), retry.WithSource(a.texts()...))
	checked, isJudged := report.Best()
	if !isJudged {
		v.Failures = append(v.Failures, failure{Words: fmt.Sprint("The spec cannot check this: ", err)})
		return
	}
	v.Evidence = report.Evidence()
	v.addFailures(checked.Verdict)
	switch {
	case isText:
		v.value = jsontree.NewString(checked.Output).JSON()
	case json.Valid([]byte(checked.Output)):
		v.value = checked.Output
	}
}

func (v *verdict) addFailures(found validators.Verdict) {
	for _, f := range found.Failures {
		if !f.Advisory {
			v.Failures = append(v.Failures, inWords(f))
		}
	}
}

func inWords(f validators.Failure) failure {
	// A person can read in a source what no search finds there, such as a sum or a date in words.
	if f.Criterion == ground.Criterion || f.Criterion == "quotes" {
		return failure{Path: f.Path, Words: "The source does not have this.", Overrulable: true, criterion: f.Criterion}
	}
	if f.Criterion == retry.CutOff {
		return failure{Words: "The model's reply was cut off, so its end may be missing.", criterion: f.Criterion}
	}
	var sentences []string
	if f.Expected != "" {
		sentences = append(sentences, "Expected "+f.Expected)
	}
	if f.Hint != "" {
		sentences = append(sentences, strings.TrimSuffix(f.Hint, "."))
	}
	return failure{Path: f.Path, Words: cmp.Or(strings.Join(sentences, ". "), "It fails "+f.Criterion) + ".", criterion: f.Criterion}
}

// completeEvidence gives each string and number that has no evidence, as when it is
// not grounded, its first place in the source that no other part has.
func completeEvidence(evidence []validators.Evidence, value *jsontree.Value, texts []string) []validators.Evidence {
	// An input may have been edited since it was asked about, in a way that left its prompt as it was.
	evidence = slices.DeleteFunc(evidence, func(e validators.Evidence) bool {
		return e.Source >= len(texts) || e.Start > len(texts[e.Source]) || !strings.HasPrefix(texts[e.Source][e.Start:], e.Text)
	})
	source := ground.NewSource(texts...)
	isKnown, isTaken := map[string]bool{}, map[ground.Place]bool{}
	for _, e := range evidence {
		isKnown[e.Path], isTaken[ground.Place{Source: e.Source, Start: e.Start, End: e.End}] = true, true
	}
	for path, part := range value.Scalars("") {
		if isKnown[path] {
			continue
		}
		var chosen *ground.Place
		for place := range source.Find(part) {
			if chosen == nil || !isTaken[place] {
				chosen = &place
			}
			if !isTaken[place] {
				break
			}
		}
		if chosen != nil {
			isTaken[*chosen] = true
			evidence = append(evidence, validators.Evidence{Path: path, Source: chosen.Source, Start: chosen.Start, End: chosen.End})
		}
	}
	return evidence
}
