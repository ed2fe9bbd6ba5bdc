package scan

import (
	"regexp"
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// assigned is the left side of an assignment, as in "const item: Item =".
const assigned = `(?:(?:export|const|let|var) ){0,2}[\w.$]+(?: ?: ?[\w.<>\[\], ]+?)? ?:?=`

var (
	// The languages of fences that hold data or prose.
	plainLanguage = regexp.MustCompile(`^(?i:json\w*|text|txt|plain\w*|markdown|md|xml|output|answer|result|response|)$`)
	declaration   = regexp.MustCompile(`^(?:` + assigned + `|export default)\s*`)
	assignment    = regexp.MustCompile(`(?:^|\n|; )[ \t]*` + assigned + `$`)
	statement     = regexp.MustCompile(`^;?\s*(?:` + assigned + `|[\w.]+\(|(?:for|if|while|def|return|import) )`)
	// What stands before a function's result, or the arguments of a tool call.
	handedOver = regexp.MustCompile(`(?:\n[ \t]+return|\bcall:[\w.-]+|(?:^|\n)Action Input:)$`)
)

// holdsProgram reports whether the fence that has just opened holds code. One
// value is not a program, even if it is given a name: const item = {"a": 1};
func (s *scanner) holdsProgram(language string) bool {
	if plainLanguage.MatchString(language) {
		return false
	}
	at := s.skipComments(s.at)
	name := declaration.FindString(s.ahead(at, reach))
	at += len(name)
	if strings.IndexAny(s.ahead(at, 1), "{[") != 0 {
		return true
	}
	if name == "" {
		return false
	}
	value := jsontree.Prefix(s.text, at, jsontree.Lenient)
	s.reread -= value.End - at
	if value.Err != nil {
		return false // A broken value may be an attempt at the answer.
	}
	end := value.End
	if strings.HasPrefix(s.text[end:], ";") {
		end++
	}
	return !s.closes(s.skipComments(end), s.fence)
}

// isOperand reports whether code that stands in no fence of its language works
// on the value, as in sorted([9, 4, 7]), or in x = [9, 4, 7] before x.sort().
func (s *scanner) isOperand(c *Candidate) bool {
	before := s.before(c.Start)
	if strings.HasSuffix(before, "=") && assignment.MatchString(before) && statement.MatchString(s.ahead(s.skipComments(c.End), reach)) {
		return true
	}
	if strings.HasSuffix(before, "return") || strings.Contains(before, ":") {
		if handedOver.MatchString(before) {
			return true
		}
	}
	return inCall(before)
}

// inCall reports whether the text ends inside the parentheses of a call, where an argument starts.
func inCall(text string) bool {
	if text == "" || strings.IndexByte("(,=", text[len(text)-1]) < 0 {
		return false
	}
	depth := 0
	for at := len(text) - 1; at >= 0; at-- {
		switch {
		case text[at] == ')':
			depth++
		case text[at] == '(' && depth > 0:
			depth--
		case text[at] == '(' && isWordByte(text, at-1):
			return true
		}
	}
	return false
}
