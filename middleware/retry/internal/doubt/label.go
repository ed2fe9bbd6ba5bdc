package doubt

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/jsontree"
)

// labelBytes is how far before a value its label may start.
const labelBytes = 40

// lead returns the words that lead up to a place, back to the last clause, line or number that is no rate.
func (r *reading) lead(at ground.Place) []string {
	before := r.source.Given()[at.Source][max(at.Start-labelBytes, 0):at.Start]
	before = strings.TrimRightFunc(before, func(r rune) bool { return r != '%' && !isInWord(r) })
	if strings.HasSuffix(before, "%") { // "VAT (20%): 88.00"
		before = strings.TrimRightFunc(before, func(r rune) bool { return !unicode.IsLetter(r) && r != '\n' })
	}
	return wordsOf(before[strings.LastIndexAny(before, "\n.,;0123456789")+1:])
}

// labelled counts the words of a field's name that lead up to a place.
func (r *reading) labelled(f *field, at ground.Place) int {
	lead, n := r.lead(at), 0
	for _, word := range f.label {
		n += count(slices.ContainsFunc(lead, func(other string) bool { return sameStem(word, other) }))
	}
	return n
}

// sameStem takes "pet" for "pets" and "moderate" for "moderately", but not "to" for "top".
func sameStem(a, b string) bool {
	const leastStem, mostEnding = 3, 4
	if len(a) > len(b) {
		a, b = b, a
	}
	ending, starts := strings.CutPrefix(b, a)
	return starts && (ending == "" || len(a) >= leastStem && ending == "s" || len(a) > leastStem && len(ending) <= mostEnding)
}

// hasLabels reports whether the source is more than a line of chat, in which a field's name is as often just a word.
func (r *reading) hasLabels() bool {
	isLaidOut := func(text string) bool { return strings.Contains(text, "\n") || strings.Contains(text, ": ") }
	return r.isDocument() || slices.ContainsFunc(r.source.Given(), isLaidOut)
}

// isLabelled reports whether so many words of a field's name lead up to a place. In a line of chat one is enough.
func (r *reading) isLabelled(f *field, at ground.Place, words int) bool {
	n := r.labelled(f, at)
	return n >= words || n > 0 && !r.hasLabels()
}

// afterLabel returns what could fill a field, stands right after the field's name
// on the same line, and is not another field's by as much of that field's own name.
func (r *reading) afterLabel(f *field) (ground.Place, bool) {
	const mostLabels = 20
	labels := r.find(jsontree.NewString(strings.Join(f.label, " ")))
	for _, label := range labels[:min(len(labels), mostLabels)] {
		at, ok := r.following(f, label)
		if !ok {
			continue
		}
		// In "Due date: 3 May", the date is due_date's and not date's. In "Invoice date: 3 May", it is not due_date's.
		user := r.user(at, nil)
		if user == nil || user == f || !r.isLabelled(user, user.place, min(len(f.label), len(user.label))) {
			return at, true
		}
	}
	return ground.Place{}, false
}

var (
	// joint is what may stand between a label and its value: signs, tags, and a word such as the "of" in "a fee of $75".
	joint = regexp.MustCompile(`^(?: (?:of|is|was)\b)?(?:</?[a-z][^<>\n]*>|&nbsp;|[^\pL\pN\pM\n,])*`)
	// rate is a percentage that has its amount after it, as in "Tax 8.25% $1.14".
	rate = regexp.MustCompile(`^([\d.,]+ ?%[^\pL\pN\n,]*)\d`)
)

// following returns the words right after a label, if they are of a sort that the field takes.
func (r *reading) following(f *field, label ground.Place) (ground.Place, bool) {
	text := r.source.Given()[label.Source]
	rest := ground.Place{Source: label.Source, Start: label.End, End: min(label.End+lineBytes, len(text))}
	between := joint.FindString(r.text(rest))
	if strings.ContainsFunc(between, isInWord) && !r.hasLabels() {
		return label, false
	}
	rest.Start += len(between)
	if parts := rate.FindStringSubmatch(r.text(rest)); parts != nil && !f.isRate() {
		rest.Start += len(parts[1])
	}
	word := ground.Place{Source: rest.Source, Start: rest.Start, End: wordEnd(text[:rest.End], rest.Start)}
	if word.End == word.Start || !r.onOneLine(label, word) {
		return word, false
	}
	// A mention is never one capital alone at the start of a sentence, but after a label that is a name.
	next := mention{Place: word}
	if letterOf(r.text(word), false) == 'N' && r.hasLabels() {
		next.sort = aName
	}
	for m := range r.mentions(rest, nil) {
		if m.Start == word.Start {
			next = m
		}
		break
	}
	// Only a colon, or a digit as in "Order A-17", tells a name from the rest of a label such as "Customer Copy".
	hasColon := strings.HasPrefix(strings.TrimLeft(between, ` "*`), ":")
	isLabel := isCapitalised(r.text(label)) && !hasColon && !strings.ContainsFunc(r.text(word), unicode.IsDigit)
	if next.sort == aName && isLabel || strings.Contains(between, ". ") {
		return word, false
	}
	// An order's number is often a string.
	isCode := next.sort == aNumber && f.takes() == aName && f.value == nil && hasColon
	return next.Place, isCode || next.sort&f.takes() != 0
}

// isRateOf reports whether a place is the percentage that stands right before an amount.
func (r *reading) isRateOf(at, amount ground.Place) bool {
	if !r.onOneLine(at, amount) || at.Start >= amount.Start {
		return false
	}
	return rate.MatchString(r.source.Given()[at.Source][at.Start:amount.End])
}

// isRate reports whether the field's name or description asks for a percentage.
func (f *field) isRate() bool {
	says := func(word string) bool { return word == "rate" || word == "pct" || strings.HasPrefix(word, "percent") }
	return slices.ContainsFunc(f.label, says) || slices.ContainsFunc(wordsOf(f.schema.Description), says) || strings.Contains(f.schema.Description, "%")
}

func isCapitalised(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return unicode.IsUpper(first)
}
