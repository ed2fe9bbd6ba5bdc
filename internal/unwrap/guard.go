package unwrap

// A Role is embedded by a validator that changes what its parts' failures mean.
type Role uint8

// The roles.
const (
	Final Role = iota + 1
	Advisory
)

func (r Role) role() Role { return r }

// Guards returns the Final parts of a validator, but for those inside an Advisory one.
// The loop must run them on an output that failed other checks before it settles for it.
func Guards[Validator any](v Validator) []Validator {
	var guards []Validator
	Walk(v, func(part Validator) bool {
		marked, ok := any(part).(interface{ role() Role })
		if ok && marked.role() == Final {
			guards = append(guards, part)
		}
		return !ok
	})
	return guards
}

// Costly is embedded by a validator that may call a model, so that the loop does not run it in vain.
type Costly struct{}

func (Costly) costly() {}

// IsCostly reports whether a validator is, or has a part that is.
func IsCostly[Validator any](v Validator) bool {
	_, found := First[interface{ costly() }](v)
	return found
}
