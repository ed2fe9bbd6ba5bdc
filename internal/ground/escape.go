package ground

import (
	"regexp"
	"strings"
)

var (
	// typedEscape matches a backslash that JSON would read as a control character, with the words around it.
	typedEscape = regexp.MustCompile(`([\pL\pN]*|[^\s\\"]?)(\\+)([bfnrt][\pL\pN]+)`)
	// lineOfJSON matches a line in which \t is an escape, and \\t is a backslash and a letter.
	lineOfJSON = regexp.MustCompile(`"\s*:|\[[^\]]*"|^\s*"`)
	escaped    = strings.NewReplacer(`\`, "/", "\b", `\b`, "\f", `\f`, "\n", `\n`, "\r", `\r`, "\t", `\t`)
)

// Miscopied reports whether a text has a control character where the source has a
// backslash and a letter, as when a model copies docs\tom into JSON as it stands.
func (s *Source) Miscopied(text string) bool {
	if !strings.ContainsAny(text, "\b\f\n\r\t") || len(s.typed()) == 0 {
		return false
	}
	for _, match := range typedEscape.FindAllStringSubmatch(escaped.Replace(text), -1) {
		if s.typed()[match[1]+`\`+match[3]] {
			return true
		}
	}
	return false
}

// typedEscapes lists the matches of typedEscape in which the texts mean the backslash itself.
func typedEscapes(texts []string) map[string]bool {
	typed := map[string]bool{}
	for _, text := range texts {
		for line := range strings.Lines(text) {
			if !strings.Contains(line, `\`) {
				continue
			}
			isJSON := lineOfJSON.MatchString(line)
			for _, match := range typedEscape.FindAllStringSubmatch(line, -1) {
				if !isJSON || len(match[2])%2 == 0 {
					typed[match[1]+`\`+match[3]] = true
				}
			}
		}
	}
	return typed
}
