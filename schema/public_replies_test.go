package schema_test

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/need"
	"github.com/redraft-go/redraft/schema"
)

type reasonedAnswer struct {
	Reasoning string `json:"reasoning"`
	Answer    string `json:"answer"`
}

var (
	firstFence = regexp.MustCompile("(?s)```\\s*(?:json)?(.*?)```")
	// What is left of a TeX command whose first letter went into a control character.
	maimedCommand = regexp.MustCompile(`[\x08\f]|\r[a-z]|\t(?:imes|ext|heta|riangle|an|au|o|frac|ilde|herefore)\b|\n(?:eq|abla|otin|e \w|mid \w)\b`)
)

// typedIn reports whether the text stands in the reply, once the escapes of both
// are reduced to their letters. So nothing but a backslash was added or dropped.
func typedIn(reply, text string) bool {
	letters := strings.NewReplacer("\n", "n", "\t", "t", "\r", "r", `\`, "")
	return strings.Contains(letters.Replace(reply), letters.Replace(text))
}

// The checks for garbling here share no code with the reader.
func TestPublishedReplies(t *testing.T) {
	const document = `{"type":"object","properties":{"reasoning":{"type":"string"},"answer":{"type":"string"}},"required":["reasoning","answer"]}`
	s, strict := compile(t, document), compile(t, document, schema.Strict())
	replies := readLines[replyCase](t, filepath.Join(need.PublicData(t, "replies"), "replies.jsonl"))
	var accepted, stripped, strippedGarbled int
	for _, c := range replies {
		bare := c.Reply
		if m := firstFence.FindStringSubmatch(bare); m != nil {
			bare = m[1]
		}
		var got reasonedAnswer
		if validate(t, strict, bare).OK() && json.Unmarshal([]byte(bare), &got) == nil {
			stripped++
			if maimedCommand.MatchString(got.Reasoning + " " + got.Answer) {
				strippedGarbled++
			}
		}

		verdict := validate(t, s, c.Reply)
		if !verdict.OK() {
			t.Logf("%s: %v", c.ID, &verdict.Failures[0])
			continue
		}
		accepted++
		if err := json.Unmarshal([]byte(cmp.Or(verdict.Output, c.Reply)), &got); err != nil {
			t.Fatalf("%s: %v", c.ID, err)
		}
		for _, text := range []string{got.Reasoning, got.Answer} {
			if maimed := maimedCommand.FindString(text); maimed != "" {
				t.Errorf("%s was read with %q", c.ID, maimed)
			}
			if !typedIn(c.Reply, text) && !strings.Contains(c.Reply, `\u`) {
				t.Errorf("%s does not hold %q", c.ID, text)
			}
		}
	}
	t.Logf("of %d replies, %d are accepted; fence stripping accepts %d, and garbles %d", len(replies), accepted, stripped, strippedGarbled)
	if accepted*100 < 94*len(replies) {
		t.Errorf("only %d of %d replies are accepted", accepted, len(replies))
	}
}
