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

func addressesIn(normalized string) []address {
	var matches [][]int
	// The patterns are slow, and most texts have no address.
	if strings.Contains(normalized, "@") {
		matches = emailAddress.FindAllStringSubmatchIndex(normalized, -1)
	}
	if strings.Contains(normalized, "://") || strings.Contains(normalized, "www.") {
		matches = append(matches, webAddress.FindAllStringSubmatchIndex(normalized, -1)...)
	}
	var found []address
	for _, match := range matches {
		found = append(found, address{text: normalized[match[2]:match[3]], start: match[2]})
	}
	return found
}

// insides tells for each byte of a text whether it continues an address.
func insides(addresses []address, length int) []bool {
	inside := make([]bool, length)
	for _, a := range addresses {
		for i := 1; i < len(a.text); i++ {
			inside[a.start+i] = true
		}
	}
	return inside
}
