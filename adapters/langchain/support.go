package langchain

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/journal"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/scope"
	"github.com/redraft-go/redraft/middleware/problem"
)

// isSupported reports whether a call that answers the ask for corrected arguments may run.
//
// The model made it because redraft told it to, and when it is told to, it makes up
// what it lacks. So each value must be that of a refused call, respelt at most, or be
// in the source. A limit that the error named will do only for a tool that is not
// known to have side effects: to pay 100 where 500 was too much is another payment.
func (s *step) isSupported(ctx context.Context, call chat.Call, refused []chat.Use) bool {
	i, isKnown := s.find(call.Name)
	if !isKnown {
		return true // nothing will run
	}
	promise, _ := journal.PromiseOf(s.tools[i])
	source, _ := scope.Of(ctx).Conversation() // a source that cannot be searched supports nothing
	if source == nil {
		source = ground.NewSource()
	}
	olds := slices.DeleteFunc(slices.Clone(refused), func(use chat.Use) bool { return s.ownName(use.Name) != s.ownName(call.Name) })
	if len(olds) == 0 {
		olds = []chat.Use{{Call: chat.Call{Arguments: "{}"}}} // the model has turned to another tool
	}
	arguments := s.valuesOf(ctx, call.Name, call.Arguments)
	return slices.ContainsFunc(olds, func(old chat.Use) bool {
		if promise.HasEffects() {
			return keepsTo(arguments, s.valuesOf(ctx, call.Name, old.Arguments), source)
		}
		// The tool may yet turn out to pay under a key, so it too gets no value from nowhere.
		known := ground.NewSource(append(textsOf(old), s.tools[i].Description())...)
		isUnknown := func(v *jsontree.Value) bool { return v.Kind == jsontree.String && !source.Gives(v) && !known.Gives(v) }
		return !slices.ContainsFunc(changed(arguments, s.valuesOf(ctx, call.Name, old.Arguments)), isUnknown)
	})
}

// textsOf returns what a refused call's problem says.
func textsOf(use chat.Use) []string {
	p, isProblem := problem.Parse(use.Result)
	if !isProblem {
		return nil
	}
	texts := []string{p.Detail, p.Hint}
	for _, field := range p.Errors {
		texts = append(append(texts, field.Detail), field.Allowed...)
	}
	return texts
}

// values holds the scalars of a call's arguments, by their paths. It has no null.
type values map[string]*jsontree.Value

func (s *step) valuesOf(ctx context.Context, tool, arguments string) values {
	all := values{}
	var add func(path string, v *jsontree.Value)
	add = func(path string, v *jsontree.Value) {
		if !v.IsContainer() && v.Kind != jsontree.Null {
			all[path] = v
		}
		for i, item := range v.Items {
			add(path+v.Segment(i), item)
		}
	}
	add("", cmp.Or(jsontree.Unambiguous(s.replayable(ctx, tool, arguments)), jsontree.NewString(arguments)))
	return all
}

// keepsTo reports whether the new arguments add nothing to the old ones but what the
// source gives, and drop nothing that it gives. A refund without its amount may be a full one.
func keepsTo(now, old values, source *ground.Source) bool {
	isGiven := func(v *jsontree.Value) bool { return v.Kind != jsontree.Bool && source.Gives(v) }
	isInvented := func(v *jsontree.Value) bool { return !isGiven(v) }
	return !slices.ContainsFunc(changed(now, old), isInvented) && !slices.ContainsFunc(dropped(now, old), isGiven)
}

// changed returns the new values that are no respelling of the old one at their
// path, nor of one whose path is gone, as it is when an argument is renamed.
func changed(now, old values) []*jsontree.Value {
	var others []*jsontree.Value
	for path, v := range now {
		isKept := false
		for oldPath, was := range old {
			isKept = isKept || (oldPath == path || now[oldPath] == nil) && respells(v, was)
		}
		if !isKept {
			others = append(others, v)
		}
	}
	return others
}

// dropped returns the old values whose path is gone, and that stand nowhere else.
func dropped(now, old values) []*jsontree.Value {
	var gone []*jsontree.Value
	for path, was := range old {
		isMoved := func(v *jsontree.Value) bool { return respells(v, was) }
		if now[path] == nil && !slices.ContainsFunc(slices.Collect(maps.Values(now)), isMoved) {
			gone = append(gone, was)
		}
	}
	return gone
}

// significant matches what a respelling must keep: letters, digits, a leading minus,
// and a point or a comma between digits, without which 1.50 would be 150.
var significant = regexp.MustCompile(`^-\d|\d[.,]\d|[\pL\pN]`)

// respells reports whether a value is an old one in another case, punctuation, type or form of a number or a date.
func respells(v, old *jsontree.Value) bool {
	bare := func(v *jsontree.Value) string {
		return strings.ToLower(strings.Join(significant.FindAllString(v.Text, -1), ""))
	}
	return bare(v) == bare(old) || v.Kind != jsontree.Bool && ground.NewSource(old.Text).Gives(v)
}
