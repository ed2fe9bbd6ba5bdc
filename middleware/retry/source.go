package retry

import (
	"context"
	"strings"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/ground"
	"github.com/redraft-go/redraft/internal/option"
	"github.com/redraft-go/redraft/internal/scope"
)

// WithSource names the texts in which a schema's grounded fields must be found.
// A field is grounded by the tag redraft:"grounded", or in a document by
// "x-grounded": true. The search is that of validators.Grounded.
//
// Without it, a model, a chain and an agent search what their caller gave them,
// and Do and Value have nothing to search, which is a broken check. That is:
//
//   - For a model, the system and user messages and the tool results, but not the
//     model's turns, tool problems, what redraft added, or examples. An example is a
//     system message that shows a value of the schema, or an earlier question that
//     was answered with one. An image is a broken check.
//   - For a chain, its text and document inputs and what its retrievers, tools and
//     queries fetch, but not its memory.
//   - For an agent, the user's input and the tool results, but not its memory.
//
// On a list, an object or an embedded struct the mark covers all that is inside,
// with the keys that the schema does not declare. A direct call of Validate
// or Decode has no source, and searches nothing.
func WithSource(texts ...string) LoopOption {
	texts = append([]string{}, texts...) // not nil, which means that none is named
	return option.Set(func(c *Config) { c.Source = texts })
}

// sourceIndexer returns the way to the call's source, which is read only if a field is grounded.
func (l *loop[T]) sourceIndexer(ctx context.Context) ground.Indexer {
	return ground.IndexerOf(func() ground.Material {
		if l.Source != nil || l.task.Source == nil {
			return ground.Material{Texts: l.Source}
		}
		// An enclosing loop's words may have become a part of this call's request.
		material := l.task.Source()
		for _, own := range l.Template {
			material.Texts = without(material.Texts, own)
		}
		for _, words := range scope.Of(ctx).OwnWords {
			for _, own := range words() {
				material.Texts = without(material.Texts, own)
			}
		}
		return material
	})
}

// without blanks the words wherever the texts hold them, so that evidence keeps its offsets.
func without(texts []string, words string) []string {
	if words == "" {
		return texts
	}
	var rest []string
	for _, text := range texts {
		rest = append(rest, strings.ReplaceAll(text, words, strings.Repeat("\n", len(words))))
	}
	return rest
}

// ownWords lists what this loop's wrapper may add to an attempt's request.
func (l *loop[T]) ownWords(told *Feedback) func() []string {
	return func() []string {
		words := []string{l.Checks.Stated().Instruction()}
		if told != nil {
			words = append(words, told.Message, chat.Fence(told.Output))
		}
		return words
	}
}

// checkable returns the error that a check would end in, before any token is spent on it.
func (l *loop[T]) checkable() error {
	needsSource, err := l.Checks.Needs()
	if err == nil && needsSource {
		_, err = l.source()
	}
	return err
}
