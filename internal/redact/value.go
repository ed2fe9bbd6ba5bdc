package redact

import "strings"

func (found span) of(s string) string { return s[found.start:found.end] }

func probe(s string, i int) string { return s[min(i, len(s)):min(i+maxProbe, len(s))] }

// wordAt is the start of the unquoted value at i.
func wordAt(s string, i int) string { return bareValue(probe(s, i), 0, false).of(probe(s, i)) }

// valueAt is the value at i, in quotes or bare.
func valueAt(s string, i int) span {
	if isQuote(at(s, i)) {
		return quoted(s, i)
	}
	return bareValue(s, i, false)
}

// quoted is the inside of the quotes that open at i, or the rest of the line
// if they never close.
func quoted(s string, i int) span {
	end := i + 1
	for end < len(s) && s[end] != '\n' {
		switch {
		case s[end] == '\\', s[end] == s[i] && at(s, end+1) == s[i] && end > i+1: // an escaped or doubled quote
			end++
		case s[end] == s[i]:
			return span{i + 1, end}
		}
		end++
	}
	return span{i + 1, min(end, len(s))}
}

// bareValue is the unquoted value at i. A password may hold any punctuation,
// so only what plainly starts something else ends it.
func bareValue(s string, i int, query bool) span {
	if strings.HasPrefix(s[i:], Mask) {
		return span{i, i + len(Mask)}
	}
	end := i
	for end < len(s) && !endsValue(s, end, query) {
		end++
	}
	for end > i && oneOf(s[end-1], `.,:;)]}>\`) {
		end--
	}
	return span{i, end}
}

func endsValue(s string, i int, query bool) bool {
	switch c := s[i]; c {
	case '"', '\'', '`':
		return !isAlnum(at(s, i+1)) || c == '"' && query
	case '<':
		return at(s, i+1) == '/' || strings.HasPrefix(s[i:], "<br")
	case '&', ';', ',':
		next := at(s, skip(s, i+1, isWord))
		nextParameter := c == '&' && query || next == '='
		nextClause := c == ';' && next == ' '
		nextMember := c == ',' && (next == ':' || next == '"')
		return nextParameter || nextClause || nextMember
	default:
		return isSpace(c)
	}
}

// quotedList is the inside of the strings that follow one another from i on.
func quotedList(s string, i int) span {
	list := quoted(s, i)
	for at(s, list.end+1) == ',' {
		next := skip(s, list.end+2, isSpace)
		if at(s, next) != s[i] {
			break
		}
		list.end = quoted(s, next).end
	}
	return list
}

// elementText is the text of an XML element, if the element is closed.
func elementText(s string, i int) span {
	if strings.HasPrefix(s[i:], "<![CDATA[") {
		i += len("<![CDATA[")
		return span{i, skip(s, i, func(c byte) bool { return c != ']' })}
	}
	end := skip(s, i, func(c byte) bool { return c != '<' })
	if at(s, end+1) != '/' {
		return span{}
	}
	return span{i, end}
}
