// Package guard finds the checks that hold even when the loop settles for an
// output that failed others.
package guard

import "github.com/redraft-go/redraft/internal/unwrap"

// A Role is embedded by a validator that changes what its parts' failures mean.
type Role uint8

// The roles.
const (
	Final Role = iota + 1
	Advisory
)

func (r Role) role() Role { return r }

// In returns the Final parts of a validator, but for those inside an Advisory one.
func In[Validator any](v Validator) []Validator {
	var guards []Validator
	unwrap.Walk(v, func(part Validator) bool {
		marked, ok := any(part).(interface{ role() Role })
		if ok && marked.role() == Final {
			guards = append(guards, part)
		}
		return !ok
	})
	return guards
}
