package pool

import (
	"errors"
	"slices"
	"sync"
	"testing"
)

func TestEachRunsEveryTaskOnce(t *testing.T) {
	counts := make([]int, 1000)
	Each(len(counts), func(task int) { counts[task]++ })
	if i := slices.IndexFunc(counts, func(n int) bool { return n != 1 }); i >= 0 {
		t.Errorf("task %d ran %d times", i, counts[i])
	}
}

func TestMapRunsAllAtOnceAndKeepsTheOrder(t *testing.T) {
	var started sync.WaitGroup
	started.Add(3)
	doubled := Map([]int{3, 1, 2}, func(n int) int {
		started.Done()
		started.Wait()
		return 2 * n
	})
	if !slices.Equal(doubled, []int{6, 2, 4}) {
		t.Errorf("got %v", doubled)
	}
}

func TestRunStopsAtAFailure(t *testing.T) {
	failure := errors.New("task 2 fails")
	var ran []int
	err := Run(1, 10, func(_, task int) error {
		ran = append(ran, task)
		if task == 2 {
			return failure
		}
		return nil
	})
	if !errors.Is(err, failure) || !slices.Equal(ran, []int{0, 1, 2}) {
		t.Errorf("ran %v, with the error %v", ran, err)
	}
}
