package format

import (
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// A run is the events that follow one, and differ from it only in their piece of a text.
// Nearly all of a stream is such runs. They are compared and not parsed, which is
// several times quicker, and then stand as one event with all their pieces.
type run struct {
	event, piece *value
	// fixed is the event's source, cut where its piece and its counters stand.
	fixed []string
	// pieceAfter is the index of the part of fixed that the piece follows.
	pieceAfter int
	text       strings.Builder
}

var (
	// growing names the members whose pieces every assembler joins, or ignores.
	growing = []string{"content", "reasoning_content", "reasoning", "text", "thinking", "arguments", "partial_json", "delta"}
	// counters names the members of an event that differ each time, and say nothing of the reply.
	counters = []string{"obfuscation", "sequence_number", "created_at"}
)

// onlyPiece returns the piece of text in an event that adds nothing else to the
// reply, and nil for any other event. delta is the path to what an event adds.
func onlyPiece(event *value, delta string) *value {
	var said []*value
	if added := event.At(delta); added != nil {
		added.Contains(func(v *value) bool {
			isLabel := v.Key == "role" || v.Key == "type" || v.Key == "index"
			if isSet(v) && !v.IsContainer() && v.Text != "" && !isLabel {
				said = append(said, v)
			}
			return false
		})
	}
	addsMore := func(v *value) bool { return isArray(v) && len(v.Items) > 1 || v.Key == "logprob" }
	if len(said) != 1 || !isString(said[0]) || !slices.Contains(growing, said[0].Key) || event.Contains(addsMore) {
		return nil
	}
	return said[0]
}

// newRun takes the source of an event that has an onlyPiece.
func newRun(source, delta string) *run {
	source = strings.TrimSpace(source)
	parsed, keyAt := jsontree.WithOffsets(source)
	r := &run{event: parsed.Value, piece: onlyPiece(parsed.Value, delta)}
	if r.piece == nil || len(parsed.Conflicts) > 0 { // a later event could change one of a key's two values
		return nil
	}
	holes := []*value{r.piece}
	for _, key := range counters {
		if counter := r.event.Get(key); counter != nil {
			holes = append(holes, counter)
		}
	}
	slices.SortFunc(holes, func(a, b *value) int { return keyAt[a] - keyAt[b] })
	end := 0
	for _, hole := range holes {
		colon := jsontree.SkipSpace(source, jsontree.Prefix(source, keyAt[hole], jsontree.Document).End)
		start := jsontree.SkipSpace(source, colon+1)
		r.fixed = append(r.fixed, source[end:start])
		end = jsontree.Prefix(source, start, jsontree.Document).End
	}
	r.fixed, r.pieceAfter = append(r.fixed, source[end:]), slices.Index(holes, r.piece)
	return r
}

// extend takes the event at the offset if it belongs to the run, and returns where the next may start. r may be nil.
func (r *run) extend(text string, at int) (end int, ok bool) {
	if r == nil {
		return 0, false
	}
	var piece *value
	for i, fixed := range r.fixed {
		if !strings.HasPrefix(text[at:], fixed) {
			return 0, false
		}
		at += len(fixed)
		if i == len(r.fixed)-1 {
			break
		}
		hole := jsontree.Prefix(text, at, jsontree.Document)
		if hole.Err != nil {
			return 0, false
		}
		if i == r.pieceAfter {
			piece = hole.Value
		}
		at = hole.End
	}
	if !isString(piece) {
		return 0, false
	}
	r.text.WriteString(piece.Text)
	return jsontree.SkipSpace(text, at), true
}

func (r *run) asOneEvent() *value {
	return replaced(r.event, r.piece, jsontree.NewString(r.text.String()))
}
