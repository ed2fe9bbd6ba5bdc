// Package explain words why v5 rejected a value. It follows the value in the
// order that it was written, and asks v5 about each part.
package explain

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/text/quote"
	"github.com/redraft-go/redraft/internal/text/spell"
	"github.com/redraft-go/redraft/schema/internal/validity"
	"github.com/redraft-go/redraft/validators"
)

const (
	// MaxFailures is the number of failures kept for one reply.
	MaxFailures = 200
	// maxOfOneKind keeps a long array's failures from crowding out the others.
	maxOfOneKind = 100
	// maxFound ends the search for further kinds.
	maxFound     = 2000
	maxHintBytes = 160
)

type kind struct {
	node    *graph.Node
	keyword string
}

type visit struct {
	node  *graph.Node
	value *jsontree.Value
}

type explainer struct {
	session  *validity.Session
	failures []validators.Failure
	found    int
	kinds    map[kind]int
	visited  map[visit]bool
	listed   map[kind][]*jsontree.Value // the values of each union that lists them
	speller  spell.Speller
	path     jsontree.Path
	// about is the description of the property that is being explained.
	about string
}

// Failures explains a value that v5 has rejected.
func Failures(s *validity.Session, root *graph.Node, v *jsontree.Value) []validators.Failure {
	e := newExplainer(s)
	e.walk(root, v)
	if len(e.failures) == 0 {
		return []validators.Failure{{Criterion: "schema", Expected: "a value that fits the schema", Received: v.Shown()}}
	}
	return e.failures
}

func newExplainer(s *validity.Session) *explainer {
	return &explainer{session: s, kinds: map[kind]int{}, visited: map[visit]bool{}, listed: map[kind][]*jsontree.Value{}}
}

// report keeps the failure that word makes, if there is room. The failure's
// path is relative, and its criterion defaults to the keyword.
func (e *explainer) report(n *graph.Node, keyword string, word func() validators.Failure) {
	e.found++
	k := kind{n, keyword}
	e.kinds[k]++
	if e.kinds[k] > maxOfOneKind || len(e.failures) >= MaxFailures {
		return
	}
	e.session.Heed() // Wording may sort a long enum.
	f := word()
	if f.Criterion == "" {
		f.Criterion = keyword
	}
	f.Path = e.path.Pointer() + f.Path
	for i, related := range f.Related {
		f.Related[i] = e.path.Pointer() + related
	}
	isSame := func(other validators.Failure) bool {
		asksTheSame := other.Expected == f.Expected && slices.Equal(other.Allowed, f.Allowed)
		return other.Path == f.Path && other.Criterion == f.Criterion && asksTheSame
	}
	if !slices.ContainsFunc(e.failures, isSame) {
		e.failures = append(e.failures, f)
	}
}

// hint joins advice and a description.
func hint(advice, description string) string {
	description = strings.Join(strings.Fields(quote.Clip(description, 4*maxHintBytes)), " ")
	if len(description) > maxHintBytes {
		if end := strings.LastIndex(description[:maxHintBytes], ". "); end > 0 {
			description = description[:end+1]
		}
	}
	return strings.TrimSpace(advice + " " + quote.Clip(description, maxHintBytes))
}

// description returns what n, or the schema that it refers to, says of itself.
func description(n *graph.Node) string {
	if n == nil {
		return ""
	}
	if n.Description == "" && len(n.AllOf) > 0 {
		return description(n.AllOf[0])
	}
	return n.Description
}

func (e *explainer) done() bool { return e.found >= maxFound || len(e.failures) >= MaxFailures }

func (e *explainer) walk(n *graph.Node, v *jsontree.Value) {
	if e.done() {
		return
	}
	if n.Shared {
		if e.session.Valid(n, v) || e.visited[visit{n, v}] {
			return
		}
		e.visited[visit{n, v}] = true
	}
	before := e.found
	broken := e.session.Broken(n, v)
	if n.Never || n.Meta != nil || slices.Contains(broken, "type") {
		if broken != nil {
			e.wrongType(n, v)
		}
		return
	}
	for _, keyword := range broken {
		if keyword != "required" && keyword != "dependentRequired" {
			e.report(n, keyword, func() validators.Failure { return e.assertion(n, keyword, v) })
		}
	}
	switch v.Kind {
	case jsontree.Object:
		e.object(n, v, broken)
	case jsontree.Array:
		e.array(n, v)
	}
	e.combinations(n, v)
	// What a failing part would have evaluated is unknown, so these come only alone.
	hasUnevaluated := n.UnevaluatedProperties != nil || n.UnevaluatedItems != nil
	if e.found == before && hasUnevaluated {
		e.unevaluated(n, v)
	}
}

// descend explains item i of a container.
func (e *explainer) descend(n *graph.Node, container *jsontree.Value, i int) {
	outer := e.about
	if about := description(n); about != "" || container.Kind == jsontree.Object {
		e.about = about
	}
	e.path.Push(container, i)
	if !e.session.PlainlyValid(n, container.Items[i]) {
		e.walk(n, container.Items[i])
	}
	e.path.Pop()
	e.about = outer
}

