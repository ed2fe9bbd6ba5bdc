package doubt

import (
	"regexp"
	"slices"

	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/jsontree"
)

// isCutShort doubts a text that goes on in the source, as "Portland" does in "Portland, OR".
func (r *reading) isCutShort(f *field) string {
	if f.claim == nil || f.item != "" || !f.isCopied() {
		return ""
	}
	whole := r.wholeOf(f)
	if whole == f.place {
		return ""
	}
	return "It may be only a part of " + quoted(r.text(whole)) + "."
}

// wholeOf returns a field's place, with the words by which its value goes on.
func (r *reading) wholeOf(f *field) ground.Place {
	whole := f.place
	// In a document one name often stands beside another, as a town does after
	// a person. So there it must go on without a comma, and wherever it stands.
	if r.isDocument() {
		places := r.find(f.value)
		if !slices.ContainsFunc(places[:min(len(places), mostWeighed)], func(at ground.Place) bool { return r.restOfName(at) == 0 }) {
			whole.End += r.restOfName(f.place)
		}
		return whole
	}
	for _, m := range r.spare() {
		if r.continued(m) == f {
			return ground.Place{Source: m.Source, Start: min(m.Start, whole.Start), End: max(m.End, whole.End)}
		}
	}
	return whole
}

var (
	endsInName = regexp.MustCompile(`(?:^|\s)\p{Lu}\pL*\p{Ll}$`)
	// moreOfName must end as a name does, and not as the label in "Ann Lee Date: 3 May" or "Ann Lee Room 5".
	moreOfName = regexp.MustCompile(`^((?: \p{Lu}\p{Ll}+){1,2})(?:$|[\r\n\t,;)"<]|  | [(\p{Ll}]|\.(?:$|\s))`)
)

// restOfName returns the length of the unused words by which the name at a place goes on, or 0.
func (r *reading) restOfName(at ground.Place) int {
	text := r.source.Given()[at.Source]
	more := moreOfName.FindStringSubmatch(text[at.End:min(at.End+lineBytes, len(text))])
	if more == nil || !endsInName.MatchString(r.text(at)) || r.isUsed(ground.Place{Source: at.Source, Start: at.End, End: at.End + len(more[1])}) {
		return 0
	}
	return len(more[1])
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
