package ground

import (
	"math"
	"slices"
	"sort"
	"strings"
)

// These control bytes let a text be decoded without moving any of it, so that an
// offset in the decoded text is an offset in the caller's.
const (
	wall        = "\x1e" // No match spans it.
	literalWall = "\x1d" // It is a wall outside JSON's strings, where 1.234 has one reading.
	padding     = "\x1f" // It fills the room that is left after a decoded escape.
	erased      = "\x1c" // It fills the room of what a reader does not see, such as a tag.
)

// withoutControls keeps a text from bringing those bytes along.
var withoutControls = strings.NewReplacer(wall, "\x1a", literalWall, "\x1a", padding, "\x1a", erased, "\x1a")

// fill writes one of them count times.
func fill(out *strings.Builder, control string, count int) {
	for range count {
		out.WriteString(control)
	}
}

// decodeAll puts each text through functions that keep its length.
func decodeAll(texts []string, decoders ...func(string) string) []string {
	decoded := slices.Clone(texts)
	for i := range decoded {
		for _, decode := range decoders {
			decoded[i] = decode(decoded[i])
		}
	}
	return decoded
}

// A speller gives the plain spelling of the first size bytes of text[at:].
type speller func(text string, at int) (spelling string, size int)

// A plain is some texts without the differences that do not matter to a search,
// joined by walls. Only its first 2 GiB are kept.
type plain struct {
	text  string
	marks marks // They say where the tokens are.

	// A map of every offset would outweigh the text. So an offset is traced by
	// spelling the decoded text again from the milestone before it.
	decoded    []string
	spell      speller
	milestones []milestone
}

// A milestone says that an offset in the plain text came from an offset in a given one.
type milestone struct {
	at, source, from uint32
	uneven           bool // Some byte has moved between this one and the next.
}

const bytesPerMilestone = 256

func newPlain(decoded []string, spell speller) *plain {
	p := &plain{decoded: decoded, spell: spell}
	length, unseen := 0, 0
	for _, text := range decoded {
		length += len(text) + len(wall)
		unseen += strings.Count(text, erased)
	}
	p.milestones = make([]milestone, 0, len(decoded)+length/bytesPerMilestone)

	var out strings.Builder
	out.Grow(length - unseen)
	for source, text := range p.decoded {
		if source > 0 {
			out.WriteString(wall)
		}
		for at, due := 0, 0; at < len(text) && out.Len() < math.MaxInt32; {
			if at >= due {
				p.milestones = append(p.milestones, milestone{at: uint32(out.Len()), source: uint32(source), from: uint32(at)})
				due = at + bytesPerMilestone
			}
			spelling, size := p.step(text, at)
			// A longer character may have had its parts put in another order.
			if len(spelling) != size || size > 2 && spelling != text[at:at+size] {
				p.milestones[len(p.milestones)-1].uneven = true
			}
			out.WriteString(spelling)
			at += size
		}
	}
	p.text = out.String()
	p.marks = make(marks, (len(p.text)+1)/2)
	return p
}

func (p *plain) step(text string, at int) (spelling string, size int) {
	if text[at] == erased[0] {
		return "", len(text) - at - len(strings.TrimLeft(text[at:], erased))
	}
	return p.spell(text, at)
}

// place gives the place of p.text[start:end], which holds no wall.
func (p *plain) place(start, end int) Place {
	place := p.origin(start)
	place.End = p.origin(end - 1).End
	return place
}

// origin gives the place of what one byte of p.text was made from.
func (p *plain) origin(offset int) Place {
	after := sort.Search(len(p.milestones), func(i int) bool { return int(p.milestones[i].at) > offset })
	m := p.milestones[after-1]
	at, from := int(m.at), int(m.from)
	if !m.uneven {
		return Place{Source: int(m.source), Start: from + offset - at, End: from + offset - at + 1}
	}
	for {
		spelling, size := p.step(p.decoded[m.source], from)
		at += len(spelling)
		if at > offset {
			return Place{Source: int(m.source), Start: from, End: from + size}
		}
		from += size
	}
}

func withoutPadding(text string) string { return strings.ReplaceAll(text, padding, "") }
