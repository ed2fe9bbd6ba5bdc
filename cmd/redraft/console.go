package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
)

// A console is what one run of a command reads, writes and is told by its flags.
type console struct {
	command        command
	stdin          io.Reader
	stdout, stderr io.Writer
	// flags is where the command declares its own, before it calls parse.
	flags flag.FlagSet
}

// parse reads the flags, which may stand before or after the other arguments,
// and returns those others. If ok is false, help or an error has been printed,
// and the command must exit with the code.
func (c *console) parse(args []string) (positional []string, code int, ok bool) {
	c.flags.SetOutput(io.Discard)
	for {
		err := c.flags.Parse(args)
		if errors.Is(err, flag.ErrHelp) {
			c.printHelp()
			return nil, exitOK, false
		}
		if err != nil {
			return nil, c.badUsage(err.Error()), false
		}
		rest := c.flags.Args()
		read := len(args) - len(rest)
		flagsEnded := read > 0 && args[read-1] == "--"
		if len(rest) == 0 || flagsEnded {
			return append(positional, rest...), exitOK, true
		}
		positional, args = append(positional, rest[0]), rest[1:]
	}
}

func (c *console) usageLine() string {
	return strings.TrimSpace("usage: redraft " + c.command.name + " " + c.command.arguments)
}

func (c *console) printHelp() {
	fmt.Fprintf(c.stdout, "%s\n\n%s\n", c.usageLine(), c.command.help)
	hasFlags := false
	c.flags.VisitAll(func(*flag.Flag) { hasFlags = true })
	if hasFlags {
		fmt.Fprint(c.stdout, "\nFlags:\n")
		c.flags.SetOutput(c.stdout)
		c.flags.PrintDefaults()
	}
}

// badUsage says what is wrong with the arguments, and returns the exit code.
func (c *console) badUsage(complaint string) int {
	fmt.Fprintf(c.stderr, "redraft %s: %s\n%s\nRun \"redraft help %[1]s\" for more.\n", c.command.name, complaint, c.usageLine())
	return exitCannotRun
}

// cannotRun prints the error, and returns the exit code.
func (c *console) cannotRun(err error) int {
	c.warn(err)
	return exitCannotRun
}

// warn prints each line of an error under the command's name, once.
func (c *console) warn(err error) {
	for line := range strings.SplitSeq(err.Error(), "\n") {
		fmt.Fprintln(c.stderr, "redraft:", strings.TrimPrefix(line, "redraft: "))
	}
}

// open opens a file, or for - the standard input.
func (c *console) open(name string) (io.ReadCloser, error) {
	if name == "-" {
		return io.NopCloser(c.stdin), nil
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	return file, nil
}

// untilInterrupt returns a context that ends at the first interrupt. A second one kills the program.
func untilInterrupt() (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

func isGiven(flags *flag.FlagSet, name string) bool {
	given := false
	flags.Visit(func(f *flag.Flag) { given = given || f.Name == name })
	return given
}
