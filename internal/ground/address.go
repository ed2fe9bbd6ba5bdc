package ground

import (
	"regexp"
	"strings"
)

// The first group of each pattern is the address. That of a URL leaves out the
// scheme and "www.", and the punctuation at its end.
var (
	emailAddress = regexp.MustCompile(`([\p{Latin}\w]+(?:[.%+'-]+[\p{Latin}\w]+)*@[\p{Latin}\d]+(?:[.-]+[\p{Latin}\d]+)+)`)
	webAddress   = regexp.MustCompile(`(?:://(?:www\.)?|\bwww\.)([\p{Latin}\w.~:/?#@!$&*+=%-]*[\p{Latin}\d])`)
)

// An address is an email address or a URL: one word, whose punctuation counts.
type address struct {
	text  string
	start int
}

func addressesIn(text string) []address {
	var found []address
	add := func(pattern *regexp.Regexp, field string, start int) {
		for _, match := range pattern.FindAllStringSubmatchIndex(field, -1) {
			found = append(found, address{text: field[match[2]:match[3]], start: start + match[2]})
		}
	}
	// The patterns are slow, so they see only the words that may be an address.
	start := 0
	for field := range strings.SplitSeq(text, " ") {
		if strings.Contains(field, "@") {
			add(emailAddress, field, start)
		}
		if strings.Contains(field, "://") || strings.Contains(field, "www.") {
			add(webAddress, field, start)
		}
		start += len(field) + len(" ")
	}
	return found
}

// joinAddresses marks the later tokens of each address.
func (p *plain) joinAddresses() {
	for _, a := range addressesIn(p.text) {
		if p.marks.at(a.start) == none { // It starts with punctuation, as _ann@x.com does.
			p.mark(a.start, 1, mark, false)
		}
		for at := a.start + 1; at < a.start+len(a.text); at++ {
			if p.marks.at(at) != none && p.marks.at(at) != inside {
				p.marks.add(at, continued)
			}
		}
	}
}
