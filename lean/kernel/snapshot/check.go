package snapshot

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/zeebo/blake3"
	"golang.org/x/sync/errgroup"

	"github.com/mathclaim/mcl/lean/kernel/internal/check"
	"github.com/mathclaim/mcl/lean/kernel/internal/term"
	"github.com/mathclaim/mcl/object"
)

// Kernels say who checks. At least one must.
type Kernels struct {
	// Lean, if set, asks Lean's kernel, whose verdict then decides.
	Lean        AskLean
	LeanVersion string
	// Ours asks our own. If it runs out of a limit Lean's verdict stands, unless ours is Demanded.
	Ours, Demanded bool
	// Share, if set, picks the modules to check. The others are then taken as right.
	Share func(module string) bool
	Jobs  int
	// Memory bounds our kernel's work on one declaration.
	Memory int64
	// Progress is told how many declarations wait for the kernels, and returns what to tell of those that are done.
	Progress func(total int) func(done int)
}

// A standing is what a check found of a declaration and all that it reaches.
type standing struct {
	// cause is a declaration at fault: this one, or one that it reaches.
	cause *Declaration
	// unsound means that something which a kernel would read of it is at fault.
	unsound bool
	// unanswered is a declaration on which our kernel ran out of a limit.
	unanswered *Declaration
}

// The kernels, as places in a receipt.
const (
	byLean = iota
	byOurs
)

// A mark is what a receipt remembers of one kernel. A refusal is never remembered.
type mark = byte

const (
	accepted mark = iota + 1
	gaveUp
)

// A task is one question to the kernels, which several equal declarations may share.
type task struct {
	d       *Declaration
	key     sum
	receipt [2]mark
	answers [2]object.KernelAnswer
	// clash is set if it cannot be put to a kernel.
	clash string
}

type checking struct {
	*Code
	Kernels
	tasks map[*Declaration]*task
	told  sync.Mutex
	done  func(int)
}

// Check sends declarations and all that they reach through the kernels, but for the trusted libraries
// and what has a receipt. It returns those that it sent. Unsafe code is not sent, nor what would run compiled code.
func (c *Code) Check(ctx context.Context, roots []*Declaration, kernels Kernels) (sent []*Declaration, err error) {
	if err := c.Link(ctx, roots...); err != nil {
		return nil, err
	}
	if kernels.Jobs = cmp.Or(max(kernels.Jobs, 0), runtime.GOMAXPROCS(0)); kernels.Lean == nil {
		kernels.Ours, kernels.Demanded = true, true
	}
	k := &checking{Code: c, Kernels: kernels, tasks: map[*Declaration]*task{}, done: func(int) {}}
	all := reached(roots, func(d *Declaration) bool { return d.standing != nil })
	var waiting []*task
	shared := map[sum]*task{}
	for _, d := range all {
		if d.trusted || d.Unsafe || d.fault != nil || d.runsCode() || k.Share != nil && !k.Share(d.module.name) {
			continue
		}
		key := k.receiptKey(d, false)
		if shared[key] == nil {
			if shared[key] = k.newTask(d, key); !k.isSettled(shared[key]) {
				waiting = append(waiting, shared[key])
			}
		}
		if k.tasks[d] = shared[key]; !k.isSettled(shared[key]) {
			sent = append(sent, d)
		}
	}
	if kernels.Progress != nil {
		k.done = kernels.Progress(len(waiting))
	}
	if err := k.run(ctx, waiting, false); err != nil {
		return nil, err
	}
	if err := k.retry(ctx, all); err != nil {
		return nil, err
	}
	for _, d := range all {
		k.conclude(d)
	}
	return sent, c.err
}

// runsCode reports whether Lean's kernel might evaluate compiled code for it. No policy admits what does.
func (d *Declaration) runsCode() bool {
	return slices.ContainsFunc(d.assumes, func(a *Declaration) bool { return a.Name() == "Lean.trustCompiler" })
}

