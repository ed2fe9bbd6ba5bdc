package subset

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
)

// maxRepeat bounds a counted repetition, which decoders expand.
const maxRepeat = 100

// plainPattern returns a pattern that matches the same strings in a form that
// every decoder reads alike, or "" if there is none. llama.cpp matches a pattern
// against the JSON text, needs both anchors and knows no \d. So the pattern is
// written anew from its syntax tree, and only if no character in it needs escaping.
func plainPattern(pattern string) string {
	// These mean other things in ECMA-262 than in Go.
	if strings.Contains(pattern, "[:") || strings.Contains(pattern, "[]") || strings.Contains(pattern, `\s`) {
		return ""
	}
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil || tree.Op != syntax.OpConcat {
		return ""
	}
	last := len(tree.Sub) - 1
	if last < 2 || tree.Sub[0].Op != syntax.OpBeginText || tree.Sub[last].Op != syntax.OpEndText {
		return ""
	}
	return spellAll("^", tree.Sub[1:last], "", "$")
}

// spell returns the plain form of a part of a pattern. Like the functions
// below, it returns "" if there is none.
func spell(tree *syntax.Regexp) string {
	switch tree.Op {
	case syntax.OpLiteral:
		return spellLiteral(tree)
	case syntax.OpCharClass:
		return spellClass(tree.Rune)
	case syntax.OpConcat, syntax.OpCapture:
		return spellAll("", tree.Sub, "", "")
	case syntax.OpAlternate:
		return spellAll("(", tree.Sub, "|", ")")
	case syntax.OpStar:
		return spellRepeat(tree.Sub[0], "*")
	case syntax.OpPlus:
		return spellRepeat(tree.Sub[0], "+")
	case syntax.OpQuest:
		return spellRepeat(tree.Sub[0], "?")
	case syntax.OpRepeat:
		return spellCounted(tree.Sub[0], tree.Min, tree.Max)
	}
	return ""
}

func spellAll(opener string, trees []*syntax.Regexp, separator, closer string) string {
	parts := make([]string, len(trees))
	for i, tree := range trees {
		parts[i] = spell(tree)
		if parts[i] == "" {
			return ""
		}
	}
	return opener + strings.Join(parts, separator) + closer
}

// spellCounted takes a negative most for no bound.
func spellCounted(tree *syntax.Regexp, least, most int) string {
	switch {
	case most == 0 || max(least, most) > maxRepeat:
		return ""
	case most == least:
		return spellRepeat(tree, fmt.Sprintf("{%d}", least))
	case most < 0:
		return spellRepeat(tree, fmt.Sprintf("{%d,}", least))
	}
	return spellRepeat(tree, fmt.Sprintf("{%d,%d}", least, most))
}

func spellRepeat(tree *syntax.Regexp, quantifier string) string {
	for tree.Op == syntax.OpCapture {
		tree = tree.Sub[0]
	}
	switch {
	case mayBeEmpty(tree): // repeating it is left recursion to a grammar
		return ""
	case tree.Op == syntax.OpCharClass || tree.Op == syntax.OpAlternate: // these come in brackets
		return spellAll("", []*syntax.Regexp{tree}, "", quantifier)
	}
	return spellAll("(", []*syntax.Regexp{tree}, "", ")"+quantifier)
}

func mayBeEmpty(tree *syntax.Regexp) bool {
	empty, err := regexp.MatchString(tree.String(), "")
	return empty || err != nil
}

func spellLiteral(tree *syntax.Regexp) string {
	var out strings.Builder
	for _, r := range tree.Rune {
		switch upper, lower := strings.ToUpper(string(r)), strings.ToLower(string(r)); {
		case !isPlain(r):
			return ""
		case tree.Flags&syntax.FoldCase != 0 && upper != lower:
			out.WriteString("[" + upper + lower + "]")
		case strings.ContainsRune("$()*+.?{|}", r):
			out.WriteString("[" + string(r) + "]")
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

func spellClass(ranges []rune) string {
	if len(ranges) == 0 {
		return ""
	}
	var members []rune
	var dash string // goes last, where it needs no escape
	for i := 0; i < len(ranges); i += 2 {
		for r := ranges[i]; r <= ranges[i+1]; r++ {
			switch {
			case !isPlain(r):
				return ""
			case r == '-':
				dash = "-"
			default:
				members = append(members, r)
			}
		}
	}
	var out strings.Builder
	for i := 0; i < len(members); i++ {
		first := i
		for i+1 < len(members) && members[i+1] == members[i]+1 {
			i++
		}
		if i-first < 3 {
			out.WriteString(string(members[first : i+1]))
		} else {
			out.WriteString(string([]rune{members[first], '-', members[i]}))
		}
	}
	return "[" + out.String() + dash + "]"
}

func isPlain(r rune) bool { return r >= ' ' && r <= '~' && !strings.ContainsRune(`"\[]^`, r) }
