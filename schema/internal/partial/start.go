// Package partial reads a reply that is still being written. What it gives is
// only for show: the whole reply is read and checked afterwards, like any other.
package partial

import (
	"regexp"
	"strings"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/markup"
)

// maxLeadIn is the length of the longest prose that may come before the value.
const maxLeadIn = 300

var (
	jsonLanguage = regexp.MustCompile(`^(?i:json[5c]?|js|javascript|)$`)
	endsInColon  = regexp.MustCompile(`:[ \t*]*\r?\n\s*$`)
)

// announces reports whether what follows the prose is the answer.
func announces(prose string) bool {
	fences := markup.Fences(prose + "{") // The value follows, so a language at the end is whole.
	if len(fences) > 0 {
		last := fences[len(fences)-1]
		if strings.TrimSpace(prose[last.End:]) == "" {
			return jsonLanguage.MatchString(last.Language)
		}
	}
	inOtherFence := len(fences)%2 == 1 // such as ```thinking
	return strings.Trim(prose, " \t\r\n\ufeff") == "" || endsInColon.MatchString(prose) && !inOtherFence
}

// Start returns the offset at which the answer starts, and false if it has not.
//
// A chat template may open the reasoning in the prompt, and then nothing marks it
// until it ends. So a value counts only if it comes first, or after a short
// lead-in. In `Maybe {"a": 1}` it is a draft, and is not shown.
func Start(prefix string, allows graph.Types) (offset int, ok bool) {
	at, ok := markup.AnswerStart(prefix)
	if !ok {
		return 0, false
	}
	var prose []byte
	for at < len(prefix) && len(prose) <= maxLeadIn {
		if marker, isMarker := markup.At(prefix, at); isMarker {
			at = marker.End
			if marker.OpensAside() {
				at, _ = marker.BlockEnd(prefix) // one that has not ended takes all the rest
			}
			if marker.Kind == markup.Box && !marker.Closes {
				prose = nil
			}
			continue
		}
		c := prefix[at]
		opens := c == '{' && allows&graph.Object != 0 || c == '[' && allows&graph.Array != 0 || c == '"' && allows&graph.String != 0
		if opens && announces(string(prose)) {
			return at, true
		}
		if c == '{' {
			break // whatever follows may be a part of this value
		}
		prose = append(prose, c)
		at++
	}
	return 0, false
}
