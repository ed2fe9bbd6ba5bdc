package redact

import "strings"

// passwordFlags names the programs to which a one-letter flag gives a password.
var passwordFlags = map[string][]string{
	"-p": {"mysql", "mariadb", "sshpass", "login", "mongo", "7z", "rar "},
	"-P": {"sqlcmd", "bcp", "zip", "ipmitool", "mosquitto"},
	"-a": {"redis-cli", "valkey-cli"},
	"-w": {"ldap"},
}

// argumentAfter returns where the argument after a flag starts, in a shell's
// line or in a list such as ['--token', 'x'].
func argumentAfter(s string, flag span) int {
	i := flag.end
	if isQuote(at(s, i)) && oneOf(at(s, i+1), ", ") {
		return skip(s, i+2, isSpace)
	}
	return skip(s, i, isBlank)
}

// shortFlagSecret reads the credential that a flag gives without naming it.
func shortFlagSecret(s string, flag span) span {
	word := flag.of(s)
	if word == "-u" || word == "--user" || word == "--proxy-user" {
		return userAndPassword(s, argumentAfter(s, flag))
	}
	command := s[max(flag.start-maxName, 0):flag.start]
	for _, program := range passwordFlags[word[:min(len(word), 2)]] {
		_, arguments, found := strings.Cut(command, program)
		if !found {
			continue
		}
		isMySQL := program == "mysql" || program == "mariadb"
		if len(word) > 2 || at(s, flag.end) > ' ' && !isQuote(s[flag.end]) { // -pSECRET, or another flag such as -port
			if value := bareValue(s, flag.start+2, false); isMySQL || !all(value.of(s), isLower) {
				return value
			}
			continue
		}
		value := valueAt(s, argumentAfter(s, flag))
		text := value.of(s)
		isPort := all(text, func(c byte) bool { return isDigit(c) || c == ':' }) && some(arguments, isLetter)
		// MySQL asks for the password after a lone -p, and what follows is the database.
		isDatabase := isMySQL && all(text, func(c byte) bool { return isLower(c) || c == '_' }) && !isQuote(at(s, flag.end))
		if !isPort && !isDatabase && !oneOf(at(text, 0), "-/") {
			return value
		}
	}
	return span{}
}

// userAndPassword reads the argument of curl's -u.
func userAndPassword(s string, i int) span {
	i = skip(s, i, func(c byte) bool { return isBlank(c) || isQuote(c) || c == '=' })
	word, colon := wordAt(s, i), strings.IndexByte(probe(s, i), ':')
	if colon > 0 && colon <= len(word) && some(word, isLetter) { // not docker's -u 1000:1000
		return bareValue(s, i, false)
	}
	return span{}
}
