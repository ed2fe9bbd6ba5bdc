package doubt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/text/quote"
)

// A question asks a second time for one column: a field, or the same field of every list item.
type question struct {
	key    string
	fields []*field
	// isComposed means that the model wrote the text itself. No two readings word a summary alike.
	isComposed bool
}

// Questions are those of an answer's second reading. They show none of its values.
type Questions struct {
	all []*question
	// searches is empty if nothing is grounded.
	searches []ground.Search
}

// Questions leaves out a constant. It returns nil if nothing is left to ask.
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
		if len(choices) == 1 {
			continue
		}
		if byColumn[f.column] == nil {
			byColumn[f.column] = &question{key: cmp.Or(strings.TrimPrefix(f.pattern, "/"), "answer")}
			q.all = append(q.all, byColumn[f.column])
		}
		one := byColumn[f.column]
		one.fields = append(one.fields, f)
		if f.value != nil && !grounded[f.path] && len(choices) == 0 && len(strings.Fields(f.value.Text)) > mostWordsCopied {
			one.isComposed = true
		}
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
	lines := []string{"Answer each question from the text alone, with a short value in the text's exact words. Answer null where the text does not say."}
	for _, one := range q.all {
		lines = append(lines, quote.String(one.key)+": "+one.text())
	}
	return strings.Join(append(lines, "Reply with only a JSON object that has an answer under each of these keys."), "\n")
}

func (q *question) text() string {
	f := q.fields[0]
	subject := quote.Line(cmp.Or(f.schema.Description, strings.Join(wordsOf(f.pattern), " "), "the answer"))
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
