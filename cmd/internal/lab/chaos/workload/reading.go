package workload

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"tiffin/cmd/internal/ops/client"
)

const (
	readers = 16
	// readTimeout lets a final read outlast an election.
	readTimeout = 15 * time.Second
)

// readInParallel makes several reads at a time, and returns the first error. It goes on after a failure, until so
// many have failed that the city must be down.
func readInParallel(count int, read func(i int) error) error {
	var failures atomic.Int64
	var group errgroup.Group
	group.SetLimit(readers)
	for i := range count {
		group.Go(func() error {
			if failures.Load() >= readers/2 {
				return nil
			}
			err := read(i)
			if err != nil {
				failures.Add(1)
			}
			return err
		})
	}
	return group.Wait()
}

// readAll reads a value for each key, and retries those that fail.
func readAll[Key comparable, Value any](keys []Key, read func(Key) (Value, error)) (map[Key]Value, error) {
	var mu sync.Mutex
	values := map[Key]Value{}
	err := readInParallel(len(keys), func(i int) error {
		return retryRead(func() error {
			value, err := read(keys[i])
			if err != nil {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			values[keys[i]] = value
			return nil
		})
	})
	return values, err
}

func get(caller *client.Caller, path string, reply any) error {
	return retryRead(func() error { return caller.Do(http.MethodGet, path, "", nil, reply) })
}

// retryRead repeats a read until it succeeds, or readTimeout has passed.
func retryRead(read func() error) error {
	ctx, cancel := context.WithTimeout(context.Background(), readTimeout)
	defer cancel()
	for {
		err := read()
		if err == nil || !pause(ctx, retryPause) {
			return err
		}
	}
}
