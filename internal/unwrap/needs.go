package unwrap

// Needs is embedded by a validator that cannot take effect in every call. The loop
// reads it first, so that such a call fails before any token is spent.
type Needs struct {
	// Err is set if the validator was built from bad arguments.
	Err error
	// Source means that it searches the call's source.
	Source bool
	// Paths are the JSON Pointers that it checks, which the output's schema must have.
	Paths []string
}

func (n Needs) needs() Needs { return n }

// NeedsOf returns what a validator itself needs, without its parts.
func NeedsOf[Validator any](v Validator) Needs {
	if needy, ok := any(v).(interface{ needs() Needs }); ok {
		return needy.needs()
	}
	return Needs{}
}

// Count returns the number of checks that validators are made of.
func Count[Validator any](validators ...Validator) int {
	n := 0
	for _, v := range validators {
		Walk(v, func(part Validator) bool {
			if any(part) != nil && len(Parts(part)) == 0 {
				n++
			}
			return true
		})
	}
	return n
}
