//go:build !linux

package ci

import "errors"

// conceal fails, because a process here can read the environment with which another of its user's started.
func conceal() error { return errors.New("that needs Linux") }
