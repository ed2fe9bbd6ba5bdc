// Command redraft reads the reports that a reports.Writer saved.
//
//	redraft digest FILE...
//
// It ranks the criteria that failed. A FILE of - is standard input. A line that
// cannot be read is named on standard error, and the rest is kept. The exit code
// is 1 if a file cannot be opened or has no readable report, and 2 for bad usage.
package main

import (
	"fmt"
	"io"
	"os"

	"github.com/redraft-go/redraft/middleware/reports"
)

const usage = `usage: redraft digest FILE...

Ranks the criteria that failed in reports saved by reports.Writer.
A FILE of - is standard input.
`

func main() { os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	for _, arg := range args {
		if arg == "-h" || arg == "-help" || arg == "--help" {
			fmt.Fprint(stdout, usage)
			return 0
		}
	}
	if len(args) < 2 || args[0] != "digest" {
		fmt.Fprint(stderr, usage)
		return 2
	}
	var digest reports.Digest
	code := 0
	for _, name := range args[1:] {
		if err := addFile(&digest, name, stdin, stderr); err != nil {
			fmt.Fprintln(stderr, "redraft:", err)
			code = 1
		}
	}
	fmt.Fprint(stdout, &digest)
	return code
}

func addFile(digest *reports.Digest, name string, stdin io.Reader, stderr io.Writer) error {
	const mostNamed = 10
	in := stdin
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		in = file
	}
	read, skipped := 0, 0
	for report, err := range reports.Read(in) {
		if err == nil {
			digest.Add(report)
			read++
		} else if skipped++; skipped <= mostNamed {
			fmt.Fprintf(stderr, "redraft: %s: skipped: %v\n", name, err)
		}
	}
	if skipped > mostNamed {
		fmt.Fprintf(stderr, "redraft: %s: skipped %d more lines\n", name, skipped-mostNamed)
	}
	if read == 0 && skipped > 0 {
		return fmt.Errorf("%s has no readable report", name)
	}
	return nil
}
