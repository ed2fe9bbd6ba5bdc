package validators

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/markup"
)

var (
	// A straight mark right after a letter or digit, as in 6", opens nothing.
	quoted = regexp.MustCompile(`(?:^|[^\p{Lu}\p{Ll}\pN"])"([^"”]+)["”]|“([^“”]+)”|“([^“”"]+)"|„([^“”]+)[“”]|` +
		`«([^»]+)»|»([^«»\s][^«»\n]*)«|‹([^›]+)›|›([^‹›\s][^‹›\n]*)‹|‚([^‘’]+)[‘’]|「([^」]+)」|『([^』]+)』`)
	// The markers of a block quote's line, which may be an item of a list.
	quoteMarkers = regexp.MustCompile(`^[ \t]*(?:(?:[-*+]|\d+[.)])[ \t]+)*(?:>[ \t]*)+`)
	// Words that start with an apostrophe.
	elision = regexp.MustCompile(`^(?i:\d\d(?:s|\b[^'’\w ])|\d\d and\b|(?:tis|twas|em|til|cause|n|bout)\b)`)
)

// proseQuotes lists the passages that a text quotes.
func proseQuotes(output string) []string {
	passages, rest := blockQuotes(output)
	var between strings.Builder // the text outside the marks that have been read
	copied := 0
	for _, m := range quoted.FindAllStringSubmatchIndex(rest, -1) {
		for group := 2; group < len(m); group += 2 {
			if m[group] >= 0 {
				passages = append(passages, rest[m[group]:m[group+1]])
				// What is inside needs no second check, but single marks may enclose it.
				between.WriteString(rest[copied:m[group]])
				between.WriteString(strings.Map(hideSingleMark, rest[m[group]:m[group+1]]))
				copied = m[group+1]
			}
		}
	}
	between.WriteString(rest[copied:])
	for line := range strings.Lines(withoutCode(between.String())) {
		passages = append(passages, singleQuotes(line)...)
	}

	var quotes []string
	for _, passage := range passages {
		// Writers put their own sentence's punctuation inside the marks.
		passage = strings.TrimRight(strings.TrimSpace(passage), ".,;")
		if passage != "" {
			quotes = append(quotes, strings.ReplaceAll(passage, string(hiddenMark), "'"))
		}
	}
	return quotes
}

// hiddenMark, from Unicode's private use area, stands for a single mark that opens and closes nothing.
const hiddenMark = '\ue027'

func hideSingleMark(r rune) rune {
	if isSingleMark(r) {
		return hiddenMark
	}
	return r
}

func isSingleMark(r rune) bool { return r == '\'' || r == '‘' || r == '’' }

// blockQuotes returns a text's block quotes, and the rest of it. A quote inside
// another is a passage of its own.
func blockQuotes(text string) (passages []string, rest string) {
	var passage, others strings.Builder
	depth := 0
	for line := range strings.Lines(text + "\n\n") {
		markers := quoteMarkers.FindString(line)
		lineDepth := strings.Count(markers, ">")
		isNewItem := strings.Trim(markers, "> \t") != ""
		if depth > 0 && (lineDepth != depth || isNewItem) {
			passages = append(passages, unwrapped(strings.TrimSpace(passage.String())))
			passage.Reset()
			others.WriteString("\n")
		}
		depth = lineDepth
		if depth > 0 {
			passage.WriteString(line[len(markers):])
		} else {
			others.WriteString(line)
		}
	}
	return passages, others.String()
}

// withoutCode drops fences and inline code, where single marks make strings and not quotes.
func withoutCode(text string) string {
	var prose strings.Builder
	copied := 0
	for _, block := range markup.CodeBlocks(text) {
		prose.WriteString(text[copied:block.Start])
		copied = block.End
	}
	return inlineCode.ReplaceAllString(prose.String()+text[copied:], "")
}

// singleQuotes lists what a line has between single marks, and tells those from
// the apostrophes of it's, the '90s and the students' books.
func singleQuotes(line string) []string {
	var passages []string
	start, end := -1, -1 // end is a mark that may close the passage, or end a plural
	flush := func() {
		if end >= 0 {
			passages = append(passages, line[start:end])
		}
		start, end = -1, -1
	}
	for at, r := range line {
		if !isSingleMark(r) {
			continue
		}
		next := at + utf8.RuneLen(r)
		before, _ := utf8.DecodeLastRuneInString(" " + line[max(0, at-utf8.UTFMax):at])
		after, _ := utf8.DecodeRuneInString(line[next:min(len(line), next+utf8.UTFMax)] + " ")
		mayOpen := r != '’' && !unicode.IsSpace(after) && !elision.MatchString(line[next:min(len(line), next+10)])
		followsGap := unicode.IsSpace(before) || strings.ContainsRune("([—–*_", before) && ground.InWord(after)
		switch {
		case mayOpen && (followsGap || r == '‘'):
			flush()
			start = next
		case start >= 0 && !unicode.IsSpace(before) && !ground.InWord(after):
			if end < 0 || before != 's' {
				end = at
			}
			if before != 's' {
				flush()
			}
		}
	}
	flush()
	return passages
}
