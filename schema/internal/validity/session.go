// Package validity asks santhosh-tekuri/jsonschema whether a value is valid.
//
// v5 alone takes exponential time on recursive unions, cubic time on deep
// failures, and cannot be cancelled. So the graph is handed to it with gates
// on some edges. A gate has v5 judge the subschema in a call of its own,
// remembers the answer, and counts the work.
//
// v5 is not asked about a value that package quick is sure is valid.
package validity

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/graph/pattern"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/schema/internal/quick"
)

const (
	// A reply may take baseSteps, and for each of its values stepsPerValue
	// more than the schema has nodes.
	baseSteps     = 300_000
	stepsPerValue = 100
	maxSteps      = 10_000_000
	// maxMatching is the time that a reply may spend in backtracking patterns.
	maxMatching = time.Second
	// largeReply is the number of values from which v5 is stopped at the first
	// failing item, since it would hold an error for each.
	largeReply = 100_000
	maxAnswers = 500_000
	// maxNesting is the number of gates that may be open at once. Each takes
	// 13 KB of stack, and a long chain of references opens one for each link.
	maxNesting = 10_000
	// stepsBetweenLooks is how often the context is looked at.
	stepsBetweenLooks = 64
	// manyNames is the number of declared properties above which v5 is slow to judge an object.
	manyNames = 256
)

// A LimitError says which limit on work a reply passed.
type LimitError struct{ Expected string }

func (e *LimitError) Error() string { return "expected " + e.Expected }

// A Checker is safe for concurrent use.
type Checker struct {
	graph        *graph.Graph
	small, large sync.Pool
}

// New returns the checker of a graph.
func New(g *graph.Graph) *Checker { return &Checker{graph: g} }

// A Session judges the values of one reply. v5 passes no state through a
// validation, so each session has its own copy of the schemas.
type Session struct {
	graph   *graph.Graph
	large   bool
	schemas map[variant]*jsonschema.Schema

	ctx      context.Context
	pass     quick.Pass
	nesting  int
	values   int
	steps    int
	matching time.Duration
	answers  map[question]bool
	// lost means that the current call to v5 will fail whatever else it finds.
	lost bool
}

// A question is a node and the identity of a value.
type question struct {
	node  *graph.Node
	value any
}

// abort is the panic that unwinds v5.
type abort struct{ err error }

// Run calls work with a session for a reply of so many values. Work is cut
// short by a *LimitError or by the context's error.
func (c *Checker) Run(ctx context.Context, values int, work func(*Session)) (err error) {
	pool := &c.small
	if values >= largeReply {
		pool = &c.large
	}
	s, ok := pool.Get().(*Session)
	if !ok {
		s = &Session{graph: c.graph, large: values >= largeReply, schemas: map[variant]*jsonschema.Schema{}}
	}
	s.ctx, s.values, s.steps, s.matching, s.lost = ctx, 0, baseSteps, 0, false
	s.Grant(values)
	s.pass = quick.Start(ctx, s.steps, formats) // Its steps are its own, so v5 loses none to it.
	defer func() {
		s.ctx, s.answers, s.pass = nil, nil, quick.Pass{}
		switch r := recover().(type) {
		case nil:
			pool.Put(s)
		case abort:
			err = r.err
		default:
			err = fmt.Errorf("the check panicked: %v", r)
		}
	}()
	work(s)
	return nil
}

// Grant allows the work of so many more values, up to the limit of a reply.
func (s *Session) Grant(values int) {
	values = min(values, jsontree.MaxValues-s.values)
	s.values += values
	s.steps = min(s.steps+min(stepsPerValue+s.graph.Size, maxSteps/max(values, 1))*values, maxSteps)
}

// Step counts a unit of work, and ends the run if it should not go on.
func (s *Session) Step() {
	s.steps--
	if s.steps < 0 || s.nesting > maxNesting {
		panic(abort{&LimitError{"a smaller or simpler value, within the limit on validation steps"}})
	}
	if s.steps%stepsBetweenLooks == 0 {
		s.Heed()
	}
}

// Heed ends the run if its context has ended. It is for work that takes far longer than a step.
func (s *Session) Heed() {
	if err := s.ctx.Err(); err != nil {
		panic(abort{err})
	}
}

// Matches runs a pattern within the reply's time limit.
func (s *Session) Matches(p *pattern.Pattern, text string) bool {
	if p.Linear != nil {
		return p.Linear.MatchString(text)
	}
	s.Heed()
	start := time.Now()
	matched, ok := p.Match(text)
	s.matching += time.Since(start)
	if !ok || s.matching > maxMatching {
		panic(abort{&LimitError{"shorter text, which the schema's pattern can match within its time limit"}})
	}
	return matched
}

// Valid reports whether the value fits the node. Only v5 can say that it does not.
func (s *Session) Valid(n *graph.Node, v *jsontree.Value) bool {
	return s.PlainlyValid(n, v) || s.valid(n, v.Plain())
}

// PlainlyValid reports whether the value is known to fit without asking v5.
func (s *Session) PlainlyValid(n *graph.Node, v *jsontree.Value) bool { return s.pass.Accepts(n, v) }

