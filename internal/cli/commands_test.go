package cli

import (
	"testing"

	"github.com/alecthomas/kong"
)

func TestEveryCommandCanRun(t *testing.T) {
	for _, node := range Model().Leaves(false) {
		switch node.Target.Addr().Interface().(type) {
		case anywhere, inWorktree:
		default:
			t.Errorf("%s has no Run method of either kind", node.Path())
		}
	}
}

func TestOnlyTheDetachedProcessIsHidden(t *testing.T) {
	for _, node := range Model().Children {
		if node.Hidden != (node.Name == "detached") || node.Type != kong.CommandNode {
			t.Errorf("%s: hidden is %t", node.Name, node.Hidden)
		}
	}
}
