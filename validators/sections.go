package validators

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/markup"
	"github.com/redraft-go/redraft/internal/text/quote"
)

// Sections requires a Markdown heading for each title, with some text under it.
// Level, order, letter case, emphasis, numbering and a final colon do not
// matter, and headings inside a code fence do not count. The criterion is "sections".
func Sections(titles ...string) Validator {
	if len(titles) == 0 || slices.ContainsFunc(titles, func(t string) bool { return plainTitle(t) == "" }) {
		return broken("Sections", errors.New("a title is missing or empty"))
	}
	titles = slices.Clone(titles)
	return Rule("sections", func(output string) error {
		filled := readSections(output)
		var failures []error
		for _, title := range titles {
			heading := strings.TrimSpace(title)
			if !strings.HasPrefix(heading, "#") {
				heading = "## " + heading
			}
			switch hasText, found := filled[plainTitle(title)]; {
			case !found && label(output, title) != "":
				failures = append(failures, &Failure{Expected: "the heading line " + quote.String(heading), Received: quote.Value(label(output, title))})
			case !found:
				failures = append(failures, &Failure{Expected: "a section under the heading line " + quote.String(heading), Received: quote.Nothing})
			case !hasText:
				failures = append(failures, &Failure{Expected: "text under the heading " + quote.String(heading), Received: quote.Nothing})
			}
		}
		return errors.Join(failures...)
	})
}

var (
	hashHeading = regexp.MustCompile(`^ {0,3}(#{1,6})[ \t]+(.*?)(?:[ \t]+#+)?[ \t]*$`)
	underline   = regexp.MustCompile(`^ {0,3}(=+|-+)[ \t]*$`)
	labelStart  = regexp.MustCompile(`^[^:\n]*(?::[*_]*)?`)
	numbering   = regexp.MustCompile(`^\d+(?:\.\d+)*[.)]\s+`)
)

func plainTitle(title string) string {
	title = strings.Trim(strings.TrimLeft(title, "# \t"), "*_`: \t")
	title = strings.Trim(numbering.ReplaceAllString(title, ""), "*_`")
	return strings.ToLower(strings.Join(strings.Fields(title), " "))
}

// label returns what stands in for the title's heading, such as **Title** or
// Title: at the start of a line. A model mends that far more often when it is named.
func label(markdown, title string) string {
	for line := range strings.Lines(markdown) {
		text := strings.TrimSpace(labelStart.FindString(line))
		if text != "" && !strings.HasPrefix(text, "#") && plainTitle(text) == plainTitle(title) {
			return text
		}
	}
	return ""
}

// readSections maps each plain title to whether text stands under it, in its
// own body or a subsection's.
func readSections(markdown string) map[string]bool {
	filled := map[string]bool{}
	var open [7]string // the title at each level
	enter := func(level int, title string) {
		clear(open[level:])
		open[level] = plainTitle(title)
		if !filled[open[level]] {
			filled[open[level]] = false
		}
	}
	lines := strings.Split(strings.ReplaceAll(strings.TrimPrefix(markdown, "\ufeff"), "\r\n", "\n"), "\n")
	var opener markup.Fence // of the code block we are in
	for i := 0; i < len(lines); i++ {
		line, inCode := lines[i], opener.Marks != ""
		fence, isFence := markup.FenceLine(line)
		// A line that is indented further is code already.
		isFence = isFence && strings.HasPrefix("   ", line[:fence.Start])
		heading := hashHeading.FindStringSubmatch(line)
		switch {
		case isFence && !inCode:
			opener = fence
		case isFence && fence.Closes(opener) && fence.Language == "":
			opener = markup.Fence{}
		case strings.TrimSpace(line) == "" || !inCode && underline.MatchString(line):
		case !inCode && heading != nil:
			enter(len(heading[1]), heading[2])
		case !inCode && isUnderlined(lines, i):
			i++
			enter(2-strings.Count(strings.TrimSpace(lines[i])[:1], "="), line)
		default:
			for _, title := range open {
				filled[title] = true
			}
		}
	}
	return filled
}

// isUnderlined reports whether line i is a heading of the underlined kind. Text
// right below a heading and above a rule is taken as that heading's body.
func isUnderlined(lines []string, i int) bool {
	startsParagraph := i == 0 || strings.TrimSpace(lines[i-1]) == ""
	return startsParagraph && i+1 < len(lines) && underline.MatchString(lines[i+1])
}
