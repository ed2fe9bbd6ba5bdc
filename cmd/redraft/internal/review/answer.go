package review

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/redraft-go/redraft/cmd/redraft/internal/input"
	"github.com/redraft-go/redraft/cmd/redraft/internal/results"
	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/text/quote"
	"github.com/redraft-go/redraft/middleware/retry"
	"github.com/redraft-go/redraft/validators"
)

// An answer is all that the page shows of one input. Its values are JSON in a string,
// so that the page can keep the digits of their numbers. Either may be empty.
type answer struct {
	row
	place
	verdict
	Key        results.Key        `json:"key"`
	Source     []input.Source     `json:"source"`
	Value      string             `json:"value"`
	ModelValue string             `json:"model_value"`
	Doubts     []validators.Doubt `json:"doubts"`
	// Leads are the places in the source that a doubt offers for an empty field.
	Leads []validators.Evidence `json:"leads"`
	// Remark says why the model gave no value.
	Remark string `json:"remark"`

	entry results.Entry
}

// read returns the answer that the request's path names. The number 0 stands for the
// first that is still to be reviewed, of those that the query's filter leaves.
func (s *Server) read(req *http.Request) (*answer, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	number, err := strconv.Atoi(req.PathValue("number"))
	if err != nil || number < 0 || number > len(s.list.rows) {
		return nil, refusal("The batch has no such answer. Reload the page.")
	}
	rows, err := s.list.filtered(req.URL.Query())
	if err != nil {
		return nil, err
	}
	if number == 0 {
		start := placeOf(0, rows)
		number = cmp.Or(start.NextOpen, start.Next, 1)
	}
	a := &answer{row: *s.list.rows[number-1], place: placeOf(number, rows)}
	e, err := a.folder.At(a.position)
	if err != nil {
		return nil, err
	}
	a.entry, a.Key, a.Source = e, e.Key, e.Sources(a.folder.Setup.Fields)
	// A folder of an earlier release does not say which fields the prompt showed. The id is hardly one of them.
	if a.folder.Setup.Spec.Name == "" && e.ID != nil && len(a.Source) > 1 {
		a.Source = slices.DeleteFunc(a.Source, func(s input.Source) bool { return s.Name == e.ID.Key })
	}
	switch {
	case e.Output() == "" && e.State != results.Accepted:
		a.Remark = "The model gave no answer. The cause was " + e.Report.Cause.String()
	case !a.folder.Setup.IsText && jsontree.Unambiguous(e.Output()) == nil:
		const shownBytes = 1000
		a.Remark = "The model's reply is not JSON: " + quote.Clip(e.Output(), shownBytes)
	default:
		a.ModelValue = a.folder.Setup.OutputJSON(e)
	}
	a.Value = cmp.Or(a.folder.decisions.Value(e.Key), a.ModelValue)
	return a, nil
}

func (s *Server) showAnswer(req *http.Request) (*answer, error) {
	a, err := s.read(req)
	if err != nil {
		return nil, err
	}
	if value := jsontree.Unambiguous(a.Value); value != nil {
		a.verdict = s.judge(req.Context(), a, value)
	}
	if a.Review == "" {
		a.addDoubts()
	}
	return a, nil
}

func (a *answer) texts() []string { return input.Texts(a.Source) }

// addDoubts gives the run's doubts. So that each rejected answer says why it is, they include the
// failures that a look at the value cannot repeat, such as a cut-off or a judge's verdict.
func (a *answer) addDoubts() {
	best, _ := a.entry.Report.Best()
	a.Doubts = best.Doubts
	for _, f := range best.Verdict.Failures {
		isShown := func(shown failure) bool { return shown.criterion == f.Criterion }
		isSaid := f.Criterion == retry.Doubted || f.Criterion == validators.Unreadable && a.Remark != ""
		if !f.Advisory && !isSaid && !slices.ContainsFunc(a.Failures, isShown) {
			a.Doubts = append(a.Doubts, validators.Doubt{Path: f.Path, Kind: f.Criterion, Detail: inWords(f).Words})
		}
	}
	for _, d := range a.Doubts {
		if d.Kind == "unused" {
			a.addLead(d)
		}
	}
}

// addLead finds the words that a doubt quotes.
func (a *answer) addLead(d validators.Doubt) {
	quoted, _ := strconv.QuotedPrefix(d.Detail[max(strings.IndexByte(d.Detail, '"'), 0):])
	words, _ := strconv.Unquote(quoted) // With no quotation there are no words, and no place.
	for place := range ground.NewSource(a.texts()...).Find(jsontree.NewString(words)) {
		a.Leads = append(a.Leads, validators.Evidence{Path: d.Path, Source: place.Source, Start: place.Start, End: place.End})
		return
	}
}

// A proposal is what the page sends about an answer.
type proposal struct {
	Key results.Key `json:"key"`
	// Value is JSON.
	Value string `json:"value"`
	// Overrule means that the value is right although the source does not have it.
	Overrule bool `json:"overrule"`
}

func (s *Server) readProposal(req *http.Request) (*answer, proposal, error) {
	var p proposal
	if err := json.NewDecoder(req.Body).Decode(&p); err != nil {
		return nil, p, refusal(fmt.Sprintf("The request cannot be read: %v.", err))
	}
	a, err := s.read(req)
	if err == nil && a.Key != p.Key {
		err = refusal("The batch has changed since this page was opened. Reload the page.")
	}
	return a, p, err
}

func (s *Server) checkValue(req *http.Request) (verdict, error) {
	a, p, err := s.readProposal(req)
	if err != nil {
		return verdict{}, err
	}
	return s.judge(req.Context(), a, jsontree.Unambiguous(p.Value)), nil
}

// An outcome has a Review if the value was saved, and else the failures that kept it from that.
type outcome struct {
	verdict
	Review string `json:"review"`
}

func (s *Server) decide(req *http.Request) (outcome, error) {
	a, p, err := s.readProposal(req)
	if err != nil {
		return outcome{}, err
	}
	v := s.judge(req.Context(), a, jsontree.Unambiguous(p.Value))
	// To settle on the same value again is no decision. So a request that is sent twice needs one undo.
	if a.Review != "" && v.value == a.Value {
		return outcome{Review: a.Review}, nil
	}
	for _, f := range v.Failures {
		if !f.Overrulable || !p.Overrule {
			return outcome{verdict: v}, nil
		}
	}
	return s.record(a, func(d *results.Decisions) error { return d.Add(a.entry, v.value) })
}

func (s *Server) undo(req *http.Request) (outcome, error) {
	a, _, err := s.readProposal(req)
	if err != nil {
		return outcome{}, err
	}
	return s.record(a, func(d *results.Decisions) error { return d.Undo(a.entry) })
}

// record changes the decisions on an answer, and then the list and the results.
func (s *Server) record(a *answer, change func(*results.Decisions) error) (outcome, error) {
	s.mu.Lock()
	err := change(a.folder.decisions)
	review := results.Review(a.ModelValue, a.folder.decisions.Value(a.Key))
	s.list.rows[a.Number-1].Review = review
	s.mu.Unlock()
	if err != nil {
		return outcome{}, fmt.Errorf("not saved: %w", err)
	}
	a.folder.views.update()
	return outcome{Review: review}, nil
}
