package spec

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/redraft-go/redraft/internal/graph"
	"github.com/redraft-go/redraft/internal/text/spell"
)

// A slip is something that JSON Schema allows, but with which a check that was meant would never run.
type slip struct{ keyword, message string }

func lint(n *graph.Node) []slip {
	return slices.Concat(unknownKeywords(n), misspeltRequired(n), misspeltFormat(n))
}

func unknownKeywords(n *graph.Node) []slip {
	var slips []slip
	for _, note := range n.Notes {
		if graph.IsKeyword(note.Key) {
			continue
		}
		meant, isNear := new(spell.Speller).Nearest(note.Key, graph.KnownKeywords())
		isOwn := strings.HasPrefix(note.Key, "x-")
		unknown := fmt.Sprintf("unknown schema keyword %q; ", note.Key)
		switch {
		case isNear && (!isOwn || meant == graph.GroundedKeyword):
			slips = append(slips, slip{note.Key, unknown + fmt.Sprintf("did you mean %q?", meant)})
		case !isOwn:
			slips = append(slips, slip{note.Key, unknown + "a field goes under properties, and a keyword of your own starts with x-"})
		}
	}
	return slips
}

// misspeltRequired lets a name that is like no property pass, since a schema that n is a part of may declare it.
func misspeltRequired(n *graph.Node) []slip {
	var declared, optional []string
	for _, part := range n.Related() {
		for _, p := range part.Properties {
			declared = append(declared, p.Name)
			if !slices.Contains(n.Required, p.Name) {
				optional = append(optional, p.Name)
			}
		}
	}
	var slips []slip
	for _, name := range n.Required {
		if slices.Contains(declared, name) {
			continue
		}
		if meant, isNear := new(spell.Speller).Nearest(name, optional); isNear {
			slips = append(slips, slip{"required", fmt.Sprintf("%q is required, but is not among the properties; did you mean %q?", name, meant)})
		}
	}
	return slips
}

// misspeltFormat finds datetime and emial. Generators write many formats of their
// own, such as url and uuid4, so it takes the very letters of a checked one.
func misspeltFormat(n *graph.Node) []slip {
	formats := graph.Formats()
	if n.Format == "" || slices.Contains(formats, n.Format) {
		return nil
	}
	for _, meant := range formats {
		if slices.Equal(sortedLetters(meant), sortedLetters(n.Format)) {
			return []slip{{"format", fmt.Sprintf("the format %q would not be checked; did you mean %q?", n.Format, meant)}}
		}
	}
	return nil
}

func sortedLetters(name string) []rune {
	letters := slices.DeleteFunc([]rune(strings.ToLower(name)), func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit) })
	slices.Sort(letters)
	return letters
}
