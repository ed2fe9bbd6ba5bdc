package redact

import (
	"regexp"
	"strings"

	"github.com/redraft-go/redraft/internal/text/quote"
)

// label is what a name says about the value that follows it.
type label int

const (
	noLabel       label = iota
	maybeLabel          // a secret in a query string, or if it looks like one
	innerLabel          // a label with more words after it: a secret unless it looks like a setting
	tokenLabel          // a secret, but the word has other uses: "unexpected token"
	keyLabel            // a secret that a machine made
	passwordLabel       // a secret that may look like any word
	headerLabel         // a scheme, then a secret
	cookieLabel         // a list of secrets
)

const maxName = 128

// endings label a name by its last letters, with separators and case ignored.
// The first that matches counts.
var endings = []struct {
	label label
	words []string
}{
	{noLabel, strings.Fields(`pagetoken nexttoken continuationtoken paginationtoken cursortoken synctoken
		idempotencytoken maxtoken idempotencykey publickey primarykey foreignkey partitionkey sortkey
		cachekey objectkey routingkey allowcredentials oldpwd`)},
	{passwordLabel, strings.Fields(`password passwd passphrase passcode pwd passwordhash passwordconfirmation
		passwordconfirm dbpass storepass keypass`)},
	{headerLabel, []string{"authorization"}},
	{cookieLabel, []string{"cookie", "cookies"}},
	{keyLabel, strings.Fields(`secret apikey accesskey accesskeyid secretkey privatekey accountkey signingkey
		encryptionkey licensekey licencekey subscriptionkey clientkey appkey applicationkey authkey masterkey
		sharedkey servicekey sessionkey adminkey consumerkey functionskey secretkeybase keydata secretstring
		accesstoken refreshtoken authtoken apitoken sessiontoken securitytoken privatetoken bearertoken
		sharedaccesssignature clientassertion codeverifier`)},
	{tokenLabel, strings.Fields(`token credential credentials creds secrets passwords apikeys jwt sessionid sessid`)},
	{maybeLabel, strings.Fields(`key signature`)},
}

// lastWords label a name by its last word, where the letters alone would
// mislead, as in "bypass".
var lastWords = map[string]label{
	"pass": tokenLabel, "pw": passwordLabel, "psk": keyLabel, "auth": tokenLabel, "otp": tokenLabel,
	"pin": tokenLabel, "cvv": tokenLabel, "cvc": tokenLabel, "pat": maybeLabel, "sig": maybeLabel, "hmac": maybeLabel,
	"sid": maybeLabel, "session": maybeLabel, "appid": maybeLabel,
}

// The words after a label say what the name stands for.
var (
	// variantWords leave it the secret itself: secret_value, DB_PASSWORD_STAGING.
	variantWords = set(`value val text plain plaintext raw string str hash hex base b v old new current previous
		prod production staging stage dev qa live primary secondary unique`)
	// aboutWords make it a fact about the secret: token_type, PasswordError.
	aboutWords = set(`id ids name names ref arn type kind format file path dir url uri endpoint host email field label
		length len size count limit min max ttl age at in time date timeout expiry expires expiration lifetime version
		policy mode method algorithm alg encoding model scope scopes issuer audience status state reason message
		error exception required enabled stdin env var hint prefix region`)
)

// covers reports whether a value that is known to belong to the label is a secret.
func (kind label) covers(value string) bool {
	return kind >= tokenLabel || kind == innerLabel && unlikeSetting(value)
}

// Field reports whether a JSON member or header of this name holds a credential,
// whatever its value.
func Field(name string) bool { return labelOf(name) >= tokenLabel }

// FieldAt is [Field] for the value at a JSON Pointer, such as /password/value.
func FieldAt(pointer string) bool { return labelAt(pointer) >= tokenLabel }

// Member is [Field] for a known value, which decides where the name leaves doubt.
func Member(name, value string) bool { return labelOf(name).covers(value) }

// MemberAt is [Member] for the value at a JSON Pointer.
func MemberAt(pointer, value string) bool { return labelAt(pointer).covers(value) }

// Parameter reports whether a query parameter of this name holds a credential.
func Parameter(name string) bool { return Field(name) || labelOf(name) == maybeLabel }

