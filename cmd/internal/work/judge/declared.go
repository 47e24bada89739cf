package judge

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/lean/kernel/snapshot"
	"github.com/mathclaim/mcl/object"
)

// admits reports whether an assumption is an axiom on the list. One that is listed with a hash must state just that.
func (c *Code) admits(allowed []object.Axiom, assumption *snapshot.Declaration) (bool, error) {
	name := snapshot.Written(assumption.Name())
	isNamed := func(a object.Axiom) bool { return a.Name == name || a.Name == assumption.Name() }
	if assumption.IsUnsafe() || name == snapshot.Sorry || snapshot.IsNative(name) || !slices.ContainsFunc(allowed, isNamed) {
		return false, nil
	}
	if fault := assumption.Fault(); fault != nil && fault.Outcome == object.Rejected {
		return false, nil
	}
	axiom, err := c.Axiom(assumption)
	return slices.Contains(allowed, axiom) || slices.Contains(allowed, object.Axiom{Name: axiom.Name}), err
}

// screen returns the refusal of a linked declaration that rests on something which is not admitted, or nil.
func (c *Code) screen(d *snapshot.Declaration, admits func(*snapshot.Declaration) (bool, error)) *lean.Verdict {
	var worst *snapshot.Declaration
	gravity := func(a *snapshot.Declaration) int {
		return slices.Index([]bool{a.Name() == snapshot.Sorry, a.IsUnsafe(), snapshot.IsNative(a.Name()), true}, true)
	}
	for _, assumption := range d.Assumes() {
		if admitted, err := admits(assumption); err != nil {
			return undecided(err)
		} else if !admitted && (worst == nil || gravity(assumption) < gravity(worst)) {
			worst = assumption
		}
	}
	if worst == nil {
		return nil
	}
	v, verb := &lean.Verdict{Outcome: object.Rejected}, " depends on "
	if worst == d {
		verb = " is itself "
	}
	v.Reason = [...]object.Reason{object.ReasonSorry, object.ReasonUnsafeDeclaration, object.ReasonForbiddenAxiom, object.ReasonForbiddenAxiom}[gravity(worst)]
	v.Detail = spoken(d) + verb + [...]string{
		"sorry", "the unsafe or partial declaration " + worst.Name(), "native evaluation (" + worst.Name() + "), which the kernel cannot check",
		"the axiom " + worst.Name() + ", which the policy does not allow",
	}[gravity(worst)]
	for _, path := range d.Paths(func(a *snapshot.Declaration) bool { return a == worst }, 1) {
		v.Path = nil
		for _, step := range path {
			v.Path = append(v.Path, spoken(step))
		}
		v.Path = slices.Compact(v.Path)
	}
	return v
}

func spoken(d *snapshot.Declaration) string { return snapshot.Spoken(d.Name()) }

func undecided(err error) *lean.Verdict {
	return &lean.Verdict{Outcome: object.Undecided, Reason: object.ReasonUnavailable, Detail: err.Error()}
}

func faulted(d *snapshot.Declaration) *lean.Verdict {
	cause := d.Cause()
	if cause == nil {
		return nil
	}
	fault := cause.Fault()
	v := &lean.Verdict{Outcome: fault.Outcome, Reason: fault.Reason, Detail: fault.Detail, Kernels: fault.Kernels}
	if !strings.Contains(v.Detail, cause.Name()) {
		v.Detail = spoken(cause) + ": " + v.Detail
	}
	return v
}

// Screen returns the refusal of a linked declaration for what it assumes, or nil if it is worth checking.
func (c *Code) Screen(d *snapshot.Declaration, bind bool) *lean.Verdict {
	allowed := c.judge.allowedAxioms(bind)
	return c.screen(d, func(a *snapshot.Declaration) (bool, error) { return c.admits(allowed, a) })
}

// Unfixed says why a statement has no fixed meaning, or returns nil. Any axiom may stand in a statement, but no hole.
func (c *Code) Unfixed(a snapshot.Assertion) *lean.Verdict {
	return c.screen(a.Statement, func(a *snapshot.Declaration) (bool, error) {
		return a.Name() != snapshot.Sorry && !a.IsUnsafe() && !snapshot.IsNative(a.Name()), nil
	})
}

// Refusal returns why a declaration that has been checked does not hold, or nil. It judges no axiom.
func Refusal(d *snapshot.Declaration) *lean.Verdict { return faulted(d) }

// verdict is the one place where a verdict on stored declarations becomes positive. It sets no hash.
func (c *Code) verdict(ctx context.Context, r snapshot.Result, bind bool) (lean.Verdict, error) {
	if refusal := c.Screen(r.Root, bind); refusal != nil {
		return *refusal, nil
	}
	if err := c.Check(ctx, r.Root); err != nil {
		return lean.Verdict{}, err
	}
	if refusal := faulted(r.Root); refusal != nil {
		return *refusal, nil
	}
	v := lean.Verdict{Outcome: object.Accepted, Kernels: c.kernels.Answers(r.Root)}
	if len(v.Kernels) == 1 && v.Kernels[0].Name == object.KernelLean {
		v.Kernels = nil
	}
	for _, assumption := range r.Root.Assumes() {
		axiom, err := c.Axiom(assumption)
		if err != nil {
			return *undecided(err), nil
		}
		v.Axioms = append(v.Axioms, axiom)
	}
	for _, used := range r.Uses() {
		v.Uses = append(v.Uses, used.Name())
	}
	slices.Sort(v.Uses)
	v.Axioms, v.Uses = slices.Compact(v.Axioms), slices.Compact(v.Uses)
	return v, nil
}

func (c *Code) seal(ctx context.Context, pinned object.Environment, v lean.Verdict, details Details) (Judged, error) {
	environment := c.environment
	if environment.Pinned = pinned; c.kernels.Lean == nil {
		v.Isolation, environment.Lean.Toolchain = "no code was run", lean.Toolchain{}
		return Judged{verdict: v, details: details, environment: environment, root: c.judge.store.Root}, nil
	}
	v.Isolation, v.Sandboxed = lean.Isolation()
	return c.judge.seal(ctx, environment, v, details)
}

// Try judges the proof of an assertion, in an environment that is the same as the code's, and records no evidence yet.
// Check the proofs of many at once first, which is much quicker.
func (c *Code) Try(ctx context.Context, a snapshot.Assertion, pinned object.Environment, details Details) (Judged, error) {
	bind := details.Profile != object.ProfilePublication
	v, err := c.verdict(ctx, a.Result(), bind)
	var terms object.CID
	if err == nil && v.Outcome == object.Accepted {
		if terms, err = c.ProofTerms(a); err == nil {
			err = c.identify(ctx, a, terms, bind, &v)
		}
	}
	if err == nil {
		err = c.judge.bindAxioms(v.Axioms)
	}
	if err != nil {
		return Judged{}, err
	}
	judged, err := c.seal(ctx, pinned, v, details)
	if v.Outcome == object.Accepted {
		judged.terms = terms
	}
	return judged, err
}

// identify gives an acceptance its hashes. The checkers that Lean ships read one theorem's terms at a time.
func (c *Code) identify(ctx context.Context, a snapshot.Assertion, terms object.CID, bind bool, v *lean.Verdict) error {
	hashes, err := c.Hashes(ctx, a.Result(), false)
	if err != nil {
		*v = *undecided(err)
		return ctx.Err()
	}
	if v.StatementHash, v.MeaningHash = hashes.Statement, hashes.Meaning; !c.judge.asksShipped() {
		return nil
	}
	j := c.judge.Generous()
	replay := lean.Replay{Env: c.environment.Lean, StatementHash: v.StatementHash, Axioms: j.allowedAxioms(bind), Limits: j.bounds()}
	if replay.Terms, replay.Theorem, err = snapshot.LoadTerms(c.store, terms, a.Theorem); err == nil {
		*v, err = j.forRecord().Replay(ctx, replay)
	}
	v.Terms = nil
	return err
}

// State returns an assertion's statement as mcl prints it, which takes no Lean and no check.
func (c *Code) State(ctx context.Context, a snapshot.Assertion, module string) (e Elaborated, err error) {
	e = Elaborated{Environment: c.environment, Module: module}
	e.Theorem, e.Imports, e.Definitions = a.Theorem, []string{module}, c.Definitions(a, c.environment.InToolchain)
	if e.Hash, err = c.Hash(a); err == nil {
		e.Rendering, err = c.Render(ctx, a)
	}
	if err == nil {
		e.stored, err = c.StatementTerms(ctx, a, nil)
	}
	return e, unreadable(ctx, err)
}

// Present has Lean print statements, with equations for the definitions by cases that they reach. One that Lean
// cannot print stays as it was. It returns the places of those to which Lean's checker gives another hash.
func (c *Code) Present(ctx context.Context, assertions []snapshot.Assertion, statements []*Elaborated) (disputed []int, err error) {
	equations := c.equations(ctx, assertions)
	limits, progress := c.judge.Generous().bounds(), c.judge.store.Progress("printing statements", int64(len(assertions)))
	defer progress.Done()
	// The project's own code plays no part, so the checker outlives its builds.
	env := c.environment.Lean
	env.Libraries = slices.DeleteFunc(slices.Clone(env.Libraries), func(l lean.Library) bool { return l.Own })
	for from := 0; from < len(assertions); from += perUpdate {
		some := assertions[from:min(from+perUpdate, len(assertions))]
		terms, described := make([]object.CID, len(some)), make([]lean.Statement, len(some))
		for i, a := range some {
			if terms[i], err = c.StatementTerms(ctx, a, equations); err != nil {
				return nil, err
			}
			// Terms that are too large as text are not printed.
			described[i].Terms, described[i].Theorem, _ = snapshot.LoadTerms(c.store, terms[i], a.Theorem, a.Imports()...)
		}
		if err := c.judge.lean.DescribeAll(ctx, env, described, limits); err != nil {
			return nil, err
		}
		for i, d := range described {
			if e := statements[from+i]; d.Hash == e.Hash && d.Rendering != "" {
				e.Rendering, e.stored = d.Rendering, terms[i]
			} else if d.Hash != "" && d.Hash != e.Hash {
				disputed = append(disputed, from+i)
			}
		}
		progress.Add(int64(len(some)))
	}
	return disputed, nil
}

// equations does without those that it cannot get: a definition is then shown as it was compiled.
func (c *Code) equations(ctx context.Context, assertions []snapshot.Assertion) snapshot.Equations {
	found, names := snapshot.Equations{}, map[string][]string{}
	for _, a := range assertions {
		for _, d := range a.ByCases() {
			if !slices.Contains(names[d.Module()], d.Name()) {
				names[d.Module()] = append(names[d.Module()], d.Name())
			}
		}
	}
	// Modules that never meet may not load together.
	var ask func(modules []string)
	ask = func(modules []string) {
		var wanted []string
		for _, module := range modules {
			wanted = append(wanted, names[module]...)
		}
		terms, err := c.judge.lean.Equations(ctx, c.environment.Lean, modules, wanted, c.judge.Generous().bounds())
		if err == nil {
			_ = c.ReadEquations(found, terms)
		} else if len(modules) > 1 && ctx.Err() == nil {
			ask(modules[:len(modules)/2])
			ask(modules[len(modules)/2:])
		}
	}
	if len(names) > 0 {
		ask(slices.Sorted(maps.Keys(names)))
	}
	return found
}
