package subset

import (
	"regexp"
	"regexp/syntax"
	"strconv"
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
	var out strings.Builder
	if !writeAll(&out, tree.Sub[1:last], "") {
		return ""
	}
	return "^" + out.String() + "$"
}

func writeAll(out *strings.Builder, trees []*syntax.Regexp, separator string) bool {
	for i, tree := range trees {
		if i > 0 {
			out.WriteString(separator)
		}
		if !writePattern(out, tree) {
			return false
		}
	}
	return true
}

func writePattern(out *strings.Builder, tree *syntax.Regexp) bool {
	switch tree.Op {
	case syntax.OpLiteral:
		return writeLiteral(out, tree)
	case syntax.OpCharClass:
		return writeClass(out, tree.Rune)
	case syntax.OpConcat, syntax.OpCapture:
		return writeAll(out, tree.Sub, "")
	case syntax.OpAlternate:
		return writeGroup(out, tree.Sub)
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest, syntax.OpRepeat:
		return writeRepeat(out, tree)
	default:
		return false
	}
}

func writeGroup(out *strings.Builder, alternatives []*syntax.Regexp) bool {
	out.WriteByte('(')
	defer out.WriteByte(')')
	return writeAll(out, alternatives, "|")
}

func writeRepeat(out *strings.Builder, tree *syntax.Regexp) bool {
	sub := tree.Sub[0]
	for sub.Op == syntax.OpCapture {
		sub = sub.Sub[0]
	}
	// Repeating what may be empty is left recursion to a grammar.
	isNever := tree.Op == syntax.OpRepeat && tree.Max == 0
	if mayBeEmpty(sub) || tree.Min > maxRepeat || tree.Max > maxRepeat || isNever {
		return false
	}
	var ok bool
	if sub.Op == syntax.OpCharClass || sub.Op == syntax.OpAlternate {
		ok = writePattern(out, sub)
	} else {
		ok = writeGroup(out, []*syntax.Regexp{sub})
	}
	switch {
	case tree.Op == syntax.OpStar:
		out.WriteByte('*')
	case tree.Op == syntax.OpPlus:
		out.WriteByte('+')
	case tree.Op == syntax.OpQuest:
		out.WriteByte('?')
	case tree.Max == tree.Min:
		out.WriteString("{" + strconv.Itoa(tree.Min) + "}")
	case tree.Max < 0:
		out.WriteString("{" + strconv.Itoa(tree.Min) + ",}")
	default:
		out.WriteString("{" + strconv.Itoa(tree.Min) + "," + strconv.Itoa(tree.Max) + "}")
	}
	return ok
}

func mayBeEmpty(tree *syntax.Regexp) bool {
	empty, err := regexp.MatchString(tree.String(), "")
	return empty || err != nil
}

func writeLiteral(out *strings.Builder, tree *syntax.Regexp) bool {
	for _, r := range tree.Rune {
		switch upper, lower := strings.ToUpper(string(r)), strings.ToLower(string(r)); {
		case !isPlain(r):
			return false
		case tree.Flags&syntax.FoldCase != 0 && upper != lower:
			out.WriteString("[" + upper + lower + "]")
		case strings.ContainsRune("$()*+.?{|}", r):
			out.WriteString("[" + string(r) + "]")
		default:
			out.WriteRune(r)
		}
	}
	return true
}

func writeClass(out *strings.Builder, ranges []rune) bool {
	var members []rune
	var dash string // goes last, where it needs no escape
	for i := 0; i < len(ranges); i += 2 {
		for r := ranges[i]; r <= ranges[i+1]; r++ {
			switch {
			case !isPlain(r):
				return false
			case r == '-':
				dash = "-"
			default:
				members = append(members, r)
			}
		}
	}
	out.WriteByte('[')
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
	out.WriteString(dash + "]")
	return len(ranges) > 0
}

func isPlain(r rune) bool { return r >= ' ' && r <= '~' && !strings.ContainsRune(`"\[]^`, r) }
