// Package pool spreads numbered tasks over a bounded set of goroutines.
package pool

import (
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Processors is the number of workers that suits work which keeps a processor busy.
func Processors() int { return runtime.GOMAXPROCS(0) }

// Run calls do with each task number below tasks, in order, on at most workers
// goroutines. Calls with the same worker number never overlap. Once a call has
// failed no more are started, and Run returns the first error.
func Run(workers, tasks int, do func(worker, task int) error) error {
	var group errgroup.Group
	var next atomic.Int64
	take := func() int { return int(next.Add(1)) - 1 }
	for worker := range min(max(workers, 1), tasks) {
		group.Go(func() error {
			for task := take(); task < tasks; task = take() {
				if err := do(worker, task); err != nil {
					next.Store(int64(tasks))
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// Map calls do with all the items at once, for tasks that mostly wait, and returns the results in order.
func Map[T, R any](items []T, do func(T) R) []R {
	results := make([]R, len(items))
	var wg sync.WaitGroup
	for i, item := range items {
		wg.Go(func() { results[i] = do(item) })
	}
	wg.Wait()
	return results
}

// Each is Run on every processor, for tasks that cannot fail.
func Each(tasks int, do func(task int)) {
	_ = Run(Processors(), tasks, func(_, task int) error {
		do(task)
		return nil
	})
}
