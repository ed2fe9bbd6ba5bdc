package redact

import (
	"html"
	"regexp"
	"strings"
	"unicode"
)

// maxTag is the longest tag that is recognised.
const maxTag = 4096

var (
	ansiEscape = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`)
	// loneTags are markup even where nothing closes them.
	loneTags   = set(`html br hr meta img div p li td tr h1 h2 h3 center pre span`)
	hiddenTags = set(`script style svg template noscript`)
	inlineTags = set(`a b i u em strong code span small tt kbd mark font abbr sub sup`)
)

// Plain drops markup, stack frames, terminal colours and control characters
// other than tabs and newlines. Angle brackets that are no markup, as in <nil>
// or List<String>, stay.
func Plain(s string) string {
	if strings.Contains(s, "\x1b[") {
		s = ansiEscape.ReplaceAllString(s, "")
	}
	s = visible(s)
	// Decoding entities can bring more markup to light.
	for range maxEscapeDepth {
		stripped, found := stripTags(s)
		if !found {
			break
		}
		s = tidy(stripFrames(visible(html.UnescapeString(stripped))))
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

func stripTags(s string) (text string, found bool) {
	if !strings.Contains(s, "<") {
		return s, false
	}
	lower := lowerASCII(s)
	closed := closedTags(lower)
	var b strings.Builder
	done := 0
	for i := 0; i < len(s); i++ {
		if s[i] != '<' {
			continue
		}
		name, size := markupAt(lower[i:], closed)
		if size == 0 {
			continue
		}
		b.WriteString(s[done:i])
		if !inlineTags[name] {
			b.WriteByte('\n')
		}
		done = i + size
		i = done - 1
	}
	return b.String() + s[done:], done > 0
}

func lowerASCII(s string) string {
	b := []byte(s)
	for i, c := range b {
		if isUpper(c) {
			b[i] = c | 0x20
		}
	}
	return string(b)
}

func isTagName(c byte) bool { return isWord(c) || c == ':' }

func closedTags(s string) map[string]bool {
	closed := map[string]bool{}
	_, s, _ = strings.Cut(s, "</")
	for part := range strings.SplitSeq(s, "</") {
		if end := skip(part, 0, isTagName); at(part, end) == '>' {
			closed[part[:end]] = true
		}
	}
	return closed
}

// markupAt measures the markup that s starts with; size is zero if there is none.
func markupAt(s string, closed map[string]bool) (name string, size int) {
	switch {
	case strings.HasPrefix(s, "<!--"):
		return "", through(s, "-->")
	case strings.HasPrefix(s, "<![cdata["):
		return "", len("<![cdata[")
	case strings.HasPrefix(s, "<!doctype"), strings.HasPrefix(s, "<?xml"):
		return "", through(s, ">")
	}
	start := 1
	if at(s, 1) == '/' {
		start = 2
	}
	end := skip(s, start, isTagName)
	name = s[start:end]
	if !isLetter(at(s, start)) || !oneOf(at(s, end), " \t\n/>") {
		return "", 0
	}
	size = skip(s[:min(len(s), end+maxTag)], end, func(c byte) bool { return c != '>' && c != '<' }) + 1
	attributes := strings.Contains(s[:size-1], `="`) || strings.Contains(s[:size-1], `='`)
	if at(s, size-1) != '>' {
		if size > len(s) && attributes { // cut off inside a tag
			return name, len(s)
		}
		return "", 0
	}
	// A name in angle brackets, such as <nil> or <script>, needs another sign of being markup.
	selfClosed := s[size-2] == '/'
	inPage := len(closed) > 0
	opensHidden := start == 1 && hiddenTags[name] && !selfClosed
	if opensHidden && (inPage || attributes || strings.Contains(probe(s, size), "{")) {
		end = through(s, "</"+name)
		return name, end + through(s[end:], ">")
	}
	lone := loneTags[name] && size == end+1 || name == "body" && inPage
	if closed[name] || attributes || selfClosed || lone {
		return name, size
	}
	return "", 0
}

// through counts the bytes up to and with the first end, or else all of s.
func through(s, end string) int {
	if n := strings.Index(s, end); n >= 0 {
		return n + len(end)
	}
	return len(s)
}
