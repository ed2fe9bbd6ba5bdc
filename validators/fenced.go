package validators

import (
	"context"
	"regexp"
	"slices"
	"strings"
)

// Fenced takes the code or text out of a reply's Markdown fence, so that the
// validators after it check only that, and it is what the caller gets. A reply
// with no fence passes as it is, and so does code that holds one in a comment or
// a string.
//
// Of several fences it takes the one that names one of the languages, such as
// "sql", or else the one that names none. If that leaves two that differ, or
// none, or the fence is empty or never closed, the output is Unreadable.
func Fenced(languages ...string) Validator {
	languages = slices.Clone(languages)
	return onAnswer(func(_ context.Context, output string) (Verdict, error) {
		return unfence(output, languages), nil
	})
}

// unfence is the verdict of Fenced.
func unfence(reply string, languages []string) Verdict {
	blocks := codeBlocks(reply)
	if len(blocks) == 0 || opensCode(reply[:blocks[0].start]) {
		return Verdict{}
	}
	unreadable := func(expected, hint string) Verdict {
		return Verdict{Failures: []Failure{{Criterion: Unreadable, Expected: expected, Hint: hint}}}
	}
	if !blocks[len(blocks)-1].closed {
		return unreadable("a complete code block", "Write it out to the end, and close the fence.")
	}
	blocks = inLanguage(blocks, languages)
	blocks = slices.CompactFunc(blocks, func(a, b codeBlock) bool { return a.code == b.code })
	if len(blocks) != 1 || strings.TrimSpace(blocks[0].code) == "" {
		expected := "exactly one code block"
		if len(languages) > 0 {
			expected += " of " + strings.Join(languages, " or ")
		}
		return unreadable(expected, "Put the whole answer in it, and send no sample or alternative.")
	}
	return Verdict{Output: blocks[0].code, Repairs: []Repair{{Kind: "fence", Detail: "took the code out of its fence"}}}
}

// inLanguage returns the blocks that may be the answer. A sole one is, whatever
// it is called: a model may write postgresql for sql, or golang for go.
func inLanguage(blocks []codeBlock, languages []string) []codeBlock {
	if len(languages) == 0 || len(blocks) == 1 {
		return blocks
	}
	var named, unnamed []codeBlock
	for _, b := range blocks {
		if slices.ContainsFunc(languages, func(l string) bool { return strings.EqualFold(l, b.language) }) {
			named = append(named, b)
		} else if b.language == "" {
			unnamed = append(unnamed, b)
		}
	}
	if named != nil {
		return named
	}
	return unnamed
}

// A codeBlock is a fence and what it holds.
type codeBlock struct {
	start, end     int // the offsets of the whole
	language, code string
	closed         bool
}

var (
	fenceMarks = regexp.MustCompile("^([ \t]*)(`{3,}|~{3,})[ \t]*([^`\\s]*)[^`]*$")
	// A whole reply on one line, as in ```sql SELECT 1```.
	oneLineFence = regexp.MustCompile("^\\s*```(?:([a-z]+) )?([^`\n]+)```\\s*$")
)

// codeBlocks lists a text's fences. One that is indented, as in a list, has its
// indentation taken off the code.
func codeBlocks(text string) []codeBlock {
	if m := oneLineFence.FindStringSubmatch(text); m != nil && (m[1] == "" || slices.Contains(oneLineLanguages, m[1])) {
		return []codeBlock{{end: len(text), language: m[1], code: m[2], closed: true}}
	}
	var (
		blocks        []codeBlock
		code          strings.Builder
		indent, marks string // of the open fence
		depth, at     int
	)
	for line := range strings.Lines(text) {
		var m []string
		if strings.Contains(line, "```") || strings.Contains(line, "~~~") {
			m = fenceMarks.FindStringSubmatch(strings.TrimPrefix(line, "\ufeff"))
		}
		isOwnKind := m != nil && depth > 0 && strings.HasPrefix(m[2], marks) && len(m[1]) < len(indent)+4
		switch {
		case m != nil && depth == 0:
			indent, marks, depth = m[1], m[2], 1
			blocks = append(blocks, codeBlock{start: at, end: len(text), language: m[3]})
			code.Reset()
		case isOwnKind && m[3] == "" && depth == 1:
			last := &blocks[len(blocks)-1]
			last.end, last.code, last.closed = at+len(line), code.String(), true
			depth = 0
		case depth > 0:
			// Models put ```sh inside ```markdown without making the outer fence longer.
			if isOwnKind && m[3] != "" {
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

// oneLineLanguages are the words that, first in a one-line fence, are not the code's own.
var oneLineLanguages = []string{"sql", "json", "yaml", "bash", "sh", "shell", "python", "js", "javascript", "regex", "text"}

var (
	inlineCode = regexp.MustCompile("`[^`\n]+`")
	// What opens a string or a comment of many lines, or ends a line of code or starts YAML's block.
	codeMark = regexp.MustCompile(`(?m)"""|'''|/\*|<<|<!--|` + "`" + `|(?:[;{]|: *[|>][-+]?|[=(] *r?#*"\(?)\s*$`)
)

// opensCode reports whether the text before a fence is a program's, and not a sentence's.
func opensCode(before string) bool {
	return codeMark.MatchString(inlineCode.ReplaceAllString(before, ""))
}
