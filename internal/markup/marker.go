// Package markup reads what models write around an answer: code fences, and the markers
// of reasoning, of a tool call written as text, of an answer's box and of a turn's end.
package markup

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A Kind is what a marker stands for.
type Kind uint8

// The kinds.
const (
	// Reasoning and Call enclose text that is not the answer.
	Reasoning Kind = iota + 1
	Call
	// Box encloses the answer.
	Box
	// Final starts the answer, and ends whatever came before it.
	Final
	// Frame starts or ends a turn, and says nothing of the text.
	Frame
	// Quote stands for a string's quotation mark.
	Quote
)

// A Marker is a control token, a fixed run of them, or a tag.
type Marker struct {
	Kind Kind
	// Closes means that it ends what a marker of its kind began.
	Closes bool
	// Start and End are its offsets in the text.
	Start, End int
	// Ordinary means that documents use it too, as they do <result> and </s>.
	Ordinary bool
	// IsTag means that it is written as in XML, and so a prompt may have asked for it.
	IsTag bool

	name string    // a tag's, in lower case
	end  *spelling // what closes a marker that is no tag, or nil
}

// A spelling is one side of a family, compiled.
type spelling struct {
	*family
	prefix  string
	pattern *regexp.Regexp
	closes  bool
	closer  *spelling
}

type index struct {
	tags    map[string]*family
	byStart [256][]*spelling // by bucket
}

var known = sync.OnceValue(func() *index {
	x := &index{tags: map[string]*family{}}
	for i := range table {
		f := &table[i]
		for _, name := range f.tags {
			x.tags[name] = f
		}
		if f.open == "" {
			continue
		}
		opener := compile(f, f.open)
		x.add(opener)
		if f.end == "" {
			continue
		}
		opener.closer = compile(f, f.end)
		opener.closer.closes = true
		if !f.sharedEnd {
			x.add(opener.closer)
		}
	}
	return x
})

func (x *index) add(s *spelling) {
	x.byStart[bucket(s.prefix)] = append(x.byStart[bucket(s.prefix)], s)
}

// bucket hashes a text's first two bytes, so that most offsets have no spelling to try.
func bucket(text string) byte { return text[0]*31 + text[1] }

func compile(f *family, pattern string) *spelling {
	prefix, _ := regexp.MustCompile(pattern).LiteralPrefix()
	return &spelling{family: f, prefix: prefix, pattern: regexp.MustCompile(`^(?:` + pattern + `)`)}
}

// longest bounds a marker, so that looking for one takes constant time.
const longest = 200

// length returns the size of the marker that rest starts with, or 0. A group
// named "text" must follow the marker, and is no part of it.
func (s *spelling) length(rest string) int {
	if !strings.HasPrefix(rest, s.prefix) {
		return 0
	}
	m := s.pattern.FindStringSubmatchIndex(rest[:min(len(rest), longest)])
	if m == nil {
		return 0
	}
	if group := s.pattern.SubexpIndex("text"); group > 0 {
		return m[2*group]
	}
	return m[1]
}

// At returns the marker that starts at the offset, if one does.
func At(text string, at int) (Marker, bool) {
	x := known()
	if strings.HasPrefix(text[at:], "<") {
		if m, ok := x.tag(text, at); ok {
			return m, true
		}
	}
	return x.token(text, at)
}

// token reads a marker that is no tag.
func (x *index) token(text string, at int) (Marker, bool) {
	rest := text[at:]
	if len(rest) < len("</s>") {
		return Marker{}, false
	}
	for _, s := range x.byStart[bucket(rest)] {
		size := s.length(rest)
		if size == 0 || s.leading && !s.leads(text, at) {
			continue
		}
		return Marker{Kind: s.kind, Closes: s.closes, Start: at, End: at + size, Ordinary: s.ordinary, end: s.closer}, true
	}
	return Marker{}, false
}

