package errorbody

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/redraft-go/redraft/internal/redact"
)

// A stray is a text outside the known places. It may be the only message, or a
// submitted value that the service repeats. So the less the known places said,
// the more doubtful a stray may be and still be shown.
type stray struct {
	label, text string
	doubt       doubt
}

type doubt int

const (
	sure     doubt = iota // named as a message: always shown
	likely                // shown beside a message such as "Bad request"
	possible              // shown where there is no other
)

const (
	maxStraysFound = 200 // of each doubt
	maxStraysShown = 10
)

var (
	// wrapperNames hold the request's data at one service and the error at another.
	wrapperNames = Set(`data body payload value context ctx exception exceptions`)
	errorName    = regexp.MustCompile(`^err|errors?$|fault(?:s|string)$|^fault|failure|exception`)
	messageName  = regexp.MustCompile(`(?:message|msg|reason|explanation)s?$|^(?:raw|cause)$`)
	// vagueWords make up the messages that say only that something failed.
	vagueWords = Set(`a an the your one or more some something has have is are was were went with in of for from while
		error errors failed failure fail occurred wrong bad invalid unknown unexpected internal server upstream provider
		returned request requests argument arguments parameter parameters input data given validation processing process
		unprocessable entity could not be unable to see check detail details below please operation api call`)
)

// doubt says how doubtful a stray may be, by what the known places said.
func (said *Statement) doubt(status int) doubt {
	vague := func(text string) bool { return IsVague(text) || text == http.StatusText(status) }
	switch {
	case slices.ContainsFunc(said.Fields, func(field Field) bool { return isProse(field.Detail) }), !vague(said.Detail):
		return sure
	case said.saysNothing(status) && vague(said.Title):
		return possible
	}
	return likely
}

// IsVague is true of a message that says little more than that something failed.
func IsVague(message string) bool {
	const fewWords, longest = 2, 200
	if len(message) > longest {
		return false
	}
	words := strings.Fields(message)
	return len(words) <= fewWords || !slices.ContainsFunc(words, func(word string) bool { return !vagueWords[Fold(word)] })
}

// isProse is true of several words, or of a script that needs no spaces.
func isProse(text string) bool {
	text = strings.TrimSpace(text)
	return !isCode(text) && strings.ContainsFunc(text, unicode.IsLetter)
}

// isWithheld is true of a member that never holds a message, or none that is fit to show.
func isWithheld(name string) bool {
	if wrapperNames[Fold(name)] {
		return false
	}
	return isEcho(name) || isTrace(name) || metadataNames[Fold(name)] || redact.Field(name)
}

// addStrays adds to the detail the messages that the known places missed.
func (said *Statement) addStrays(root object, status int, allowed doubt) {
	if said.isProblem && allowed == sure {
		return // its other members are kept as extensions
	}
	var search straySearch
	search.walk(root, strayPlace{})
	known := slices.Concat([]string{said.Title, said.Detail, said.Hint}, said.Codes)
	for _, field := range said.Fields {
		known = append(known, field.Pointer, field.Detail)
		known = append(known, field.Allowed...)
	}
	shown := strings.Join(known, "\n")

	var lines []string
	for level := sure; level <= allowed; level++ {
		for _, found := range search.found[level] {
			if found.text == http.StatusText(status) {
				continue
			}
			repeated := strings.Contains(shown, found.text) || strings.Contains(shown, emphasis.Replace(found.text))
			if !repeated && len(lines) < maxStraysShown {
				lines = append(lines, found.label+found.text)
				shown += "\n" + found.text
			}
			if !IsVague(found.text) {
				allowed = min(allowed, likely) // there is a message, so no guess is needed
			}
		}
	}
	said.Detail = strings.TrimSpace(said.Detail + "\n" + strings.Join(lines, "\n"))
}

type straySearch struct{ found [possible + 1][]stray }

// strayPlace is what the names above a value say about it.
type strayPlace struct {
	name    string // of the member that holds the value
	subject string // the nearest name that may be a field's
	wrapped bool   // under one of wrapperNames
	inError bool   // under a name such as errors, inside that wrapper
	listed  bool
}

func (s *straySearch) walk(value any, place strayPlace) {
	switch value := value.(type) {
	case object:
		if strings.HasSuffix(textAt(value, "type"), "DebugInfo") {
			return
		}
		place.inError = place.inError || at(value, "code") != nil && at(value, "message") != nil
		for _, name := range sortedNames(value) {
			// Beside a field's name, "value" is what was submitted for it.
			echoed := isEcho(name) && place.name != "" && locationOf(value) != ""
			if !isWithheld(name) && !echoed {
				s.walk(value[name], place.enter(name))
			}
		}
	case []any:
		place.listed = true
		for _, item := range firstEntries(value) {
			s.walk(item, place)
		}
	case string:
		if strings.HasPrefix(value, `{"`) { // an upstream body, passed on as text
			s.walk(ReadJSON(value), place)
		} else {
			s.add(strings.TrimSpace(value), place)
		}
	}
}

func (p strayPlace) enter(name string) strayPlace {
	folded := Fold(name)
	p.name, p.listed = name, false
	switch {
	case errorName.MatchString(folded):
		p.inError = true
	case wrapperNames[folded]:
		p.wrapped, p.inError, p.subject = true, false, ""
	case !messageName.MatchString(folded):
		p.subject = name
	}
	return p
}

func (s *straySearch) add(text string, place strayPlace) {
	name := Fold(place.name)
	namedError := errorName.MatchString(name) && !isTrace(name)
	named := namedError || messageName.MatchString(name)
	found := stray{text: withoutEchoes(text)}
	prose := isProse(text)
	switch {
	case text == "" || text == "No message available", !prose && !named && name != "code":
		return
	case !prose, isTrace(name):
		found.doubt = possible
	case named && (!place.wrapped || place.inError):
		found.doubt = sure
	case !place.wrapped, named, place.inError, place.listed, wrapperNames[name]:
		found.doubt = likely
	default:
		found.doubt = possible
	}
	if place.subject != "" {
		found.label = place.subject + ": "
	}
	if len(s.found[found.doubt]) < maxStraysFound {
		s.found[found.doubt] = append(s.found[found.doubt], found)
	}
}
