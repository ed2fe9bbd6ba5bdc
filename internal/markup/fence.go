package markup

import (
	"regexp"
	"slices"
	"strings"
)

// A Fence is the run of three or more backticks or tildes that opens or closes a code block.
type Fence struct {
	Marks string
	// Language is the word after the marks. It may be empty.
	Language string
	// Start and End are the offsets of the marks with the language.
	Start, End int
}

// Closes reports whether f may end the block that opener began. Marks that are
// fewer, or of the other kind, are a part of the block.
func (f Fence) Closes(opener Fence) bool {
	return opener.Marks != "" && strings.HasPrefix(f.Marks, opener.Marks)
}

// A word straight before the closing marks is content, not a language.
var language = regexp.MustCompile(`^[ \t]?([A-Za-z][\w+#-]{0,20})[\s{\["]`)

// FenceAt returns the fence that starts at the offset, if one does. It need not
// have a line to itself, since models write ```json{"a": 1}``` too.
func FenceAt(text string, at int) (Fence, bool) {
	rest := text[at:]
	if !strings.HasPrefix(rest, "```") && !strings.HasPrefix(rest, "~~~") {
		return Fence{}, false
	}
	after := strings.TrimLeft(rest, rest[:1])
	f := Fence{Marks: rest[:len(rest)-len(after)], Start: at, End: len(text) - len(after)}
	if m := language.FindStringSubmatch(after[:min(len(after), longest)]); m != nil {
		f.Language = m[1]
		f.End += len(m[0]) - 1
	}
	return f, true
}

// Fences lists the fences of a text, wherever in a line they stand.
func Fences(text string) []Fence {
	var fences []Fence
	for at := 0; at < len(text); at++ {
		if f, ok := FenceAt(text, at); ok {
			fences = append(fences, f)
			at = f.End - 1
		}
	}
	return fences
}

// WithoutFences drops the fences of a text, and keeps what they enclose.
func WithoutFences(text string) string {
	var kept strings.Builder
	copied := 0
	for _, f := range Fences(text) {
		kept.WriteString(text[copied:f.Start])
		copied = f.End
	}
	return kept.String() + text[copied:]
}

// FenceLine reads a line that is a fence as Markdown has it: with nothing before it
// but indentation, and no backtick after it. Any first word is then the language.
func FenceLine(line string) (Fence, bool) {
	f, ok := FenceAt(line, len(line)-len(strings.TrimLeft(line, " \t")))
	if !ok {
		return Fence{}, false
	}
	info := line[f.Start+len(f.Marks):]
	if words := strings.Fields(info); len(words) > 0 {
		f.Language = words[0]
	}
	f.End = len(line)
	return f, !strings.Contains(info, "`")
}

// A CodeBlock is what stands between two fences.
type CodeBlock struct {
	// Start and End are the offsets of the whole, with its fences.
	Start, End int
	// Code is empty unless the block is Closed.
	Language, Code string
	Closed         bool
}

var (
	// A whole reply on one line, as in ```sql SELECT 1```.
	oneLineBlock = regexp.MustCompile("^\\s*```(?:([a-z]+) )?([^`\n]+)```\\s*$")
	// These are the words that, first in such a block, are not the code's own.
	oneLineLanguages = []string{"", "sql", "json", "yaml", "bash", "sh", "shell", "python", "js", "javascript", "regex", "text"}
)

// CodeBlocks lists a text's blocks. One that is indented, as in a list, has its
// indentation taken off the code.
func CodeBlocks(text string) []CodeBlock {
	if m := oneLineBlock.FindStringSubmatch(text); m != nil && slices.Contains(oneLineLanguages, m[1]) {
		return []CodeBlock{{End: len(text), Language: m[1], Code: m[2], Closed: true}}
	}
	var (
		blocks    []CodeBlock
		code      strings.Builder
		opener    Fence
		indent    string // of the opener
		depth, at int
	)
	for line := range strings.Lines(text) {
		bare := strings.TrimPrefix(line, "\ufeff")
		f, isFence := FenceLine(bare)
		isOwnKind := isFence && f.Closes(opener) && f.Start < len(indent)+4
		switch {
		case isFence && depth == 0:
			opener, indent, depth = f, bare[:f.Start], 1
			blocks = append(blocks, CodeBlock{Start: at, End: len(text), Language: f.Language})
			code.Reset()
		case isOwnKind && f.Language == "" && depth == 1:
			last := &blocks[len(blocks)-1]
			last.End, last.Code, last.Closed = at+len(line), code.String(), true
			depth = 0
		case depth > 0:
			// Models put ```sh inside ```markdown without making the outer fence longer.
			if isOwnKind && f.Language != "" {
				depth++
			} else if isOwnKind {
				depth--
			}
			code.WriteString(strings.TrimPrefix(line, indent))
		}
		at += len(line)
	}
	return blocks
}
