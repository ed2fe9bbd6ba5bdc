package doubt

import (
	"slices"
	"strings"
	"unicode"

	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/validators"
)

// Compare returns a doubt for each field on which a second reading's reply differs, and the paths
// on which it agrees. A reply that is nil, or that answers none of the questions, confirms nothing.
func (q *Questions) Compare(reply *jsontree.Value) (doubts []validators.Doubt, agreed map[string]bool) {
	said := q.answers(reply)
	if said == nil {
		return q.unconfirmed(), nil
	}
	agreed = map[string]bool{}
	orders := q.orders(said)
	for _, one := range q.all {
		if one.isComposed {
			continue
		}
		first := one.fields[0]
		differing, others := one.differences(said[one], orders[first.list])
		for _, f := range one.fields {
			agreed[f.path] = true
		}
		// What the second reading made up is no reason to doubt that a field is empty.
		others = slices.DeleteFunc(others, func(v *jsontree.Value) bool { return q.isMadeUp(first, v) })
		for _, f := range differing {
			agreed[f.path] = f.value == nil && len(others) == 0
			switch {
			case len(others) > 0:
				doubts, others = append(doubts, disputed(f.path, "gave "+shown(others[0])+" here")), others[1:]
			case f.value != nil:
				doubts = append(doubts, disputed(f.path, "did not find this in the text"))
			}
		}
		if len(others) > 0 && first.item != "" {
			doubts = append(doubts, disputed(listOf(first.item), "also gave "+shown(others[0])+", so an item may be missing"))
		}
	}
	return doubts, agreed
}