// receiptKey covers the kernels, the declaration, and all that they could read of what it cites.
func (k *checking) receiptKey(d *Declaration, withProofs bool) sum {
	read := d.face
	if withProofs {
		read = d.whole
	} else if d.Kind == term.Theorem {
		read = digestOf(d.file.Bytes(), d.uses, func(used *Declaration) *sum { return &used.face })
	}
	return blake3.Sum256(fmt.Appendf(nil, "receipt %s %t %s %s", read[:], withProofs, check.Version, k.libraries.Identity))
}

func (k *checking) newTask(d *Declaration, key sum) *task {
	t := &task{d: d, key: key}
	if receipt, found := k.store.Recall(key[:]); found {
		copy(t.receipt[:], receipt)
	} else if whole := k.receiptKey(d, true); len(d.uses) > 0 {
		if receipt, found = k.store.Recall(whole[:]); found {
			t.key = whole
			copy(t.receipt[:], receipt)
		}
	}
	if t.key != key && !k.isSettled(t) {
		return &task{d: d, key: key}
	}
	return t
}

func (k *checking) needs(t *task, kernel int) bool {
	if kernel == byLean {
		return k.Lean != nil && t.receipt[byLean] != accepted
	}
	return k.Ours && t.receipt[byOurs] != accepted && (t.receipt[byOurs] != gaveUp || k.Demanded)
}

func (k *checking) isSettled(t *task) bool { return !k.needs(t, byLean) && !k.needs(t, byOurs) }

// retry asks again, with every proof at hand, about what was not accepted: a kernel may have to unfold a theorem.
// The answer then depends on those proofs, so no other declaration shares it.
func (k *checking) retry(ctx context.Context, all []*Declaration) error {
	var again []*task
	for _, d := range all {
		if t := k.tasks[d]; t != nil && (!k.isSettled(t) || t.d != d && t.key != k.receiptKey(d, false)) {
			k.tasks[d] = &task{d: d, key: k.receiptKey(d, true)}
			if receipt, found := k.store.Recall(k.tasks[d].key[:]); found {
				copy(k.tasks[d].receipt[:], receipt)
			}
			if again = append(again, k.tasks[d]); t.key == k.receiptKey(d, false) {
				k.tasks[d].receipt = [2]mark{max(t.receipt[byLean], k.tasks[d].receipt[byLean]), cmp.Or(t.receipt[byOurs], k.tasks[d].receipt[byOurs])}
			}
		}
	}
	k.done = func(int) {}
	return k.run(ctx, again, true)
}

// run has the kernels answer, and keeps each batch's receipts as soon as it has them.
func (k *checking) run(ctx context.Context, tasks []*task, withProofs bool) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(k.Jobs)
	for b := range k.batches(tasks, withProofs) {
		if ctx.Err() != nil {
			break
		}
		group.Go(func() error {
			if err := b.askOurs(ctx); err != nil {
				return err
			}
			if err := b.askLean(ctx, b.waitingFor(byLean)); err != nil {
				return err
			}
			for _, t := range b.tasks {
				k.keep(t, withProofs)
			}
			k.told.Lock()
			defer k.told.Unlock()
			k.done(len(b.tasks))
			return nil
		})
	}
	return group.Wait()
}

func (k *checking) keep(t *task, isLastTry bool) {
	for kernel, answer := range t.answers {
		if answer.Result == object.Accepted {
			t.receipt[kernel] = accepted
		} else if answer.Result == object.Undecided && kernel == byOurs && isLastTry {
			t.receipt[kernel] = gaveUp
		}
	}
	if t.receipt != [2]mark{} {
		k.store.Remember(t.key[:], t.receipt[:])
	}
}

