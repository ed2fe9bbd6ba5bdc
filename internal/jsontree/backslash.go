package jsontree

import (
	"regexp"
	"strings"
)

// Models often write TeX, paths and patterns without doubling the backslashes.
// Where JSON lacks the escape, as with \sqrt, that is plain to see. But \frac,
// \times and C:\temp are valid JSON, for a form feed or a tab and some letters.
// This file tells the two apart, by the word, the text around it, and what the
// other backslashes of the same value have shown.

// A sense is what one of \b \f \n \r \t was meant as.
type sense uint8

const (
	asControl sense = iota // the control character, as JSON has it
	asTyped                // a backslash and a letter
	unsure
)

// A habit is what the strings of a value show of their backslashes.
type habit struct {
	// lone means that one was not doubled.
	lone bool
	// markdown means that a key was written as first\_name.
	markdown bool
}

// reach is how far around a backslash its context is read.
const reach = 200

// A site is a backslash in the source of a string.
type site struct {
	before string // the string up to it, or the last of that
	word   string // the letters after it
	after  string // the text after the word, which may run past the string's end
}

func siteAt(text string, start, at int) site {
	rest := text[at+1 : min(len(text), at+reach)]
	size := 0
	for size < len(rest) && isLetter(rest[size]) {
		size++
	}
	return site{before: text[max(start, at-reach):at], word: rest[:size], after: rest[size:]}
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func isAlphanumeric(c byte) bool { return isLetter(c) || isDigit(c) }

func (s site) previous() byte {
	if s.before == "" {
		return 0
	}
	return s.before[len(s.before)-1]
}

// sense judges a valid escape. lone means that the value has undoubled backslashes.
func (s site) sense(lone bool) sense {
	switch {
	case s.word[0] == 'b' && s.isWordBoundary():
		return unsure
	case len(s.word) == 1:
		return asControl // No letter follows, so it starts no word.
	case s.isPath():
		// The next backslash may be a line break after all, so the path is not repaired.
		return unsure
	}
	known := commands()[s.word]
	// One letter after a control character is too little to go by, as in \bm, unless a command's argument follows.
	isTelling := len(s.word) > 2 || strings.IndexAny(s.after, " {") == 0
	switch {
	case known == distinct && isTelling:
		return asTyped // No line starts with "abla", and no column with "imes".
	case known == lookalike:
		return s.senseOfLookalike(lone)
	case s.word[0] == 'n':
		// An unknown command, as in $a \nsupset b$, or else a line break.
		if lone && len(s.word) > 3 && s.previous() == ' ' && s.inFormula() {
			return unsure
		}
	case s.word[0] != 't' && (strings.HasPrefix(s.after, "{") || s.inFormula()):
		return asTyped
	case s.word[0] != 't' && len(s.word) > 2 && strings.IndexByte(" $({=", s.previous()) >= 0:
		return unsure // It stands where a command would, and where no page or line would end.
	case lone && !s.indents():
		return unsure
	}
	return asControl
}

// senseOfLookalike judges a command that is also a line break or a tab and a
// word: \nu, \ne, \to, \text.
func (s site) senseOfLookalike(lone bool) sense {
	next := strings.TrimLeft(s.after, " ")
	isAssigned := strings.HasPrefix(next, "=")
	isSpaced := s.previous() == ' '
	switch {
	case s.inFormula() && (s.word == "nu" || !isAssigned):
		return asTyped
	case s.word[0] == 't':
		return s.senseOfTab(lone)
	case s.word == "neq" && isSpaced && !isAssigned:
		return asTyped // x \neq 0
	case s.word == "ne" && isSpaced && !isAssigned && next != s.after:
		if lone {
			return asTyped
		}
		return unsure // "x \ne 0", or a line such as "e is Euler's number"
	}
	startsLine := strings.IndexByte(".:", s.previous()) >= 0 || strings.HasSuffix(s.before, `\n`)
	if !lone || startsLine || isAssigned && s.word != "nu" {
		return asControl // Then:\nu = 3
	}
	return unsure // \[\nu = 3
}

// senseOfTab is senseOfLookalike for a command that starts with t, outside a formula.
func (s site) senseOfTab(lone bool) sense {
	hasBraces := strings.HasPrefix(s.after, "{")
	if !s.indents() {
		// A tab seldom follows a space or an operator, and "an(" starts no column.
		isOperand := s.before == "" || strings.IndexByte(" =+*/({$", s.previous()) >= 0
		if lone || isOperand || strings.IndexAny(s.after, "{(^") == 0 {
			return asTyped
		}
		return asControl
	}
	// At the start of a line it may be code, as in \n\top(a, b), or a displayed formula.
	switch {
	case hasBraces && (lone || s.word == "text" || s.word == "tfrac"):
		return asTyped
	case lone:
		return unsure
	}
	return asControl
}

// indents reports whether a tab would start a line here.
func (s site) indents() bool {
	afterBreak := strings.HasSuffix(s.before, `\n`) || strings.HasSuffix(s.before, `\t`)
	return s.word[0] == 't' && afterBreak
}

// inFormula reports whether the backslash stands between \( and \), or between
// dollar signs that hug their content as those of prices and variables do not.
func (s site) inFormula() bool {
	if strings.LastIndex(s.before, `\(`) > strings.LastIndex(s.before, `\)`) {
		return strings.Contains(s.after, `\)`)
	}
	open, end := strings.LastIndexByte(s.before, '$'), strings.IndexByte(s.after, '$')
	if open < 0 || end < 0 {
		return false
	}
	inside := s.before[open+1:] + `\` + s.word + s.after[:end]
	// The sign before may close an earlier formula, as in $a$\nu = $b$.
	opens := open == 0 || strings.IndexByte(" ([:*$\n", s.before[open-1]) >= 0 || strings.HasSuffix(s.before[:open], `\n`)
	closes := end+1 == len(s.after) || !isAlphanumeric(s.after[end+1]) && strings.IndexByte("({_", s.after[end+1]) < 0
	hugs := inside[0] != ' ' && inside[len(inside)-1] != ' ' && !strings.HasSuffix(inside, `\n`)
	return opens && closes && hugs && !strings.Contains(inside, `"`)
}

// isWordBoundary reports whether \b opens a pattern such as \bcat\b. A
// backspace would have nothing to erase there.
func (s site) isWordBoundary() bool {
	if s.before != "" && strings.IndexByte(" ()|^/", s.previous()) < 0 {
		return false
	}
	rest, _, _ := strings.Cut(s.after, `"`)
	end := strings.Index(rest, `\b`)
	if end < 0 || strings.HasSuffix(rest[:end], `\`) {
		return false
	}
	return len(s.word)+end > 1 && (end+2 == len(rest) || !isLetter(rest[end+2]))
}

var (
	// What a path starts with, up to a backslash: .., %TEMP%, \\server, or C:\\Users.
	pathRoot = regexp.MustCompile(`(?:(?:^|[ '(=])(?:\.\.?|~|\\\\[\w.-]+|[A-Za-z]:(?:\\\\[\w .-]+)+)|%\w+%)$`)
	// The rest of a file's name, or of a path that ends in one.
	fileEnding = regexp.MustCompile(`^(?:[\w-]|\\[a-z])*\.[a-z][a-z0-9]{1,3}(?:[^\w(]|$)`)
)

// afterDrive reports whether the backslash follows a letter and a colon that stand alone.
func (s site) afterDrive() bool {
	n := len(s.before)
	if n < 2 || s.before[n-1] != ':' || !isLetter(s.before[n-2]) {
		return false
	}
	return n == 2 || !isAlphanumeric(s.before[n-3]) || strings.HasSuffix(s.before[:n-2], `\n`)
}

// isPath reports whether the word is the name of a folder or a file. Text has
// "Plan B:\nwait" and "for x:\ntry" too, so a drive's letter is not enough.
func (s site) isPath() bool {
	isRare := s.word[0] != 'n' && s.word[0] != 't' // as control characters before a letter
	isFolder := folders()[s.word]
	if s.afterDrive() {
		drive := s.before[len(s.before)-2]
		rest, _, _ := strings.Cut(s.after, `"`)
		isWhole := len(s.before) == 2 && !strings.ContainsAny(rest, " :")
		isUsual := 'C' <= drive && drive <= 'Z' && drive != 'Q' && s.word[1] >= 'a'
		isCommand := commands()[s.word] != 0 && !isUsual // The map f:\beta \to \gamma.
		return isFolder || !isCommand && (isRare || isUsual && (isWhole || fileEnding.MatchString(s.after)))
	}
	if !isFolder && !isRare || commands()[s.word] != 0 {
		return false
	}
	isFile := fileEnding.MatchString(s.after)
	if isFolder && pathRoot.MatchString(s.before) {
		return true
	}
	goesOn := strings.HasPrefix(s.after, `\`) && folders()[siteAt(s.after, 0, 0).word]
	return isAlphanumeric(s.previous()) && (isFile || isFolder && (isRare || goesOn)) // docs\readme.md
}

// isRowBreak reports whether \\ is TeX's own, in a formula whose backslashes are
// not doubled. word and after are those of the second backslash.
func (s site) isRowBreak(inEnvironment bool) bool {
	isDoubledCommand := len(s.word) > 1 || s.word == "" && strings.IndexAny(s.after, `()[]{}$%#_|,;!"`) == 0
	isDoubledBreak := strings.HasPrefix(s.after, `\\`) && s.word == "" || strings.HasSuffix(s.before, `\\`)
	endsLine := s.word == "" && strings.IndexAny(s.after, "\r\n") == 0
	return !isDoubledCommand && !isDoubledBreak && (inEnvironment || endsLine)
}

// escapes is what the backslashes of one string have shown so far.
type escapes struct {
	start   int  // the offset of the string's content
	lone    int  // the offset of the first backslash that was kept as typed
	formula bool // one starts a TeX command
	strange bool // one starts neither that nor an escape of Markdown's
	drive   bool // one follows a drive's letter
	// environments counts TeX's \begin less its \end.
	environments int
}

// keep notes a backslash that is no escape.
func (e *escapes) keep(s site, at int) {
	if e.lone == 0 {
		e.lone = at
	}
	isCommand := commands()[s.word] != 0 || len(s.word) > 1 && (strings.HasPrefix(s.after, "{") || s.inFormula())
	isMarkup := s.word == "" && strings.IndexAny(s.after, "()[]{}$%#&_*,;! ") == 0
	e.formula = e.formula || isCommand
	e.strange = e.strange || !isCommand && !isMarkup
	e.drive = e.drive || !isCommand && s.word != "" && s.afterDrive()
}

// follow notes the start and the end of a TeX environment, such as a matrix.
func (e *escapes) follow(s site) {
	switch s.word {
	case "begin":
		e.environments++
	case "end":
		e.environments--
	}
}

// isForeign reports whether the string's lone backslashes are a path's or a pattern's.
func (e *escapes) isForeign() bool { return e.drive || e.strange && !e.formula }
