package api

import (
	"context"
	"sync"

	"github.com/mathclaim/mcl/object"
)

// A queue admits requests while there is room, and gives their pieces of work turns.
type queue struct {
	limit int
	// turns has twice as many places as Lean has jobs, so that no core waits while a piece is read or answered.
	turns chan struct{}

	mu     sync.Mutex
	pieces int   // waiting or in hand
	bytes  int64 // of their requests
}

func newQueue(limit, jobs int) *queue {
	return &queue{limit: limit, turns: make(chan struct{}, 2*jobs)}
}

// reserve takes room for more work, all of it or none.
func (q *queue) reserve(pieces int, bytes int64) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case pieces > q.limit:
		return object.Errorf(object.BadInput, codeBusy, "the request has %d proofs, and the queue holds %d", pieces, q.limit).WithRemedy("send fewer at a time")
	case q.pieces+pieces > q.limit || q.bytes+bytes > maxHeld:
		return object.Errorf(object.Unknown, codeBusy, "the queue is full").WithRemedy("send it again in a moment, or to another server").WithRetry()
	}
	q.pieces, q.bytes = q.pieces+pieces, q.bytes+bytes
	return nil
}

func (q *queue) release(pieces int, bytes int64) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.pieces, q.bytes = q.pieces-pieces, q.bytes-bytes
}

func (q *queue) length() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.pieces
}

// each does n pieces of work and passes on their results, in order or else as they come. A request
// waits for one turn at a time, so a large one holds up no other. It returns once all work has stopped.
func each[T any](ctx context.Context, q *queue, n int, ordered bool, do func(context.Context, int) T, emit func(T) error) error {
	if err := q.reserve(n, 0); err != nil {
		return err
	}
	type result struct {
		at    int
		value T
	}
	results := make(chan result, n)
	var working sync.WaitGroup
	defer working.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	working.Go(func() {
		for i := range n {
			select {
			case q.turns <- struct{}{}:
			case <-ctx.Done():
				q.release(n-i, 0)
				return
			}
			working.Go(func() {
				value := do(ctx, i)
				<-q.turns
				q.release(1, 0)
				results <- result{i, value}
			})
		}
	})
	ready := map[int]T{}
	for next := 0; next < n; {
		select {
		case r := <-results:
			if !ordered {
				r.at = next
			}
			ready[r.at] = r.value
		case <-ctx.Done():
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		for value, ok := ready[next]; ok; value, ok = ready[next] {
			if err := emit(value); err != nil {
				return err
			}
			delete(ready, next)
			next++
		}
	}
	return nil
}
