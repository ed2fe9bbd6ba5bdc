package validators

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/redraft-go/redraft/internal/text/quote"
)

// receivedBytes bounds the piece of an output that a failure keeps.
const receivedBytes = 300

func excerpt(text string) string { return quote.Value(quote.Clip(text, receivedBytes)) }

// Match requires the output to match re. expected says in words what that
// takes, as in "a ticket number such as OPS-12"; if empty, the pattern is shown.
// The criterion is "match".
func Match(re *regexp.Regexp, expected string) Validator {
	if re == nil {
		return broken("Match", errNilPattern)
	}
	if expected == "" {
		expected = "text that matches /" + re.String() + "/"
	}
	return Rule("match", func(output string) error {
		if re.MatchString(output) {
			return nil
		}
		return &Failure{Expected: expected, Received: excerpt(output)}
	})
}

// NoMatch forbids any match of re, and shows the first ten that differ.
// forbidden names them in words, as in "email addresses"; if empty, the pattern
// is shown. The criterion is "no_match".
func NoMatch(re *regexp.Regexp, forbidden string) Validator {
	const mostShown, mostSought = 10, 1000
	if re == nil {
		return broken("NoMatch", errNilPattern)
	}
	if forbidden == "" {
		forbidden = "text that matches /" + re.String() + "/"
	}
	return Rule("no_match", func(output string) error {
		var shown []string
		var failures []error
		for _, match := range re.FindAllString(output, mostSought) {
			if len(shown) < mostShown && !slices.Contains(shown, match) {
				shown = append(shown, match)
				failures = append(failures, &Failure{Expected: "no " + forbidden, Received: excerpt(match)})
			}
		}
		return errors.Join(failures...)
	})
}

var errNilPattern = errors.New("the pattern is nil")

// Chars bounds the output's length in Unicode code points, without the white
// space around it. A most of 0 sets no upper bound. The criterion is "chars".
func Chars(least, most int) Validator {
	return length("Chars", "characters", least, most, func(s string) int {
		return utf8.RuneCountInString(strings.TrimSpace(s))
	})
}

// Words bounds the number of words, which white space divides. A most of 0 sets
// no upper bound. The criterion is "words".
func Words(least, most int) Validator {
	return length("Words", "words", least, most, func(s string) int { return len(strings.Fields(s)) })
}

func length(constructor, unit string, least, most int, measure func(string) int) Validator {
	if least < 0 || most != 0 && most < least {
		return broken(constructor, fmt.Errorf("no length is from %d to %d", least, most))
	}
	return Rule(strings.ToLower(constructor), func(output string) error {
		n := measure(output)
		f := &Failure{Received: strconv.Itoa(n)}
		switch {
		case n < least:
			f.Hint = fmt.Sprintf("Add at least %d.", least-n)
		case most != 0 && n > most:
			f.Hint = fmt.Sprintf("Remove at least %d.", n-most)
		default:
			return nil
		}
		switch {
		case most == 0:
			f.Expected = fmt.Sprintf("at least %d %s", least, unit)
		case least == 0:
			f.Expected = fmt.Sprintf("at most %d %s", most, unit)
		default:
			f.Expected = fmt.Sprintf("%d to %d %s", least, most, unit)
		}
		return f
	})
}

// OneOf requires the whole output to be one of the values. White space, quotes
// or a full stop around it, and its letter case, are repaired where only one
// value then fits. The criterion is "one_of".
func OneOf(values ...string) Validator {
	if len(values) == 0 {
		return broken("OneOf", errors.New("no value is allowed"))
	}
	values = slices.Clone(values)
	return onAnswer(func(_ context.Context, output string) (Verdict, error) {
		if slices.Contains(values, output) {
			return Verdict{}, nil
		}
		if value := onlyReading(output, values); value != "" {
			return Verdict{Output: value, Repairs: []Repair{{Kind: "one_of", Detail: "read as " + quote.String(value)}}}, nil
		}
		f := Failure{Criterion: "one_of", Received: excerpt(output), Hint: "Reply with that value alone."}
		for _, value := range values {
			f.Allowed = append(f.Allowed, quote.Value(value))
		}
		return Verdict{Failures: []Failure{f}}, nil
	})
}

// onlyReading returns the one value that the output stands for, or "".
func onlyReading(output string, values []string) string {
	trimmed := strings.TrimSpace(output)
	for _, text := range []string{trimmed, unwrapped(strings.TrimSuffix(trimmed, "."))} {
		if slices.Contains(values, text) {
			return text
		}
		fits := slices.DeleteFunc(slices.Clone(values), func(v string) bool { return !strings.EqualFold(v, text) })
		fits = slices.Compact(fits)
		switch {
		case len(fits) == 1:
			return fits[0]
		case len(fits) > 1:
			return ""
		}
	}
	return ""
}

func unwrapped(text string) string {
	for _, pair := range [][2]string{{`"`, `"`}, {"'", "'"}, {"`", "`"}, {"“", "”"}, {"**", "**"}} {
		inner, opened := strings.CutPrefix(text, pair[0])
		if inner, closed := strings.CutSuffix(inner, pair[1]); opened && closed {
			return inner
		}
	}
	return text
}