// leads reports whether plain words at the offset are a marker. Any model may
// write "Here is my thought process:", so the words that end it must come too.
func (s *spelling) leads(text string, at int) bool {
	if at > longest || strings.TrimSpace(text[:at]) != "" {
		return false
	}
	if s.closer == nil {
		return true
	}
	_, closed := Marker{End: at + len(s.prefix), end: s.closer}.BlockEnd(text)
	return closed
}

// tag reads an XML-like tag, and knows it by any part of its name.
func (x *index) tag(text string, at int) (Marker, bool) {
	inside, closed := strings.CutSuffix(throughAny(text[at+1:min(len(text), at+longest)], "<>\n"), ">")
	if !closed {
		return Marker{}, false
	}
	m := Marker{Start: at, End: at + len(inside) + len("<>"), IsTag: true}
	inside, m.Closes = strings.CutPrefix(inside, "/")
	name, _, _ := strings.Cut(inside, " ")
	m.name = strings.ToLower(name)
	vendor, local, _ := strings.Cut(m.name, ":")
	for _, part := range []string{vendor, local} {
		if f := x.tags[part]; f != nil {
			m.Kind, m.Ordinary = f.kind, f.ordinary
			return m, true
		}
	}
	return Marker{}, false
}

// throughAny returns the text up to and with the first of the bytes, or "".
func throughAny(text, bytes string) string { return text[:strings.IndexAny(text, bytes)+1] }

// EndsReasoning reports whether all that came before the marker may be
// reasoning. A chat template often opens the block in the prompt, so that only
// its end is seen.
func (m Marker) EndsReasoning() bool { return m.Kind == Final || m.Kind == Reasoning && m.Closes }

// OpensAside reports whether the marker starts reasoning or a call.
func (m Marker) OpensAside() bool {
	return !m.Closes && slices.Contains([]Kind{Reasoning, Call}, m.Kind)
}

// BlockEnd returns the offset after the reasoning or call that m opens, and
// false if the text ends inside it.
func (m Marker) BlockEnd(text string) (end int, closed bool) {
	depth := 1
	// A chat template may have opened the block too, so a marker that comes twice at once counts once.
	content := len(text) - len(strings.TrimLeft(text[m.End:], " \t\r\n"))
	for at := m.End; at < len(text); at++ {
		if m.end != nil {
			if size := m.end.length(text[at:]); size > 0 {
				return at + size, true
			}
		}
		inner, ok := At(text, at)
		switch {
		case !ok:
		case inner.Kind == Final && !inner.IsMention(text):
			return at, true
		case !m.IsTag || inner.name != m.name:
		case inner.Closes:
			depth--
			if depth == 0 {
				return inner.End, true
			}
		case at > content && text[at-1] == '\n':
			depth++ // A tag in the middle of a line is only a mention.
		}
	}
	return len(text), false
}

// IsMention reports whether a sentence or a program speaks of the marker, as in
// "it ends with </think>, then" and split("</think>").
func (m Marker) IsMention(text string) bool {
	if m.Start == 0 || m.End == len(text) {
		return false
	}
	before, after := text[m.Start-1], text[m.End]
	isQuoted := before == after && strings.IndexByte("`'\"", before) >= 0
	isWord := (before == ' ' || before == '(') && strings.IndexByte(" ,.;:)", after) >= 0
	// In "so it is 4. </think> Four." the marker stands between two sentences.
	followsSentence := m.Start > 1 && strings.IndexByte(".!?\n", text[m.Start-2]) >= 0
	return isQuoted || isWord && !followsSentence
}

// Leaked returns a control token that has got into a JSON string, as in
// "Lund<|im_end|>", or "". One that the string only speaks of does not count,
// nor do tags, which any text may hold.
func Leaked(content string) string {
	for at := 0; ; {
		i := strings.IndexAny(content[at:], "<[")
		if i < 0 {
			return ""
		}
		at += i
		m, ok := known().token(content, at)
		if !ok {
			at++
			continue
		}
		endsSentence := m.End == len(content) && strings.HasSuffix(content[:at], " ") && m.Kind != Quote
		if !m.Ordinary && !endsSentence && !m.IsMention(content) {
			return content[at:m.End]
		}
		at = m.End
	}
}
