package validity

import (
	"net/netip"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/redraft-go/redraft/internal/pattern"
)

// The grammar of RFC 3986. v5 asks net/url, which lets spaces and much else through.
const (
	uriCharacter = `(?:[\w.~!$&'()*+,;=-]|%[[:xdigit:]]{2})`
	uriAuthority = `//(?:(?:` + uriCharacter + `|:)*@)?(?:\[[[:xdigit:]:.]+\]|` + uriCharacter + `*)(?::\d*)?`
	uriSegments  = `(?:/(?:` + uriCharacter + `|[:@])*)*`
	uriTail      = `(?:\?(?:` + uriCharacter + `|[:@/?])*)?(?:#(?:` + uriCharacter + `|[:@/?])*)?$`
	uriVariable  = `(?:[\w.]|%[[:xdigit:]]{2})+(?::[1-9]\d{0,3}|\*)?`
)

var (
	absoluteURI = regexp.MustCompile(`^[A-Za-z][A-Za-z\d+.-]*:(?:` + uriAuthority + uriSegments +
		`|/?(?:(?:` + uriCharacter + `|[:@])+` + uriSegments + `)?)` + uriTail)
	relativeURI = regexp.MustCompile(`^(?:` + uriAuthority + uriSegments + `|/(?:(?:` + uriCharacter + `|[:@])+` + uriSegments +
		`)?|(?:(?:` + uriCharacter + `|@)+` + uriSegments + `)?)` + uriTail)
	uriTemplate = regexp.MustCompile(`^(?:[^\x00-\x20"%<>\\^` + "`" + `{|}]|%[[:xdigit:]]{2}|\{[+#./;?&=,!@|]?` +
		uriVariable + `(?:,` + uriVariable + `)*\})*$`)
)

// formatCheck returns the check of a standard format, or nil. An unknown
// format is an annotation.
func formatCheck(format string) func(plain any) bool {
	var check func(text string) bool
	switch format {
	case "date", "duration", "ipv6", "json-pointer", "relative-json-pointer", "uuid":
		return jsonschema.Formats[format]
	case "date-time", "time":
		check = func(s string) bool { return jsonschema.Formats[format](s) && !hasSignedField(s) }
	case "ipv4":
		check = func(s string) bool { ip, err := netip.ParseAddr(s); return err == nil && ip.Is4() }
	case "hostname":
		check = isHostname
	case "idn-hostname":
		check = func(s string) bool { return isHostname(asASCII(s)) }
	case "email":
		check = isEmail
	case "idn-email":
		check = func(s string) bool { return isEmail(asASCII(s)) }
	case "uri":
		check = isURI
	case "iri":
		check = func(s string) bool { return isURI(asASCII(s)) }
	case "uri-reference":
		check = isReference
	case "iri-reference":
		check = func(s string) bool { return isReference(asASCII(s)) }
	case "uri-template":
		check = uriTemplate.MatchString
	case "regex":
		check = isRegex
	default:
		return nil
	}
	return func(plain any) bool {
		text, ok := plain.(string)
		return !ok || check(text)
	}
}

// hasSignedField catches 12:+5:00, which v5 reads with strconv.Atoi.
func hasSignedField(s string) bool {
	return strings.Contains(s, ":+") || strings.Contains(s, ":-") || strings.Contains(s, "T+") || strings.HasPrefix(s, "+")
}

func isHostname(s string) bool {
	return jsonschema.Formats["hostname"](s) && !strings.Contains(s, ".-")
}

// isEmail also refuses what net/mail reads as a name or a comment.
func isEmail(s string) bool {
	hasNameOrComment := !strings.HasPrefix(s, `"`) && strings.ContainsAny(s, " \t<>()")
	return jsonschema.Formats["email"](s) && !hasNameOrComment
}

func isURI(s string) bool { return absoluteURI.MatchString(s) && hasValidLiteral(s) }

func isReference(s string) bool {
	isRelative := relativeURI.MatchString(s) && hasValidLiteral(s)
	return isRelative || isURI(s)
}

// hasValidLiteral checks a bracketed host, the only place where the grammar admits brackets.
func hasValidLiteral(s string) bool {
	_, rest, bracketed := strings.Cut(s, "[")
	host, _, _ := strings.Cut(rest, "]")
	return !bracketed || jsonschema.Formats["ipv6"](host)
}

// asASCII lets an international name be checked by the rules of a plain one.
func asASCII(s string) string {
	return strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf && unicode.IsGraphic(r) && !unicode.IsSpace(r) {
			return 'x'
		}
		return r
	}, s)
}

func isRegex(s string) bool {
	const longest = 10_000 // Compiling more of a model's text is not worth the memory.
	if len(s) > longest {
		return false
	}
	return pattern.Valid(s)
}
