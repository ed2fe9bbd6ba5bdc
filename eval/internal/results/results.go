// Package results sums and compares outcomes, and writes them as tables and a chart.
package results

// An Outcome is what one strategy made of one task.
type Outcome struct {
	Output  string `json:"output"`
	Valid   bool   `json:"valid"`
	Correct bool   `json:"correct"`
	Calls   int    `json:"calls"`
	Tokens  int    `json:"tokens"`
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
	Calls    int    `json:"calls"`
	Tokens   int    `json:"tokens"`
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
