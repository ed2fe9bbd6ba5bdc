package schema

import (
	"context"
	"reflect"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/schema/internal/gotype"
	"github.com/redraft-go/redraft/schema/internal/partial"
	"github.com/redraft-go/redraft/schema/internal/validity"
)

// Preview leaves whatever goes wrong for the check of the whole reply to report.
func (s inside) Preview(ctx context.Context, prefix string, last *jsontree.Value, target reflect.Value) *jsontree.Value {
	start, ok := partial.Start(prefix, s.graph.Root.Allows)
	if !ok {
		return nil
	}
	growing := jsontree.Grow(prefix[start:])
	if growing.Value == nil {
		return nil
	}
	err := s.checker.Run(ctx, growing.Value.Count(), func(session *validity.Session) {
		growing = partial.Shown(session, s.graph.Root, growing)
	})
	if err != nil {
		return nil
	}
	plan := s.planner.Of(target.Type())
	growing = plan.Settled(growing)
	if growing.Value == nil || last != nil && jsontree.Equal(last, growing.Value) {
		return nil
	}
	if gotype.DecodeGrowing(ctx, plan, growing.Value, target) != nil {
		return nil
	}
	return growing.Value
}
