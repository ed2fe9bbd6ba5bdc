package redact

import (
	"html"
	"sort"
	"strconv"
	"strings"
)

// maxEscapeDepth covers, for one, an encoded URL in JSON that is itself quoted.
const maxEscapeDepth = 3

// shift says that decoded text from one offset on stood at another in the original.
type shift struct{ decoded, original int }

type shifts []shift

// origin is where a span of the decoded text stood. Where a tag was removed,
// two shifts share an offset: a span starts after the tag, and ends before it.
func (all shifts) origin(found span) span {
	start := sort.Search(len(all), func(i int) bool { return all[i].decoded > found.start })
	end := sort.Search(len(all), func(i int) bool { return all[i].decoded >= found.end })
	if end < len(all) && all[end].decoded == found.end {
		end++
	}
	return span{all[:start].after(found.start), all[:end].after(found.end)}
}

// after moves an offset by the last shift.
func (all shifts) after(offset int) int {
	if len(all) == 0 {
		return offset
	}
	last := all[len(all)-1]
	return last.original + offset - last.decoded
}

// unescape undoes one level of URL, JSON and HTML escapes of ASCII characters.
// There are no shifts if s has none.
func unescape(s string) (string, shifts) {
	var b strings.Builder
	var moved shifts
	done := 0
	for i := 0; i < len(s); i++ {
		if s[i] != '%' && s[i] != '\\' && s[i] != '&' {
			continue
		}
		if c, size := escapeAt(s[i:]); size > 0 {
			b.WriteString(s[done:i])
			b.WriteByte(c)
			done = i + size
			i = done - 1
			moved = append(moved, shift{b.Len(), done})
		}
	}
	if len(moved) > 0 {
		b.WriteString(s[done:])
	}
	return b.String(), moved
}

// escapeAt decodes the escape that s starts with; size is zero if there is none.
func escapeAt(s string) (c byte, size int) {
	const longestEntity = len("&percnt;")
	switch {
	case s[0] == '%':
		return hexAt(s, 1, 3)
	case strings.HasPrefix(s, "&nbsp;"):
		return ' ', len("&nbsp;")
	case s[0] == '&':
		entity := s[:strings.IndexByte(s[:min(len(s), longestEntity)], ';')+1]
		if text := html.UnescapeString(entity); len(text) == 1 && len(entity) > 1 {
			return text[0], len(entity)
		}
	case at(s, 1) == 'u':
		return hexAt(s, 2, 6)
	case oneOf(at(s, 1), `"'/\`):
		return s[1], 2
	case oneOf(at(s, 1), "nrt"):
		return "\n\r\t"[strings.IndexByte("nrt", s[1])], 2
	}
	return 0, 0
}

func hexAt(s string, start, end int) (c byte, size int) {
	if end > len(s) {
		return 0, 0
	}
	n, err := strconv.ParseUint(s[start:end], 16, 7)
	if err != nil {
		return 0, 0
	}
	return byte(n), end
}
