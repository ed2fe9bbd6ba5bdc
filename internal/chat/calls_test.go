package chat_test

import (
	"fmt"
	"testing"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/internal/testing/expect"
)

var notes = []chat.Tool{{Name: "save_note", Parameters: []byte(`{"properties":{"text":{},"tag":{}}}`)}}

func TestCallsWithoutTheirSpecialTokens(t *testing.T) {
	for reply, want := range map[string]bool{
		`call:save_note{text:hi}`:                                           true,
		`call:save_nite{text:hi}`:                                           true,
		`thought I will save it.call:save_note{text:<|"|>hi<|"|>}`:          true,
		"Saving.\ncall:save_note(text: hi)\nDone.":                          true,
		"save_note\n<arg_key>text</arg_key>\n<arg_value>hi</arg_value>":     true,
		`Saving. save_note<arg_key>text</arg_key><arg_value>hi</arg_value>`: true,
		`save_note{"text":"hi"}`:                                            true,
		`functions.save_note:0 {"text":"hi"}`:                               true,
		`<start_function_call>call:save_note{}<end_function_call>`:          true,

		"Gemma writes `call:save_note{text:hi}`":                  false,
		"It writes call:save_note{text:hi} for that.":             false,
		"Like so:\n```\ncall:save_note{text:hi}\n```\nand so on.": false,
		"GLM puts <arg_key> before each key.":                     false,
		"Last call: boarding (gate 4)":                            false,
		`result {"text":"hi"}`:                                    false,
		"save_note":                                               false,
	} {
		expect.Equal(t, reply, chat.IsWrittenCall(reply, notes), want)
	}
}

func TestMarkupInAnArgument(t *testing.T) {
	for text, want := range map[string]string{
		"Hi.</text>\n<parameter name=\"tag\">a":             "text",
		"Hi.</parameter>\n<parameter=tag>\na":               "text",
		"Hi.</arg_value><arg_key>tag</arg_key><arg_value>a": "text",
		"Hi.</text>\n</invoke>":                             "text",
		"Hi. </text><tag>a</tag>":                           "text",
		"<b>Hi.</b>\n</parameter>":                          "text",
		"Hi.\n<parameter name=\"tag\">a":                    "text",
		"Hi.\n<parameter name=\"tag\">a</parameter>":        "text",

		"<parameter name=\"tag\">a</parameter>":                                              "",
		"<p>\n<parameter name=\"tag\">a</parameter>\n<parameter name=\"text\">b</parameter>": "",
		"<invoke name=\"f\">\n<parameter name=\"tag\">a</parameter>\n</invoke>":              "",
		"a</parameter>\n<parameter name=\"port\">80":                                         "",
		"<svg><text>a</text></svg>":                                                          "",
		"label</text>":                                                                       "",
		"Close it with </parameter>":                                                         "",
		"Use `<parameter name=\"tag\">` for that.":                                           "",
		"1 < 2": "",
	} {
		call := chat.Call{Name: "save_note", Arguments: fmt.Sprintf(`{"text":%q}`, text)}
		expect.Equal(t, text, chat.MarkupIn(call, notes), want)
	}
}
