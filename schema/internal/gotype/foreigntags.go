package gotype

import (
	"reflect"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/schema/internal/explain"
	"github.com/redraft-go/redraft/validators"
)

// checkTags has another library check the decoded value by its own tags. If
// parts of the value failed, it keeps the failures of the other parts, so that
// one re-ask can mend them all.
func (d *Decoder) checkTags(p *Plan, v *jsontree.Value, target reflect.Value) {
	isPartial := d.undecoded > 0
	err := p.planner.Tags.Check(d.ctx, target, isPartial)
	verdict, broke := validators.Rule(criterion, func(string) error { return err }).Validate(d.ctx, "")
	if broke != nil && !isPartial { // A rule may break on the zero that stands for a failed part.
		d.err = broke
	}
	earlier := d.Failures
	for _, f := range verdict.Failures {
		if isPartial && !d.wasDecoded(v, f.Path, earlier) {
			continue
		}
		if f.Received == "" {
			f.Received = v.At(f.Path).Shown()
		}
		d.report(f)
	}
}

// wasDecoded reports whether the Go value holds the part of v at a path, whole.
func (d *Decoder) wasDecoded(v *jsontree.Value, path string, failures []validators.Failure) bool {
	overlaps := func(f validators.Failure) bool {
		return strings.HasPrefix(path+"/", f.Path+"/") || strings.HasPrefix(f.Path, path+"/")
	}
	for _, step := range strings.Split(path, "/")[1:] {
		if d.skipped[v] {
			return false
		}
		v = v.At("/" + step)
		if d.Standings[v] == explain.Stray {
			return false
		}
	}
	return v != nil && d.Standings[v] == explain.Passed && !slices.ContainsFunc(failures, overlaps)
}
