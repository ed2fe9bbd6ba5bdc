package explain

import (
	"slices"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/schema/internal/validity"
	"github.com/redraft-go/redraft/validators"
)

// Ungrounded lists the grounded strings, numbers and undeclared keys of v that
// the source does not give, and the values that it does. The source is indexed only if
// there is such a value to look for, and an error is the indexer's.
func Ungrounded(s *validity.Session, root *graph.Node, v *jsontree.Value, index ground.Indexer) ([]validators.Failure, []ground.Claim, error) {
	g := grounder{session: s, index: index}
	g.walk([]*graph.Node{root}, v, false)
	return g.failures, g.claims, g.err
}

type grounder struct {
	session *validity.Session
	index   ground.Indexer

	path     jsontree.Path
	failures []validators.Failure
	claims   []ground.Claim
	err      error
}

// walk looks through a value. covered means that a container around it is grounded.
func (g *grounder) walk(schemas []*graph.Node, v *jsontree.Value, covered bool) {
	isDone := g.err != nil || len(g.failures) >= MaxFailures
	isMisplaced := graph.AllowedByAll(schemas)&graph.TypeOf(v) == 0
	if isDone || isMisplaced || len(schemas) == 0 && !covered {
		return
	}
	part := Part{session: g.session, schemas: schemas, value: v, tested: v, everyFit: true}.gathered()
	covered = covered || slices.ContainsFunc(part.nodes, func(n *graph.Node) bool { return n.Grounded })
	isSought := covered && (v.Kind == jsontree.String || v.Kind == jsontree.Number)
	if isSought && g.search(v, ground.Expected) {
		g.claims = append(g.claims, ground.Claim{Path: g.path.Pointer(), Value: v})
	}
	for i, item := range v.Items {
		g.path.Push(v, i)
		isFreeKey := covered && v.Kind == jsontree.Object && !part.mayDeclare(item.Key)
		if !isFreeKey || g.search(jsontree.NewString(item.Key), ground.ExpectedKey) {
			g.walk(part.Inner(i), item, covered && !part.isTag(item.Key))
		}
		g.path.Pop()
	}
}

// isTag reports whether a key's value only names a branch of a union, which no source would.
func (p *Part) isTag(key string) bool {
	names := func(branch *graph.Node) bool { return branch.Tag().Schema != nil && branch.Tag().Name == key }
	return slices.ContainsFunc(p.nodes, func(n *graph.Node) bool {
		return slices.ContainsFunc(n.AnyOf, names) || slices.ContainsFunc(n.OneOf, names)
	})
}

// mayDeclare reports whether a key is the schema's word, as far as can be told, and not the model's.
func (p *Part) mayDeclare(key string) bool {
	return p.undecided || slices.ContainsFunc(p.nodes, func(n *graph.Node) bool {
		if n.PropertyNames != nil {
			if _, finite := n.PropertyNames.Choices(); finite {
				return true
			}
		}
		return n.Requires(key, p.value) || slices.ContainsFunc(n.Properties, func(declared graph.Property) bool { return declared.Name == key })
	})
}

// search reports whether the source gives a scalar, and notes a failure if not.
func (g *grounder) search(v *jsontree.Value, expected string) bool {
	source, err := g.index()
	if err != nil {
		g.err = err
		return false
	}
	found := source.Gives(v)
	if !found && len(g.failures) < MaxFailures {
		g.failures = append(g.failures, validators.Failure{Criterion: ground.Criterion, Path: g.path.Pointer(), Expected: expected, Received: v.Shown()})
	}
	return found
}
