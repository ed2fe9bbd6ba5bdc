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
			return keepsTo(arguments, s.valuesOf(ctx, call.Name, old.Arguments), blamedIn(old), source)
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
	read := cmp.Or(jsontree.Unambiguous(s.replayable(ctx, tool, arguments)), jsontree.NewString(arguments))
	return maps.Collect(read.Scalars(""))
}

// keepsTo reports whether the new arguments add nothing to the old ones but what the source
// gives. They may drop nothing that it gives, and no number or flag that the problem does not
// blame: a refund without its amount may be a full one, and a call without its dry_run is real.
func keepsTo(now, old values, blamed map[string]bool, source *ground.Source) bool {
	isInvented := func(v *jsontree.Value) bool { return v.Kind == jsontree.Bool || !source.Gives(v) }
	moved := now.notIn(nil)
	for path, was := range old {
		isDropped := now[path] == nil && !moved.has(was)
		mayGo := was.Kind == jsontree.String || blamed[path]
		if isDropped && (!mayGo || !isInvented(was)) {
			return false
		}
	}
	return !slices.ContainsFunc(changed(now, old), isInvented)
}

// blamedIn returns the paths of the arguments that a refused call's problem names.
func blamedIn(use chat.Use) map[string]bool {
	paths := map[string]bool{}
	if p, isProblem := problem.Parse(use.Result); isProblem {
		for _, field := range p.Errors {
			paths[field.Pointer] = true
		}
	}
	return paths
}

// changed returns the new values that are no respelling of the old one at their
// path, nor of one whose path is gone, as it is when an argument is renamed.
func changed(now, old values) []*jsontree.Value {
	var others []*jsontree.Value
	renamed := old.notIn(now)
	for path, v := range now {
		isKept := old[path] != nil && respells(v, old[path]) || renamed.has(v)
		if !isKept {
			others = append(others, v)
		}
	}
	return others
}

// spellings holds values by their bare form, so that long lists are compared in linear time.
type spellings map[string]*jsontree.Value

// notIn returns the values whose paths the others lack.
func (all values) notIn(others values) spellings {
	found := spellings{}
	for _, path := range slices.Sorted(maps.Keys(all)) {
		if others[path] == nil {
			found[bare(all[path].Text)] = all[path]
		}
	}
	return found
}

func (s spellings) has(v *jsontree.Value) bool {
	same := s[bare(v.Text)]
	return same != nil && respells(v, same)
}

var (
	// significant matches what a respelling must keep: all of an email address, and else letters, digits,
	// a leading minus, and a point or a comma between digits, without which 1.50 would be 150.
	significant = regexp.MustCompile(`[\w.+-]+@[\w.-]*\w|^-\d|\d[.,]\d|[\pL\pN]`)
	digitGroup  = regexp.MustCompile(`\d+`)
)

func bare(text string) string {
	return strings.ToLower(strings.Join(significant.FindAllString(text, -1), ""))
}

// respells reports whether a value is an old one in another case, punctuation, type or form of a number
// or a date, or is the old one without the words around it, as A7 is for "order A7".
func respells(v, old *jsontree.Value) bool {
	groups, oldGroups := digitGroup.FindAllString(v.Text, -1), digitGroup.FindAllString(old.Text, -1)
	// Digits may be grouped or joined, but 2025-1-12 is not 2025-11-2.
	isRegrouped := len(groups) == len(oldGroups) && !slices.Equal(groups, oldGroups)
	if bare(v.Text) == bare(old.Text) {
		return !isRegrouped
	}
	for place := range ground.NewSource(old.Text).Find(v) {
		if !digitGroup.MatchString(old.Text[:place.Start] + old.Text[place.End:]) { // 10 is not all of "10-20"
			return true
		}
	}
	return false
}
