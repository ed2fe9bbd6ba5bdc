//go:build !unix

package validators

import "os/exec"

// killChildrenToo does nothing here: a timeout ends the program alone.
func killChildrenToo(*exec.Cmd) {}
