//go:build !linux

package cluster

import "syscall"

// childAttributes keeps Ctrl-C from a child, so that the cluster can stop in order. Only
// Linux can also have it die with a killed parent.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true}
}
