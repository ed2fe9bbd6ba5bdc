package redact

import (
	"regexp"
	"strings"
)

// keyPrefixes begin the keys of well-known services.
var keyPrefixes = strings.Fields(`sk- sk_ rk_live_ rk_test_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glrt-
	gldt- glptt- glsa_ glc_ xoxa- xoxb- xoxc- xoxe- xoxp- xoxr- xoxs- xapp- AIza GOCSPX- hf_ npm_ pypi- gsk_ xai- pplx-
	r8_ nvapi- tvly- pcsk_ lsv2_ shpat_ shpss_ shpca_ shppa_ dop_v1_ doo_v1_ dckr_pat_ sq0atp- sq0csp- lin_api_ ntn_
	sbp_ sb_secret_ sntrys_ sntryu_ figd_ PMAK- NRAK- ATATT ATBB xkeysib- pat-na1- pat-eu1- tskey- pscale_pw_
	pscale_tkn_ rubygems_ AGE-SECRET-KEY-`)

// dottedPrefixes begin keys that go on across dots.
var dottedPrefixes = strings.Fields(`eyJ ya29. SG. hvs. hvb. dp.pt. dp.st. sl.`)

var (
	awsKeyID = regexp.MustCompile(`^(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{12,}`)
	hexKey   = regexp.MustCompile(`^(?:SK|key-|dapi)[0-9a-f]{32}|^[0-9a-f]{32}-us\d`)
	pemBegin = regexp.MustCompile(`-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----`)
	// secretPath matches the URLs whose path is the credential.
	secretPath = regexp.MustCompile(`^(?:hooks\.slack\.com/(?:services|workflows|triggers)/|discord(?:app)?\.com/api/webhooks/|api\.telegram\.org/(?:file/)?bot)` +
		`(\d+:[\w-]+|[\w/-]+)`)
)

// formatted finds the keys that their format gives away.
func formatted(s string) []span {
	var spans []span
	hasAWSKey := false
	for i := 0; i < len(s); {
		if !isAlnum(s[i]) {
			i++
			continue
		}
		word := s[i:skip(s, i, isWord)]
		end := i + len(word)
		if len(word) >= 16 && word[0] == 'A' && awsKeyID.MatchString(word) {
			hasAWSKey = true
			spans = append(spans, span{i, end})
		} else if hasKeyPrefix(word) || len(word) >= 34 && hexKey.MatchString(word) {
			spans = append(spans, span{i, end})
		} else if inner := innerKey(word); inner > 0 {
			spans = append(spans, span{i + inner, end})
		} else if dotted := dottedKey(s, i); dotted > i {
			end = dotted
			spans = append(spans, span{i, end})
		}
		i = end
	}
	if hasAWSKey {
		spans = append(spans, awsSecrets(s)...)
	}
	return spans
}

// hasKeyPrefix is false of names such as sk-learn and npm_config_registry.
func hasKeyPrefix(word string) bool {
	if len(word) < 12 {
		return false
	}
	for _, prefix := range keyPrefixes {
		if rest, ok := strings.CutPrefix(word, prefix); ok && len(rest) >= 8 {
			random := some(rest, isDigit) || some(rest, isUpper)
			unbroken := len(rest) >= 16 && !strings.Contains(rest, "_")
			stripe := strings.HasPrefix(word, "sk_live_") || strings.HasPrefix(word, "sk_test_")
			return random || unbroken || stripe
		}
	}
	return false
}

// innerKey finds where a key starts inside a longer name, or else returns 0.
func innerKey(word string) int {
	const shortestKey = 20
	for i := 1; i <= min(len(word)-shortestKey, maxName); i++ {
		if key := probe(word, i); !isAlnum(word[i-1]) && hasKeyPrefix(key) && some(key, isDigit) && some(key, isUpper) {
			return i
		}
	}
	return 0
}

// dottedKey returns the end of the JWT or like key at i, or else i.
func dottedKey(s string, i int) int {
	inKey := func(c byte) bool { return isWord(c) || c == '.' }
	for _, prefix := range dottedPrefixes {
		if !strings.HasPrefix(s[i:], prefix) {
			continue
		}
		head := probe(s, i)
		head = strings.TrimRight(head[:skip(head, 0, inKey)], ".")
		// Encoded JSON without a dot is more often a page cursor than a JWT.
		shaped := strings.Contains(head, ".") || strings.HasPrefix(head, "eyJhbGci") || len(head) == maxProbe
		noName := some(head, isDigit) || prefix == "eyJ" || prefix == "SG." // the others may begin a host's name
		if len(head) >= 20 && shaped && noName {
			return i + len(strings.TrimRight(s[i:skip(s, i, inKey)], "."))
		}
	}
	return i
}

// awsSecrets finds secret access keys, which only their length marks, so they
// are looked for only beside a key ID.
func awsSecrets(s string) []span {
	const length = 40
	var spans []span
	for i := 0; i < len(s); i++ {
		start := i
		i = skip(s, i, func(c byte) bool { return isBase64(c) && c != '=' })
		if word := s[start:i]; len(word) == length && some(word, isUpper) && some(word, isLower) {
			spans = append(spans, span{start, i})
		}
	}
	return spans
}

// privateKeys finds PEM blocks. One that was cut off runs to the end of the text.
func privateKeys(s string) []span {
	var spans []span
	for done := 0; strings.Contains(s[done:], "-----BEGIN "); {
		begin := pemBegin.FindStringIndex(s[done:])
		if begin == nil {
			break
		}
		key := span{done + begin[0], len(s)}
		if n := strings.Index(s[done+begin[1]:], "-----END "); n >= 0 {
			name := done + begin[1] + n + len("-----END ")
			key.end = skip(s, skip(s, name, func(c byte) bool { return isUpper(c) || isDigit(c) || c == ' ' }), func(c byte) bool { return c == '-' })
		}
		spans, done = append(spans, key), key.end
	}
	return spans
}
