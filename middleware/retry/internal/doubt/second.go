package doubt

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/text/quote"
	"github.com/redraft-go/redraft/validators"
)

// A question asks a second time for one column: a field, or the same field of every list item.
type question struct {
	key    string
	fields []*field
}

// Questions are those of an answer's second reading. They show none of its values.
type Questions struct {
	all []*question
	// searches is empty if nothing is grounded.
	searches []ground.Search
}

// Questions leaves out a constant, and a text that the model composed, since no two
// readings word a summary alike. It returns nil if nothing is left to ask.
func (a Answer) Questions() *Questions {
	const mostWordsCopied = 6
	grounded := map[string]bool{}
	for _, search := range a.Searches {
		for _, claim := range search.Claims {
			grounded[claim.Path] = true
		}
	}
	q := &Questions{searches: a.Searches}
	byColumn := map[*column]*question{}
	for _, f := range a.fields() {
		choices, _ := f.schema.Choices()
		isComposed := f.value != nil && !grounded[f.path] && choices == nil && len(strings.Fields(f.value.Text)) > mostWordsCopied
		if isComposed || len(choices) == 1 {
			continue
		}
		if byColumn[f.column] == nil {
			byColumn[f.column] = &question{key: cmp.Or(strings.TrimPrefix(f.pattern, "/"), "answer")}
			q.all = append(q.all, byColumn[f.column])
		}
		byColumn[f.column].fields = append(byColumn[f.column].fields, f)
	}
	if q.all == nil {
		return nil
	}
	// The order of the answer's keys would show which of them it has.
	slices.SortFunc(q.all, func(a, b *question) int { return cmp.Compare(a.key, b.key) })
	return q
}

// Text words the questions. Its bytes are tuned against the evaluation.
func (q *Questions) Text() string {
	lines := []string{"Answer each question from the text alone, in its own words. Answer null where the text does not say."}
	for _, one := range q.all {
		lines = append(lines, quote.String(one.key)+": "+one.text())
	}
	return strings.Join(append(lines, "Reply with only a JSON object that has an answer under each of these keys."), "\n")
}

func (q *question) text() string {
	f := q.fields[0]
	subject := quote.Line(cmp.Or(f.schema.Description, strings.Join(f.label, " "), "the answer"))
	text := "What does the text give for: " + strings.TrimSuffix(subject, ".") + "?"
	switch {
	case f.choices() != nil:
		text += " One of " + jsontree.NewArray(f.choices()...).JSON() + "."
	case f.isFlag():
		text += " True or false."
	}
	if f.list != "" {
		text += " List it for every item, in order."
	}
	return text
}

// Shape returns the schema of the reply.
func (q *Questions) Shape() *graph.Node {
	var properties []graph.Property
	var keys []string
	for _, one := range q.all {
		node := graph.OrNull(one.fields[0].schema)
		if one.fields[0].list != "" {
			node = &graph.Node{Types: graph.Array, Allows: graph.Array, Items: node}
		}
		properties, keys = append(properties, graph.Property{Name: one.key, Schema: node}), append(keys, one.key)
	}
	return graph.ObjectOf(properties, keys)
}

// Compare returns a doubt for each field on which the reply differs, and the paths on which
// it agrees. A nil reply is one that could not be had or read, and confirms nothing.
func (q *Questions) Compare(reply *jsontree.Value) (doubts []validators.Doubt, agreed map[string]bool) {
	agreed = map[string]bool{}
	for _, one := range q.all {
		if reply == nil {
			for _, f := range one.fields {
				doubts = append(doubts, validators.Doubt{Path: f.path, Kind: Unconfirmed, Detail: "The second reading gave no answer, so nothing confirms this."})
			}
			continue
		}
		said := one.answers(reply)
		var differing []*field
		for _, f := range one.fields {
			at := slices.IndexFunc(said, func(v *jsontree.Value) bool { return f.value != nil && means(v, f.value) })
			if at < 0 {
				differing = append(differing, f)
				continue
			}
			agreed[f.path], said = true, slices.Delete(said, at, at+1)
		}
		// What the second reading made up is no reason to doubt that a field is empty.
		others := slices.DeleteFunc(slices.Clone(said), func(v *jsontree.Value) bool { return q.isMadeUp(one.fields[0], v) })
		for _, f := range differing {
			switch {
			case len(others) > 0:
				doubts, others = append(doubts, disputed(f.path, "gave "+shown(others[0])+" here")), others[1:]
			case f.value != nil:
				doubts = append(doubts, disputed(f.path, "did not find this in the text"))
			default:
				agreed[f.path] = true
			}
		}
		if first := one.fields[0]; len(others) > 0 && first.item != "" {
			list := first.item[:strings.LastIndexByte(first.item, '/')]
			doubts = append(doubts, disputed(list, "also gave "+shown(others[0])+", so an item may be missing"))
		}
	}
	return doubts, agreed
}

func disputed(path, what string) validators.Doubt {
	return validators.Doubt{Path: path, Kind: Disputed, Detail: "A second reading " + what + "."}
}

func shown(v *jsontree.Value) string {
	if v.Kind == jsontree.String {
		return quoted(v.Text)
	}
	return v.Brief()
}

// answers lists the scalars that a reply gives for the question, under its key or in the output's own shape.
func (q *question) answers(reply *jsontree.Value) []*jsontree.Value {
	var scalars []*jsontree.Value
	add := func(v *jsontree.Value) bool {
		if !v.IsContainer() && !isEmpty(v) && v.Text != "null" {
			scalars = append(scalars, v)
		}
		return false // so that Contains visits all
	}
	if keyed := reply.Get(q.key); keyed != nil {
		keyed.Contains(add)
		return scalars
	}
	for _, match := range reply.Select(q.fields[0].pattern) {
		if match.Missing == "" {
			match.Value.Contains(add)
		}
	}
	return scalars
}

// means reports whether an answer is a value, however either spells it.
func means(answer, value *jsontree.Value) bool {
	switch {
	case isYes(value) || isNo(value):
		return isYes(answer) && isYes(value) || isNo(answer) && isNo(value)
	case strings.EqualFold(answer.Text, value.Text):
		return true
	}
	// The value must be all of the answer but for a word or a sign, such as "the" or "$".
	for at := range ground.NewSource(answer.Text).Find(value) {
		rest := answer.Text[:at.Start] + " " + answer.Text[at.End:]
		if value.Kind == jsontree.Number || !strings.ContainsFunc(rest, func(r rune) bool { return unicode.IsUpper(r) || unicode.IsDigit(r) }) {
			return true
		}
	}
	return false
}

// isMadeUp reports whether no source has a value that would have to be copied.
func (q *Questions) isMadeUp(f *field, v *jsontree.Value) bool {
	gives := func(search ground.Search) bool { return search.Source.Gives(v) }
	return len(q.searches) > 0 && !f.isFlag() && f.choices() == nil && !slices.ContainsFunc(q.searches, gives)
}
