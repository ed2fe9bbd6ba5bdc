package outline

import (
	"slices"
	"strings"
)

// A phrase is a shape with the notes that have yet to be put beside it.
type phrase struct {
	shape string
	notes []string
	// bracketed means that the shape, or one of its alternatives, is in brackets or braces.
	bracketed bool
	// nullable means that null is among its alternatives.
	nullable bool
}

// String puts the notes after a plain shape, but before a bracketed one. After
// a closing bracket a model takes them for syntax, and copies them.
func (p phrase) String() string {
	if len(p.notes) == 0 {
		return p.shape
	}
	notes := "(" + strings.Join(p.notes, "; ") + ")"
	if p.bracketed {
		return notes + " " + p.shape
	}
	return p.shape + " " + notes
}

// noted returns the phrase with more notes before its own.
func (p phrase) noted(notes ...string) phrase {
	p.notes = slices.Concat(notes, p.notes)
	return p
}

func (p phrase) orNull() phrase {
	if !p.nullable {
		p.shape += " | null"
		p.nullable = true
	}
	return p
}

func (p phrase) isBareNull() bool { return p.shape == "null" && len(p.notes) == 0 }

// either joins alternatives, each with its own notes.
func either(alternatives []phrase) phrase {
	if len(alternatives) == 1 {
		return alternatives[0]
	}
	if len(alternatives) == 2 && alternatives[1].isBareNull() {
		return alternatives[0].orNull() // The notes are about the whole.
	}
	var joined phrase
	texts := make([]string, len(alternatives))
	for i, p := range alternatives {
		texts[i] = p.String()
		joined.bracketed = joined.bracketed || p.bracketed
		joined.nullable = joined.nullable || p.nullable
	}
	joined.shape = strings.Join(texts, " | ")
	return joined
}
