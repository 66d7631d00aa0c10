package cluster

import "syscall"

// childAttributes keeps Ctrl-C from a child, so that the cluster can stop in order, and
// has the child die with a parent that had no chance to stop it.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
