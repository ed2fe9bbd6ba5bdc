package validity

import (
	"encoding/json"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/jsontree"
)

// errRejected stands for every failure behind a gate. v5 only reads it.
var errRejected = &jsonschema.ValidationError{Message: "rejected"}

// A gate is an edge that v5 crosses through the session.
type gate struct {
	session *Session
	node    *graph.Node
	// decisive means that a failure here fails the schema that holds the edge.
	decisive bool
	// track keeps the edge within v5's current call, which alone knows what is evaluated.
	track bool
}

func (g *gate) Validate(ctx jsonschema.ValidationContext, plain any) error {
	s := g.session
	if s.lost {
		return errRejected
	}
	var valid bool
	s.nesting++
	if g.track {
		const trackedSteps = 4 // These answers cannot be remembered, and cost more.
		for range trackedSteps {
			s.Step()
		}
		valid = ctx.Validate(s.schema(variant{g.node, tracked}), "", plain, "") == nil
	} else {
		valid = s.valid(g.node, plain)
	}
	s.nesting--
	s.lost = !valid && g.decisive
	if !valid {
		return errRejected
	}
	return nil
}

// backtrackingNames applies patternProperties that v5's engine cannot run, and
// additionalProperties, which depends on them.
type backtrackingNames struct {
	session *Session
	node    *graph.Node
}

func (b backtrackingNames) Validate(ctx jsonschema.ValidationContext, plain any) error {
	members, _ := plain.(map[string]any)
	for name, member := range members {
		schemas, _ := b.node.Member(name, b.session.Matches)
		for _, n := range schemas {
			ctx.EvaluatedProp(name)
			if n != b.node.Property(name) && !b.session.valid(n, member) {
				return errRejected
			}
		}
	}
	return nil
}

// A listedUnion has v5 try only the branches that list the value.
type listedUnion struct {
	session   *Session
	listing   *graph.Listing
	exclusive bool
}

func (u listedUnion) Validate(_ jsonschema.ValidationContext, plain any) error {
	fitting := 0
	for _, branch := range u.listing.Branches(plain) {
		if u.session.valid(branch, plain) {
			fitting++
		}
	}
	if fitting == 0 || u.exclusive && fitting > 1 {
		return errRejected
	}
	return nil
}

// An assertion is a keyword that v5 lacks, or cannot be trusted with as it is.
type assertion struct {
	keyword string
	passes  func(plain any) bool
}

func (a assertion) Validate(ctx jsonschema.ValidationContext, plain any) error {
	if a.passes(plain) {
		return nil
	}
	return ctx.Error(a.keyword, "rejected")
}

func (s *Session) supplements(n *graph.Node) map[string]func(plain any) bool {
	checks := map[string]func(any) bool{}
	if looksUpEnum(n) {
		checks["enum"] = n.Limits().Enum.HasPlain
	}
	if n.DigitsOnly {
		checks["type"] = func(plain any) bool {
			number, _ := plain.(json.Number)
			return !strings.ContainsAny(string(number), ".eE")
		}
	}
	if n.Pattern != nil && n.Pattern.Linear == nil {
		checks["pattern"] = ofStrings(func(text string) bool { return s.Matches(n.Pattern, text) })
	}
	if check := formats[n.Format]; check != nil {
		checks["format"] = ofStrings(check)
	}
	if n.UniqueItems {
		checks["uniqueItems"] = hasNoRepeat
	}
	return checks
}

// looksUpEnum reports whether an enum is looked up in a set. v5 takes an empty
// one for none, and searches a long one from its start, parsing each number anew.
func looksUpEnum(n *graph.Node) bool {
	return n.Enum != nil && (len(n.Enum) == 0 || len(n.Enum) > graph.LongList)
}

// ofStrings makes a check that values of the other types pass.
func ofStrings(check func(text string) bool) func(plain any) bool {
	return func(plain any) bool {
		text, ok := plain.(string)
		return !ok || check(text)
	}
}

// hasNoRepeat stands in for v5's check, whose hash ignores signs and nesting, so
// that some arrays would take quadratic time.
func hasNoRepeat(plain any) bool {
	items, _ := plain.([]any)
	_, _, found := jsontree.FirstRepeat(items)
	return !found
}
