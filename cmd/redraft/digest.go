package main

import (
	"fmt"
	"slices"

	"github.com/redraft-go/redraft/middleware/reports"
)

func digestCommand() command {
	return command{
		name:      "digest",
		arguments: "FILE...",
		summary:   "rank the criteria that failed in saved reports",
		help: `Ranks the criteria that failed in reports saved by reports.Writer.
A FILE of - is standard input. A line that cannot be read is named on standard
error, and the rest is kept.

The exit code is 1 if a file cannot be opened or has no readable report.`,
		run: runDigest,
	}
}

// runDigest parses no flags, so that a file's name may start with a dash.
func runDigest(c *console, args []string) int {
	if slices.ContainsFunc(args, isHelpFlag) {
		c.printHelp()
		return exitOK
	}
	if len(args) == 0 {
		return c.badUsage("no file is named")
	}
	var digest reports.Digest
	code := exitOK
	for _, name := range args {
		if err := addFile(c, &digest, name); err != nil {
			c.warn(err)
			code = exitFailed
		}
	}
	fmt.Fprint(c.stdout, &digest)
	return code
}

func addFile(c *console, digest *reports.Digest, name string) error {
	const mostNamed = 10
	in, err := c.open(name)
	if err != nil {
		return err
	}
	defer in.Close()
	read, skipped := 0, 0
	for report, err := range reports.Read(in) {
		if err == nil {
			digest.Add(report)
			read++
			continue
		}
		skipped++
		if skipped <= mostNamed {
			c.warn(fmt.Errorf("%s: skipped: %w", name, err))
		}
	}
	if skipped > mostNamed {
		c.warn(fmt.Errorf("%s: skipped %d more lines", name, skipped-mostNamed))
	}
	if read == 0 && skipped > 0 {
		return fmt.Errorf("%s has no readable report", name)
	}
	return nil
}
