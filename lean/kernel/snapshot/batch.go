package snapshot

import (
	"context"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/mathclaim/mcl/lean/kernel/internal/check"
	"github.com/mathclaim/mcl/lean/kernel/internal/term"
	"github.com/mathclaim/mcl/object"
)

// AskLean has Lean's kernel check some encoded declarations, on top of those imports and of the given ones, which come
// in order. It answers for each of asked. One that is no theorem is among the given too. If it cannot answer
// at all, as after a crash, it returns one answer that is undecided.
type AskLean func(ctx context.Context, imports []string, given, asked [][]byte, places []int) ([]object.KernelAnswer, error)

// A batch is tasks that go to a kernel together. It takes what they cite on trust, so batches need no order.
type batch struct {
	*checking
	view    *view
	tasks   []*task
	imports []string
}

// A batch must be large enough to repay loading what it cites, and there must be some for every core.
const (
	minBatch = 256 << 10
	maxBatch = 4 << 20
)

func (k *checking) batches(tasks []*task, withProofs bool) iter.Seq[*batch] {
	total := 0
	for _, t := range tasks {
		total += t.d.Size
	}
	room := min(max(total/(4*k.Jobs), minBatch), maxBatch)
	if withProofs {
		room = 0 // A receipt must cover every proof that was at hand.
	}
	return func(yield func(*batch) bool) {
		for waiting := tasks; len(waiting) > 0; {
			b := &batch{checking: k, view: k.newView(waiting[0].d.module.world, withProofs)}
			if waiting = b.fill(waiting, room); b.Lean != nil {
				b.imports = b.view.world.trustedImports()
			}
			if !yield(b) {
				return
			}
		}
	}
}

// fill returns the tasks that are left for another batch.
func (b *batch) fill(waiting []*task, room int) []*task {
	var deferred []*task
	for i, t := range waiting {
		if i > 0 && room <= 0 {
			if len(deferred) == 0 {
				return waiting[i:]
			}
			return append(deferred, waiting[i:]...)
		}
		needed := t.d.uses
		if t.d.Kind != term.Theorem {
			needed = []*Declaration{t.d}
		}
		if t.d.module.world != b.view.world {
			deferred = append(deferred, t)
		} else if clash := b.view.add(needed...); clash == "" {
			b.tasks, room = append(b.tasks, t), room-t.d.Size
		} else if i == 0 {
			t.clash = clash
			return waiting[1:]
		} else {
			deferred = append(deferred, t)
		}
	}
	return deferred
}

func (b *batch) waitingFor(kernel int) []*task {
	return slices.DeleteFunc(slices.Clone(b.tasks), func(t *task) bool { return !b.needs(t, kernel) })
}

// askOurs checks each theorem under a name of its own, since the view may hold an equal one from another module.
func (b *batch) askOurs(ctx context.Context) error {
	tasks := b.waitingFor(byOurs)
	if len(tasks) == 0 {
		return nil
	}
	v := b.view.open()
	asked := map[term.Name]*task{}
	var theorems []*term.Declaration
	var others []term.Name
	for i, t := range tasks {
		t.answers[byOurs] = object.KernelAnswer{Result: object.Undecided, Detail: "it gave no answer"}
		name := v.nameOf(t.d.Name())
		if t.d.Kind != term.Theorem {
			others = append(others, name)
		} else if d, err := v.decode(t.d, true); err != nil {
			t.answers[byOurs].Detail = err.Error()
		} else {
			name = v.store.Num(v.store.Name("_mcl.checked"), uint64(i))
			d.Constants[0].Name, theorems = name, append(theorems, d)
		}
		asked[name] = t
	}
	options := check.Options{Jobs: 1, Limits: check.Limits{Memory: b.Memory}, Progress: func(r check.Result) {
		answer := &asked[r.Declaration.Name()].answers[byOurs]
		if *answer = (object.KernelAnswer{Result: object.Accepted}); r.Failure != nil && r.Failure.Undecided {
			answer.Result, answer.Detail = object.Undecided, r.Failure.Reason
		} else if r.Failure != nil {
			answer.Result, answer.Detail = object.Rejected, r.Failure.Reason
		}
	}}
	// After an error, whatever has no answer is undecided.
	_, _ = v.imports.CheckImported(ctx, others, options)
	_, _ = v.imports.Check(ctx, func() (d *term.Declaration, err error) {
		if len(theorems) == 0 {
			return nil, io.EOF
		}
		d, theorems = theorems[0], theorems[1:]
		return d, nil
	}, options)
	v.speller, v.decoder, v.library, v.decoded, v.imports, v.hasher = nil, nil, nil, nil, nil, nil
	return ctx.Err()
}

// askLean halves a batch that Lean does not survive, until only the culprit lacks an answer.
func (b *batch) askLean(ctx context.Context, tasks []*task) error {
	if len(tasks) == 0 {
		return nil
	}
	given, asked, places, err := b.request(tasks)
	answers := []object.KernelAnswer{{Result: object.Undecided, Detail: fmt.Sprint(err)}}
	if err == nil {
		if answers, err = b.Lean(ctx, b.imports, given, asked, places); err != nil {
			return err
		}
	}
	if len(answers) == len(tasks) {
		for i, t := range tasks {
			t.answers[byLean] = answers[i]
		}
		return nil
	} else if len(tasks) == 1 {
		return fmt.Errorf("the checker gave %d answers on %s", len(answers), tasks[0].d.Name())
	}
	if err := b.askLean(ctx, tasks[:len(tasks)/2]); err != nil {
		return err
	}
	return b.askLean(ctx, tasks[len(tasks)/2:])
}

// request encodes tasks with just what they need of the view.
func (b *batch) request(tasks []*task) (given, asked [][]byte, places []int, err error) {
	place := map[*Declaration]int{}
	var give func(declarations []*Declaration)
	give = func(declarations []*Declaration) {
		for _, used := range declarations {
			d := b.view.named[used.name]
			if _, done := place[d]; d == nil || done || err != nil {
				continue
			}
			if b.view.withProofs {
				give(d.uses)
			} else {
				give(d.uses[:d.public])
			}
			var data []byte
			if err == nil {
				data, err = b.encoding(d, b.view.withProofs)
			}
			place[d], given = len(given), append(given, data)
		}
	}
	for _, t := range tasks {
		var data []byte
		at := -1
		if t.d.Kind != term.Theorem {
			give([]*Declaration{t.d})
			at = place[b.view.named[t.d.Name()]]
		} else if give(t.d.uses); err == nil {
			data, err = b.encoding(t.d, true)
		}
		asked, places = append(asked, data), append(places, at)
	}
	return given, asked, places, err
}
