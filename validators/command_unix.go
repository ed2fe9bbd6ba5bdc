//go:build unix

package validators

import (
	"os/exec"
	"syscall"
)

// killChildrenToo makes a timeout end the program's whole process group: a test
// runner's hung test binary would otherwise live on.
func killChildrenToo(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
