package text_test

import (
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/text"
)

func TestUnicodeIsRead(t *testing.T) {
	for _, data := range []string{"é", "\ufeffé", "\xff\xfe\xe9\x00", "\xfe\xff\x00\xe9"} {
		got, err := text.Decode([]byte(data))
		expect.NoError(t, err)
		expect.Equal(t, "text", got, "é")
	}
}

func TestAnythingElseIsAnError(t *testing.T) {
	for name, data := range map[string]string{
		"Windows-1252":              "\npay\xe9",
		"Windows-1252 after a mark": "\ufeff\npay\xe9",
		"UTF-16, cut off":           "\xff\xfe\n\x00a",
		"UTF-16, half a pair":       "\xff\xfe\n\x00\x00\xd8a\x00",
	} {
		_, err := text.Decode([]byte(data))
		if err == nil {
			t.Fatalf("%s was read", name)
		}
		expect.Contains(t, err.Error(), "line 2 is not valid Unicode")
	}
}
