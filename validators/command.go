package validators

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/redraft-go/redraft/internal/redact"
)

// A Command is a validator that runs a program, such as a linter, a compiler or
// a test run. The output passes if the program exits with 0. Otherwise what the
// program printed, clipped and with credentials masked, is the feedback.
//
// No shell is involved, and the output never becomes an argument. But a Command
// is no sandbox: a program that runs the model's code runs it with your rights.
//
// The feedback has the first 1,000 and the last 400 bytes of what was printed.
type Command struct {
	// Name is the criterion. The default is the program's name.
	Name string
	// Args is the program and its arguments. A program that cannot be started is
	// a broken check, not a failure.
	Args []string
	// Dir is the working directory, if File is empty.
	Dir string
	// File, if set, is the name under which the output is written to a new
	// temporary directory, where the program then runs. Otherwise the output goes
	// to the program's standard input.
	File string
	// Files are written beside File, by name, such as a go.mod and a test.
	Files map[string]string
	// Env is the program's environment. If nil, it is this process's, less the
	// variables whose name or value suggests a credential.
	Env []string
	// Timeout is one minute if zero. Passing it is a failure, since the output
	// may be what hangs.
	Timeout time.Duration
	// KeepFence is for a program that checks prose or Markdown: it gets the whole
	// output, and not only the code in its fence. That is so anyway for a .md File,
	// and on standard input for an output that starts with a "# " title.
	KeepFence bool
}

// Validate runs the program on the output, without the model's reasoning. Where
// Fenced would take code out of a fence, that code is what is checked, and is the
// repaired output. Of several fences, File's extension names the language.
func (c Command) Validate(ctx context.Context, output string) (Verdict, error) {
	if err := c.check(); err != nil {
		return Verdict{}, fmt.Errorf("validators.Command: %w", err)
	}
	return onAnswer(c.judge)(ctx, output)
}

// unfenced returns the repair that takes the code out of the output, if there is one.
func (c Command) unfenced(output string) Verdict {
	extension := strings.TrimPrefix(filepath.Ext(c.File), ".")
	isDocument := extension == "md" || c.File == "" && strings.HasPrefix(output, "# ")
	if c.KeepFence || isDocument {
		return Verdict{}
	}
	var languages []string
	if extension != "" {
		languages = []string{extension}
	}
	verdict := unfence(output, languages)
	verdict.Failures = nil // With no one fence to take, the program judges the whole.
	return verdict
}

func (c Command) judge(ctx context.Context, output string) (Verdict, error) {
	verdict := c.unfenced(output)
	output = cmp.Or(verdict.Output, output)
	failure, err := c.run(ctx, output)
	if err != nil {
		return Verdict{}, fmt.Errorf("validators.Command %q: %w", c.Args[0], err)
	}
	if failure != nil {
		failure.Criterion = cmp.Or(c.Name, filepath.Base(c.Args[0]))
		verdict.Failures = []Failure{*failure}
	}
	return verdict, nil
}

func (c Command) check() error {
	switch {
	case len(c.Args) == 0:
		return errors.New("there is no program in Args")
	case c.Timeout < 0:
		return errors.New("the timeout is negative")
	case c.File == "" && len(c.Files) > 0:
		return errors.New("with Files, File must be set")
	case c.File != "" && c.Dir != "":
		return errors.New("set Dir or File, not both")
	}
	return nil
}

func (c Command) run(ctx context.Context, output string) (*Failure, error) {
	timeout := cmp.Or(c.Timeout, time.Minute)
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	var printed endsBuffer
	cmd := exec.CommandContext(limited, c.Args[0], c.Args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.Dir, &printed, &printed
	cmd.WaitDelay = time.Second // a child may hold the pipes open
	killChildrenToo(cmd)
	if c.File == "" {
		cmd.Stdin = strings.NewReader(output)
	} else {
		dir, err := c.writeFiles(output)
		defer os.RemoveAll(dir)
		if err != nil {
			return nil, err
		}
		cmd.Dir = dir
	}
	cmd.Env = c.Env
	if c.Env == nil {
		cmd.Env = slices.DeleteFunc(cmd.Environ(), holdsCredential)
	}

	err := cmd.Run()
	text := printed.String()
	if c.File != "" { // the same failure must give the same bytes
		text = strings.ReplaceAll(text, cmd.Dir+string(filepath.Separator), "")
	}
	failure := &Failure{Received: clipMiddle(redact.Text(text))}
	var exit *exec.ExitError
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return nil, nil
	case limited.Err() != nil:
		failure.Expected = fmt.Sprintf("the check to finish within %s", timeout)
		failure.Hint = "It timed out."
	case errors.As(err, &exit):
		failure.Expected = "the check to pass"
		failure.Received = cmp.Or(failure.Received, exit.Error())
	default:
		return nil, err
	}
	return failure, nil
}

func (c Command) writeFiles(output string) (dir string, err error) {
	dir, err = os.MkdirTemp("", "redraft-")
	if err != nil {
		return "", err
	}
	write := func(name, content string) error {
		if !filepath.IsLocal(name) {
			return fmt.Errorf("the file name %q leaves the directory", name)
		}
		path := filepath.Join(dir, name)
		return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600))
	}
	for name, content := range c.Files {
		err = errors.Join(err, write(name, content))
	}
	return dir, errors.Join(err, write(c.File, output))
}

var credentialName = regexp.MustCompile(`(?i)KEY|TOKEN|SECRET|PASS|CREDENTIAL|AUTH|COOKIE|_PWD|(?:^|_)(?:PAT|DSN)(?:_|$)`)

func holdsCredential(variable string) bool {
	name, value, _ := strings.Cut(variable, "=")
	return credentialName.MatchString(name) || redact.Text(value) != value
}

// endsBuffer keeps the start and the end of a program's output in bounded
// memory. It keeps far more than is shown, so that redaction sees whole secrets.
type endsBuffer struct {
	head, tail []byte
	dropped    bool
}

const (
	keptBytes = 64 << 10
	gapMark   = "\n[…]\n"
)

func (b *endsBuffer) Write(p []byte) (int, error) {
	toHead := min(len(p), keptBytes-len(b.head))
	b.head = append(b.head, p[:toHead]...)
	b.tail = append(b.tail, p[toHead:]...)
	if len(b.tail) > 2*keptBytes {
		b.tail, b.dropped = bytes.Clone(b.tail[len(b.tail)-keptBytes:]), true
	}
	return len(p), nil
}

func (b *endsBuffer) String() string {
	if b.dropped {
		return string(b.head) + gapMark + string(b.tail)
	}
	return string(b.head) + string(b.tail)
}

// clipMiddle keeps the first errors and the closing summary, in a size that fits the default feedback.
func clipMiddle(text string) string {
	const headBytes, tailBytes = 1000, 400
	if len(text) > headBytes+tailBytes+len(gapMark) {
		text = text[:headBytes] + gapMark + text[len(text)-tailBytes:]
	}
	return strings.ToValidUTF8(text, "")
}
