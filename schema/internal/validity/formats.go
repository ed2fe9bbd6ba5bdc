package validity

import (
	"net/netip"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/redraft-go/redraft/internal/graph/pattern"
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

// formats holds the check of each standard format. Any other is an annotation.
var formats = map[string]func(text string) bool{
	"date":                  builtIn("date"),
	"date-time":             func(s string) bool { return jsonschema.Formats["date-time"](s) && !hasSignedField(s) },
	"time":                  func(s string) bool { return jsonschema.Formats["time"](s) && !hasSignedField(s) },
	"duration":              builtIn("duration"),
	"ipv4":                  func(s string) bool { ip, err := netip.ParseAddr(s); return err == nil && ip.Is4() },
	"ipv6":                  builtIn("ipv6"),
	"hostname":              isHostname,
	"idn-hostname":          func(s string) bool { return isHostname(asASCII(s)) },
	"email":                 isEmail,
	"idn-email":             func(s string) bool { return isEmail(asASCII(s)) },
	"uri":                   isURI,
	"iri":                   func(s string) bool { return isURI(asASCII(s)) },
	"uri-reference":         isReference,
	"iri-reference":         func(s string) bool { return isReference(asASCII(s)) },
	"uri-template":          uriTemplate.MatchString,
	"json-pointer":          builtIn("json-pointer"),
	"relative-json-pointer": builtIn("relative-json-pointer"),
	"uuid":                  builtIn("uuid"),
	"regex":                 isRegex,
}

// builtIn is v5's own check of a format.
func builtIn(format string) func(text string) bool {
	return func(s string) bool { return jsonschema.Formats[format](s) }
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
