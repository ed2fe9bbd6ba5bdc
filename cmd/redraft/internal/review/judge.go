package review

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/cmd/redraft/internal/results"
	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/scope"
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
}

// judge checks a value for an answer. The value is nil if its text was not JSON.
func (s *Server) judge(ctx context.Context, a *answer, value *jsontree.Value) verdict {
	if value == nil {
		return verdict{Failures: []failure{{Words: "This is not JSON with each key once."}}}
	}
	var texts []string
	for _, source := range a.Source {
		texts = append(texts, source.Text)
	}
	source := ground.NewSource(texts...)
	v := verdict{Evidence: evidenceFor(a, value, source), value: value.JSON()}

	isModels := results.Review(a.ModelValue, v.value) == results.Kept
	switch {
	case isModels && a.entry.State == results.Accepted:
		// The run has checked it.
	case s.config.Spec != nil:
		s.applySpec(ctx, &v, value, source, a.folder.Setup.IsText)
	default:
		if best, _ := a.entry.Report.Best(); isModels {
			v.addFailures(best.Verdict)
		}
		v.Failures = append(v.Failures, failure{Words: noSpecAdvice})
	}
	return v
}

// applySpec adds the spec's failures to a verdict. A check that breaks is one too, since the value has not passed it.
func (s *Server) applySpec(ctx context.Context, v *verdict, value *jsontree.Value, source *ground.Source, isText bool) {
	output := v.value
	if isText && value.Kind == jsontree.String {
		output = value.Text
	}
	within := scope.Of(ctx)
	within.Source = func() (*ground.Source, error) { return source, nil }
	found, err := s.config.Spec.Validate(within.In(ctx), output)
	if err != nil {
		v.Failures = append(v.Failures, failure{Words: "The spec cannot check this: " + err.Error()})
	}
	v.addFailures(found)
	switch {
	case isText:
		v.value = jsontree.NewString(cmp.Or(found.Output, output)).JSON()
	case json.Valid([]byte(found.Output)):
		v.value = found.Output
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
		return failure{Path: f.Path, Words: "The source does not have this.", Overrulable: true}
	}
	var sentences []string
	if f.Expected != "" {
		sentences = append(sentences, "Expected "+f.Expected)
	}
	if f.Hint != "" {
		sentences = append(sentences, strings.TrimSuffix(f.Hint, "."))
	}
	return failure{Path: f.Path, Words: cmp.Or(strings.Join(sentences, ". "), "It fails "+f.Criterion) + "."}
}

// evidenceFor returns the run's evidence for the parts of a value that are still the model's.
// Each other string and number gets its first place in the source that no other part has.
func evidenceFor(a *answer, value *jsontree.Value, source *ground.Source) []validators.Evidence {
	// An input may have been edited since it was asked about, in a way that left its prompt as it was.
	evidence := slices.DeleteFunc(a.entry.EvidenceFor(value), func(e validators.Evidence) bool {
		texts := source.Given()
		return e.Source >= len(texts) || e.Start > len(texts[e.Source]) || !strings.HasPrefix(texts[e.Source][e.Start:], e.Text)
	})
	isKnown, isTaken := map[string]bool{}, map[ground.Place]bool{}
	for _, e := range evidence {
		isKnown[e.Path], isTaken[ground.Place{Source: e.Source, Start: e.Start, End: e.End}] = true, true
	}
	var visit func(path string, part *jsontree.Value)
	visit = func(path string, part *jsontree.Value) {
		for i, item := range part.Items {
			visit(path+part.Segment(i), item)
		}
		if part.IsContainer() || isKnown[path] {
			return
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
	visit("", value)
	return evidence
}
