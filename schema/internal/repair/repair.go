// Package repair repairs a value where the schema leaves one reading. It never
// changes its input, and whether the result is valid is for package validity to say.
package repair

import (
	"regexp"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/schema/internal/validity"
	"github.com/redraft-go/redraft/validators"
)

// KeyCase is the kind of the repair that respells a key.
const KeyCase = "key_case"

// A Result is a value with the repairs that made it.
type Result struct {
	Value   *jsontree.Value
	Repairs []validators.Repair
	// Conflicts are keys that name one property with different values.
	Conflicts []jsontree.Conflict
}

// Slips lists what the parser repaired.
func Slips(parsed jsontree.Parsed) []validators.Repair {
	var repairs []validators.Repair
	for _, slip := range parsed.Slips {
		repairs = append(repairs, validators.Repair{Kind: slip.Kind, Path: slip.Path})
	}
	return repairs
}

// absorb takes over the records of a value that lies at the segment.
func (r *Result) absorb(segment string, inner Result) {
	for _, repair := range inner.Repairs[:min(len(inner.Repairs), jsontree.MaxRepairs-len(r.Repairs))] {
		repair.Path = segment + repair.Path
		r.Repairs = append(r.Repairs, repair)
	}
	for _, conflict := range inner.Conflicts[:min(len(inner.Conflicts), jsontree.MaxRepairs-len(r.Conflicts))] {
		conflict.Path = segment + conflict.Path
		r.Conflicts = append(r.Conflicts, conflict)
	}
}

// then continues with a later result for the same value.
func (r *Result) then(next Result) {
	r.Value = next.Value
	r.absorb("", next)
}

func (r *Result) replace(kind string, v *jsontree.Value) {
	detail := r.Value.Brief() + " read as " + v.Brief()
	r.then(Result{Value: v.WithKey(r.Value.Key), Repairs: []validators.Repair{{Kind: kind, Detail: detail}}})
}

type visit struct {
	node  *graph.Node
	value *jsontree.Value
	whole bool
}

type repairer struct {
	session *validity.Session
	done    map[visit]Result
	// room is the number of values that strings may still unfold into.
	room int
	// trials counts the branches that are being tried, and misfits the unions
	// outside any trial that no repair could satisfy.
	trials, misfits int
}

// maxMisfits ends the repair of a reply that is lost anyway.
const maxMisfits = 200

// Value returns v as the schema would have it.
func Value(s *validity.Session, root *graph.Node, v *jsontree.Value) Result {
	p := repairer{session: s, done: map[visit]Result{}, room: jsontree.MaxValues / 2}
	return p.repair(root, v, 0)
}

func (p *repairer) repair(n *graph.Node, v *jsontree.Value, depth int) Result {
	return p.once(visit{n, v, true}, func() Result { return p.whole(n, v, depth) })
}

// whole decides on the value itself from all that n allows in any branch, and
// then goes inside.
func (p *repairer) whole(n *graph.Node, v *jsontree.Value, depth int) Result {
	r := Result{Value: v}
	if p.misfits > maxMisfits {
		return r
	}
	if v.Kind == jsontree.String {
		p.text(n, &r, depth)
	}
	switch r.Value.Kind {
	case jsontree.Number:
		if digits, whole := jsontree.Integer(r.Value.Text); whole && digits != r.Value.Text && n.Allows&graph.Number == graph.Integer {
			r.replace("integer", jsontree.NewNumber(digits))
		}
		bareWord(n, &r, graph.Number)
	case jsontree.Bool:
		bareWord(n, &r, graph.Boolean)
	case jsontree.Object:
		p.keys(n, &r)
	}
	if r.Value.IsContainer() {
		r.then(p.inside(n, r.Value, depth))
	}
	return r
}

// bareWord quotes a value that spells a word of the enum, where its own type is not
// allowed: 2 for an enum of "1" and "2", or true for one of "True" and "False".
func bareWord(n *graph.Node, r *Result, own graph.Types) {
	if n.Allows&own != 0 {
		return
	}
	if word, ok := n.Words().Find(r.Value.Text); ok {
		r.replace("bare_word", jsontree.NewString(word))
	}
}

// text respells an enum value, or unquotes a value where no string is allowed.
func (p *repairer) text(n *graph.Node, r *Result, depth int) {
	text := r.Value.Text
	if n.Allows&graph.String != 0 {
		p.word(n, r)
		return
	}
	if thousands.MatchString(text) {
		return
	}
	parsed := jsontree.Whole(text, jsontree.Lenient)
	if parsed.Err != nil || graph.TypeOf(parsed.Value)&n.Allows&^graph.String == 0 {
		return
	}
	p.session.Grant(parsed.Count)
	switch inner := parsed.Value; {
	case !inner.IsContainer() && text == strings.TrimSpace(text):
		r.replace("quoted_scalar", inner)
	case inner.IsContainer() && parsed.Count <= p.room && depth+height(inner) <= jsontree.MaxDepth:
		p.room -= parsed.Count
		r.replace("encoded_json", inner)
		r.absorb("", Result{Repairs: Slips(parsed), Conflicts: parsed.Conflicts})
	}
}

// word respells a string that differs from an enum's value by letter case, or
// by Markdown's escapes, as in\_progress does.
func (p *repairer) word(n *graph.Node, r *Result) {
	kind := "enum_case"
	word, ok := n.Words().Respell(r.Value.Text)
	if !ok && strings.Contains(r.Value.Text, `\_`) {
		kind = "markdown_escape"
		word, ok = n.Words().Find(strings.ReplaceAll(r.Value.Text, `\_`, "_"))
	}
	if ok && !p.session.Valid(n, r.Value) {
		r.replace(kind, jsontree.NewString(word))
	}
}

