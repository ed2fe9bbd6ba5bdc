package problem

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/redact"
)

// A suspect is a malformed thing that the model may have written, or the tool's
// own code. The error's type does not say which, so the arguments have to.
type suspect struct {
	isQuery bool       // else it is a URL, an address or a path
	request *url.Error // if an HTTP request failed
}

func suspectLocation(chain links) *suspect {
	s := new(suspect)
	for _, link := range chain {
		if request, ok := link.(*url.Error); ok { //nolint:errorlint // one link at a time
			s.request = request
		}
	}
	return s
}

var (
	sqlStatement = regexp.MustCompile(`(?is)\b(?:select\b.+\bfrom|insert\s+into|update\b.+\bset|delete\s+from|(?:create|alter|drop)\s+(?:table|index|view))\b|^\s*select\s`)
	quotedName   = regexp.MustCompile(`"([^"]+)"|'([^']+)'`)
)

// clearArguments makes p the tool's own fault if nothing ties its suspect to the arguments.
func (p *Problem) clearArguments(arguments string) {
	if p.suspect == nil || arguments == "" {
		return
	}
	given := cmp.Or(jsontree.Unambiguous(arguments), jsontree.NewString(arguments))
	said := redact.Bound(message(p.Cause))
	wroteSuspect := func(value *jsontree.Value) bool {
		switch {
		case value.Kind != jsontree.String && value.Kind != jsontree.Number: // a number may be a port
			return false
		case p.suspect.isQuery:
			return wroteQuery(value.Text, said)
		}
		return wroteLocation(value.Text, said, p.suspect.request)
	}
	if given.Contains(wroteSuspect) {
		return
	}
	p.Category, p.Title = Internal, "Fault in the tool"
	*p = *p.filled()
}

// wroteQuery is true of SQL, and of a text that holds a name which the database rejected.
func wroteQuery(text, said string) bool {
	if sqlStatement.MatchString(text) {
		return true
	}
	const mostNames = 10
	return slices.ContainsFunc(quotedName.FindAllStringSubmatch(said, mostNames), func(match []string) bool {
		name, err := regexp.Compile(`(?i)(?:^|\W)` + regexp.QuoteMeta(match[1]+match[2]) + `(?:\W|$)`)
		return err == nil && name.MatchString(text)
	})
}

// wroteLocation is true of a text that the error repeats. An empty one may be
// the very part that is missing.
func wroteLocation(text, said string, request *url.Error) bool {
	if request == nil {
		return strings.Contains(said, text)
	}
	// A request that was parsed failed on its scheme or its host, not on an id further on.
	start := request.URL
	if parsed, err := url.Parse(start); err == nil && parsed.Host != "" {
		start = parsed.Host
	}
	return strings.HasPrefix(start, text) || strings.Contains(text, start) || request.Op == "parse" && strings.Contains(request.URL, text)
}
