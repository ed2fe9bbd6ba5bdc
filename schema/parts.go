package schema

import (
	"context"
	"slices"

	"github.com/redraft-go/redraft/internal/compiled"
	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/schema/internal/validity"
	"github.com/redraft-go/redraft/validators"
)

// handle is embedded under this name so that Schema has no exported field.
type handle = compiled.Handle

// readValue is compiled.Parts.Read.
func (s *Schema) readValue(ctx context.Context, reply string) (*jsontree.Value, error) {
	c := check{Schema: s, reply: reply}
	r, err := c.run(ctx, func(*reading) error { return nil })
	// A reply with two answers keeps one of them, only to word its failures.
	isUnreadable := func(f validators.Failure) bool { return f.Criterion == validators.Unreadable }
	if err != nil || slices.ContainsFunc(r.failures, isUnreadable) {
		return nil, err
	}
	return r.value, nil
}

// accepts is compiled.Parts.Valid.
func (s *Schema) accepts(ctx context.Context, n *graph.Node, v *jsontree.Value) bool {
	if v == nil || ctx.Err() != nil {
		return false
	}
	var valid bool
	err := s.checker.Run(ctx, v.Count(), func(session *validity.Session) { valid = session.Valid(n, v) })
	return valid && err == nil
}
