package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/text/quote"
	"github.com/redraft-go/redraft/validators"
)

// union explains by the one branch that the value was meant for, as its type,
// its tag or its properties show. listing may be nil.
func (e *explainer) union(n *graph.Node, keyword string, branches []*graph.Node, listing *graph.Listing, v *jsontree.Value) {
	if len(branches) == 0 {
		return
	}
	candidates := branches
	if listing != nil {
		candidates = listing.Branches(v.Plain())
	}
	fitting := keep(candidates, e.fits(v))
	if len(fitting) > 1 && keyword == "oneOf" {
		e.report(n, keyword, func() validators.Failure {
			advice := fmt.Sprintf("It fits %d of them.", len(fitting))
			return validators.Failure{Expected: "only one of these: " + describeAll(fitting), Received: v.Shown(), Hint: hint(advice, e.about)}
		})
	}
	if len(fitting) > 0 {
		return
	}
	meant := intent{unlisted: true}
	if len(candidates) > 0 {
		meant = e.intent(branches, v)
	}
	switch {
	case meant.branch != nil:
		e.walk(meant.branch, v)
	case meant.unlisted:
		e.report(n, "enum", func() validators.Failure {
			union := kind{n, keyword}
			if e.listed[union] == nil {
				e.listed[union], _ = graph.ChoicesOf(branches)
			}
			return e.notListed(e.listed[union], v)
		})
	case meant.tags != nil:
		e.badTag(n, meant.tag, meant.tags, v.Get(meant.tag))
	case meant.wrongType:
		e.report(n, "type", func() validators.Failure { return e.mismatch(meant.among, v) })
	default:
		e.report(n, keyword, func() validators.Failure {
			return validators.Failure{Expected: describeAll(meant.among), Received: v.Shown(), Hint: hint("", e.about)}
		})
	}
}

// An intent is the branch that a value was meant for, or why none can be told.
type intent struct {
	branch *graph.Node
	// unlisted means that all the branches list their values, and none lists this one.
	unlisted bool
	// tag is the property that is wrong or missing, and tags its schema in each branch.
	tag  string
	tags []*graph.Node
	// among are the branches that remain. wrongType means that none has the value's type.
	among     []*graph.Node
	wrongType bool
}

// intent chooses among branches that all reject the value.
func (e *explainer) intent(branches []*graph.Node, v *jsontree.Value) intent {
	if listOthers(branches, v) {
		return intent{unlisted: true}
	}
	branches = flatten(nil, branches, map[*graph.Node]bool{}, func(b *graph.Node) bool { return !slices.ContainsFunc(b.OneOf, e.fits(v)) })
	possible := graph.OfType(branches, v)
	switch {
	case len(possible) == 0:
		return intent{among: branches, wrongType: true}
	case len(possible) == 1:
		return intent{branch: possible[0]}
	case v.Kind == jsontree.Object:
		return e.objectIntent(possible, v)
	case v.Kind == jsontree.Array:
		return intent{branch: e.closest(possible, v)}
	}
	return intent{among: possible}
}

func (e *explainer) fits(v *jsontree.Value) func(*graph.Node) bool {
	return func(n *graph.Node) bool { return e.session.Valid(n, v) }
}

func keep(nodes []*graph.Node, wanted func(*graph.Node) bool) []*graph.Node {
	return slices.DeleteFunc(slices.Clone(nodes), func(n *graph.Node) bool { return !wanted(n) })
}

// listOthers reports whether each branch lists its values, and v is not among them.
func listOthers(branches []*graph.Node, v *jsontree.Value) bool {
	listed := 0
	for _, b := range branches {
		choices, finite := b.Choices()
		if !finite || b.HasChoice(v) {
			return false
		}
		listed += len(choices)
	}
	return listed > 0
}

// flatten appends the branches to flat, with each that is only another union replaced by that one's branches.
func flatten(flat, branches []*graph.Node, seen map[*graph.Node]bool, may func(*graph.Node) bool) []*graph.Node {
	for _, b := range branches {
		if seen[b] {
			continue
		}
		seen[b] = true
		bare := len(b.Properties)+len(b.Required)+len(b.Bounds)+len(b.AllOf)+len(b.Enum) == 0 && b.Items == nil && b.Types == graph.All
		hasOneUnion := (len(b.AnyOf) == 0) != (len(b.OneOf) == 0)
		if bare && hasOneUnion && may(b) {
			flat = flatten(flat, slices.Concat(b.AnyOf, b.OneOf), seen, may)
		} else {
			flat = append(flat, b)
		}
	}
	return flat
}

