package check

import (
	"errors"

	"github.com/redraft-go/redraft/internal/graph/compiled"
	"github.com/redraft-go/redraft/internal/unwrap"
	"github.com/redraft-go/redraft/schema"
	"github.com/redraft-go/redraft/validators"
)

// Needs reports whether any of the checks searches the call's source. Its error is
// for one that could take effect on no output.
func (c Chain) Needs() (source bool, err error) {
	stated := compiled.Of(c.Stated())
	for v := range c.Each {
		unwrap.Walk(v, func(part validators.Validator) bool {
			needs := unwrap.NeedsOf(part)
			if s, isSchema := part.(*schema.Schema); isSchema && compiled.Of(s) != nil {
				needs.Source = compiled.Of(s).Graph.Grounded
			}
			source, err = source || needs.Source, errors.Join(err, needs.Err, stated.CheckPaths(needs.Paths))
			return true
		})
	}
	return source, err
}
