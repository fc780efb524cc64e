//go:build !linux

package main

import "os/exec"

// runForPeak only runs cmd: memory is measured on Linux alone.
func runForPeak(cmd *exec.Cmd) (int64, error) { return 0, cmd.Run() }
