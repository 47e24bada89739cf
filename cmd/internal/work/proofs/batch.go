package proofs

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"runtime"
	"sync"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/cmd/internal/work/shards"
	"github.com/mathclaim/mcl/object/plaintext"
)

const (
	maxBatchLine = 64 << 20
	maxJobs      = 1024
	// answersAhead is how many answers for each job may wait behind a slow line.
	answersAhead = 256
)

// A queued is the place where the answer to the line at that position will be.
type queued struct {
	position int
	answer   chan Answer
}

// BatchOptions say how a batch is worked through.
type BatchOptions struct {
	LineOptions
	// Unordered writes each answer as soon as it is ready.
	Unordered bool
	// Jobs is how many lines to work on at once; 0 means one for each core.
	Jobs int
	// Shard is nil for the whole batch.
	Shard *shards.Shard
}

// CheckBatch judges each JSON line of input, and writes one line for each. It records nothing.
func CheckBatch(ctx context.Context, j *judge.Judge, input io.Reader, output io.Writer, options BatchOptions) error {
	if options.Jobs > maxJobs {
		return work.Usagef("--jobs can be at most %d", maxJobs)
	} else if options.Jobs > 0 {
		j = j.WithJobs(options.Jobs)
	}
	scorer, err := newScorer(ctx, j, options.LineOptions)
	if err != nil {
		return err
	}
	b := &batch{BatchOptions: options, scorer: scorer, digest: sha256.New()}
	b.Jobs = cmp.Or(b.Jobs, j.Store().Config.Check.Jobs, runtime.GOMAXPROCS(0))
	if err := b.run(ctx, input, output); err != nil {
		return err
	}
	subject := fmt.Sprintf("lines %x, theorem %q, refute %t, Lean %s", b.digest.Sum(nil), b.Theorem, b.Refute, scorer.environment.Pinned.LeanVersion)
	return b.Shard.Save(shards.Job{Command: shards.Batch, Subject: subject, Axioms: scorer.axioms, Items: b.lines})
}

// A batch judges lines side by side.
type batch struct {
	BatchOptions
	scorer *scorer
	// digest and lines cover the whole input, so that shards can tell they had the same.
	digest hash.Hash
	lines  int
}

// run prints each answer as soon as it and those before it are ready. It never
// waits for more input first, so a caller may wait for an answer before it writes on.
func (b *batch) run(ctx context.Context, input io.Reader, output io.Writer) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	pending := make(chan queued, answersAhead*b.Jobs)
	var readErr error
	go func() {
		defer close(pending)
		readErr = b.start(ctx, input, pending)
	}()
	for {
		var next queued
		select {
		case next = <-pending:
		case <-ctx.Done():
			return ctx.Err()
		}
		if next.answer == nil {
			return readErr
		}
		line, err := work.MarshalJSON(<-next.answer)
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return err
		}
		if err := b.Shard.Add(shards.Item{Position: next.position, Result: line}); err != nil {
			return err
		}
		if _, err := output.Write(append(line, '\n')); err != nil {
			return err
		}
	}
}

// start sets each line going, and queues the place where its answer will be.
func (b *batch) start(ctx context.Context, input io.Reader, pending chan<- queued) error {
	lines := lineReader{Reader: bufio.NewReader(plaintext.NewReader(input))}
	working := make(chan struct{}, b.Jobs)
	var started sync.WaitGroup
	defer started.Wait()
	queue := func(next queued) {
		select {
		case pending <- next:
		case <-ctx.Done():
		}
	}
	for number := 1; ; number++ {
		line, err := lines.next()
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if (len(line) > maxBatchLine || len(bytes.TrimSpace(line)) > 0) && b.takes(line) {
			working <- struct{}{}
			next := queued{b.lines - 1, make(chan Answer, 1)}
			started.Go(func() {
				if next.answer <- b.scorer.answer(ctx, number, line); b.Unordered {
					queue(next)
				}
				<-working
			})
			if !b.Unordered {
				queue(next)
			}
		}
		if err != nil || ctx.Err() != nil {
			return ctx.Err()
		}
	}
}

// takes counts a line, and reports whether it falls to this shard.
func (b *batch) takes(line []byte) bool {
	if b.Shard != nil {
		_, _ = fmt.Fprintf(b.digest, "%s\n", bytes.TrimSpace(line))
	}
	b.lines++
	return b.Shard.Has(b.lines - 1)
}

// A lineReader splits at LF, CRLF or CR, and never reads ahead to tell them apart.
type lineReader struct {
	*bufio.Reader
	afterCR bool
}

// next keeps no more of a line than shows that it is too long.
func (r *lineReader) next() (line []byte, err error) {
	for {
		b, err := r.ReadByte()
		endsCRLF := r.afterCR && b == '\n'
		r.afterCR = b == '\r'
		switch {
		case endsCRLF:
		case err != nil || b == '\n' || b == '\r':
			return line, err
		case len(line) <= maxBatchLine:
			line = append(line, b)
		}
	}
}
