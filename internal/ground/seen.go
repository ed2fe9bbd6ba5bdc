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
	inlineTags = strings.Fields(`a abbr b bdi big cite code data dfn em font i ins kbd label mark nobr o:p q samp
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
			writeDecoded(&out, raw)
			afterDigit = isDigit(rune(raw[len(raw)-1]))
			continue
		}
		name := tagName(raw)
		isInline := slices.Contains(inlineTags, name) || strings.HasPrefix(raw, "<!--")
		switch {
		// Styles often set digits apart, as in <span>12</span><span>99</span>.
		case slices.Contains(spacingTags, name), isInline && afterDigit && startsWithDigit(rest):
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

// tagName is the tokenizer's TagName, which would copy each name.
func tagName(raw string) string {
	name := strings.TrimLeft(withoutPadding(raw), "</")
	if end := strings.IndexAny(name, " \t\r\n\f/>"); end >= 0 {
		name = name[:end]
	}
	return strings.ToLower(name)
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

// writeDecoded writes a text with its entities decoded, and padded to their length.
func writeDecoded(out *strings.Builder, text string) {
	for at := entity.FindStringIndex(text); at != nil; at = entity.FindStringIndex(text) {
		name := text[at[0]:at[1]]
		decoded := withoutControls.Replace(html.UnescapeString(withoutPadding(name)))
		if len(decoded) > len(name) {
			decoded = name
		}
		out.WriteString(text[:at[0]])
		out.WriteString(decoded)
		fill(out, padding, len(name)-len(decoded))
		text = text[at[1]:]
	}
	out.WriteString(text)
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
