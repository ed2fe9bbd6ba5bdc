package redact

import (
	"html"
	"regexp"
	"strings"
	"unicode"
)

var (
	ansiEscape = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`)
	// tag matches a comment, a declaration or a tag, whose name it captures.
	tag = regexp.MustCompile(`<(?:!\[CDATA\[|[!?][^<>]*>|/?([A-Za-z][\w:-]*)(?:[\s/][^<>]*)?>)`)
	// unseen matches what a browser does not show, also where the text ends inside it.
	unseen = regexp.MustCompile(`<(?is:!--.*?(?:-->|$)|[a-z][^<>]*=["'][^<>]*$|[a-z]+\b[^<>]*/>|` +
		`(?:script\b.*?(?:</script|$)|style\b.*?(?:</style|$)|svg\b.*?(?:</svg|$)|template\b.*?(?:</template|$)|noscript\b.*?(?:</noscript|$))>?)`)
	pageEnd = regexp.MustCompile(`</(?i:html)>`)

	inlineTags = set(`a b i u em strong code span small tt kbd mark font abbr sub sup`)
	// pageTags stand only at the top of a page.
	pageTags  = set(`head body title h1 center`)
	blockTags = set(`html meta link script style noscript template svg h2 h3 h4 h5 h6 p div pre br hr img ul ol li dl dt dd
		table thead tbody tfoot caption tr td th main section article header footer nav aside address blockquote form
		fieldset legend label button input select option textarea details summary figure iframe`)
)

// Plain drops the markup of an HTML document, stack frames, terminal colours and
// control characters other than tabs and newlines. Any other angle brackets
// stay: in a parser's error they are the diagnosis.
func Plain(s string) string {
	if strings.Contains(s, "\x1b[") {
		s = ansiEscape.ReplaceAllString(s, "")
	}
	s = visible(s)
	// Decoding entities can bring another document to light.
	for range maxEscapeDepth {
		page, found := findDocument(s)
		if !found {
			break
		}
		text, _ := untag(unseen.ReplaceAllString(page.of(s), "\n"))
		text = tidy(stripFrames(visible(html.UnescapeString(text))))
		s = strings.TrimRight(s[:page.start], " \t\n") + "\n" + text + "\n" + strings.TrimLeft(s[page.end:], " \t\n")
	}
	return strings.TrimSpace(stripFrames(s))
}

func visible(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
			return r
		case r == '\u2028' || r == '\u2029':
			return '\n'
		case unicode.IsControl(r), r == '\ufeff', r == '\u200b', r > 0x600 && unicode.Is(unicode.Bidi_Control, r):
			return -1
		}
		return r
	}, s)
}

// tidy folds the white space that tags leave behind.
func tidy(s string) string {
	var lines []string
	for line := range strings.Lines(s) {
		if words := strings.Fields(line); len(words) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return strings.Join(lines, "\n")
}

// A markup is a tag, a comment or a declaration. Only a tag has a name, in lower case.
type markup struct {
	span
	name    string
	closing bool
}

func findMarkup(s string) []markup {
	var found []markup
	for _, match := range tag.FindAllStringSubmatchIndex(s, -1) {
		m := markup{span: span{match[0], match[1]}, closing: s[match[0]+1] == '/'}
		if match[2] >= 0 {
			m.name = strings.ToLower(s[match[2]:match[3]])
		}
		found = append(found, m)
	}
	return found
}

func closedNames(tags []markup) map[string]bool {
	closed := map[string]bool{}
	for _, m := range tags {
		if m.closing {
			closed[m.name] = true
		}
	}
	return closed
}

func isHTML(name string) bool { return inlineTags[name] || blockTags[name] || pageTags[name] }

// findDocument finds the HTML document in s, which may follow a caller's own
// words, as in "status 502: <html>…". It ends with </html>, or else with s.
func findDocument(s string) (page span, found bool) {
	tags := findMarkup(s)
	first := documentStart(s, tags)
	if first < 0 {
		return span{}, false
	}
	page = span{tags[first].start, len(s)}
	if ends := pageEnd.FindAllStringIndex(s[page.start:], -1); ends != nil {
		page.end = page.start + ends[len(ends)-1][1]
	}
	if strings.HasPrefix(strings.TrimSpace(s[page.end:]), "<") { // a comment or a script that a proxy added
		page.end = len(s)
	}
	return page, true
}

// documentStart returns the index of a document's first tag, or else -1. A tag
// that a sentence only names, as in "expected <html> but got </p>", starts none.
func documentStart(s string, tags []markup) int {
	const fewestTags = 4 // of a page that was cut off
	if len(tags) == 0 {
		return -1
	}
	closed, last := closedNames(tags), tags[len(tags)-1]
	inSentence := func(m markup) bool { return at(s, m.end) == ' ' && isLower(at(s, m.end+1)) }
	endsLikePage := !inSentence(last) && (last.closing || len(tags) >= fewestTags)
	// run is the first of the tags that have no text between them, and lead is where the text before it ends.
	run, lead := 0, skipBack(s, tags[0].start, isSpace)
	for i, m := range tags {
		before := skipBack(s, m.start, isSpace)
		if i > 0 && before > tags[i-1].end {
			run, lead = i, before
		}
		if m.closing || inSentence(m) || oneOf(at(s, m.end), "\"'`,.;:)") {
			continue
		}
		isRoot := m.name == "html" || strings.HasPrefix(strings.ToLower(m.of(s)), "<!doctype html")
		hasRoot := isRoot && (len(closed) > 0 || len(tags)-i >= fewestTags)
		// Without a root, it must be all of the text, or all that follows a colon.
		inPlace := lead == 0 && isHTML(m.name) || at(s, lead-1) == ':' && pageTags[m.name]
		inXML := tags[run].name != "" && !isHTML(tags[run].name)
		if hasRoot || inPlace && !inXML && closed[m.name] && endsLikePage {
			return run
		}
	}
	return -1
}

// untag removes the tags of s. A lone name that HTML lacks, such as <nil>, is no tag.
func untag(s string) (string, shifts) {
	tags := findMarkup(s)
	closed := closedNames(tags)
	var b strings.Builder
	var moved shifts
	done := 0
	for _, m := range tags {
		lone := m.end-m.start == len(m.name)+len("<>")
		if lone && !isHTML(m.name) && !closed[m.name] {
			continue
		}
		b.WriteString(s[done:m.start])
		moved = append(moved, shift{decoded: b.Len(), original: m.start})
		if !inlineTags[m.name] {
			b.WriteByte('\n')
		}
		done = m.end
		moved = append(moved, shift{decoded: b.Len(), original: done})
	}
	return b.String() + s[done:], moved
}
