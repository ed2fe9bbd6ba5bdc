package redact

import (
	"regexp"
	"strings"
)

// After "label: " a plain word may be the secret, as in "password: swordfish was rejected",
// or start a sentence, as in "reset password: account is locked". It stays only on a
// sign of a sentence: its subject, what is said of that, or an operation before the label.

var (
	// clause is two plain words, and the rest of their sentence.
	clause = regexp.MustCompile(`^([A-Za-z][a-z]{1,13}|[A-Z]{2,5}|[Ee]-mail)(?:'s)? ([a-z]+)\b[^.;:\n]*`)
	// subjects start the sentences of errors. The words that are common as passwords are left out.
	subjects = set(`account accounts address api attempt attempts backend bind call caller cannot certificate change client
		code config configuration confirmation contain could current customer database deadline directory disk dns domain
		either e-mail email endpoint entry environment every hash host http identity include item keychain keyring ldap limit link
		lock login lookup mail mailbox mfa neither network new nothing old only operation organization parse passwords
		policy previous profile project provider query quota rate record reset resource response role row server service
		session smtp something sql storage store subscription table tenant their there these those tls transaction
		update upstream user username users variable vault we workspace write
		benutzer das der die konto el il la le les het conta`)
	// stateOfThing is said of an account or a service, and not of a secret's value.
	stateOfThing = regexp.MustCompile(`^\w+ (?:[a-z]+ )?(?:(?:is|are|was|were|has been|have been) (?:[a-z]+ly |still |now |already )?` +
		`(?:locked|disabled|suspended|deactivated|deleted|archived|closed|sealed|frozen|inactive|unavailable|unreachable|offline|down|` +
		`busy|full|overloaded|read-only|not (?:active|enabled|verified|configured|reachable|ready|running|responding))|` +
		`timed out|unavailable|unreachable|locked out)\b`)
	// afterValue are the words that follow a value: "swordfish for user bob".
	afterValue = set(`for and with from at on in to as rejected refused`)
	// ofValue is said of a secret's value: "swordfish is too short".
	ofValue = regexp.MustCompile(`\b(?:too|weak|short|long|common|strong|(?:in)?secure|(?:in)?valid|wrong|(?:in)?correct|rejected|` +
		`refused|accept|allowed|(?:re)?used|given|sent|expire|match|meet|contain|breach|leak|compromis|pwned|dictionary|guess|` +
		`character|digit|letter|symbol|password|list|bad|banned|forbidden|permitted|right|simple|easy|known|(?:un)?usable|unsafe)`)
	hasVerb   = regexp.MustCompile(`^\w+ (?:[a-z]+ )?(?:is|are|was|were|has|have|does|did|can|cannot|could|must|not|[a-z]{3,}ed)\b`)
	inflected = regexp.MustCompile(`^\w{4,}(?:ed|ing|tion|sion|ly)$`)
	// operation ends where the label starts in an error's context, as in "read the secret: …".
	operation = regexp.MustCompile(`(?i)\b(?:read|load|get|fetch|retriev|resolv|pars|decod|decrypt|encrypt|refresh|rotat|stor|sav|writ|` +
		`creat|delet|set|reset|chang|updat|check|verify|validat|compar|hash|generat|revok|renew|issu|recover|send)` +
		`(?:e|t?ing)? (?:the |a )?(?:\w+ )?$`)
)

var (
	// unspacedSentence has the ending of a Japanese verb, or a Japanese or Chinese word of refusal. Until
	// the next space, all of which would be masked, it has no run of ASCII that could be the secret.
	unspacedSentence = regexp.MustCompile(`^(?:[!-~]{0,3}[^\x00-\x7f])+(?:ます|ません|です|さい|ない|した|いる|エラー|失敗|[已不未无無]\p{Han}|错误|失败)` +
		`(?:[!-~]{0,3}[^\x00-\x7f])*\.?(?:\s|$)`)
	// russianClause is several words, and russianPredicate the negation, verb or participle that makes a sentence of them.
	russianClause    = regexp.MustCompile(`^(\p{Cyrillic}+)(?:,? \p{Cyrillic}+)+`)
	russianPredicate = regexp.MustCompile(`(?i)(?:^| )(?:не\S*|нет|слишком|ошибка|ист[её]к\S*|\S{3,}(?:[аеё]н[аоы]?|ся|ует|ите|ть))(?:[ ,]|$)`)
	// russianOfValue follows a secret's value, as afterValue and ofValue do: "солнышко не подходит".
	russianOfValue  = regexp.MustCompile(`^ (?:для |был|слишком|уже исп|отклон|не ?(?:верн|вер[её]н|под|прин|содерж|соотв|совп|допуст|действ|над[её]ж))`)
	russianSubjects = set(`пароль пароли токен ключ значение запрос`)
)

// startsForeignSentence is startsSentence for the scripts that clause does not read.
func startsForeignSentence(text string) bool {
	match := russianClause.FindStringSubmatch(text)
	if match == nil {
		return unspacedSentence.MatchString(text)
	}
	sentence, first := match[0], match[1]
	return russianSubjects[strings.ToLower(first)] || russianPredicate.MatchString(sentence) && !russianOfValue.MatchString(sentence[len(first):])
}

// startsSentence reports whether the text after "label: " is a sentence about the secret.
func startsSentence(text, beforeLabel string, kind label) bool {
	match := clause.FindStringSubmatch(text)
	if match == nil {
		return quantity.MatchString(text) || startsForeignSentence(text)
	}
	sentence, first, second := match[0], match[1], match[2]
	isContext := operation.MatchString(beforeLabel)
	switch {
	case subjects[strings.ToLower(first)]:
		return true
	case all(first, isUpper), afterValue[second] && second != "was":
		return false
	case stateOfThing.MatchString(sentence):
		return true
	case second == "was": // "swordfish was sent twice"
		return false
	case kind == passwordLabel:
		// A password may be any word, so it takes a verb that is not about its value.
		namesAction := inflected.MatchString(first) && second == "failed"
		return namesAction || isContext && hasVerb.MatchString(sentence) && !ofValue.MatchString(sentence[len(first):])
	}
	return isContext || inflected.MatchString(first)
}

// ruleWords name a rule that a value broke, where a server's message is one word.
var ruleWords = set(`taken exists unique duplicate regex pattern size type presence confirmation minlength maxlength complexity strength`)

// isStrayWord reports whether a text is one plain word that says nothing of a value, and so may be the value.
func isStrayWord(text string) bool {
	word := strings.ToLower(text)
	isKnown := prose[word] || states[word] || ruleWords[word] || ofValue.MatchString(word) || inflected.MatchString(word)
	isCode := mixedCase(text) && identifier.MatchString(text)
	return len(text) >= 4 && all(text, isLetter) && !isKnown && !isCode
}