func (e *explainer) wrongType(n *graph.Node, v *jsontree.Value) {
	keyword := "type"
	if n.Never {
		keyword = "false"
	}
	e.report(n, keyword, func() validators.Failure { return e.mismatch([]*graph.Node{n}, v) })
}

// mismatch words a value whose type none of the nodes allows.
func (e *explainer) mismatch(nodes []*graph.Node, v *jsontree.Value) validators.Failure {
	f := validators.Failure{Expected: describeAll(nodes), Received: v.Shown()}
	if choices, finite := graph.ChoicesOf(nodes); finite && len(choices) > 0 && graph.AllowedBy(nodes) != graph.Null {
		f.Expected, f.Allowed = typeWords(graph.AllowedBy(nodes)), e.choices(choices, v)
	}
	var advice string
	allowed := graph.AllowedBy(nodes)
	wrapsArray := v.Kind == jsontree.Object && len(v.Items) == 1 && v.Items[0].Kind == jsontree.Array
	switch {
	case allowed == 0 && len(e.path) > 0:
		advice = "Remove it."
	case allowed&graph.Array != 0 && wrapsArray:
		advice = "Send the array alone, with no object around it."
	case allowed&(graph.Array|graph.Object) != 0 && v.Kind == jsontree.String && strings.IndexAny(v.Text, "[{") == 0:
		advice = "Write the complete JSON itself, not inside a string."
	case allowed&graph.Array != 0 && v.Kind != jsontree.Null && v.Kind != jsontree.Array:
		advice = "Put the items in [ ], even if there is only one."
	case allowed&graph.Object != 0 && v.Kind == jsontree.Array:
		advice = "Send one object, with no [ ] around it."
	case allowed&graph.String != 0 && v.Kind == jsontree.Number && f.Allowed == nil:
		advice = "Put it in double quotes."
	case allowed&graph.Number != 0 && v.Kind == jsontree.String:
		advice = "Write a plain number, with no quotes, units or separators."
	}
	f.Hint = hint(advice, e.about)
	return f
}

func (e *explainer) array(n *graph.Node, v *jsontree.Value) {
	for i := 0; i < len(v.Items) && n.Item(i) != nil && !e.done(); i++ {
		if i < len(n.PrefixItems) || !n.Items.Never {
			e.descend(n.Item(i), v, i)
			continue
		}
		e.report(n, "items", func() validators.Failure {
			return validators.Failure{Expected: "at most " + count(strconv.Itoa(i), "item"), Received: v.Shown(), Hint: e.has(len(v.Items))}
		})
		break
	}
	if n.Contains != nil {
		e.contains(n, v)
	}
}

func (e *explainer) has(n int) string { return hint("It has "+strconv.Itoa(n)+".", e.about) }

func (e *explainer) contains(n *graph.Node, v *jsontree.Value) {
	matched := 0
	for _, item := range v.Items {
		if e.session.Valid(n.Contains, item) {
			matched++
		}
	}
	span := n.Limits().Contains
	keyword, bound := "contains", "at least "
	switch {
	case span.Holds(matched):
		return
	case matched >= span.Least:
		keyword, bound = "maxContains", "at most "
	case n.Bounds["minContains"] != "":
		keyword = "minContains"
	}
	limit := cmp.Or(n.Bounds[keyword], "1")
	e.report(n, keyword, func() validators.Failure {
		expected := bound + count(limit, "item") + " like this: " + describe(n.Contains)
		return validators.Failure{Expected: expected, Received: v.Shown(), Hint: e.has(matched)}
	})
}

func (e *explainer) combinations(n *graph.Node, v *jsontree.Value) {
	for _, part := range n.AllOf {
		e.walk(part, v)
	}
	e.union(n, "anyOf", n.AnyOf, n.Limits().AnyOf, v)
	e.union(n, "oneOf", n.OneOf, n.Limits().OneOf, v)
	if n.Not != nil && e.session.Valid(n.Not, v) {
		e.report(n, "not", func() validators.Failure {
			return validators.Failure{Expected: opposite(n.Not), Received: v.Shown(), Hint: hint("", e.about)}
		})
	}
	if n.If != nil {
		if branch := e.session.Consequence(n, v); branch != nil {
			e.walk(branch, v)
		}
	}
}

func (e *explainer) unevaluated(n *graph.Node, v *jsontree.Value) {
	schema, keyword := n.UnevaluatedProperties, "unevaluatedProperties"
	if v.Kind == jsontree.Array {
		schema, keyword = n.UnevaluatedItems, "unevaluatedItems"
	}
	for _, i := range e.session.Unevaluated(n, v) {
		switch {
		case e.done():
		case !schema.Never:
			e.descend(schema, v, i)
		case v.Kind == jsontree.Object:
			e.report(n, keyword, func() validators.Failure { return e.unknown(n, v, i) })
		default:
			e.report(n, keyword, func() validators.Failure {
				return validators.Failure{Path: v.Segment(i), Expected: "no item here", Received: v.Items[i].Shown(), Hint: "Remove it."}
			})
		}
	}
}
