package memory

import (
	"slices"
	"sync"
	"testing"
)

func TestProcessesThatMakeTheKeyAtOnceAgreeOnIt(t *testing.T) {
	m := Memory{dir: t.TempDir()}
	ids := make([]string, 16)
	var all sync.WaitGroup
	for i := range ids {
		all.Go(func() { ids[i] = m.SecretID()("a value") })
	}
	all.Wait()
	if distinct := slices.Compact(ids); len(distinct) != 1 {
		t.Errorf("one value has the names %v", distinct)
	}
}