func (s *Session) valid(n *graph.Node, plain any) bool {
	s.Step()
	if s.hasWrongTag(n, plain) {
		return false
	}
	if !s.remembers(n) {
		return s.errorOf(variant{node: n}, plain) == nil
	}
	return s.recall(n, plain)
}

// hasWrongTag asks v5 about the tag first, which rules most branches of a union out.
func (s *Session) hasWrongTag(n *graph.Node, plain any) bool {
	members, _ := plain.(map[string]any)
	if members == nil {
		return false
	}
	tag := n.Tag()
	got, present := members[tag.Name]
	return tag.Schema != nil && present && !s.recall(tag.Schema, got)
}

// recall asks v5 each question once.
func (s *Session) recall(n *graph.Node, plain any) bool {
	q := question{n, identity(plain)}
	answer, known := s.answers[q]
	if !known {
		answer = s.errorOf(variant{node: n}, plain) == nil
		if s.answers == nil || len(s.answers) >= maxAnswers {
			s.answers = map[question]bool{}
		}
		s.answers[q] = answer
	}
	return answer
}

// remembers reports whether the same question can come twice, or is slow to answer.
func (s *Session) remembers(n *graph.Node) bool {
	isSlow := len(n.Enum)+len(n.AnyOf)+len(n.OneOf) > graph.LongList || len(n.Properties) > manyNames
	hasParts := n.Allows&(graph.Object|graph.Array) != 0 || len(n.AllOf)+len(n.AnyOf)+len(n.OneOf) > 0
	comesTwice := n.Shared && s.graph.Branches
	return isSlow || n.Recursive || comesTwice && hasParts
}

// identity is comparable, and keeps a container alive so that no other takes its address.
func identity(plain any) any {
	switch v := plain.(type) {
	case map[string]any:
		return reflect.ValueOf(v).UnsafePointer()
	case []any:
		if len(v) == 0 {
			return struct{}{}
		}
		return &v[0]
	}
	return plain
}

func (s *Session) errorOf(v variant, plain any) *jsonschema.ValidationError {
	// v5 makes a set of an object's keys, whatever the node says of them.
	const membersPerStep = 16
	members, _ := plain.(map[string]any)
	for range len(members) / membersPerStep {
		s.Step()
	}
	lost := s.lost
	s.lost = false
	stopped, err := call(s.schema(v), plain)
	if stopped != nil {
		panic(stopped)
	}
	s.lost = lost
	if err == nil {
		return nil
	}
	var invalid *jsonschema.ValidationError
	if !errors.As(err, &invalid) {
		panic(abort{err})
	}
	return invalid
}

// call runs v5, and returns what it panicked with. v5 recovers each panic and
// raises it again with the stack still in place, so unwinding many nested calls
// in one go would take quadratic time.
func call(schema *jsonschema.Schema, plain any) (panicked any, err error) {
	defer func() { panicked = recover() }()
	return nil, schema.Validate(plain)
}

// ValidByAll reports whether each of the nodes accepts the value.
func (s *Session) ValidByAll(nodes []*graph.Node, v *jsontree.Value) bool {
	return !slices.ContainsFunc(nodes, func(n *graph.Node) bool { return !s.Valid(n, v) })
}

// Consequence returns the then or the else of a node that has an if. It may be nil.
func (s *Session) Consequence(n *graph.Node, v *jsontree.Value) *graph.Node {
	if s.Valid(n.If, v) {
		return n.Then
	}
	return n.Else
}

// Broken lists, sorted, the keywords of n itself that v5 rejects the value
// for. It leaves out those that hold a schema.
func (s *Session) Broken(n *graph.Node, v *jsontree.Value) []string {
	s.Step()
	invalid := s.errorOf(variant{node: n, depth: shallow}, v.Plain())
	if invalid == nil {
		return nil
	}
	var keywords []string
	for _, cause := range invalid.Causes {
		keyword, _, _ := strings.Cut(strings.TrimPrefix(cause.KeywordLocation, "/"), "/")
		keywords = append(keywords, keyword)
	}
	if keywords == nil {
		// Only v5's compiler gives the enum error a message, and v5 drops a
		// sole cause that has none.
		return []string{"enum"}
	}
	slices.Sort(keywords)
	return slices.Compact(keywords)
}

// Unevaluated returns the indexes of the container's items that v5 rejects
// under unevaluatedProperties or unevaluatedItems.
func (s *Session) Unevaluated(n *graph.Node, v *jsontree.Value) []int {
	invalid := s.errorOf(variant{node: n}, v.Plain())
	if invalid == nil {
		return nil
	}
	rejected := map[string]bool{}
	for _, cause := range invalid.Causes {
		if segment, err := url.PathUnescape(cause.InstanceLocation); err == nil && strings.HasPrefix(cause.KeywordLocation, "/unevaluated") {
			rejected[strings.TrimPrefix(segment, "/")] = true
		}
	}
	var indexes []int
	for i := range v.Items {
		if rejected[v.Segment(i)[1:]] {
			indexes = append(indexes, i)
		}
	}
	return indexes
}
