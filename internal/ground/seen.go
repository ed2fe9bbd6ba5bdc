package ground

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
)

var (
	// inlineTags change only how text looks. Any other tag is a wall.
	inlineTags = strings.Fields(`a abbr b bdi big cite code data dfn em font i ins kbd label mark nobr q samp
		small span strong time tt u var wbr ix:nonfraction ix:nonnumeric`)
	// spacingTags part words, so that 10<sup>2</sup> is not 102.
	spacingTags = []string{"br", "sub", "sup"}

	entity = regexp.MustCompile(`&` + padding + `*#?\w+;`)
)

// decodeHTML leaves what a browser shows of a text, which keeps its length.
func decodeHTML(text string) string {
	if !strings.ContainsAny(text, "<&") {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	afterDigit := false
	tokens := html.NewTokenizer(strings.NewReader(withoutPadding(text)))
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		tokens.NextIsNotRawText()
		raw, rest := cutPadded(text[out.Len():], len(tokens.Raw()))
		if kind == html.TextToken || strings.ContainsFunc(raw, isWall) {
			out.WriteString(decodeEntities(raw))
			afterDigit = isDigit(rune(raw[len(raw)-1]))
			continue
		}
		name, _ := tokens.TagName()
		isInline := slices.Contains(inlineTags, string(name)) || strings.HasPrefix(raw, "<!--")
		switch {
		// Styles often set digits apart, as in <span>12</span><span>99</span>.
		case slices.Contains(spacingTags, string(name)), isInline && afterDigit && startsWithDigit(rest):
			out.WriteString("\n")
		case isInline:
			out.WriteString(erased)
		default:
			out.WriteString(wall)
		}
		fill(&out, erased, len(raw)-1)
	}
	out.WriteString(text[out.Len():]) // A tag was left open.
	return out.String()
}

// cutPadded cuts a text after size bytes that are not padding, and the padding that follows them.
func cutPadded(text string, size int) (before, after string) {
	at := 0
	for ; at < len(text) && (size > 0 || text[at] == padding[0]); at++ {
		if text[at] != padding[0] {
			size--
		}
	}
	return text[:at], text[at:]
}

func decodeEntities(text string) string {
	if !strings.Contains(text, "&") {
		return text
	}
	return entity.ReplaceAllStringFunc(text, func(name string) string {
		decoded := withoutControls.Replace(html.UnescapeString(withoutPadding(name)))
		if len(decoded) > len(name) {
			return name
		}
		return decoded + strings.Repeat(padding, len(name)-len(decoded))
	})
}

// brokenWords has the two halves, in lower case, of each word that a hyphen broke
// at the end of a line.
type brokenWords map[[2]string]bool

func halves(before, after string) [2]string {
	first := before[len(strings.TrimRightFunc(before, unicode.IsLetter)):]
	second := after[:prefixLength(after, unicode.IsLetter)]
	return [2]string{strings.ToLower(first), strings.ToLower(second)}
}

// joinLines erases each line break after a hyphen. It erases the hyphen too, and
// notes the word, unless it is sure to belong there: B-\nside, Saint-\nDenis, AB-\n12.
func (b brokenWords) joinLines(text string) string {
	const blank = " \t\r" + padding + erased
	var out strings.Builder
	end := 0
	for line := range strings.Lines(text) {
		end += len(line)
		before := strings.TrimRight(text[end-len(line):end], blank+"\n")
		after := strings.TrimLeft(text[end:], blank)
		hyphen, size := utf8.DecodeLastRuneInString(before)
		stem := strings.TrimRight(before[:len(before)-size], padding)
		left, _ := utf8.DecodeLastRuneInString(stem)
		right, _ := utf8.DecodeRuneInString(after)
		if !strings.ContainsRune("-‐‑\u00ad", hyphen) || !InWord(left) || !InWord(right) {
			continue
		}
		word := halves(withoutPadding(stem), after)
		if utf8.RuneCountInString(word[0]) > 1 && word[1] != "" && (unicode.IsLower(right) || unicode.IsUpper(left)) {
			b[word] = true
			before = before[:len(before)-size]
		}
		out.Grow(len(text) - out.Len())
		out.WriteString(text[out.Len() : end-len(line)+len(before)])
		fill(&out, erased, len(text)-len(after)-out.Len())
	}
	if out.Len() == 0 {
		return text
	}
	out.WriteString(text[out.Len():])
	return out.String()
}

// joinLike takes from a value the hyphens that joinLines took from the source, which
// cannot tell mainte-\nnance from well-\nknown.
func (b brokenWords) joinLike(value string) string {
	if len(b) == 0 {
		return value
	}
	var out strings.Builder
	pieces := strings.Split(value, "-")
	for i, piece := range pieces {
		if i > 0 && !b[halves(pieces[i-1], piece)] {
			out.WriteString("-")
		}
		out.WriteString(piece)
	}
	return out.String()
}
