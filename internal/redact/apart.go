package redact

import (
	"regexp"
	"slices"
	"strings"
)

// These rules find a secret that does not come right after its label.

var (
	// valueMember follows a name that is itself a value, in any notation:
	// {"name":"password","value":…}, a YAML list of variables, Name=…,Value=….
	valueMember = regexp.MustCompile(`(?i)^(?:["']|</\w+>|: invalid)?[\s,;]*(?:["']?type["']?\s*[:=]\s*\S+?[\s,]+)?` +
		`(?:["'<]?(?:parameter)?value["']?\s*[:=>]|--value[ =])\s*`)
	// valueBelow leads to a value that YAML puts on the next line, or to the input that pydantic echoes after a field's place.
	valueBelow = regexp.MustCompile(`^(?:["']?:[ \t]*(?:[|>][-+]?\r?\n[ \t]+|\r?\n[ \t]*- )|["'],?[\])],[^{}]*?["']input["']:\s*)`)
	// laterValue is where a message about a field or an index repeats the value.
	laterValue = regexp.MustCompile(`value(?: is)?:? (?:\(([^)\n]+)|"([^"\n]+)|'([^'\n]+))`)
	// laterName follows the value in "Duplicate entry 'x' for key 'users.token'".
	laterName = regexp.MustCompile(`["'] (?:for|is not a valid) (?:(API) |[a-z]+ )?["'` + "`" + `]?([\w.-]*\w)`)
	// punctuation is any other way to set a value beside a name: a table's cell, an arrow, a call.
	punctuation = regexp.MustCompile(`^(?:\.[\w.]+ ?=| ?[(\[][^()\[\]\n]{1,30}[)\]] ?[:=]|["'*` + "`" + `]* *(?:->|[|(→–—-]|[:=] ?[|>(]-?\s*)|["'],)[ \t*]*`)
	// rowStart stands between columns and their values: "(a, b)=(1, 2)", "(a, b) VALUES (1, 2)".
	rowStart    = regexp.MustCompile(`\)\s*(?:=|(?i:values))\s*\(`)
	placeholder = regexp.MustCompile(`^(?:\?|\$\d+|[:@][a-z]\w*|%s|%\(\w+\)s|(?i:null|default))$`)
)

// valueApart finds the value of a credential's name that has none right after it.
// The looser the tie between the two, the more the value must look like a secret.
func valueApart(s string, name span, kind label) span {
	after := probe(s, name.end)
	if member := valueMember.FindString(after); member != "" {
		return stated(s, name.end+len(member), kind)
	}
	if lead := valueBelow.FindString(after); lead != "" && outerLabel(name.of(s), kind) >= keyLabel {
		return stated(s, name.end+len(lead), max(kind, keyLabel))
	}
	if between := punctuation.FindString(after); between != "" {
		i := name.end + len(between)
		if looksRandom(strings.TrimRight(valueAt(probe(s, i), 0).of(probe(s, i)), `*"`)) {
			return valueAt(s, i)
		}
	}
	line, _, _ := strings.Cut(after, "\n")
	if match := laterValue.FindStringSubmatchIndex(line); match != nil {
		value := lastGroup(match, name.end)
		test := looksRandom
		if isQuote(at(after, 0)) { // the name of a column or an index, and no word of the sentence
			test = looksSecret
		}
		if slices.ContainsFunc(strings.Split(value.of(s), ", "), test) {
			return span{value.start, skip(s, value.end, func(c byte) bool { return !oneOf(c, ")\"'\n") })}
		}
	}
	return span{}
}

// valuesBeforeNames finds the quoted values in sentences that name their field last.
func valuesBeforeNames(s string) []span {
	if !strings.Contains(s, " for ") && !strings.Contains(s, " valid ") { // far quicker than the pattern
		return nil
	}
	var spans []span
	for _, match := range laterName.FindAllStringSubmatchIndex(s, -1) {
		name := lastGroup(match, 0)
		if match[2] >= 0 {
			name.start = match[2]
		}
		closing := match[0]
		opening := openingQuote(s, closing)
		if opening < 0 || indexLabel(name.of(s)) <= maybeLabel {
			continue
		}
		value := span{opening + 1, closing}
		// In password_resets.email only the table has a label, and "rule 'x' for token" names no value.
		column := name.of(s)[strings.LastIndexByte(name.of(s), '.')+1:]
		calledValue := strings.HasSuffix(s[:opening], "entry ") || strings.Contains(s[max(opening-len("value: "), 0):opening], "value")
		if looksRandom(value.of(s)) || calledValue && indexLabel(column).covers(value.of(s)) {
			spans = append(spans, value)
		}
	}
	return spans
}

