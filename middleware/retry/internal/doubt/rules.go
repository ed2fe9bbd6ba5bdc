package doubt

import (
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/graph"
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
	doubts = slices.DeleteFunc(doubts, func(d validators.Doubt) bool {
		const leastItems = 3
		h := habits[d.Path]
		return h.size >= leastItems && 2*counts[h] > h.size
	})
	return append(doubts, r.missedItems()...)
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
	isFree := func(at ground.Place) bool { return !r.isUsed(at) && r.isOnItsLine(f, at) }
	var words []*jsontree.Value
	switch {
	case f.isFlag():
		words = f.subject()
	case f.choices() != nil:
		words = f.choices()
	case f.item == "":
		if at, ok := r.afterLabel(f); ok {
			return at, strings.Trim(r.text(at), "0.,") != "" // "Discount 0.00" says that there is none.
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
	if words != nil || r.isDocument() {
		return ground.Place{}, false
	}
	for _, m := range r.spare() {
		if m.sort&f.takes() != 0 && isFree(m.Place) && r.continued(m) == nil {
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
	"GBP": {"£", "pound"}, "JPY": {"¥", "yen", "円"}, "CNY": {"¥", "yuan", "元"}, "INR": {"₹", "rupee", "Rs"},
	"NZD": {"$", "dollar"}, "SGD": {"$", "dollar"}, "HKD": {"$", "dollar"}, "MXN": {"$", "peso"}, "BRL": {"R$"},
	"KRW": {"₩", "won"}, "RUB": {"₽", "руб"}, "TRY": {"₺", "TL"}, "PLN": {"zł"}, "MYR": {"RM"}, "IDR": {"Rp"},
	"SEK": {"kr"}, "NOK": {"kr"}, "DKK": {"kr"},
}

// lacksSupport doubts a flag or an enum's value of which the source says nothing.
func (r *reading) lacksSupport(f *field) string {
	switch {
	case f.value == nil || f.isPlaced || f.isDefault():
		return ""
	case f.isFlag():
		// A flag that must be given is false when the text is silent.
		if isNo(f.value) && !f.isOptional || len(f.subject()) == 0 || slices.ContainsFunc(f.subject(), r.has) {
			return ""
		}
		return "The text does not speak of this, so " + f.value.Brief() + " may be a guess."
	case f.choices() == nil || r.says(f.value):
		return ""
	}
	// A label that must be given, such as a document's category, is mostly worked out. Its
	// doubt would fall on every document, so it needs a text that says another of the choices.
	mustBeGiven := !f.isOptional && f.schema.Allows&graph.Null == 0
	if mustBeGiven && r.isDocument() && !slices.ContainsFunc(f.choices(), r.says) {
		return ""
	}
	return "The text does not say " + f.value.Brief() + ", so it may be a guess."
}

func (r *reading) has(v *jsontree.Value) bool { return len(r.find(v)) > 0 }

// says reports whether the source has one of an enum's values, in the singular or the plural, or as a currency's sign.
func (r *reading) says(choice *jsontree.Value) bool {
	return slices.ContainsFunc(append([]string{strings.Join(wordsOf(choice.Text), " ")}, currencies[choice.Text]...), func(spelling string) bool {
		stem := strings.TrimSuffix(spelling, "s")
		return r.has(jsontree.NewString(stem)) || r.has(jsontree.NewString(stem+"s"))
	})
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
	if other == nil || !other.isCopied() || r.mayShare(f, other) {
		return ""
	}
	return "It rests on " + quoted(r.text(f.place)) + ", and so does " + quote.Line(other.path) + ". One of them may be wrong."
}

// mayShare reports whether two fields of a list rest on the same words by rights.
func (r *reading) mayShare(f, other *field) bool {
	if f.item == "" || f.item == f.path {
		return false
	}
	item := r.value.At(f.item)
	// One currency or date may be printed once for all the items, but a whole item is not given twice.
	if other.column == f.column {
		return !jsontree.Equal(item, r.value.At(other.item))
	}
	// Where the quantity is one, a single figure is both the price and the amount.
	isOne := func(v *jsontree.Value) bool { return v.Kind == jsontree.Number && v.Text == "1" }
	return other.item == f.item && f.value.Kind == jsontree.Number && !isOne(f.value) && slices.ContainsFunc(item.Items, isOne)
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
	at, ok := r.afterLabel(f)
	if !ok || r.user(at, nil) == f {
		return ""
	}
	// A name may label several things, as in "Total items 3" and "Total due 12.00". But a rate is not its amount.
	hasLabel := func(place ground.Place) bool {
		return place.Source == at.Source && place.Start == at.Start || r.isLabelled(f, place, len(f.label)) && !r.isRateOf(place, at)
	}
	if places := r.find(f.value); slices.ContainsFunc(places[:min(len(places), mostWeighed)], hasLabel) {
		return ""
	}
	return "After this field's name the text has " + quoted(r.text(at)) + ", not " + quoted(r.text(f.place)) + "."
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
