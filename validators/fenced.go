package validators

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/markup"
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
	blocks := markup.CodeBlocks(reply)
	if len(blocks) == 0 || opensCode(reply[:blocks[0].Start]) {
		return Verdict{}
	}
	unreadable := func(expected, hint string) Verdict {
		return Verdict{Failures: []Failure{{Criterion: Unreadable, Expected: expected, Hint: hint}}}
	}
	if !blocks[len(blocks)-1].Closed {
		return unreadable("a complete code block", "Write it out to the end, and close the fence.")
	}
	blocks = inLanguage(blocks, languages)
	blocks = slices.CompactFunc(blocks, func(a, b markup.CodeBlock) bool { return a.Code == b.Code })
	if len(blocks) != 1 || strings.TrimSpace(blocks[0].Code) == "" {
		expected := "exactly one code block"
		if len(languages) > 0 {
			expected += " of " + strings.Join(languages, " or ")
		}
		return unreadable(expected, "Put the whole answer in it, and send no sample or alternative.")
	}
	return Verdict{Output: blocks[0].Code, Repairs: []Repair{{Kind: "fence", Detail: "took the code out of its fence"}}}
}

// inLanguage returns the blocks that may be the answer. A sole one is, whatever
// it is called: a model may write postgresql for sql, or golang for go.
func inLanguage(blocks []markup.CodeBlock, languages []string) []markup.CodeBlock {
	if len(languages) == 0 || len(blocks) == 1 {
		return blocks
	}
	var named, unnamed []markup.CodeBlock
	for _, b := range blocks {
		if slices.ContainsFunc(languages, func(l string) bool { return strings.EqualFold(l, b.Language) }) {
			named = append(named, b)
		} else if b.Language == "" {
			unnamed = append(unnamed, b)
		}
	}
	if named != nil {
		return named
	}
	return unnamed
}

var (
	inlineCode = regexp.MustCompile("`[^`\n]+`")
	// What opens a string or a comment of many lines, or ends a line of code or starts YAML's block.
	codeMark = regexp.MustCompile(`(?m)"""|'''|/\*|<<|<!--|` + "`" + `|(?:[;{]|: *[|>][-+]?|[=(] *r?#*"\(?)\s*$`)
)

// opensCode reports whether the text before a fence is a program's, and not a sentence's.
func opensCode(before string) bool {
	return codeMark.MatchString(inlineCode.ReplaceAllString(before, ""))
}
