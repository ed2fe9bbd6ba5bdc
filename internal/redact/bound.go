package redact

import (
	"strings"
	"unicode/utf8"
)

const (
	// MaxText is the longest text that [Bound] leaves whole.
	MaxText = 64 << 10

	headBytes, tailBytes = 40 << 10, 16 << 10
	// margin is how far past a cut the rules look, to know a secret that the
	// cut would split or part from its label.
	margin = 8 << 10
)

// Bound shortens a long text to its start and its end, where an error names its
// subject and its cause, and masks the credentials in both. It leaves a text of
// up to [MaxText] bytes as it is.
func Bound(s string) string {
	if len(s) > MaxText {
		s = mask(s, privateKeys(s)) // the one secret that has lines, and may outrun the margin
	}
	if len(s) <= MaxText {
		return s
	}
	headEnd := headBytes
	for headEnd > headBytes-maxProbe && (isWord(s[headEnd]) || !utf8.RuneStart(s[headEnd])) {
		headEnd--
	}
	// The tail starts with a whole line if one is near, and never inside a word.
	tailStart := len(s) - tailBytes
	tailStart += max(strings.IndexByte(s[tailStart:tailStart+maxFrame], '\n'), 0)
	tailStart = skip(s, tailStart, func(c byte) bool { return isWord(c) || isBase64(c) || !utf8.RuneStart(c) })
	return maskedPart(s, span{0, headEnd}) + "\n…\n" + strings.TrimPrefix(maskedPart(s, span{tailStart, len(s)}), "\n")
}

// maskedPart is a part of s, with its credentials masked as its surroundings show them.
func maskedPart(s string, part span) string {
	around := span{max(part.start-margin, 0), min(part.end+margin, len(s))}
	offset, size := part.start-around.start, part.end-part.start
	secrets := find(around.of(s), maxEscapeDepth)
	for i, secret := range secrets {
		secrets[i] = span{max(secret.start-offset, 0), min(secret.end-offset, size)}
	}
	return mask(part.of(s), secrets)
}

// Excerpt masks an excerpt of a text that does not parse, if a credential may
// be in it. The excerpt may have lost the label, and broken quoting hides where
// a value ends, so only what stands before the first sign of a credential is safe.
func Excerpt(excerpt, whole string) string {
	safe := whole[:min(len(whole), MaxText)]
	end := len(safe)
	for _, secret := range find(safe, maxEscapeDepth) {
		end = min(end, secret.start)
	}
	for name := range words(safe[:end]) {
		inSentence := at(safe, name.start-1) == ' ' && at(safe, name.end) == ' '
		if labelOf(name.of(safe)) > maybeLabel && !inSentence {
			end = name.end
			break
		}
	}
	if end == len(whole) || strings.Contains(whole[:end], excerpt) {
		return excerpt
	}
	return Mask
}