func (e *explainer) objectIntent(branches []*graph.Node, v *jsontree.Value) intent {
	for _, name := range tagsOf(branches) {
		var tags []*graph.Node
		for _, b := range branches {
			tags = append(tags, b.Declared(name))
		}
		got := v.Get(name)
		tagged := keep(branches, func(b *graph.Node) bool {
			if got == nil {
				return !slices.Contains(b.Demands(), name)
			}
			return e.session.Valid(b.Declared(name), got)
		})
		if len(tagged) == 0 {
			return intent{tag: name, tags: tags}
		}
		branches = tagged
		if len(branches) == 1 {
			break
		}
	}
	if len(branches) > 1 && onlyRequire(branches) {
		return intent{among: branches}
	}
	return intent{branch: e.closest(branches, v)}
}

func (e *explainer) badTag(n *graph.Node, name string, tags []*graph.Node, got *jsontree.Value) {
	keyword := "enum"
	if got == nil {
		keyword = "required"
	}
	e.report(n, keyword, func() validators.Failure {
		choices, _ := graph.ChoicesOf(tags)
		f := validators.Failure{Path: jsontree.Segment(name), Allowed: e.choices(choices, got), Received: got.Shown()}
		if got == nil {
			f.Expected = "the property " + jsontree.NewString(name).Brief()
		} else if len(choices) == 0 {
			f.Expected = "no value"
		}
		return f
	})
}

// onlyRequire reports whether each branch says nothing but which properties it requires.
func onlyRequire(branches []*graph.Node) bool {
	return !slices.ContainsFunc(branches, func(b *graph.Node) bool { return !onlyRequires(b) })
}

func onlyRequires(n *graph.Node) bool {
	saysMore := len(n.Properties)+len(n.Bounds) > 0 || n.AdditionalProperties != nil
	hasParts := len(n.Related()) > 1 || n.Not != nil
	return len(n.Required) > 0 && !saysMore && !hasParts
}

// tagsOf lists the properties that every branch limits to listed values, and
// not all to the same. The one that tells them apart best comes first.
func tagsOf(branches []*graph.Node) []string {
	var tags []string
	overlap := map[string]int{}
names:
	for _, name := range branches[0].Names().All {
		var schemas []*graph.Node
		total := 0
		for _, b := range branches {
			schema := b.Declared(name)
			if schema == nil {
				continue names
			}
			choices, finite := schema.Choices()
			if !finite {
				continue names
			}
			schemas, total = append(schemas, schema), total+len(choices)
		}
		if all, _ := graph.ChoicesOf(schemas); len(all)*len(branches) > total {
			tags, overlap[name] = append(tags, name), 2*total-len(all)
		}
	}
	slices.SortStableFunc(tags, func(a, b string) int { return overlap[a] - overlap[b] })
	return tags
}

// closest returns the first of the branches that most of the container fits.
func (e *explainer) closest(branches []*graph.Node, v *jsontree.Value) *graph.Node {
	best, most := branches[0], 0
	for i, b := range branches {
		if score := e.score(b, v); i == 0 || score > most {
			best, most = b, score
		}
	}
	return best
}

func (e *explainer) score(n *graph.Node, v *jsontree.Value) int {
	const sample, tagWeight = 100, 10
	score := -len(e.session.Broken(n, v))
	for _, name := range n.Demands() {
		if v.Kind == jsontree.Object && !v.Has(name) {
			score--
		}
	}
	for i, item := range v.Items[:min(len(v.Items), sample)] {
		schema := n.Item(i)
		if v.Kind == jsontree.Object {
			schema = n.Declared(item.Key)
			if schema == nil {
				if n.Names().Has(item.Key) {
					score += 2
				} else if n.AdditionalProperties != nil && n.AdditionalProperties.Never {
					score--
				}
			}
		}
		if schema == nil {
			continue
		}
		choices, finite := schema.Choices()
		isTag := finite && len(choices) == 1
		valid := e.session.Valid(schema, item)
		switch {
		case isTag && valid:
			score += tagWeight
		case isTag:
			score -= tagWeight
		case valid:
			score += 3
		case schema.Allows&graph.TypeOf(item) != 0:
			score += 2
		default:
			score++
		}
	}
	return score
}

// describeAll words a choice between schemas.
func describeAll(nodes []*graph.Node) string {
	const most = 8
	var parts []string
	for _, n := range nodes {
		if part := describe(n); !slices.Contains(parts, part) {
			parts = append(parts, part)
			if len(parts) == most {
				break
			}
		}
	}
	return quote.Clip(strings.Join(parts, ", or "), maxExpectedBytes)
}