// thousands matches a quoted number that may be written as much of the world
// writes twelve thousand: "12.000". In quotes it is text, copied as it stood.
var thousands = regexp.MustCompile(`^-?[1-9]\d{0,2}\.\d{3}$`)

func height(v *jsontree.Value) int {
	if !v.IsContainer() {
		return 0
	}
	tallest := 0
	for _, item := range v.Items {
		tallest = max(tallest, height(item))
	}
	return tallest + 1
}

// keys respells the keys that differ from one declared name by letter case.
func (p *repairer) keys(n *graph.Node, r *Result) {
	object := r.Value
	var kept []*jsontree.Value
	var named map[string]*jsontree.Value
	for i, member := range object.Items {
		name, ok := n.Names().Respell(member.Key)
		if !ok || n.Property(member.Key) != nil || p.isOwnKey(n, member.Key, name, object) {
			if kept != nil {
				kept = append(kept, member)
			}
			continue
		}
		if kept == nil {
			kept = append(make([]*jsontree.Value, 0, len(object.Items)), object.Items[:i]...)
			named = object.ByKey()
		}
		note := Result{Repairs: []validators.Repair{{Kind: KeyCase, Detail: key(member.Key) + " read as " + key(name)}}}
		if first := named[name]; first == nil {
			named[name] = member
			kept = append(kept, member.WithKey(name))
		} else if !jsontree.Equal(first, member) {
			note = Result{Conflicts: []jsontree.Conflict{{First: first, Second: member}}}
		}
		r.absorb(jsontree.Segment(name), note)
	}
	if kept != nil {
		r.Value = object.WithItems(kept)
	}
}

func key(name string) string { return (jsontree.NewString(name)).Brief() }

// isOwnKey reports whether the schema gives the key a meaning as it is spelt.
func (p *repairer) isOwnKey(n *graph.Node, key, declared string, object *jsontree.Value) bool {
	if slices.Contains(n.Demands(), declared) && !object.Has(declared) {
		return false // The object is invalid unless the key is the declared one.
	}
	if n.PropertyNames != nil && !p.session.Valid(n.PropertyNames, jsontree.NewString(key)) {
		return false
	}
	return slices.ContainsFunc(n.Related(), func(related *graph.Node) bool {
		schemas, additional := related.Member(key, p.session.Matches)
		if additional {
			// To forbid other keys, or to admit anything, gives this one no meaning.
			return !schemas[0].Never && schemas[0].Allows != graph.All
		}
		return len(schemas) > 0
	})
}

// inside repairs the items of a container by every schema that applies to it.
func (p *repairer) inside(n *graph.Node, v *jsontree.Value, depth int) Result {
	return p.once(visit{n, v, false}, func() Result { return p.items(n, v, depth) })
}

// once keeps a recursive union from being tried anew at every level.
func (p *repairer) once(key visit, work func() Result) Result {
	if !key.node.Shared || !key.value.IsContainer() {
		return work()
	}
	r, known := p.done[key]
	if !known {
		r = work()
		p.done[key] = r
	}
	return r
}

func (p *repairer) items(n *graph.Node, v *jsontree.Value, depth int) Result {
	p.session.Step()
	r := Result{}
	r.Value = v.Map(func(i int, item *jsontree.Value) *jsontree.Value {
		schemas := []*graph.Node{n.Item(i)}
		if v.Kind == jsontree.Object {
			schemas, _ = n.Member(item.Key, p.session.Matches)
		}
		for _, schema := range schemas {
			if schema == nil {
				continue
			}
			inner := p.repair(schema, item, depth+1)
			item = inner.Value
			if len(inner.Repairs)+len(inner.Conflicts) > 0 {
				r.absorb(v.Segment(i), inner)
			}
		}
		return item
	})
	for _, part := range n.AllOf {
		r.then(p.inside(part, r.Value, depth))
	}
	p.union(n.AnyOf, &r, depth)
	p.union(n.OneOf, &r, depth)
	if n.If != nil {
		if branch := p.session.Consequence(n, r.Value); branch != nil {
			r.then(p.inside(branch, r.Value, depth))
		}
	}
	for _, d := range n.Dependencies {
		if d.Schema != nil && r.Value.Get(d.Name) != nil {
			r.then(p.inside(d.Schema, r.Value, depth))
		}
	}
	return r
}

// union takes a branch's repairs only if no other branch reads the value otherwise.
func (p *repairer) union(branches []*graph.Node, r *Result, depth int) {
	if len(branches) == 0 {
		return
	}
	v := r.Value
	possible := graph.OfType(branches, v)
	if len(possible) == 1 {
		r.then(p.inside(possible[0], v, depth))
		return
	}
	var fitting []*graph.Node
	for _, branch := range possible {
		if p.session.Valid(branch, v) {
			fitting = append(fitting, branch)
		}
	}
	if fitting != nil {
		possible = fitting
	}
	var reading *Result
	for _, branch := range possible {
		tried := Result{Value: v}
		if v.Kind == jsontree.Object && fitting == nil {
			p.keys(branch, &tried)
		}
		p.trials++
		tried.then(p.inside(branch, tried.Value, depth))
		p.trials--
		if fitting == nil {
			isMended := tried.Value != v && p.session.Valid(branch, tried.Value)
			if !isMended {
				continue
			}
		}
		if reading != nil && !jsontree.Equal(reading.Value, tried.Value) {
			return
		}
		reading = &tried
	}
	if reading != nil {
		r.then(*reading)
	} else if p.trials == 0 {
		p.misfits++
	}
}
