package problem

import (
	"net/http"
	"slices"
)

// Call is what is known of a failed call besides its error.
type Call struct {
	// Classifiers are asked from the last to the first, and [From] takes what none knows.
	Classifiers []Classifier
	// Idempotent says that the call is safe to repeat, whatever it has done.
	Idempotent bool
	// HadEffect says that a side effect was seen to begin during the call. It
	// overrules the error's promise that nothing ran.
	HadEffect bool
}

// FromCall is [From] for the error of a tool's call. It also asks the call's
// classifiers, and sets MayHaveRun where a call that is unsafe to repeat may
// have taken effect. A classifier's panic is not recovered.
func FromCall(err error, call Call) *Problem {
	p := fromClassifiers(err, call.Classifiers)
	if p == nil {
		return nil
	}
	if call.HadEffect {
		p.NothingRan = false
	}
	if p.NothingRan {
		p.MayHaveRun = false
	} else if !call.Idempotent && p.outcomeUnknown() {
		p.MayHaveRun = true
	}
	return p
}

func fromClassifiers(err error, classifiers []Classifier) *Problem {
	known := From(err)
	_, stated := err.(*Problem) //nolint:errorlint // a wrapped one is the classifier's to judge
	if known == nil || stated {
		return known
	}
	for _, classify := range slices.Backward(classifiers) {
		if own := classify(err); own != nil {
			p := From(own)
			p.Cause = err
			p.NothingRan = p.NothingRan || known.NothingRan
			return p
		}
	}
	return known
}

// outcomeUnknown is false for a refusal, which by convention comes before any work.
func (p *Problem) outcomeUnknown() bool {
	switch p.Category {
	case Timeout, Unavailable, Internal:
		return p.Status != http.StatusNotImplemented
	}
	return false
}
