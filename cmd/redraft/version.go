package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

func versionCommand() command {
	return command{
		name:    "version",
		summary: "print the version",
		help:    "Prints the version of redraft, and of the Go that built it.",
		run:     runVersion,
	}
}

func runVersion(c *console, args []string) int {
	args, code, ok := c.parse(args)
	if !ok {
		return code
	}
	if len(args) > 0 {
		return c.badUsage("it takes no arguments")
	}
	version := "(devel)"
	if build, known := debug.ReadBuildInfo(); known && build.Main.Version != "" {
		version = build.Main.Version
	}
	fmt.Fprintln(c.stdout, "redraft", version, runtime.Version())
	return exitOK
}
