// Package results sums and compares outcomes, and writes them as tables and a chart.
package results

import "github.com/redraft-go/redraft/validators"

// Fields counts the fields of accepted answers. A field is sure if no doubt is on it or on what holds it.
type Fields struct {
	SureRight    int `json:"sure_right"`
	SureWrong    int `json:"sure_wrong"`
	DoubtedRight int `json:"doubted_right"`
	DoubtedWrong int `json:"doubted_wrong"`
}

// An Outcome is what one strategy made of one task.
type Outcome struct {
	Output  string `json:"output"`
	Valid   bool   `json:"valid"`
	Correct bool   `json:"correct"`
	Wrong   bool   `json:"wrong_accepted"` // the strategy accepted it, and it is not correct
	Calls   int    `json:"calls"`
	Tokens  int    `json:"tokens"`

	// Doubts are those on the output. Only the library's strategies can have any.
	Doubts []validators.Doubt `json:"doubts,omitempty"`
	Fields Fields             `json:"fields,omitzero"`

	OutputTokens      int `json:"output_tokens"`       // of Tokens, those of the replies
	ReaskOutputTokens int `json:"reask_output_tokens"` // of those, the ones after the first call
}

// A Series is one strategy's outcomes. Series that are compared list the same
// tasks in the same order.
type Series struct {
	Strategy string
	Outcomes []Outcome
}

// Pick keeps the outcomes at the given indexes.
func (s Series) Pick(indexes []int) Series {
	picked := Series{s.Strategy, make([]Outcome, len(indexes))}
	for i, index := range indexes {
		picked.Outcomes[i] = s.Outcomes[index]
	}
	return picked
}

// A Row is the sum of a series.
type Row struct {
	Strategy string `json:"strategy"`
	Tasks    int    `json:"tasks"`
	Valid    int    `json:"valid"`
	Correct  int    `json:"correct"`
	Wrong    int    `json:"wrong_accepted"`
	Calls    int    `json:"calls"`
	Tokens   int    `json:"tokens"`

	// These count the accepted answers that have no doubt.
	SureRight int    `json:"sure_right"`
	SureWrong int    `json:"sure_wrong"`
	Fields    Fields `json:"fields,omitzero"`

	OutputTokens      int `json:"output_tokens"`
	ReaskOutputTokens int `json:"reask_output_tokens"`
}

// Sum adds up the outcomes.
func (s Series) Sum() Row {
	row := Row{Strategy: s.Strategy}
	for _, o := range s.Outcomes {
		row.add(o)
	}
	return row
}

func (r *Row) add(o Outcome) {
	r.Tasks++
	r.Calls += o.Calls
	r.Tokens += o.Tokens
	r.OutputTokens += o.OutputTokens
	r.ReaskOutputTokens += o.ReaskOutputTokens
	r.Fields.SureRight += o.Fields.SureRight
	r.Fields.SureWrong += o.Fields.SureWrong
	r.Fields.DoubtedRight += o.Fields.DoubtedRight
	r.Fields.DoubtedWrong += o.Fields.DoubtedWrong
	if o.Correct && len(o.Doubts) == 0 {
		r.SureRight++
	}
	if o.Wrong && len(o.Doubts) == 0 {
		r.SureWrong++
	}
	if o.Wrong {
		r.Wrong++
	}
	if o.Valid {
		r.Valid++
	}
	if o.Correct {
		r.Correct++
	}
}

func (r Row) invalid() int { return r.Tasks - r.Valid }

// tokensPerCorrect is infinite if no answer is correct.
func (r Row) tokensPerCorrect() float64 { return float64(r.Tokens) / float64(r.Correct) }