func (q *Questions) unconfirmed() []validators.Doubt {
	var doubts []validators.Doubt
	for _, one := range q.all {
		for _, f := range one.fields {
			doubts = append(doubts, validators.Doubt{Path: f.path, Kind: Unconfirmed, Detail: "The second reading gave no answer, so nothing confirms this."})
		}
	}
	return doubts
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

// answers lists the scalars that a reply gives for each question, or is nil if it speaks of none.
// Models answer under the keys that were asked, in the output's own shape, and by paths of any style.
func (q *Questions) answers(reply *jsontree.Value) map[*question][]*jsontree.Value {
	if reply == nil {
		return nil
	}
	exact, loose := map[string]*question{}, map[string][]*question{}
	for _, one := range q.all {
		exact[one.fields[0].pattern] = one
	}
	for pattern, one := range exact {
		if exact[pattern+"/*"] == nil { // A list that is empty in one item has the name of another's items.
			loose[looseName(pattern)] = append(loose[looseName(pattern)], one)
		}
	}
	said := map[*question][]*jsontree.Value{}
	// A scalar answers the innermost question that it stands under.
	var walk func(v *jsontree.Value, pattern string, under *question)
	walk = func(v *jsontree.Value, pattern string, under *question) {
		if exact[pattern] != nil {
			under = exact[pattern]
		} else if alike := loose[looseName(pattern)]; len(alike) == 1 {
			under = alike[0]
		}
		if under != nil {
			scalars := said[under]
			if !v.IsContainer() && !isEmpty(v) && !strings.EqualFold(v.Text, "null") {
				scalars = append(scalars, v)
			}
			said[under] = scalars // A null is an answer too.
		}
		for _, inner := range v.Items {
			switch {
			case v.Kind == jsontree.Array:
				walk(inner, pattern+"/*", under)
			case pattern == "" && exact["/"+inner.Key] != nil:
				walk(inner, "/"+inner.Key, under)
			default:
				walk(inner, pattern+jsontree.Segment(inner.Key), under)
			}
		}
	}
	walk(reply, "", nil)
	switch {
	case len(said) > 0 || reply.Kind == jsontree.Object && len(reply.Items) == 0:
		return said
	case len(reply.Items) == 1: // {"answers": {...}}
		return q.answers(reply.Items[0])
	}
	return nil
}

// looseName is the same for /lines/*/unit_price, lines[0].unitPrice and "Lines: unit price".
func looseName(path string) string {
	steps := strings.FieldsFunc(jsontree.UnescapeKey(path), func(r rune) bool { return strings.ContainsRune("/.[]", r) })
	steps = slices.DeleteFunc(steps, func(step string) bool { return strings.Trim(step, "0123456789") == "" })
	return strings.Join(wordsOf(strings.Join(steps, " ")), " ")
}

// orders says, for each list, where the reply has each of its items. It goes by a column
// of distinct texts on which both readings agree, so a list that has none is left out.
func (q *Questions) orders(said map[*question][]*jsontree.Value) map[string][]int {
	orders := map[string][]int{}
	for _, one := range q.all {
		list, texts := one.fields[0].list, map[string]bool{}
		for _, f := range one.fields {
			if f.value != nil && f.value.Kind == jsontree.String {
				texts[strings.ToLower(f.value.Text)] = true
			}
		}
		if list == "" || orders[list] != nil || len(texts) != len(one.fields) || len(texts) != len(said[one]) {
			continue
		}
		if order := one.match(said[one]); !slices.Contains(order, unmatched) {
			orders[list] = order
		}
	}
	return orders
}

// differences returns the fields that no answer confirms, and the answers that confirm
// no field. order, which may be nil, has the place of each list item among the answers.
func (q *question) differences(said []*jsontree.Value, order []int) (differing []*field, others []*jsontree.Value) {
	// Where each item has its answer, two values that have changed places are both wrong.
	if len(said) == len(order) && len(q.fields) == len(order) {
		for i, f := range q.fields {
			if !f.isMeantBy(said[order[i]]) {
				differing, others = append(differing, f), append(others, said[order[i]])
			}
		}
		return differing, others
	}
	others = slices.Clone(said)
	for i, at := range q.match(said) {
		if at == unmatched {
			differing = append(differing, q.fields[i])
		} else {
			others[at] = nil
		}
	}
	return differing, slices.DeleteFunc(others, func(v *jsontree.Value) bool { return v == nil })
}

const unmatched = -1

// match returns, for each field, the index of an answer that means its value, or unmatched. An answer serves one field.
func (q *question) match(said []*jsontree.Value) []int {
	const mostAside = 8 // Another spelling is looked for only this near, or two long lists would take too long.
	byText, isTaken := map[string][]int{}, make([]bool, len(said))
	for at, v := range said {
		text := strings.ToLower(v.Text)
		byText[text] = append(byText[text], at)
	}
	matches := slices.Repeat([]int{unmatched}, len(q.fields))
	for i, f := range q.fields {
		if f.value == nil {
			continue
		}
		if text := strings.ToLower(f.value.Text); len(byText[text]) > 0 {
			matches[i], byText[text] = byText[text][0], byText[text][1:]
			isTaken[matches[i]] = true
		}
	}
	next := 0 // This is where the field's answer stands if both lists are in one order.
	for i, f := range q.fields {
		for at := max(next-mostAside, 0); matches[i] == unmatched && at < min(next+mostAside, len(said)); at++ {
			if !isTaken[at] && f.isMeantBy(said[at]) {
				matches[i], isTaken[at] = at, true
			}
		}
		if matches[i] != unmatched {
			next = matches[i]
		}
		next += count(f.value != nil)
	}
	return matches
}

// isMeantBy reports whether an answer is the field's value, however either spells it.
func (f *field) isMeantBy(answer *jsontree.Value) bool {
	switch {
	case f.value == nil:
		return false
	case isYes(f.value) || isNo(f.value):
		return isYes(answer) && isYes(f.value) || isNo(answer) && isNo(f.value)
	case strings.EqualFold(answer.Text, f.value.Text):
		return true
	case f.schema.HasChoice(answer): // "premium economy" is not "economy"
		return jsontree.Equal(answer, f.value)
	}
	// The value must be all of the answer but for a word in lower case or a sign, such as "the" or "$".
	addsToIt := func(r rune) bool { return unicode.IsDigit(r) || unicode.IsLetter(r) && !unicode.IsLower(r) }
	for at := range ground.NewSource(answer.Text).Find(f.value) {
		if f.value.Kind == jsontree.Number || !strings.ContainsFunc(answer.Text[:at.Start]+answer.Text[at.End:], addsToIt) {
			return true
		}
	}
	return false
}

// isMadeUp reports whether no source has a value that would have to be copied. A flag or an enum's
// value need not be, but where the first reading gave none, a second that the text lacks is a guess.
func (q *Questions) isMadeUp(f *field, v *jsontree.Value) bool {
	gives := func(search ground.Search) bool { return search.Source.Gives(v) }
	isChosen := f.isFlag() || f.choices() != nil
	return len(q.searches) > 0 && (!isChosen || f.value == nil) && !slices.ContainsFunc(q.searches, gives)
}
