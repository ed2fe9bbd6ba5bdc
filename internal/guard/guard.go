// Package guard keeps best effort from returning what a Final validator forbids.
package guard

import (
	"github.com/redraft-go/redraft/validators"
)

// Of returns the validators.Final parts of v as one validator. An earlier
// failure in a Sequence may have kept them from seeing an output.
func Of(v validators.Validator) validators.Validator {
	holder, _ := validators.All(v).(interface{ Guards() []validators.Validator })
	return validators.All(holder.Guards()...)
}