// conclude takes a declaration after all that it uses.
func (k *checking) conclude(d *Declaration) {
	s := &standing{}
	d.standing = s
	var misled bool
	for i, used := range d.uses {
		if cause := used.standing.cause; cause != nil && (s.cause == nil || s.cause.fault.Outcome != object.Rejected && cause.fault.Outcome == object.Rejected) {
			s.cause = cause
		}
		misled = misled || used.standing.unsound
		s.unsound, s.unanswered = s.unsound || i < d.public && used.standing.unsound, cmp.Or(s.unanswered, used.standing.unanswered)
	}
	// What a kernel says on top of a false definition is no news.
	if t := k.tasks[d]; t != nil && !misled {
		if d.fault = k.faultOf(t); k.Ours && t.receipt[byOurs] == gaveUp {
			s.unanswered = d
		}
	}
	if d.fault != nil && (s.cause == nil || d.fault.Outcome == object.Rejected) {
		s.cause = d
	}
	s.unsound = s.unsound || d.fault != nil && d.Kind != term.Theorem
}

func (k *checking) faultOf(t *task) *Fault {
	if t.clash != "" {
		return refusal("%s has two meanings in what it reaches", t.clash)
	} else if k.isSettled(t) {
		return nil
	}
	answers := k.accepting()
	for i := range answers {
		if answer := t.answers[kernelPlace(answers[i].Name)]; answer.Result != "" {
			answers[i].Result, answers[i].Detail = answer.Result, answer.Detail
		} else if t.receipt[kernelPlace(answers[i].Name)] != accepted {
			answers[i].Result = object.Undecided
		}
	}
	first, last := answers[0], answers[len(answers)-1]
	fault := &Fault{Outcome: object.Undecided, Kernels: answers}
	switch {
	case first.Result == object.Rejected && last.Result != object.Accepted:
		fault.Outcome, fault.Reason, fault.Detail = object.Rejected, object.ReasonKernelRejected, first.Detail
	case first.Result == object.Undecided:
		fault.Reason, fault.Detail = object.ReasonResourceLimit, first.Detail
	case last.Result == object.Undecided:
		fault.Reason, fault.Detail = object.ReasonUnavailable, "the policy demands the kernel mcl, which gave no answer: "+last.Detail
	default:
		fault.Reason = object.ReasonKernelsDisagree
		fault.Detail = fmt.Sprintf("the kernels disagree, so one of them has a bug (lean: %s, mcl: %s: %s); to go on with Lean's answer alone, give --kernels lean",
			first.Result, last.Result, first.Detail+last.Detail)
	}
	return fault
}

func kernelPlace(name object.KernelName) int {
	if name == object.KernelLean {
		return byLean
	}
	return byOurs
}

// accepting lists the kernels that are asked, with the one that decides first.
func (k Kernels) accepting() (answers []object.KernelAnswer) {
	if k.Lean != nil {
		answers = append(answers, object.KernelAnswer{Name: object.KernelLean, Version: k.LeanVersion, Result: object.Accepted})
	}
	if k.Ours || k.Lean == nil {
		answers = append(answers, object.KernelAnswer{Name: object.KernelMcl, Version: check.Version, Result: object.Accepted})
	}
	return answers
}

// Names lists the kernels that check.
func (k Kernels) Names() []object.KernelName {
	return each(k.accepting(), func(a object.KernelAnswer) object.KernelName { return a.Name })
}

// Answers returns what the kernels that checked a declaration said of it and of all that it reaches, if none refused.
func (k Kernels) Answers(d *Declaration) []object.KernelAnswer {
	answers := k.accepting()
	if open := d.standing.unanswered; open != nil {
		answers[len(answers)-1].Result, answers[len(answers)-1].Detail = object.Undecided, "it ran out of a limit on "+open.Name()
	}
	return answers
}

// Fault returns what is wrong with the declaration itself, or nil. It is complete only after a check.
func (d *Declaration) Fault() *Fault { return d.fault }

// Cause returns a declaration at fault that a checked one is or reaches, or nil if the kernels accept them all.
// Their axioms are for the caller to judge.
func (d *Declaration) Cause() *Declaration {
	if d.trusted {
		return nil
	}
	return d.standing.cause
}
