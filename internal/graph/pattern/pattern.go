// Package pattern runs the ECMAScript regular expressions of JSON Schema: on
// RE2, in linear time, wherever RE2 can express them.
package pattern

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"time"

	"github.com/dlclark/regexp2"
)

// Timeout bounds one match of a pattern that needs backtracking.
const Timeout = 500 * time.Millisecond

// A Pattern is a compiled expression, safe for concurrent use.
type Pattern struct {
	Source string
	// Linear is nil if the pattern needs backtracking.
	Linear       *regexp.Regexp
	backtracking *regexp2.Regexp
}

// Compile compiles an ECMAScript regular expression.
func Compile(source string) (*Pattern, error) {
	translated := translate(source)
	linear, err := regexp.Compile(translated)
	if err == nil {
		return &Pattern{Source: source, Linear: linear}, nil
	}
	// regexp2 knows \p{...} in ECMAScript mode only together with Unicode.
	for _, mode := range []regexp2.RegexOptions{regexp2.ECMAScript | regexp2.Unicode, regexp2.RE2} {
		var backtracking *regexp2.Regexp
		backtracking, err = regexp2.Compile(translated, mode)
		if err == nil {
			backtracking.MatchTimeout = Timeout
			return &Pattern{Source: source, backtracking: backtracking}, nil
		}
	}
	return nil, fmt.Errorf("not a regular expression: %w", err)
}

// Match reports whether s holds a match. ok is false after a timeout.
func (p *Pattern) Match(s string) (matched, ok bool) {
	if p.Linear != nil {
		return p.Linear.MatchString(s), true
	}
	matched, err := p.backtracking.MatchString(s)
	return matched, err == nil
}

// Valid reports whether source is a regular expression, without building RE2's
// program, which a short source can make large.
func Valid(source string) bool {
	if _, err := syntax.Parse(translate(source), syntax.Perl); err == nil {
		return true
	}
	_, err := Compile(source)
	return err == nil
}
