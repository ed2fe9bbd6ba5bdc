package redact

import (
	"regexp"
	"strings"
)

var (
	// hostAndPort is how an authority without credentials starts, if it has a colon.
	hostAndPort = regexp.MustCompile(`^(?:\[[^\]]*\]|[\w.-]*:\d{1,5}(?:[/?#,;]|$))`)
	// dsnHost is what follows the @ of a connection string that has no scheme.
	dsnHost = regexp.MustCompile(`^(?:localhost\b|\d+\.\d+\.\d+\.\d+|tcp[46]?\(|unix\(|cloudsql\(|\(|/|[\w.-]+(?::\d+\b|/\w))`)
	// parseEcho is where net/url repeats a piece of a password that it could not parse.
	parseEcho = regexp.MustCompile(`invalid (?:port|URL escape) "([^"]+)"`)
)

// urlCredentials finds user names and passwords in URLs. The name goes too,
// since it is often the token.
func urlCredentials(s string) []span {
	var spans []span
	for i := 0; ; {
		n := strings.Index(s[i:], "://")
		if n < 0 {
			break
		}
		start := skipBack(s, i+n, func(c byte) bool { return isWord(c) || c == '+' })
		quote, web := at(s, start-1), strings.HasPrefix(s[start:], "http") || strings.HasPrefix(s[start:], "ws")
		i += n + len("://")
		rest := s[i:urlEnd(s, i, quote == '"')]
		if end := userinfoEnd(rest, web); end > 0 && rest[:end] != "git" {
			spans = append(spans, span{i, i + end})
		} else if path := secretPath.FindStringSubmatchIndex(rest); path != nil {
			spans = append(spans, span{i + path[2], i + path[3]})
		}
	}
	if len(spans) > 0 && strings.Contains(s, "invalid ") {
		for _, echo := range parseEcho.FindAllStringSubmatchIndex(s, -1) {
			spans = append(spans, span{echo[2], echo[3]})
		}
	}
	return spans
}

// urlEnd stops at the next URL. Inside quotes, a URL may hold spaces.
func urlEnd(s string, i int, inQuotes bool) int {
	for ; i < len(s); i++ {
		switch c := s[i]; {
		case c == '\\' && oneOf(at(s, i+1), `"\`):
			i++
		case c == '"', c == '\n', isSpace(c) && !inQuotes, c == ':' && strings.HasPrefix(s[i:], "://"):
			return i
		}
	}
	return len(s)
}

// userinfoEnd finds the @ before the host, in a URL whose password may hold
// an unescaped @, / or #. It is negative if there is none. Only a web
// URL is likely to have an @ in its path.
func userinfoEnd(rest string, web bool) int {
	if !strings.Contains(rest, "@") {
		return -1
	}
	authority := rest[:skip(rest, 0, func(c byte) bool { return !oneOf(c, "/?# ") })]
	end := strings.LastIndexByte(authority, '@')
	user, _, hasPassword := strings.Cut(authority, ":")
	last := strings.LastIndexByte(rest, '@')
	if !web && hasPassword && !strings.ContainsAny(rest[:last], "= ") {
		return last
	}
	// The colon is a port's in user@host:5432 and in host:8080/a@b.
	portAfterUser := strings.Contains(user, "@") && end < len(user)
	portAlone := end < 0 && hostAndPort.MatchString(authority)
	if !hasPassword || portAfterUser || portAlone {
		return end
	}
	if end >= 0 && strings.ContainsAny(authority[end:], ".:") {
		return end // a plain host follows, so a later @ belongs to the path
	}
	if end >= 0 && strings.ContainsAny(rest[end:last], "= ") {
		return end
	}
	return last
}

// dsnPasswords finds the password in user:password@tcp(host)/db and in
// Oracle's user/password@host.
func dsnPasswords(s string) []span {
	var spans []span
	inToken := func(c byte) bool { return !isSpace(c) && c != '"' }
	for i := 0; ; {
		n := strings.IndexByte(s[i:], '@')
		if n < 0 {
			return spans
		}
		start := skipBack(s, i+n, inToken)
		i = skip(s, i+n, inToken)
		token := s[start:i]
		host := strings.LastIndexByte(token, '@')
		if strings.Contains(token[:host], "://") || strings.HasPrefix(token[host:], "@sha256:") {
			continue
		}
		separator := strings.IndexByte(token[:host], ':')
		if strings.Contains(token[:host], "jdbc:oracle:") {
			separator = strings.IndexByte(token[:host], '/')
		}
		if separator > 0 && (dsnHost.MatchString(token[host+1:]) || isLogin(token[:separator], token[separator+1:host])) {
			spans = append(spans, span{start + separator + 1, start + host})
		}
	}
}

var addressWords = set(`mailto from to cc bcc email sip author assignee owner member user serviceaccount group`)

// isLogin tells root:pa55word@host from a labelled address such as from:bob@host.
func isLogin(user, password string) bool {
	isUser := all(user, isWord) && !addressWords[strings.ToLower(user)]
	return isUser && (some(password, isUpper) || some(password, isDigit))
}
