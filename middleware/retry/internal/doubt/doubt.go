// Package doubt reads an answer beside its source. It says which place gave each
// grounded value, and which fields may be wrong although they passed every check.
//
// The answer is laid out as fields (field.go), each field is given its place
// (place.go), and the rules (rules.go) look at those places and at the names,
// numbers and dates that are left over (mention.go), that follow a field's name
// (label.go) or that stand between a list's items (list.go). None of this asks a model.
// A second reading has its questions (second.go), and its reply is compared (compare.go).
package doubt

import (
	"iter"
	"strings"
	"unicode"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/redact"
	"github.com/redraft-go/redraft/internal/text/quote"
	"github.com/redraft-go/redraft/validators"
)

// The kinds of doubt. Users read them in reports and logs, so they never change.
const (
	Mended      = "mended"
	Removed     = "removed"
	Unsupported = "unsupported"
	Unused      = "unused"
	Example     = "example"
	Shared      = "shared"
	Partial     = "partial"
	Misplaced   = "misplaced"
	Disputed    = "disputed"
	Unconfirmed = "unconfirmed"
)

// An Answer is an output, with what its checks knew of it.
type Answer struct {
	// Value is nil for prose, and Schema is nil if none describes the value.
	Value  *jsontree.Value
	Schema *graph.Node
	// Searches is empty if nothing is grounded.
	Searches []ground.Search
	// Examples yields the start and the end of each example of an answer in a text. It may be nil.
	Examples func(text string) iter.Seq2[int, int]
}

// Review returns the evidence for an answer's grounded values, and the doubts that
// its sources raise. Both are in the order of the fields, for each source.
func (a Answer) Review() (evidence []validators.Evidence, doubts []validators.Doubt) {
	readings := a.readings()
	for i, r := range readings {
		evidence = append(evidence, r.evidence(a.Searches[i].Claims)...)
	}
	return evidence, doubtsOf(readings)
}

func doubtsOf(readings []*reading) []validators.Doubt {
	var doubts []validators.Doubt
	raised := map[validators.Doubt]int{}
	for _, r := range readings {
		for _, d := range r.doubts() {
			// A value lacks support only if no source gives it any.
			raised[d]++
			if d.Kind == Unsupported && raised[d] == len(readings) || d.Kind != Unsupported && raised[d] == 1 {
				doubts = append(doubts, d)
			}
		}
	}
	return doubts
}

// Changes returns a doubt for each of the paths at which a mend changed the value that it kept.
func Changes(kept, mended *jsontree.Value, paths []string) []validators.Doubt {
	var doubts []validators.Doubt
	for _, path := range paths {
		before, after := kept.At(path), mended.At(path)
		switch {
		case isEmpty(before) && isEmpty(after):
		case isEmpty(after):
			doubts = append(doubts, Removal(path))
		case before == nil || !jsontree.Equal(before, after):
			detail := "The model got this wrong at first, and gave this value only when it was asked again."
			doubts = append(doubts, validators.Doubt{Path: path, Kind: Mended, Detail: detail})
		}
	}
	return doubts
}

// Removal is the doubt on a part that was left out because it failed.
func Removal(path string) validators.Doubt {
	return validators.Doubt{Path: path, Kind: Removed, Detail: "The model's first value failed a check and was left out. See whether the text gives one."}
}

// IsChange reports whether a doubt says no more than that its field was mended or removed.
func IsChange(d validators.Doubt) bool { return d.Kind == Mended || d.Kind == Removed }

// Agree reports whether two values have the same at a path, or both nothing.
func Agree(a, b *jsontree.Value, path string) bool {
	first, second := a.At(path), b.At(path)
	if isEmpty(first) || isEmpty(second) {
		return isEmpty(first) && isEmpty(second)
	}
	return jsontree.Equal(first, second)
}

// A reading is an answer laid over one source.
type reading struct {
	source *ground.Source
	value  *jsontree.Value
	fields []*field
	// found has the places of each value that was looked for, in the order of the text.
	found map[scalar][]ground.Place
	// users has the fields whose places touch each block of the source.
	users map[block][]*field
	// anchors has the field that marks each list item's place in the source.
	anchors map[string]*field
	// examples are the parts of the source that only show how to answer, in order.
	examples []ground.Place
	// placed counts the fields that have a place.
	placed int
	// leftOver is set by the first call of firstUnused.
	leftOver []mention
}

func (a Answer) readings() []*reading {
	var readings []*reading
	for _, search := range a.Searches {
		readings = append(readings, a.read(search))
	}
	return readings
}

func (a Answer) read(search ground.Search) *reading {
	r := &reading{
		source: search.Source, value: a.Value, fields: a.fields(),
		found: map[scalar][]ground.Place{}, users: map[block][]*field{}, anchors: map[string]*field{},
	}
	claims := make(map[string]*ground.Claim, len(search.Claims))
	for i, claim := range search.Claims {
		claims[claim.Path] = &search.Claims[i]
	}
	for _, f := range r.fields {
		// A later check may have rewritten the value that an earlier one found.
		claim := claims[f.path]
		if claim != nil && claim.Value != nil && f.value != nil && jsontree.Equal(claim.Value, f.value) {
			f.claim = claim
		}
	}
	for i, text := range r.source.Given() {
		if a.Examples == nil {
			break
		}
		for start, end := range a.Examples(text) {
			// A text that is nothing but JSON, as a tool's result is, is data.
			if len(strings.TrimSpace(text)) > end-start {
				r.examples = append(r.examples, ground.Place{Source: i, Start: start, End: end})
			}
		}
	}
	r.placeAll()
	return r
}

func (r *reading) evidence(claims []ground.Claim) []validators.Evidence {
	all := make([]validators.Evidence, 0, len(claims))
	add := func(path string, at ground.Place) {
		text := strings.Clone(r.text(at)) // A slice would keep the whole source alive in a report.
		all = append(all, validators.Evidence{Path: path, Text: text, Source: at.Source, Start: at.Start, End: at.End})
	}
	for _, claim := range claims {
		if claim.Value == nil {
			add(claim.Path, *claim.Quoted)
		}
	}
	for _, f := range r.fields {
		if f.claim != nil && f.isPlaced {
			add(f.path, r.withMarks(f))
		}
	}
	return all
}

// withMarks returns a field's place with the punctuation at its value's ends, as in
// "(03) 4021" and "Acme Inc.", if the source has it too. A search passes over that.
func (r *reading) withMarks(f *field) ground.Place {
	at, value, text := f.place, f.value.Text, r.source.Given()[f.place.Source]
	opening := value[:len(value)-len(strings.TrimLeftFunc(value, unicode.IsPunct))]
	closing := value[len(strings.TrimRightFunc(value, unicode.IsPunct)):]
	if strings.HasSuffix(text[:at.Start], opening) && !strings.HasPrefix(r.text(f.place), opening) {
		at.Start -= len(opening)
	}
	if strings.HasPrefix(text[at.End:], closing) && !strings.HasSuffix(r.text(f.place), closing) {
		at.End += len(closing)
	}
	return at
}

func (r *reading) text(at ground.Place) string { return r.source.Given()[at.Source][at.Start:at.End] }

// quoted makes untrusted words fit for a sentence that a model or a log may get.
func quoted(words string) string {
	const mostBytes = 80
	return quote.String(quote.Clip(redact.Text(words), mostBytes))
}
