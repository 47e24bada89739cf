// Package check is the type checker. docs/kernel.md gives the rules that it
// enforces, and how.
//
// One goroutine admits declarations in order. It checks that each is well formed
// and uses only those before it, so that there are no cycles. Workers then check
// their types in any order, each taking on trust what the others are checking.
// Acceptance of one declaration therefore means: if all that it reaches are
// right, so is it. A [Report] with no failure means that all are.
package check

import (
	"context"
	"errors"
	"io"
	"runtime"
	"slices"
	"sync"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

// Version names the rules and their implementation. It changes whenever an
// answer might, so that no remembered answer outlives the code that gave it.
const Version = "1"

// Options adjust a check. The zero value is ready to use.
type Options struct {
	// Jobs is the number of workers; by default, one for each core.
	Jobs   int
	Limits Limits
	// Progress is given each result as it comes: one at a time, in no fixed order.
	Progress func(Result)
}

// A Result is the answer for one declaration.
type Result struct {
	Declaration *term.Declaration
	// Failure is nil if the declaration is accepted.
	Failure *Failure
	// Unfolded are the theorems whose proofs the check read. Of all other
	// theorems it read only the statements.
	Unfolded []term.Name
	// Imported is set for a declaration of the library, and Remembered if its
	// answer comes from an earlier check with the same imports.
	Imported, Remembered bool

	order int
}

// A Report sums up a check.
type Report struct {
	// Declarations and Constants count what has a result.
	Declarations, Constants int
	// Failures are the results that are no acceptance, in the order of the input.
	Failures []Result
	// Axioms are those that have a result or that such a declaration names. Any
	// that are reached only through a trusted declaration are not among them.
	Axioms []term.Name
}

// Check checks the declarations that next gives until it returns io.EOF, and
// each untrusted declaration of the library that they reach. It calls next with
// the store's lock held. If next fails or ctx ends, the report is incomplete and
// there is an error.
func (im *Imports) Check(ctx context.Context, next func() (*term.Declaration, error), options Options) (Report, error) {
	read := func() (*term.Declaration, error) {
		im.store.Lock()
		defer im.store.Unlock()
		return next()
	}
	r := im.start(ctx, options)
	for ctx.Err() == nil {
		d, err := read()
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil && len(d.Constants) == 0 {
			err = errors.New("a declaration has no constant")
		}
		if err != nil {
			return r.finish(err)
		}
		r.admit(im.newEntry(d), 0)
	}
	return r.finish(nil)
}

// CheckImported checks the library's declarations of these names, trusted or
// not, and each untrusted one that they reach. A cycle that passes through any
// other trusted declaration is not seen.
func (im *Imports) CheckImported(ctx context.Context, names []term.Name, options Options) (Report, error) {
	r := im.start(ctx, options)
	entries := make([]*entry, len(names))
	for i, name := range names {
		if failure := attempt(func() { entries[i] = r.scope.get(name).entry }); failure != nil {
			return r.finish(errors.New(failure.Reason))
		}
		r.doubted[entries[i]] = true
	}
	for _, e := range entries {
		if ctx.Err() == nil {
			r.admit(e, 0)
		}
	}
	return r.finish(nil)
}

type run struct {
	ctx     context.Context
	cancel  context.CancelFunc
	scope   *scope
	options Options

	// These belong to the admitting goroutine.
	walker   *term.Walker
	doubted  map[*entry]bool     // checked even if trusted
	admitted map[*entry]*Failure // nil for those that others may use
	usable   []bool              // by name: a short way to a nil in admitted
	axioms   []term.Name
	count    int
	batch    []job
	workers  int

	batches chan []job
	working sync.WaitGroup
	mu      sync.Mutex
	report  Report
}

type job struct {
	entry *entry
	order int
}

// Neighbours share terms, so a worker takes several at a time.
const batchSize = 32

func (im *Imports) start(ctx context.Context, options Options) *run {
	if options.Jobs <= 0 {
		options.Jobs = runtime.GOMAXPROCS(0)
	}
	options.Limits = options.Limits.orDefault()
	ctx, cancel := context.WithCancel(ctx)
	return &run{
		ctx: ctx, cancel: cancel, options: options, scope: &scope{imports: im},
		walker: term.NewWalker(im.store), doubted: map[*entry]bool{}, admitted: map[*entry]*Failure{},
		batches: make(chan []job, 4*options.Jobs),
	}
}

var inProgress = &Failure{Reason: "it depends on itself"}

// admit makes the checks on e that must be made in order, after those on the
// imports that it uses, and hands it to the workers.
func (r *run) admit(e *entry, depth int) *Failure {
	if failure, seen := r.admitted[e]; seen {
		return failure
	}
	r.admitted[e] = inProgress
	first := &e.decl.Constants[0]
	believed := e.trusted && !r.doubted[e]
	var failure *Failure
	if !believed {
		failure = attempt(func() { r.checkScope(e, depth) })
	} else if first.Safety != term.Safe {
		failure = &Failure{Reason: "it is unsafe or partial"}
	}
	r.admitted[e] = failure
	if first.Kind == term.Axiom {
		r.axioms = append(r.axioms, first.Name)
	}
	if believed {
		return failure
	}
	r.count++
	if failure != nil {
		r.record(Result{Declaration: e.decl, Failure: failure, Imported: e.imported, order: r.count})
	} else if r.batch = append(r.batch, job{e, r.count}); len(r.batch) == batchSize {
		r.flush()
	}
	return failure
}

func (r *run) checkScope(e *entry, depth int) {
	im := r.scope.imports
	if depth > r.options.Limits.Depth {
		giveUp("its imports go more than %d deep", r.options.Limits.Depth)
	}
	if !e.imported {
		r.scope.declare(e)
	}
	for _, name := range r.cites(e) {
		if !e.imported && int(name) < len(r.usable) && r.usable[name] {
			continue
		}
		used := r.scope.get(name).entry
		if e.imported && !used.imported {
			refuse("it uses %s, which its library does not declare", im.store.NameString(name))
		}
		switch failure := r.admit(used, depth+1); {
		case failure == nil:
		case failure == inProgress:
			refuse("it depends on itself, through %s", im.store.NameString(name))
		case failure.Undecided:
			giveUp("it uses %s, which could not be checked", im.store.NameString(name))
		default:
			refuse("it uses %s, which is refused", im.store.NameString(name))
		}
		if missing := int(name) + 1 - len(r.usable); missing > 0 {
			r.usable = append(r.usable, make([]bool, missing)...)
		}
		r.usable[name] = true
	}
}

func (r *run) cites(e *entry) []term.Name {
	if known := e.cites.Load(); known != nil {
		return *known
	}
	cites := r.scope.imports.wellFormed(r.scope.imports.whole(e), r.walker)
	if e.imported {
		e.cites.Store(&cites)
	}
	return cites
}

func (r *run) flush() {
	if r.workers < r.options.Jobs {
		r.workers++
		r.working.Go(r.work)
	}
	r.batches <- r.batch
	r.batch = make([]job, 0, batchSize)
}

func (r *run) work() {
	m := newMachine(r.ctx, r.scope, r.options.Limits)
	for batch := range r.batches {
		for _, j := range batch {
			if r.ctx.Err() != nil {
				break
			}
			result := Result{Declaration: j.entry.decl, Imported: j.entry.imported}
			if known := j.entry.outcome.Load(); known != nil {
				result = *known
				result.Remembered = true
			} else {
				result.Failure, result.Unfolded = m.checkEntry(j.entry)
				if decided := result; result.Imported && (result.Failure == nil || !result.Failure.Undecided) {
					j.entry.outcome.Store(&decided)
				}
			}
			result.order = j.order
			r.record(result)
		}
	}
}

func (r *run) record(result Result) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.report.Declarations++
	r.report.Constants += len(result.Declaration.Constants)
	if result.Failure != nil {
		r.report.Failures = append(r.report.Failures, result)
	}
	if r.options.Progress != nil {
		r.options.Progress(result)
	}
}

// finish waits for the workers, or stops them if there is an error.
func (r *run) finish(err error) (Report, error) {
	defer r.cancel()
	if err != nil {
		r.cancel()
	} else if len(r.batch) > 0 {
		r.flush()
	}
	close(r.batches)
	r.working.Wait()
	if err == nil {
		err = r.ctx.Err()
	}
	slices.SortFunc(r.report.Failures, func(a, b Result) int { return a.order - b.order })
	r.report.Axioms = r.axioms
	return r.report, err
}
