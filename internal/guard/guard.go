// Package guard tells the loop which checks it must run on an output that failed
// others before it settles for that output, and which it must not run in vain.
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

// Costly is embedded by a validator that may call a model.
type Costly struct{}

func (Costly) costly() {}

// IsCostly reports whether a validator is, or has a part that is.
func IsCostly[Validator any](v Validator) bool {
	_, found := unwrap.First[interface{ costly() }](v)
	return found
}
