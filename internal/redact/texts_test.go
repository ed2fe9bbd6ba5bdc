package redact_test

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/redraft-go/redraft/internal/redact"
)

const madeUp = "Vq3nZ8rKw5Jd0Hs6"

func TestMarkedTexts(t *testing.T) {
	data, err := os.ReadFile("testdata/texts.txt")
	if err != nil {
		t.Fatal(err)
	}
	secret := regexp.MustCompile(`«[^»]*»`)
	for line := range strings.Lines(string(data)) {
		marked := strings.NewReplacer("§", madeUp, "¶", "\n").Replace(strings.TrimSpace(line))
		if marked == "" || marked[0] == '#' {
			continue
		}
		text, want := strings.NewReplacer("«", "", "»", "").Replace(marked), secret.ReplaceAllString(marked, redact.Mask)
		if got := redact.Clean(text); got != want {
			t.Errorf("Clean(%s)\n got %s\nwant %s", text, got, want)
		} else if again := redact.Clean(got); again != got {
			t.Errorf("a second pass turns %s into %s", got, again)
		}
		inJSON, _ := json.Marshal(text)
		if got := redact.Clean(string(inJSON)); strings.Contains(got, madeUp) {
			t.Errorf("Clean(%s) = %s", inJSON, got)
		}
	}
}

func TestDocumentsLoseTheirMarkup(t *testing.T) {
	for text, want := range map[string]string{
		`got <!DOCTYPE html><html><body><p>got <nil></p></body></html>; expected <feed>`: "got\ngot <nil>\n; expected <feed>",
		"502: <html>\r\n<head><title>Down</title></head></html>\r\n<!-- padding -->":     "502:\nDown",
		`503: <h1>Down</h1><p>Back soon</p>`:                                             "503:\nDown\nBack soon",
		`<!doctype html><html><head><meta charset="utf-8"><style>a{`:                     "",
		`<!-- a --><div><svg/>Down<svg><text>logo</text></svg></div>`:                    "Down",
	} {
		if got := redact.Clean(text); got != want {
			t.Errorf("Clean(%q)\n got %q\nwant %q", text, got, want)
		}
	}
}

func TestRandomKeysAreSeldomTakenForNames(t *testing.T) {
	const tries, mostPassed = 5000, 5
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	random := rand.New(rand.NewPCG(7, 8))
	passed := 0
	for range tries {
		key := make([]byte, 16) // the shortest that is masked after a bare "key", and the likeliest to pass
		for i := range key {
			key[i] = (letters + "0123456789")[random.IntN(62)]
		}
		key[random.IntN(len(key))] = '7'
		if !strings.Contains(redact.Text("key: "+string(key)), redact.Mask) {
			passed++
		}
	}
	t.Logf("%d of %d passed", passed, tries)
	if passed > mostPassed {
		t.Fail()
	}
}

func TestBoundPartsNoSecretFromItsLabel(t *testing.T) {
	const headBytes, tailBytes = 40 << 10, 16 << 10
	filler := func(n int) string { return strings.Repeat(".", n) }
	for _, secret := range []string{` password="open sesame" `, " https://bob:open+sesame@example.com "} {
		for shift := 0; shift < len(secret); shift += 3 {
			text := filler(headBytes-shift) + secret + filler(redact.MaxText) + secret + filler(tailBytes-shift)
			if got := redact.Bound(text); len(got) > redact.MaxText || strings.Contains(got, "op") || strings.Contains(got, "ame") {
				t.Errorf("%d bytes of %s before the cut: %s", shift, secret, strings.ReplaceAll(got, ".", ""))
			}
		}
	}
	for _, middle := range []string{
		"token=" + strings.Repeat("MIIa", 1<<19),
		"-----BEGIN PRIVATE KEY-----\n" + strings.Repeat("MIIa\n", 1<<19) + "-----END PRIVATE KEY-----",
		strings.Repeat("€", 1<<19),
	} {
		got := redact.Bound("start " + middle + " the cause")
		if !strings.HasPrefix(got, "start ") || !strings.HasSuffix(got, "the cause") || strings.Contains(got, "MIIa") ||
			len(got) > redact.MaxText || !utf8.ValidString(got) {
			t.Errorf("%.20s gives %d bytes: %.80s", middle, len(got), got)
		}
	}
}

func TestAFieldsMessageMayBeTheSecretItself(t *testing.T) {
	for message, isSecret := range map[string]bool{
		"swordfish": true, "taken": false, "Compromised": false,
		"hunter2": true, "Bearer " + madeUp: true, "required": false, "password_is_too_short": false, "Token expired": false, "PasswordTooShort": false,
	} {
		if got := redact.EchoAt("/password", message); (got == redact.Mask) != isSecret {
			t.Errorf("%s became %s", message, got)
		}
	}
}
