package redact_test

import (
	"encoding/json"
	"fmt"
	"html"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/redraft-go/redraft/internal/redact"
)

// places marks with § where a secret stands.
var places = []string{
	`Authorization: Bearer § was refused`,
	`authorization: basic §`,
	`Proxy-Authorization: Custom § failed`,
	`Authorization: § failed`,
	`map[Authorization:[Bearer §] Accept:[json]]`,
	`map[X-Api-Key:[§]]`,
	`http.Header{"X-Api-Key":[]string{"§"}}`,
	`{"Authorization":"Token §","n":1}`,
	`got bearer § instead`,
	`Cookie: theme=dark; id=§ was sent`,
	`Set-Cookie: s=§; Path=/`,
	`x-api-key: §`,
	`Ocp-Apim-Subscription-Key: §`,
	`PRIVATE-TOKEN: §`,
	`Get "https://api.example.com/v1?q=x&api_key=§&n=2": EOF`,
	`https://example.com/maps?key=§`,
	`https://example.com/cb#access_token=§&state=1`,
	`https://example.com/cb?code=§`,
	`https://b.example.com/o?X-Amz-Signature=§&X-Amz-Expires=60`,
	`https://b.example.com/o?sv=2020&sig=§`,
	`https://§@example.com/repo.git`,
	`https://§:x-oauth-basic@example.com`,
	`redis://:§@cache:6379/0`,
	`mongodb+srv://app:§@a.example.com,b.example.com/db`,
	`app:§@tcp(db:3306)/shop`,
	`app:§@db.example.com:5432/shop`,
	`jdbc:oracle:thin:scott/§@db:1521/x`,
	`host=db user=app password=§ dbname=shop`,
	`host=db password='§' dbname=shop`,
	`Server=db;User Id=sa;Password=§;Encrypt=true`,
	`Driver=x;Pwd={§};Uid=a`,
	`AccountName=a;AccountKey=§;EndpointSuffix=b`,
	`AWS_SECRET_ACCESS_KEY=§`,
	`STRIPE_KEY=§`,
	`aws_secret_access_key = §`,
	`{"client_secret": "§"}`,
	`{'refreshToken': '§'}`,
	`{User:bob Password:§}`,
	`user[password]=§`,
	`:password => "§"`,
	`<Password>§</Password>`,
	`psql --password § -h db`,
	`curl -u bob:§ https://example.com`,
	`Incorrect API key provided: §. See the docs.`,
	`Invalid API key § for this project`,
	`The API key '§' is not valid`,
	`token § has expired`,
	`invalid token: §`,
	`Invalid credentials (§)`,
	`the password is §`,
	`password for user bob: §`,
	`[('X-Api-Key', '§')]`,
	`{"name":"X-Api-Key","value":"§"}`,
	`<input name="password" value="§">`,
	"{\"password\":\n  \"§\"}",
	`{"api_keys":["first-key-01", "§"]}`,
	`{"credentials":{"user":"a","k":"§"}}`,
	`/?token[]=§`,
	`mysql -uroot -p§ shop`,
	`CREATE USER a IDENTIFIED BY '§'`,
	`dial root:§@db.example.com failed`,
	`postgres://u:123/§@db/shop`,
	`https://hooks.slack.com/services/T01/B01/§`,
}

func TestTextMasksSecretsInEveryPlaceAndEncoding(t *testing.T) {
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	random := rand.New(rand.NewPCG(1, 2))
	quote := func(s string) string {
		quoted, _ := json.Marshal(s)
		return string(quoted)
	}
	encodings := []func(string) string{
		func(s string) string { return s }, quote, html.EscapeString, url.PathEscape,
		func(s string) string { return quote(quote(s)) },
	}
	for _, place := range places {
		for n := range 20 {
			secret := "FAKE-not-real-0000" + fmt.Sprint(n)
			if n > 0 {
				secret = ""
				for range 16 + random.IntN(300) {
					secret += string(alphabet[random.IntN(len(alphabet))])
				}
				secret = secret[:4] + "7" + secret[4:]
			}
			text := strings.ReplaceAll(place, "§", secret)
			for _, encode := range encodings {
				if got := redact.Text(encode(text)); strings.Contains(got, secret[:8]) || strings.Contains(got, secret[len(secret)-8:]) {
					t.Fatalf("Text(%s) = %s", encode(text), got)
				}
			}
			if once := redact.Text(text); redact.Text(once) != once {
				t.Errorf("a second pass turns %s into %s", once, redact.Text(once))
			}
		}
	}
}

