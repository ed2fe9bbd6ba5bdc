package validators_test

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/validators"
)

func ExampleFenced() {
	query := validators.Sequence(
		validators.Fenced("sql"),
		validators.Match(regexp.MustCompile(`^SELECT\b`), "a SELECT statement"),
	)
	verdict, _ := query.Validate(context.Background(), "Try this:\n```sql\nSELECT 1;\n```\nIt gives:\n```text\n1\n```")
	fmt.Println(verdict.OK(), verdict.Output)
	// Output: true SELECT 1;
}

func TestProseValidatorsIgnoreReasoning(t *testing.T) {
	const reasoning = "<think>\n## Plan\nSay \"bad\" things, at length.\n</think>\n\n"
	for _, v := range []validators.Validator{
		validators.Words(1, 1), validators.Chars(1, 4), validators.OneOf("good"), validators.Quotes("none"), validators.Fenced(),
		validators.NoMatch(regexp.MustCompile("bad"), ""), validators.Scored("s", 0.5, scoring(1)), validators.Command{Args: checker("stdin")},
	} {
		verdict := check(t, v, reasoning+"good<|im_end|>")
		expect.Equal(t, "verdict", []string{criteria(verdict), verdict.Output, verdict.Repairs[0].Kind}, []string{"", "good", "reasoning"})
		expect.Equal(t, "unfinished", criteria(check(t, v, "<think>good")), validators.Unreadable)
		expect.Equal(t, "no answer", criteria(check(t, v, reasoning)), validators.Unreadable)
	}
	expect.Equal(t, "a heading in the reasoning", criteria(check(t, validators.Sections("Plan"), reasoning+"good")), "sections")
}

func TestFenced(t *testing.T) {
	const unchanged, unreadable = "", validators.Unreadable
	for reply, want := range map[string]string{
		"For id = 3, use\n^^^sql\nSELECT 1;\n^^^\nIt sets x = {1};": "SELECT 1;\n",
		"^^^PostgreSQL\r\nSELECT 1;\r\n^^^\r\n":                     "SELECT 1;\r\n",
		"1. Run:\n   ~~~\n   a:\n     b\n   ~~~":                    "a:\n  b\n",
		"^^^sh\npsql\n^^^\n^^^SQL\nSELECT 1;\n^^^":                  "SELECT 1;\n",
		"^^^^\n^^^\ninner\n^^^\n^^^^":                               "^^^\ninner\n^^^\n",
		"^^^markdown\nRun:\n^^^sh\nmake\n^^^\n^^^":                  "Run:\n^^^sh\nmake\n^^^\n",
		"<think>\n^^^sql\nDROP\n^^^\n</think>\n^^^sql\nGO\n^^^":     "GO\n",
		"^^^sql SELECT 1^^^":                                        "SELECT 1",
		"SELECT 1;":                                                 unchanged,
		"help: |\n  ^^^\n  make\n  ^^^\n":                           unchanged,
		"^^^sql\nSELECT 1;\n^^^\nor\n^^^sql\nSELECT 2;\n^^^":        unreadable,
		"^^^sql\nDELETE FROM t":                                     unreadable,
		"^^^sql\n\n^^^":                                             unreadable,
	} {
		verdict := check(t, validators.Fenced("sql"), strings.ReplaceAll(reply, "^", "`"))
		expect.Equal(t, reply, cmp.Or(criteria(verdict), verdict.Output), strings.ReplaceAll(want, "^", "`"))
	}
}

func TestCommandReadsTheFenceOnStandardInput(t *testing.T) {
	const reply = "Here:\n```\ncode\n```"
	echo := validators.Command{Args: checker("echo")}
	verdict := check(t, echo, reply)
	expect.Equal(t, "what was read and returned", []string{verdict.Failures[0].Received, verdict.Output}, []string{"code\n", "code\n"})
	expect.Equal(t, "a document", check(t, echo, "# Title\n"+reply).Failures[0].Received, "# Title\n"+reply)
	echo.KeepFence = true
	expect.Equal(t, "kept", check(t, echo, reply).Failures[0].Received, reply)
}

func TestQuotesInEveryStyle(t *testing.T) {
	v := validators.Quotes(`The students' books aren't free. She said "no" twice.`)
	for output, madeUp := range map[string]int{
		`It says 'books aren't free' and ‘said "no" twice’.`:         0,
		`It's the '90s, the teachers' day, rock 'n' roll, 5' tall.`:  0,
		"Call `open('x')`.\n```\nf('y')\n```":                        0,
		`‹books› and »twice« and 'The students' books aren't free.'`: 0,
		"> She said\n> > aren't free\n>\n> twice":                    0,
		`It says 'books are free', ‘it’s cheap’ and ('so').`:         3,
		`It says 'The students' books are free' here.`:               1,
		`It says "she said 'yes' twice".`:                            1,
		`‹cheap› and »cheap« and ‚cheap‘`:                            3,
		"> twice\n>> cheap\n\n- > cheap\n1. Point\n     > cheap":     3,
	} {
		expect.Equal(t, output, len(check(t, v, output).Failures), madeUp)
	}
}
