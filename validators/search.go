package validators

import (
	"context"

	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/internal/unwrap"
)

// A search is a check that looks for parts of an output in a source, and notes
// what it finds for the call's evidence.
type search struct {
	unwrap.Needs
	source *ground.Source
	// build makes the check of one output, which tells found of each part that passes.
	build func(source *ground.Source, found func(ground.Claim)) Validator
}

// In returns the same check of another source. It lets a spec search that of its call.
func (s search) In(source *ground.Source) Validator {
	s.source = source
	return s
}

func (s search) Validate(ctx context.Context, output string) (Verdict, error) {
	var claims []ground.Claim
	verdict, err := s.build(s.source, func(c ground.Claim) { claims = append(claims, c) }).Validate(ctx, output)
	scope.Of(ctx).Notes.Add(s.source, claims)
	return verdict, err
}
