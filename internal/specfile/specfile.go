// Package specfile has the errors of package spec that only the command tells apart.
package specfile

import "errors"

var (
	// ErrOnlySchema is for a file that holds a bare schema, as a folder of specs may.
	ErrOnlySchema = errors.New("this is a schema, not a spec")
	// ErrNoPrompt is for a spec that is asked for a prompt, and has none.
	ErrNoPrompt = errors.New("the spec has no prompt")
)
