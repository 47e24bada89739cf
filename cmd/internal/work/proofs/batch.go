package proofs

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"runtime"
	"unicode/utf8"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/cmd/internal/work/shards"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
)

const (
	maxBatchLine = 64 << 20
	maxJobs      = 1024
	// answersAhead is how many answers for each job may wait behind a slow line.
	answersAhead = 256
)

// A batchLine is one attempt. Other fields are ignored, so a dataset's rows can be given as they are.
type batchLine struct {
	Statement string  `json:"statement"`
	Theorem   string  `json:"theorem"`
	Proof     *string `json:"proof"`
	By        string  `json:"by"`
	Refute    bool    `json:"refute"`
}

type batchAnswer struct {
	ID json.RawMessage `json:"id"`
	judge.Result
	Error *object.Error `json:"error,omitempty"`
}

// A queued is the place where the answer to the line at that position will be.
type queued struct {
	position int
	answer   chan batchAnswer
}

// BatchOptions hold for every line of a batch that does not say otherwise.
type BatchOptions struct {
	Theorem       string
	Refute, Fresh bool
	// Jobs is how many lines to work on at once; 0 means one for each core.
	Jobs int
	// Shard is nil for the whole batch.
	Shard *shards.Shard
}

// CheckBatch judges each JSON line of input, and writes one line for each in order. It records nothing.
func CheckBatch(ctx context.Context, j *judge.Judge, input io.Reader, output io.Writer, options BatchOptions) error {
	if options.Jobs > maxJobs {
		return work.Usagef("--jobs can be at most %d", maxJobs)
	} else if options.Jobs > 0 {
		j = j.WithJobs(options.Jobs)
	}
	policy, err := j.Store().NearestPolicy()
	if err != nil {
		return err
	}
	b := &batch{BatchOptions: options, judge: j.Under(policy), digest: sha256.New()}
	b.Jobs = cmp.Or(b.Jobs, j.Store().Config.Check.Jobs, runtime.GOMAXPROCS(0))
	if b.environment, err = b.judge.Current(ctx); err != nil {
		return err
	}
	if err := b.run(ctx, input, output); err != nil {
		return err
	}
	subject := fmt.Sprintf("lines %x, theorem %q, refute %t, Lean %s", b.digest.Sum(nil), b.Theorem, b.Refute, b.environment.Pinned.LeanVersion)
	return b.Shard.Save(shards.Job{Command: shards.Batch, Subject: subject, Axioms: policy.Allowlist(), Items: b.lines})
}

// A batch judges lines side by side and answers them in order.
type batch struct {
	BatchOptions
	judge       *judge.Judge
	environment judge.Environment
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
	for number := 1; ; number++ {
		line, err := lines.next()
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if (len(line) > maxBatchLine || len(bytes.TrimSpace(line)) > 0) && b.takes(line) {
			working <- struct{}{}
			answer := make(chan batchAnswer, 1)
			go func() {
				answer <- b.answer(ctx, number, line)
				<-working
			}()
			select {
			case pending <- queued{b.lines - 1, answer}:
			case <-ctx.Done():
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

func (b *batch) answer(ctx context.Context, number int, line []byte) batchAnswer {
	var named struct {
		ID json.RawMessage `json:"id"`
	}
	if utf8.Valid(line) {
		_ = json.Unmarshal(line, &named) // parse says what is wrong with the line
	}
	attempt, err := b.parse(number, line)
	var verdict lean.Verdict
	if err == nil {
		problem := judge.Problem{Environment: b.environment, Statement: []byte(attempt.Statement), Theorem: cmp.Or(attempt.Theorem, b.Theorem)}
		proof := work.File{Data: []byte(*cmp.Or(attempt.Proof, new(string)))}
		verdict, err = b.judge.Verdict(ctx, problem, judge.Attempt{Proof: proof, Tactics: attempt.By, Refute: attempt.Refute, Fresh: b.Fresh})
	}
	if err != nil {
		return batchAnswer{named.ID, judge.NewResult(lean.Verdict{Outcome: object.Undecided}, ""), work.AsError(err)}
	}
	return batchAnswer{ID: named.ID, Result: judge.NewResult(verdict, "")}
}

func (b *batch) parse(number int, line []byte) (batchLine, error) {
	bad := func(format string, args ...any) (batchLine, error) {
		return batchLine{}, object.Invalidf("line %d "+format, append([]any{number}, args...)...).
			WithRemedy(`write each attempt on one line, as {"id": 1, "statement": "Lean text", "proof": "Lean text"}`)
	}
	attempt := batchLine{Refute: b.Refute}
	var wrongType *json.UnmarshalTypeError
	switch err := json.Unmarshal(line, &attempt); {
	case len(line) > maxBatchLine:
		return bad("is longer than %d MiB", maxBatchLine>>20)
	case !utf8.Valid(line):
		return bad("is not UTF-8 text")
	case errors.As(err, &wrongType) && wrongType.Field != "":
		return bad("has a %s for %q", wrongType.Value, wrongType.Field)
	case wrongType != nil:
		return bad("is not a JSON object")
	case err != nil:
		return bad("is not JSON: %v", err)
	case attempt.Statement == "":
		return bad(`has no "statement"`)
	case attempt.Proof == nil && attempt.By == "":
		return bad(`has no "proof"`)
	}
	return attempt, nil
}
