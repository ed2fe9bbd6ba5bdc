package ground

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

var (
	// typedEscape matches a backslash that JSON would read as a control character, with the words around it.
	typedEscape = regexp.MustCompile(`([\pL\pN]*|[^\s\\"]?)(\\+)([bfnrt][\pL\pN]+)`)
	// typedCode matches a word with what JSON would read as the code of a character, as in users\u1234.
	// Codes in a row are a word in another script, and come as one match whose last group is not empty.
	typedCode = regexp.MustCompile(`([\w:]*)(\\+)u([[:xdigit:]]{4})(\w*)((?:\\+u[[:xdigit:]]{4})*)`)
	// decodedCode matches what becomes of such a word.
	decodedCode = regexp.MustCompile(`[\w:]+(?:[^ -~\s]\w*)?`)
	// lineOfJSON matches a line in which \t is an escape, and \\t is a backslash and a letter.
	lineOfJSON = regexp.MustCompile(`"\s*:|\[[^\]]*"|^\s*"`)
	escaped    = strings.NewReplacer(`\`, "/", "\b", `\b`, "\f", `\f`, "\n", `\n`, "\r", `\r`, "\t", `\t`)
)

// Miscopied reports whether a text has an escape's character where the source has a backslash
// and a letter, as when a model copies docs\tom or users\u1234 into JSON as it stands.
func (s *Source) Miscopied(text string) bool {
	if len(s.typed()) == 0 {
		return false
	}
	for _, match := range typedEscape.FindAllStringSubmatch(escaped.Replace(text), -1) {
		if s.typed()[match[1]+`\`+match[3]] {
			return true
		}
	}
	return slices.ContainsFunc(decodedCode.FindAllString(text, -1), func(word string) bool { return s.typed()[word] })
}

// typedEscapes lists the matches of typedEscape in which the texts mean the backslash itself,
// and those of typedCode as JSON would decode them.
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
			for _, match := range typedCode.FindAllStringSubmatch(line, -1) {
				code, _ := strconv.ParseUint(match[3], 16, 16) // The pattern lets only such digits through.
				if (!isJSON || len(match[2])%2 == 0) && match[1] != "" && match[5] == "" && !isOftenEscaped(rune(code)) {
					typed[match[1]+string(rune(code))+match[4]] = true
				}
			}
		}
	}
	return typed
}

// isOftenEscaped is true of what a log would escape beside a Latin letter, as in caf\u00e9 and it\u2019s.
func isOftenEscaped(r rune) bool {
	isAccented := r > unicode.MaxASCII && unicode.Is(unicode.Latin, r)
	return isAccented || unicode.In(r, unicode.Pd, unicode.Pi, unicode.Pf, unicode.Sc, unicode.So) || strings.ContainsRune("\u00a0²³…", r)
}
