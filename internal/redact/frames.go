package redact

import (
	"regexp"
	"strings"
)

// maxFrame is the longest line that can be a frame.
const maxFrame = 1000

var (
	// frameLine matches a whole line of a stack trace, without its indent.
	frameLine = regexp.MustCompile(`^(?:` + strings.Join([]string{
		`at (?:async |new )?[^\s(]*[A-Za-z][^\s(]*(?: \[as \w+\])?(?:\(.*\)(?: in .*| ~?\[.*\])?| \(.*(?::\d+|<anonymous>|native|index \d+)\)| \(.*:\d+:\d+\) \{)`, // Java, .NET, JavaScript
		`at (?:async )?\S*[./]\S*[A-Za-z]:\d+(?::\d+)?`,
		`\.\.\. \d+ (?:more|common frames omitted)`,
		`--- End of .* ---`,
		`Traceback \(most recent call last\):`, // Python
		`During handling of the above exception, .*|The above exception was the direct cause .*|\[Previous line repeated .*`,
		`goroutine \d+ \[.*\]:|created by \S+(?: in goroutine \d+)?|\[signal .*\]`,             // Go
		`(?:from )?\S+:\d+:in [` + "`" + `'][^']*'`,                                            // Ruby
		`#\d+ (?:\S+\(\d+\): .*|\{main\}|\[internal function\]: .*)|thrown in \S+ on line \d+`, // PHP
		`(?i:stack ?trace|stack backtrace|backtrace):`,
		`\d+: +(?:0x[0-9a-f]+ - .*|\S+::.*|rust_begin_unwind)`, // Rust
	}, "|") + `)$`)
	// pythonFrame names a function. The place of a SyntaxError names none, and stays.
	pythonFrame = regexp.MustCompile(`^File "[^"]*", line \d+, in \S+$`)
	// goLocation stands, indented, under the function that it belongs to.
	goLocation = regexp.MustCompile(`^\S+\.(?:go|s):\d+(?: \+0x[0-9a-f]+.*)?$`)
	// inlineFrame matches a frame of a trace that was put on one line.
	inlineFrame = regexp.MustCompile(`\s+at [\w$.<>/]+\((?:[\w$]+\.\w+:\d+|Native Method|Unknown Source)\)` +
		`|\s+at (?:async |new )?[\w$.<>]+ \([^()\s]+:\d+:\d+\)|\s+at [\w.<>]+\([^()]{0,200}\) in \S+:line \d+` +
		`|(?:Traceback \(most recent call last\):)?\s*File "[^"]{0,300}", line \d+, in \S+` +
		`|\s*goroutine \d+ \[running\]:.*`)
	escapedTrace = []string{`\n\tat `, `\n    at `, `\n   at `, `\n  File `, `\ngoroutine `}
	lineEscapes  = strings.NewReplacer(`\r`, "", `\n`, "\n", `\t`, "\t", `\"`, `"`)
)

// stripFrames keeps what a stack trace says and drops where it happened.
func stripFrames(s string) string {
	for _, sign := range escapedTrace {
		if strings.Contains(s, sign) {
			s = lineEscapes.Replace(s)
			break
		}
	}
	var kept []string
	sourceIndent := -1 // a Python frame's, while its source lines may follow
	dropped := false
	for line := range strings.SplitSeq(s, "\n") {
		text := strings.TrimSpace(line)
		indent := skip(line, 0, isBlank)
		if sourceIndent >= 0 && indent > sourceIndent {
			continue
		}
		sourceIndent = -1
		switch {
		case text == "" && dropped:
		case len(text) > maxFrame:
			kept, dropped = append(kept, stripInline(line)), false
		case pythonFrame.MatchString(text):
			sourceIndent, dropped = indent, true
		case goLocation.MatchString(text) && (indent > 0 || strings.Contains(text, " +0x")):
			if last := len(kept) - 1; last >= 0 && isGoFunction(kept[last]) {
				kept = kept[:last]
			}
			dropped = true
		case frameLine.MatchString(text):
			dropped = true
		default:
			kept, dropped = append(kept, stripInline(line)), false
		}
	}
	return strings.Join(kept, "\n")
}

func isGoFunction(line string) bool {
	name, _, _ := strings.Cut(strings.TrimSpace(line), "(")
	return name == "panic" || strings.Contains(name, ".") && !strings.Contains(name, " ")
}

func stripInline(line string) string {
	// These are far quicker than the pattern, and spare it most lines.
	hasCall := strings.Contains(line, "at ") && strings.Contains(line, "(")
	if hasCall || strings.Contains(line, `File "`) || strings.Contains(line, "goroutine ") {
		return inlineFrame.ReplaceAllString(line, "")
	}
	return line
}
