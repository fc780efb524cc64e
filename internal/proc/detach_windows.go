package proc

import "syscall"

// detached gives the process a group and a hidden console of its own, so that closing the caller's does not end it.
func detached() *syscall.SysProcAttr {
	const createNoWindow = 0x08000000
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP | createNoWindow}
}
