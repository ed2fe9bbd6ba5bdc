package doubt

import (
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/text/quote"
	"github.com/redraft-go/redraft/validators"
)

// rules are tried on each field in this order, up to the first that gives a sentence.
var rules = []struct {
	kind string
	try  func(*reading, *field) string
}{
	{Unused, (*reading).couldBeFilled},
	{Unsupported, (*reading).lacksSupport},
	{Example, (*reading).copiesExample},
	{Shared, (*reading).sharesWords},
	{Misplaced, (*reading).standsElsewhere},
	{Partial, (*reading).isCutShort},
}

func (r *reading) doubts() []validators.Doubt {
	type habit struct {
		*column
		kind string
	}
	var doubts []validators.Doubt
	habits, counts := map[string]habit{}, map[habit]int{}
	for _, f := range r.fields {
		for _, rule := range rules {
			if detail := rule.try(r, f); detail != "" {
				doubts = append(doubts, validators.Doubt{Path: f.path, Kind: rule.kind, Detail: detail})
				habits[f.path] = habit{f.column, rule.kind}
				counts[habits[f.path]]++
				break
			}
		}
	}
	// What holds for most items of a list is the way of the document, such as a category
	// that the model is to work out for each line. It points to no item.
	return slices.DeleteFunc(doubts, func(d validators.Doubt) bool {
		const leastItems = 3
		h := habits[d.Path]
		return h.size >= leastItems && 2*counts[h] > h.size
	})
}

// couldBeFilled doubts an empty field for which the source has something that no field uses.
func (r *reading) couldBeFilled(f *field) string {
	if f.value != nil {
		return ""
	}
	at, ok := r.filler(f)
	if !ok {
		return ""
	}
	return "It is empty, but the text has " + quoted(r.text(at)) + ", which may belong here."
}

func (r *reading) filler(f *field) (ground.Place, bool) {
	anchor := r.anchors[f.item]
	isFree := func(at ground.Place) bool { return !r.isUsed(at) && (anchor == nil || r.onOneLine(at, anchor.place)) }
	var words []*jsontree.Value
	switch {
	case f.isFlag():
		words = f.subject()
	case f.choices() != nil:
		words = f.choices()
	case f.item == "":
		if m, ok := r.afterLabel(f); ok {
			return m.Place, true
		}
	}
	for _, word := range words {
		places := r.find(word)
		if anchor != nil {
			places = around(places, anchor.place)
		}
		for _, at := range places {
			// Any document has a 1 or a 2 somewhere.
			isCounted := func(m mention) bool { return m.Place == at && m.sort == aNumber }
			if isFree(at) && (word.Text == "" || !isDigit(word.Text[0]) || slices.ContainsFunc(r.spare(), isCounted)) {
				return at, true
			}
		}
	}
	for _, m := range r.spare() {
		if words == nil && m.sort&f.takes() != 0 && isFree(m.Place) && r.continued(m) == nil {
			return m.Place, true
		}
	}
	return ground.Place{}, false
}

// subject returns the words by which a text would speak of a flag: "pet" or "pets" for pets_allowed.
func (f *field) subject() []*jsontree.Value {
	const leastBytes = len("has") + 1
	words := []*jsontree.Value{}
	for _, word := range f.label {
		if len(word) >= leastBytes || len(f.label) == 1 {
			stem := strings.TrimSuffix(word, "s")
			words = append(words, jsontree.NewString(stem), jsontree.NewString(stem+"s"))
		}
	}
	return words
}

// currencies has what a text writes for the commonest codes of ISO 4217.
var currencies = map[string][]string{
	"USD": {"$", "dollar"}, "CAD": {"$", "dollar"}, "AUD": {"$", "dollar"}, "EUR": {"€", "euro"},
	"GBP": {"£", "pound"}, "JPY": {"¥", "yen", "円"}, "CNY": {"¥", "yuan", "元"}, "INR": {"₹", "rupee"},
}

// lacksSupport doubts a flag or an enum's value of which the source says nothing.
func (r *reading) lacksSupport(f *field) string {
	isFound := func(v *jsontree.Value) bool { return len(r.find(v)) > 0 }
	switch {
	case f.value == nil || f.isPlaced || f.isDefault():
		return ""
	case f.isFlag():
		// A flag that must be given is false when the text is silent.
		if isNo(f.value) && !f.isOptional || len(f.subject()) == 0 || slices.ContainsFunc(f.subject(), isFound) {
			return ""
		}
		return "The text does not speak of this, so " + f.value.Brief() + " may be a guess."
	case f.choices() == nil:
		return ""
	}
	for _, spelling := range append([]string{strings.Join(wordsOf(f.value.Text), " ")}, currencies[f.value.Text]...) {
		stem := strings.TrimSuffix(spelling, "s")
		if isFound(jsontree.NewString(stem)) || isFound(jsontree.NewString(stem+"s")) {
			return ""
		}
	}
	return "The text does not say " + f.value.Brief() + ", so it may be a guess."
}

