// Command redraft checks a model's outputs against a spec file, runs a spec as a
// batch job, has its answers reviewed and compared, serves specs as a proxy, and
// adds up saved reports.
//
// Run "redraft help" for the commands, and "redraft help COMMAND" for one of them.
package main

import (
	"fmt"
	"io"
	"os"
	"slices"
	"text/tabwriter"

	"github.com/redraft-go/redraft/internal/text/quote"
)

// The exit codes.
const (
	exitOK        = 0
	exitFailed    = 1 // the command ran, and something that it judged or read failed
	exitCannotRun = 2 // bad usage, or a fault that kept the command from its work
)

// A command is one subcommand. Each has a file of its own, and a line in commands.
type command struct {
	name string
	// arguments follow the name in the usage line.
	arguments string
	// summary is the line in the list of commands, and help the text under the usage line.
	summary, help string
	// run returns the exit code.
	run func(c *console, args []string) int
}

func commands() []command {
	return []command{
		checkCommand(),
		runCommand(),
		reviewCommand(),
		compareCommand(),
		serveCommand(),
		digestCommand(),
		versionCommand(),
	}
}

func main() { os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	if len(args) == 0 {
		printCommands(stderr)
		return exitCannotRun
	}
	name, args := args[0], args[1:]
	if name == "help" || isHelpFlag(name) {
		if len(args) == 0 || args[0] == "help" || isHelpFlag(args[0]) {
			printCommands(stdout)
			return exitOK
		}
		name, args = args[0], []string{"-h"}
	}
	all := commands()
	at := slices.IndexFunc(all, func(c command) bool { return c.name == name })
	if at < 0 {
		fmt.Fprintf(stderr, "redraft: unknown command %s\n\n", quote.String(name))
		printCommands(stderr)
		return exitCannotRun
	}
	return all[at].run(&console{command: all[at], stdin: stdin, stdout: stdout, stderr: stderr}, args)
}

func isHelpFlag(arg string) bool { return arg == "-h" || arg == "-help" || arg == "--help" }

func printCommands(w io.Writer) {
	fmt.Fprint(w, "usage: redraft COMMAND [arguments]\n\nThe commands are:\n\n")
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, c := range commands() {
		fmt.Fprintf(table, "  %s\t%s\n", c.name, c.summary)
	}
	_ = table.Flush() // nothing is left to tell of a failed write
	fmt.Fprint(w, "\nUse \"redraft help COMMAND\" for more about a command.\n")
}
