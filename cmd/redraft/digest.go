package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/redraft-go/redraft/cmd/redraft/internal/results"
	"github.com/redraft-go/redraft/middleware/reports"
)

func digestCommand() command {
	return command{
		name:      "digest",
		arguments: "FILE|FOLDER...",
		summary:   "rank the criteria that failed in saved reports",
		help: `Ranks the criteria that failed in reports saved by reports.Writer, or in the
folders of runs. An attempt counts once, however often its call was resumed.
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
	saved, err := results.NewSpool()
	if err != nil {
		return c.cannotRun(err)
	}
	defer saved.Close()
	code := exitOK
	for i, name := range args {
		if info, err := os.Stat(name); err == nil && info.IsDir() {
			args[i] = filepath.Join(name, results.JournalFile)
		}
	}
	for _, name := range distinct(args) {
		if err := addFile(c, saved, name); err != nil {
			c.warn(err)
			code = exitFailed
		}
	}
	digest, err := saved.Digest()
	if err != nil {
		return c.cannotRun(err)
	}
	fmt.Fprint(c.stdout, digest)
	return code
}

// distinct leaves out each path that leads where an earlier one does. One that leads nowhere stays.
func distinct(paths []string) []string {
	var seen []os.FileInfo
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		info, err := os.Stat(path)
		if err != nil {
			return false
		}
		isRepeat := slices.ContainsFunc(seen, func(earlier os.FileInfo) bool { return os.SameFile(earlier, info) })
		seen = append(seen, info)
		return isRepeat
	})
}

func addFile(c *console, saved *results.Spool, name string) error {
	const mostNamed = 10
	in, err := c.open(name)
	if err != nil {
		return err
	}
	defer in.Close()
	read, skipped := 0, 0
	for report, err := range reports.Read(in) {
		if err == nil {
			if err := saved.Add(report); err != nil {
				return err
			}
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
