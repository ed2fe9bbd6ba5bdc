package doubt

import (
	"bytes"
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/redraft-go/redraft/internal/ground"
)

// A sort is a set of the things that words may name.
type sort uint8

const (
	aName sort = 1 << iota
	aNumber
	aTime
	aFullDate // It has its year.
	aLooseDate

	aDate = aFullDate | aLooseDate
)

// A mention is a name, a number, a date or a time that stands in the source.
type mention struct {
	ground.Place
	sort sort
}

// Mentions are found by a small grammar, in which each word of a sentence is one letter:
//
//	n  a number             y  a year          o  8th            d  2025-03-14, 14/3/25
//	c  16:30, 4pm           N  a name or code  s  a capital at the start of a sentence
//	m  a month              ,  a comma         x  any other word, or one that a field uses
//
// The other letters are these English words. In another language, only names and
// what is written in digits or with a month are found.
var letters = lettersOf(map[byte]string{
	'w': "monday tuesday wednesday thursday friday saturday sunday",
	'D': "today tomorrow yesterday tonight",
	'r': "this next last coming",
	'u': "day week weekend month",
	'p': "am pm a.m p.m o'clock",
	'P': "morning afternoon evening night",
	'h': "half quarter",
	'a': "past after before to",
	't': "the", 'f': "of", 'i': "in",
	'x': "i i'm i'd i'll i've json",
})

func lettersOf(lists map[byte]string) map[string]byte {
	letters := map[string]byte{}
	for letter, words := range lists {
		for word := range strings.FieldsSeq(words) {
			letters[word] = letter
		}
	}
	return letters
}

// grammar has one group for each of grammarSorts.
var (
	grammar = regexp.MustCompile(`(d|[no]f?m,?y|mt?[no],?y)|` +
		`([no]f?m|mt?[no]|of[rt]u|t?o|rw|w(?:ru)?|(?:ua)?D|ru)|` +
		`((?:ha)?[nc]p?itP|(?:ha)?[nc]p|han|P[nc]|c)|` +
		`(s?N+)|([ny])`)
	grammarSorts = []sort{aFullDate, aLooseDate, aTime, aName, aNumber}

	figures = regexp.MustCompile(`^(?:(\d{1,4}[-/.]\d\d?[-/.]\d{2,4})|(\d\d?:\d\d(?::\d\d)?(?:[ap]m)?|\d\d?[ap]m)|(\d\d?(?:st|nd|rd|th))|((?:19|20)\d\d)|([\d.,]+))$`)
)

// figureLetters has the letter for each group of figures.
const figureLetters = "dcoyn"

func letterOf(word string, startsSentence bool) byte {
	lower := strings.ToLower(word)
	first, _ := utf8.DecodeRuneInString(word)
	switch {
	case letters[lower] != 0:
		return letters[lower]
	case isDigit(word[0]):
		if groups := figures.FindStringSubmatch(lower); groups != nil {
			return figureLetters[slices.Index(groups[1:], lower)]
		}
		return 'N'
	case ground.IsNumberWord(lower):
		return 'n'
	case ground.IsMonth(lower) && (unicode.IsUpper(first) || len(lower) > len("may")):
		return 'm'
	case !unicode.IsUpper(first):
		return 'x'
	case startsSentence:
		return 's'
	}
	return 'N'
}

// wordEnd returns the end of the word at an offset. Some marks stay inside one: I'm, INV-20, 16:30, 1,200.50.
func wordEnd(text string, at int) int {
	for start := at; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		if !isInWord(r) {
			next, _ := utf8.DecodeRuneInString(text[at+size:])
			joinsWords := (r == '\'' || r == '-' || r == '.' && at == start+1) && isInWord(next)
			joinsDigits := strings.ContainsRune(".,:/", r) && at > start && isDigit(text[at-1]) && unicode.IsDigit(next)
			if at == start || !joinsWords && !joinsDigits {
				break
			}
		}
		at += size
	}
	return at
}

// mentions yields those in a part of the source. isUsed, which may be nil, hides words.
func (r *reading) mentions(in ground.Place, isUsed func(ground.Place) bool) iter.Seq[mention] {
	const mostWords = 200 // A sentence is cut there, which bounds the work that an early stop wastes.
	text := r.source.Given()[in.Source][:in.End]
	return func(yield func(mention) bool) {
		var sentence []byte
		var words []ground.Place
		for at := in.Start; at < len(text); {
			word := ground.Place{Source: in.Source, Start: at, End: wordEnd(text, at)}
			mark, size := utf8.DecodeRuneInString(text[at:])
			at = max(word.End, at+size)
			switch {
			case word.End > word.Start && isUsed != nil && isUsed(word):
				sentence, words = append(sentence, 'x'), append(words, word)
			case word.End > word.Start:
				sentence, words = append(sentence, letterOf(r.text(word), len(words) == 0)), append(words, word)
			case mark == ',':
				sentence, words = append(sentence, ','), append(words, word)
			}
			if at == len(text) || len(words) == mostWords || strings.ContainsRune("\n\t.?!:;|\"“()[]{}<>", mark) {
				if !parse(sentence, words, yield) {
					return
				}
				sentence, words = sentence[:0], words[:0]
			}
		}
	}
}

// parse yields the mentions of one sentence, and reports whether yield wants more.
func parse(sentence []byte, words []ground.Place, yield func(mention) bool) bool {
	if !bytes.ContainsAny(sentence, "nyodcNwDu") { // Each mention has one of these, and the grammar is slow.
		return true
	}
	for i := 0; i < len(sentence); i++ {
		// "The" belongs to "the 8th", which is no date without it, but not to "8th of May".
		if sentence[i] == 't' && i+2 < len(sentence) && sentence[i+1] == 'o' && strings.IndexByte("fm", sentence[i+2]) >= 0 {
			sentence[i] = 'x'
		}
	}
	for _, groups := range grammar.FindAllSubmatchIndex(sentence, -1) {
		m := mention{Place: words[groups[0]]}
		m.End = words[groups[1]-1].End
		for i, sort := range grammarSorts {
			if groups[2*i+2] >= 0 {
				m.sort = sort
			}
		}
		if !yield(m) {
			return false
		}
	}
	return true
}

func (r *reading) isUsed(at ground.Place) bool { return r.user(at, nil) != nil || r.inExample(at) }

// unused yields the mentions on which no field rests.
func (r *reading) unused(yield func(mention) bool) {
	for i, text := range r.source.Given() {
		for m := range r.mentions(ground.Place{Source: i, End: len(text)}, r.isUsed) {
			if !yield(m) {
				return
			}
		}
	}
}

// mostInMessage is how many names, numbers and dates a source may have, used or not, and be no document.
const mostInMessage = 10

// firstUnused returns the unused mentions, up to one more than a message has.
func (r *reading) firstUnused() []mention {
	if r.leftOver == nil {
		r.leftOver = []mention{}
		for m := range r.unused {
			r.leftOver = append(r.leftOver, m)
			if len(r.leftOver) > mostInMessage {
				break
			}
		}
	}
	return r.leftOver
}

// spare returns the unused mentions if they are few. Where there are many, the
// answer was never meant to hold them all, and none of them is a sign.
func (r *reading) spare() []mention {
	const few = 4
	if unused := r.firstUnused(); len(unused) <= few {
		return unused
	}
	return nil
}

// isDocument tells a document from a message. A message says little that
// is not meant for its form, but a receipt also has the change and the till.
func (r *reading) isDocument() bool {
	return r.placed > mostInMessage || r.placed+len(r.firstUnused()) > mostInMessage
}