// isDefault reports whether the value is what the schema wants where the text gives none.
func (f *field) isDefault() bool {
	return slices.ContainsFunc(f.schema.Notes, func(note *jsontree.Value) bool { return note.Key == "default" && jsontree.Equal(note, f.value) })
}

// isCopied reports whether a field's place is where its value came from. A value that
// is not grounded may be worked out, as a total is, and equal another by rights.
func (f *field) isCopied() bool {
	return f.isPlaced && !f.isQuotation() && (f.claim != nil || f.choices() != nil)
}

// copiesExample doubts a grounded value that the source has only inside an example.
func (r *reading) copiesExample(f *field) string {
	if f.claim == nil || !f.isPlaced || !r.inExample(f.place) {
		return ""
	}
	return "The text has " + quoted(r.text(f.place)) + " only inside an example of an answer."
}

// sharesWords doubts a field whose words the source has only where another field needs them.
func (r *reading) sharesWords(f *field) string {
	if !f.isCopied() {
		return ""
	}
	other := r.user(f.place, f)
	// One currency or date may be printed once for all the items of a list.
	if other == nil || !other.isCopied() || other.column == f.column && f.item != f.path {
		return ""
	}
	return "It rests on " + quoted(r.text(f.place)) + ", and so does " + quote.Line(other.path) + ". One of them may be wrong."
}

// standsElsewhere doubts a value that stands on another item's line, or that lacks its
// label while something else has it.
func (r *reading) standsElsewhere(f *field) string {
	if f.claim == nil || !f.isCopied() {
		return ""
	}
	if anchor := r.anchors[f.item]; anchor != nil {
		if other := r.itemOnLine(f.place); other != nil && other.list == f.list && !r.onOneLine(f.place, anchor.place) {
			return "The text has it on the line of " + quoted(r.text(other.place)) + ", not of " + quoted(r.text(anchor.place)) + "."
		}
		return ""
	}
	if r.labelled(f, f.place) > 0 {
		return ""
	}
	m, ok := r.afterLabel(f)
	if !ok || r.user(m.Place, nil) == f || slices.ContainsFunc(r.find(f.value), func(at ground.Place) bool { return r.labelled(f, at) > 0 }) {
		return ""
	}
	return "After this field's name the text has " + quoted(r.text(m.Place)) + ", not " + quoted(r.text(f.place)) + "."
}

// itemOnLine returns the anchor of a list item that stands on a place's line, or nil.
func (r *reading) itemOnLine(at ground.Place) *field {
	for i := (at.Start - lineBytes) / blockBytes; i <= (at.End+lineBytes)/blockBytes; i++ {
		for _, f := range r.users[block{at.Source, i}] {
			if r.anchors[f.item] == f && r.onOneLine(at, f.place) {
				return f
			}
		}
	}
	return nil
}

// isCutShort doubts a text that goes on in the source, as "Portland" does in "Portland, OR".
func (r *reading) isCutShort(f *field) string {
	if f.claim == nil || f.item != "" || !f.isCopied() {
		return ""
	}
	for _, m := range r.spare() {
		if r.continued(m) == f {
			whole := ground.Place{Source: m.Source, Start: min(m.Start, f.place.Start), End: max(m.End, f.place.End)}
			return "It may be only a part of " + quoted(r.text(whole)) + "."
		}
	}
	return ""
}

// continued returns the field whose grounded text a mention goes on from or leads into, or nil.
func (r *reading) continued(m mention) *field {
	const mostGap = len(" of ")
	reach := ground.Place{Source: m.Source, Start: max(m.Start-mostGap-1, 0), End: m.End + mostGap + 1}
	for _, side := range []ground.Place{{Source: m.Source, Start: reach.Start, End: m.Start}, {Source: m.Source, Start: m.End, End: reach.End}} {
		f := r.user(side, nil)
		if f == nil || f.claim == nil || f.value.Kind != jsontree.String || f.takes()&m.sort == 0 {
			continue
		}
		gap := r.source.Given()[m.Source][min(f.place.End, m.End):max(f.place.Start, m.Start)]
		if gap == " " || gap == " of " && m.sort != aName || gap == ", " && f.place.Start < m.Start {
			return f
		}
	}
	return nil
}
