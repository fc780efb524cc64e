package proc

import "syscall"

// dieWithParent covers kill -9, which leaves no chance to signal the group.
// SIGTERM lets a launcher script pass the signal on to its own child.
func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGTERM }
