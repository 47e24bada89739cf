package lean

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/lean/kernel"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
)

// Kernels says which kernels look at a proof beside Lean's, which always does.
// If one refuses what another accepts, the verdict is undecided.
type Kernels struct {
	// Ask are asked. If one of them cannot answer, Lean's verdict stands.
	Ask []object.KernelName
	// Demand are asked too, and nothing is accepted unless they all accept it.
	Demand []object.KernelName
}

// WithKernels returns a judge that asks these kernels too. Otherwise it is j,
// and closing one closes both. A new judge asks Lean's kernel alone.
func (j *Judge) WithKernels(kernels Kernels) *Judge {
	other := *j
	other.kernels = kernels
	return &other
}

func (k Kernels) asks(name object.KernelName) bool {
	return slices.Contains(k.Ask, name) || slices.Contains(k.Demand, name)
}

// An opinion is our own kernel's answer.
type opinion struct {
	object.KernelAnswer
	found kernel.Theorem
	// states and refutes are set if it accepted the terms.
	states, refutes kernel.Hashes
}

// consult starts our kernel on r's terms. The caller must call wait, after
// stop if it does not need the answer.
func (j *Judge) consult(ctx context.Context, r Replay) (wait func() opinion, stop func()) {
	ctx, stop = context.WithCancel(ctx)
	answered := make(chan opinion, 1)
	go func() {
		defer stop()
		o := opinion{KernelAnswer: object.KernelAnswer{Name: object.KernelMcl, Version: kernel.Version(), Result: object.Undecided}}
		err := j.inLibrary(ctx, r.Env, r.Terms, r.Limits, func(ctx context.Context, library *kernel.Library) (err error) {
			options := kernel.Options{Limits: kernel.Limits{Memory: r.Limits.orDefaults().Memory / 2}, Jobs: 2}
			if o.found, err = library.CheckTheorem(ctx, r.Terms, r.Theorem, options); err == nil && o.found.Report.Outcome == object.Accepted {
				// A proof counts without a meaning hash, though for its own statement alone.
				o.states, o.refutes, _ = library.Hash(ctx, r.Terms, r.Theorem)
			}
			return err
		})
		o.conclude(err)
		answered <- o
	}()
	return func() opinion { return <-answered }, stop
}

// inLibrary runs our kernel's code within the time limit, which leaves out opening the imports.
func (j *Judge) inLibrary(ctx context.Context, env Environment, terms []byte, limits Limits, run func(context.Context, *kernel.Library) error) error {
	if len(terms) > maxOutput {
		return fmt.Errorf("the terms are larger than %d MiB", maxOutput>>20)
	}
	return j.libraries.with(env, terms, func(library *kernel.Library) error {
		select {
		case j.kernelJobs <- struct{}{}:
			defer func() { <-j.kernelJobs }()
		case <-ctx.Done():
			return ctx.Err()
		}
		ctx, cancel := context.WithTimeout(ctx, limits.orDefaults().Timeout)
		defer cancel()
		defer context.AfterFunc(j.pool.ctx, cancel)()
		return run(ctx, library)
	})
}

func (o *opinion) conclude(err error) {
	malformed, ok := errors.AsType[*kernel.InputError](err)
	switch {
	case ok && !malformed.TooLarge:
		o.Result, o.Detail = object.Rejected, "the terms are malformed: "+malformed.Error()
	case errors.Is(err, context.DeadlineExceeded):
		o.Detail = "the time limit ran out"
	case err != nil:
		o.Detail = err.Error()
	default:
		o.Result = o.found.Report.Outcome
		if i := slices.IndexFunc(o.found.Report.Failures, func(r kernel.Result) bool { return r.Outcome == o.Result }); i >= 0 {
			o.Detail = o.found.Report.Failures[i].Name + ": " + o.found.Report.Failures[i].Reason
		}
	}
	o.Detail = printable(plaintext.Shorten(o.Detail, 2000))
}

// compare turns an acceptance into a refusal if it is of something else than Lean's checker accepted.
func (o *opinion) compare(c checked) {
	var ours, theirs []string
	for _, axiom := range o.found.Axioms {
		ours = append(ours, axiom.Hash)
	}
	for _, axiom := range c.Axioms {
		theirs = append(theirs, axiom.Hash)
	}
	slices.Sort(ours)
	slices.Sort(theirs)
	switch {
	case o.Result != object.Accepted:
	case o.found.Proves != c.Proves || o.found.Refutes != c.Refutes:
		o.Result, o.Detail = object.Rejected, "it finds another statement, whose hash is "+o.found.Proves
	case !slices.Equal(ours, theirs):
		var names []string
		for _, axiom := range o.found.Axioms {
			names = append(names, axiom.Name)
		}
		o.Result, o.Detail = object.Rejected, printable(plaintext.Shorten(fmt.Sprintf("it finds other axioms: [%s]", strings.Join(names, ", ")), 2000))
	}
}

// kernelCheck asks Lean's checker, and at the same time our kernel, what r's terms prove. With the
// terms of a statement in instanceOf, it tries them as a refutation of one universe instance.
func (j *Judge) kernelCheck(ctx context.Context, r Replay, instanceOf string) (checked, error) {
	if !j.kernels.asks(object.KernelMcl) {
		return j.leanCheck(ctx, r, instanceOf)
	}
	if instanceOf != "" {
		// Ours must see the terms as Lean's checker rewrites them.
		c, err := j.leanCheck(ctx, r, instanceOf)
		if err != nil {
			return c, err
		}
		r.Terms = []byte(c.Terms)
		both, err := j.kernelCheck(ctx, r, "")
		both.Terms = c.Terms
		return both, err
	}
	wait, stop := j.consult(ctx, r)
	c, err := j.leanCheck(ctx, r, "")
	refused, _ := errors.AsType[*refusal](err)
	// Lean's checker reads a narrower format than ours does, so what it cannot read is no disagreement.
	illTyped := refused != nil && refused.Reason == object.ReasonKernelRejected && !strings.HasPrefix(refused.Detail, "the terms are malformed")
	if err != nil && !illTyped {
		stop()
		wait()
		return c, err
	}
	o := wait()
	if err := ctx.Err(); err != nil {
		return checked{}, err
	}
	if illTyped {
		refused.kernels = []object.KernelAnswer{leanAnswer(r.Env, object.Rejected, refused.explain(proofFile)), o.KernelAnswer}
		if o.Result == object.Accepted {
			return checked{}, disagreement(refused.kernels)
		}
		return checked{}, refused
	}
	o.compare(c)
	c.kernels, c.states, c.refutes = []object.KernelAnswer{leanAnswer(r.Env, object.Accepted, ""), o.KernelAnswer}, o.states, o.refutes
	return c, nil
}

func leanAnswer(env Environment, result object.Outcome, detail string) object.KernelAnswer {
	return object.KernelAnswer{Name: object.KernelLean, Version: env.Toolchain.Version, Result: result, Detail: detail}
}

// concur asks the remaining kernels about terms that Lean's has accepted, and
// returns every answer, or a refusal if they do not let Lean's verdict stand.
func (j *Judge) concur(ctx context.Context, c checked, r Replay) ([]object.KernelAnswer, error) {
	answers := c.kernels
	others, err := j.askShipped(ctx, c, r)
	if err != nil {
		return nil, err
	}
	if len(answers) == 0 && len(others) > 0 {
		answers = append(answers, leanAnswer(r.Env, object.Accepted, ""))
	}
	answers = append(answers, others...)
	if slices.ContainsFunc(answers, func(a object.KernelAnswer) bool { return a.Result == object.Rejected }) {
		return nil, disagreement(answers)
	}
	for _, name := range j.kernels.Demand {
		if !(&object.Check{Kernels: answers}).AcceptedBy(name) {
			missing := refuse(object.ReasonUnavailable, "the policy demands the kernel %s, which gave no answer\n%s", name, listAnswers(answers))
			missing.kernels = answers
			return nil, missing
		}
	}
	return answers, nil
}

func disagreement(answers []object.KernelAnswer) *refusal {
	r := refuse(object.ReasonKernelsDisagree, "the kernels disagree, so one of them has a bug\n%s\n"+
		"To go on with Lean's answer alone, give --kernels lean to `mcl check`, `mcl verify replay` or `mcl fsck`.", listAnswers(answers))
	r.kernels = answers
	return r
}

func listAnswers(answers []object.KernelAnswer) string {
	var lines []string
	for _, a := range answers {
		lines = append(lines, strings.TrimSuffix(fmt.Sprintf("  %s: %s: %s", a.Name, a.Result, a.Detail), ": "))
	}
	return strings.Join(lines, "\n")
}