// labelOf looks for a label at the end of a name, and then before each of its last words.
func labelOf(name string) label {
	const longestSuffix = 3 // in words
	name = name[max(len(name)-maxName, 0):]
	var letterBuffer [maxName]byte
	var startBuffer [maxName]uint8
	letters, starts := letterBuffer[:0], startBuffer[:0]
	for i := range len(name) {
		if !isLetter(name[i]) {
			continue
		}
		if before := at(name, i-1); !isLetter(before) || isLower(before) && isUpper(name[i]) {
			starts = append(starts, uint8(len(letters)))
		}
		letters = append(letters, name[i]|0x20)
	}
	onlyVariants := true
	for dropped := 0; dropped <= longestSuffix && dropped < len(starts); dropped++ {
		start := starts[len(starts)-1-dropped]
		word := letters[start:]
		kind, found := endingLabel(letters, word)
		switch {
		case found && (dropped == 0 || kind == noLabel):
			return kind
		case kind >= tokenLabel && onlyVariants && !strings.HasPrefix(name, "Get"): // GetSecretValue is an operation
			return kind
		case kind >= tokenLabel && string(word) != "auth", // auth_provider
			kind == maybeLabel && strings.Contains(name, "_KEY_"): // STRIPE_KEY_LIVE
			return innerLabel
		case onlyVariants && aboutWords[string(word)]:
			return noLabel
		}
		onlyVariants = onlyVariants && variantWords[string(word)]
		letters = letters[:start]
	}
	return noLabel
}

func endingLabel(letters, lastWord []byte) (kind label, found bool) {
	for _, ending := range endings {
		for _, word := range ending.words {
			if n := len(letters) - len(word); n >= 0 && letters[n] == word[0] && string(letters[n:]) == word {
				return ending.label, true
			}
		}
	}
	kind, found = lastWords[string(lastWord)]
	return kind, found
}

// schemes stand before the credential in an Authorization header.
var schemes = set(`bearer basic token digest negotiate ntlm oauth apikey api-key key bot ssws dpop sharedkey
	sharedaccesssignature hmac aws aws4-hmac-sha256 splunk jwt`)

// recordWords stand before the name of a record, as in "cannot find authorization".
var recordWords = set(`find such capture void reverse`)

// fillers may stand between a label and its value: "API key provided: …".
var fillers = set(`is was provided given supplied received sent used value header of as`)

// prose holds the words that begin a remark about a secret, as in "password:
// must be longer" or "read secret: context canceled".
var prose = set(`a access already an and are at authentication bad blank can can't cannot connection contains
	context could denied dial did does doesn't empty ensure enter eof error exceeds expected expired failed false
	field file for forbidden format get has if illegal in incorrect input insufficient invalid is it key length
	malformed mandatory max maximum may min minimum mismatch missing must needs nil no none not null of ok only open
	or password permission please post provide read rejected request required requires revoked rpc secret set should
	signature string that the this timeout to token too true unable unauthorized undefined unexpected unknown
	unset header unsupported use user valid value was weak wrong yes you your
	argument flag option parameter`)

// states are values that say whether there is a secret.
var states = set(`true false null nil <nil none undefined missing unset expired invalid failed required disabled enabled
	unavailable unreachable`)

// ValueAt is Text for the value found at a JSON Pointer. If the pointer leads to a
// credential, the whole value is masked.
func ValueAt(pointer, value string) string {
	if MemberAt(pointer, value) && value != "" && value != quote.Nothing {
		return Mask
	}
	return Text(Bound(value))
}

// An apostrophe inside a word opens no quotation.
var quotation = regexp.MustCompile(`"(?:[^"\\]|\\.)+"|\B'[^']+'\B`)

// errorCode matches a message such as password.too_short, or one in a script without spaces.
var errorCode = regexp.MustCompile(`^[a-z]+(?:[_.][a-z]+)+$|[^\x00-\x7f]{2}`)

// EchoAt masks what a message about the field at a JSON Pointer quotes, if that
// field is a credential: servers echo the value that they turn down. What was read
// as a message may also be that value itself, as in {"password":["hunter2"]}.
func EchoAt(pointer, message string) string {
	if !FieldAt(pointer) {
		return message
	}
	value := message
	if scheme, rest, ok := strings.Cut(message, " "); ok && schemes[strings.ToLower(scheme)] {
		value = rest
	}
	if (unlikeSetting(value) || isStrayWord(value)) && !errorCode.MatchString(value) {
		return Mask
	}
	return quotation.ReplaceAllLiteralString(message, Mask)
}