// longestValue bounds the search for the other end of a value.
const longestValue = 2000

// openingQuote finds the quote that the one at closing ends, or else is negative.
// The value between them may hold the same quote, unescaped, inside a word.
func openingQuote(s string, closing int) int {
	for i := closing - 1; i >= max(closing-longestValue, 0); i-- {
		if s[i] == s[closing] && (at(s, i-1) == 0 || oneOf(s[i-1], " \n\"'(:")) {
			return i
		}
	}
	return -1
}

// indexLabel also labels an index that is named after its column, such as users_token_key.
func indexLabel(name string) label {
	kind := labelOf(name)
	if kind == maybeLabel {
		return max(kind, labelOf(strings.TrimSuffix(name, "_key")))
	}
	return kind
}

// lastGroup is the last group that took part in a match of the text from offset on.
func lastGroup(match []int, offset int) span {
	for match[len(match)-1] < 0 {
		match = match[:len(match)-2]
	}
	return span{offset + match[len(match)-2], offset + match[len(match)-1]}
}

// columnValues finds the values of credentials' columns in SQL and its errors.
func columnValues(s string) []span {
	var spans []span
	done := 0
	for _, match := range rowStart.FindAllStringIndex(s, -1) {
		if match[0] < done {
			continue
		}
		kinds := columnLabels(s[done:match[0]])
		done = match[1]
		for more := slices.Max(kinds) > noLabel; more; {
			values := rowValues(s, done)
			spans = append(spans, secretsOfRow(s, kinds, values)...)
			done = values[len(values)-1].end
			next := skip(s, min(done+len("),"), len(s)), isSpace)
			more = strings.HasPrefix(s[done:], "),") && at(s, next) == '('
			if more {
				done = next + 1
			}
		}
	}
	return spans
}

// columnLabels labels the columns of the list that s ends in. There is at least one.
func columnLabels(s string) []label {
	start := len(s)
	for depth := 1; depth > 0 && start > 0; start-- {
		switch s[start-1] {
		case ')':
			depth++
		case '(':
			depth--
		}
	}
	var kinds []label
	for column := range strings.SplitSeq(s[start:], ",") {
		kind := noLabel
		for name := range words(column) { // lower(api_key::text)
			kind = max(kind, labelOf(name.of(column)))
		}
		kinds = append(kinds, kind)
	}
	return kinds
}

// rowValues splits the list whose first value starts at i. There is at least one.
func rowValues(s string, i int) []span {
	var values []span
	start, depth := i, 0
	for ; i < len(s) && s[i] != '\n'; i++ {
		switch c := s[i]; {
		case isQuote(c) && i == start:
			i = min(quoted(s, i).end, len(s)-1)
		case c == '(':
			depth++
		case c == ')' && depth > 0:
			depth--
		case c == ')' && !isAlnum(at(s, i+1)):
			return append(values, span{start, i})
		case c == ',' && depth == 0:
			values = append(values, span{start, i})
			start = skip(s, i+1, isBlank)
		}
	}
	return append(values, span{start, i})
}

func secretsOfRow(s string, kinds []label, values []span) []span {
	if len(values) != len(kinds) { // a value holds a comma, so any part may be the secret
		kinds = []label{slices.Max(kinds)}
		values = []span{{values[0].start, values[len(values)-1].end}}
	}
	var spans []span
	for i, value := range values {
		text := strings.Trim(value.of(s), `'"`)
		random := kinds[i] != noLabel && looksRandom(text)
		if random || kinds[i].covers(text) && !placeholder.MatchString(value.of(s)) {
			spans = append(spans, value)
		}
	}
	return spans
}