func TestTextKeepsWhatSurroundsASecret(t *testing.T) {
	// What stands between « and » must be masked, and nothing else.
	for _, marked := range []string{
		`Get "https://h.example.com/v2/forcast?city=Oslo&api_key=«abc»&n=1": EOF`,
		`cannot find authorization Bearer «7kQm2pXa9ZtBv4Lc1Rn8Wd»`,
		`invalid authorization '«7kQm2pXa9ZtBv4Lc1Rn8Wd»'`,
		`reach postgres://«u:p@ss/w#rd»@db.example.com:5432/sales because it is closed`,
		`parse "postgres://«u:pa/ss»@db/x": invalid port "«:pa»" after host`,
		`parse "postgres://«u:pa ss»@db/x": net/url: invalid userinfo`,
		`amqp://«me@corp.example:pw»@mq:5672/`,
		`https://«u:p»@example.com/users/a@b.example`,
		`root:«p@ss:1»@tcp(db:3306)/shop`,
		`Server=db;Password=«two words»;Encrypt=true`,
		`password=«a&b;c,d» next`,
		`password: «swordfish»`,
		`Bearer «fake.token», token: «FAKEtoken», old_«sk_live_` + `FAKE0000000000000»`,
		`login with password "«open sesame»" failed`,
		`password «hunter2» is wrong`,
		`{"password":"«a\"b c»","user":"bob"}`,
		`{"password":"«cut off`,
		`Authorization: Basic «dTpw» refused`,
		`Authorization: Bearer «opaque».`,
		`sent Basic «dXNlcjpwYXNz» twice`,
		`Authorization: Digest «username="bob", response="abc"» refused`,
		`Authorization: AWS4-HMAC-SHA256 «Credential=A/b, SignedHeaders=host;x, Signature=ff» refused`,
		"key «-----BEGIN RSA PRIVATE KEY-----\nMIIabc\n-----END RSA PRIVATE KEY-----» is bad",
		"«-----BEGIN PRIVATE KEY-----\nMIIabc",
		`saw «sk-` + `proj-FAKE0000fake», «ghp_` + `FAKE0000fake» and «xoxb-` + `0000-fake-0000».`,
		`saw «AIza` + `FAKE0000fake0000» and «sk_live_` + `fakefakefake»`,
		`pair «AKIA` + `FAKE0000FAKE0000» «fakeFAKEfake/FAKEfake+FAKEfakeFAKEfake00»`,
		`saw «eyJhbGciOiJub25lIn0.eyJhIjoxfQ.c2ln».`,
		`Post "https://api.telegram.org/bot«123:AAfake»/sendMessage": EOF`,
	} {
		text := strings.NewReplacer("«", "", "»", "").Replace(marked)
		want := ""
		for i, part := range strings.Split(marked, "«") {
			if _, after, _ := strings.Cut(part, "»"); i > 0 {
				part = redact.Mask + after
			}
			want += part
		}
		if got := redact.Text(text); got != want {
			t.Errorf("Text(%s)\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestTextLeavesOrdinaryTextAlone(t *testing.T) {
	for _, text := range []string{
		`No such authorization: '7kQm2pXa9ZtBv4Lc1Rn8Wd'`,
		`password: must be at least 8 characters`,
		`{"password":["This field is required."]}`,
		`The password is incorrect. The token has expired. Token refresh failed.`,
		`password authentication failed for user "bob"`,
		`invalid token: expired`,
		`invalid token: TokenExpiredError; send the API key X-API-Key; required: ["password","user_name_2"]`,
		"enter a password:\nnothing was read",
		`read secret: context deadline exceeded`,
		`secret "db-creds-2" not found`,
		`Unexpected token '<' at position 0; unexpected token: }`,
		`open /etc/passwd: permission denied`,
		`max_tokens=4096 page_token=abc123def456 idempotency_key=9f8e7d6c5b4a39281706f5e4`,
		`Missing Authorization header. Use Authorization: Bearer <token>`,
		`Authorization: header is missing`,
		`Bearer realm="api", error="invalid_token"`,
		`Bearer token is required; Basic authentication is off`,
		`https://example.com:8443/users/bob@example.com?sort=name&code=US`,
		`https://example.com/@bob ssh://git@example.com/a.git git@example.com:a/b.git`,
		`from:alice@example.com mailto:bob@example.com nginx:1.25@sha256:0123abcd`,
		`commit 4b825dc642cb6eb9a060e54bf8d69288fbee4904, id 123e4567-e89b-12d3-a456-426614174000`,
		`duplicate key value violates unique constraint; key: reports/2024/q1.csv; key=name`,
		`sk-learn npm_config_registry task-management-2024 risk_assessment_01`,
		`token expired 2026-03-10T12:00:00Z; token limit is 128000`,
		"--- PASS: TestLogin2 (0.00s)\nPWD=/home/app bypass=true",
		`100% of C:\new\table & more`,
	} {
		if got := redact.Text(text); got != text {
			t.Errorf("Text(%s) = %s", text, got)
		}
	}
}

func TestClean(t *testing.T) {
	for text, want := range map[string]string{
		`got <nil> for List<String> at /users/<id>; a < b > c; Bob <b@example.com>`:                           `got <nil> for List<String> at /users/<id>; a < b > c; Bob <b@example.com>`,
		`502: <html><head><style>a{b:c}</style></head><body><h1>R&amp;D is <b>down</b></h1><!-- x --></body>`: "502:\nR&D is down",
		`<p>Down</p><script>var a = "<b>"`: "Down",
		`<p>Down</p><a href="/x`:           "Down",
		`<p>&lt;b&gt;x&lt;/b&gt;</p>`:      "x",
		`<b>password</b>: hunter2`:         "password: [redacted]",
		"\x1b[31mred\x1b[0m\x00\ufeff":     "red",
		"E: no\n\tat a.B.c(B.java:8)\n\t... 3 more\nCaused by: F: disk\n\tat a.D.e(Native Method)":                                             "E: no\nCaused by: F: disk",
		"TypeError: no\n    at f (/a/b.js:1:2)\n    at /a/c.js:3:4\n    at async Promise.all (index 0)":                                        "TypeError: no",
		"E: no\r\n   at A.B.C(String s) in C:\\a\\B.cs:line 4":                                                                                 "E: no",
		"Traceback (most recent call last):\n  File \"/a.py\", line 1, in f\n    g()\n    ^^^\nKeyError: 'x'":                                  "KeyError: 'x'",
		"panic: no\n\ngoroutine 1 [running]:\nmain.(*T).f(0x1, {0x2})\n\t/a/b.go:12 +0x1d\ncreated by main.g in goroutine 1\n\t/a/b.go:3 +0x2": "panic: no",
		"no (KeyError)\n\tfrom /a/b.rb:3:in `f'":                                                                                               "no (KeyError)",
		"Uncaught E: no\nStack trace:\n#0 /a/b.php(3): f()\n#1 {main}":                                                                         "Uncaught E: no",
		`E: no at a.B.c(B.java:8) at a.B.d(B.java:9)`:                                                                                          "E: no",
		`{"trace":"E: no\n\tat a.B.c(B.java:8)\n"}`:                                                                                            "{\"trace\":\"E: no\n\"}",
		"at least one (1) is needed\nat 10:30\nmain.go:3:1: undefined: x":                                                                      "at least one (1) is needed\nat 10:30\nmain.go:3:1: undefined: x",
	} {
		if got := redact.Clean(text); got != want {
			t.Errorf("Clean(%q)\n got %q\nwant %q", text, got, want)
		}
	}
}

// pieces are what the rules react to.
var pieces = strings.Split(`password|token|key|Authorization|Cookie|Bearer|Basic|credentials|value|is|for|mysql|-p|-u|--|code|identified by|`+
	`token_x|)=(|),|VALUES (|entry | for |<html>|</p>|*|sshpass|--token|`+
	`=|:|"|'|[|]|{|}|(|)|,|;|&|?|@|/|://|<|>|</|<p>|<script>|<!--|<![CDATA[|\|\"|%22|%|&amp;| | |b|abc123def456|eyJ|sk-|.|é|[redacted]|`+"\n", "|")

func TestAnyMixOfPiecesGivesValidText(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 20_000 {
		text := ""
		for range 1 + random.IntN(9) {
			text += pieces[random.IntN(len(pieces))]
		}
		if !utf8.ValidString(redact.Text(text)) || !utf8.ValidString(redact.Clean(text)) {
			t.Fatalf("Text(%q) = %q", text, redact.Text(text))
		}
	}
}

func FuzzClean(f *testing.F) {
	for _, place := range places {
		f.Add(strings.ReplaceAll(place, "§", "abc123def456"))
	}
	f.Add("<p a=\"b\">x</p><script>y</script>\n\tat a.B.c(B.java:8)")
	f.Fuzz(func(t *testing.T, text string) {
		if got := redact.Clean(text); !utf8.ValidString(got) {
			t.Errorf("Clean(%q) = %q", text, got)
		}
		if got := redact.Text(text); utf8.ValidString(text) && !utf8.ValidString(got) {
			t.Errorf("Text(%q) = %q", text, got)
		}
	})
}

// BenchmarkClean shows linear time: each text has the same MB/s at both sizes.
func BenchmarkClean(b *testing.B) {
	for _, unit := range []string{
		"The order was not found. ", "token:", "key ", `key:"`, "a://", `\://`, "Basic<p>.", "@", "a:b@", "%25", "<a ", "<script>", "eyJ.", "?code=",
		"cookie: a=", "cookie:a='", ";pwd=", " ", "<token>", "-----BEGIN ", " at a(", "Bearer ", `File "`, "a,", "(token)=(", "<!--a>", "token|", "token is \"", "<b>",
		"password:{", "token(a:", "token:\n ", "<token><a>", "token.a.", "set password: a is ",
	} {
		for _, size := range []int{64 << 10, 1 << 20} {
			text := strings.Repeat(unit, size/len(unit))
			b.Run(fmt.Sprintf("%q/%dKB", unit, size>>10), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					redact.Clean(text)
				}
			})
		}
	}
}
