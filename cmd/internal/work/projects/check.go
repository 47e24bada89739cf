package projects

import (
	"cmp"
	"context"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
)

// A pass checks statements against one build.
type pass struct {
	*build
	// moving lets it pin statements of other environments to this one.
	moving bool
	found  lean.Survey
	// verdicts holds the item of each declaration that was judged.
	verdicts map[string]Item
	report   Report
}

// Check judges whatever has changed in the project's declarations, and tries the
// proofs that came with imports. With a name, it looks at that claim alone.
func Check(ctx context.Context, j *judge.Judge, name string) (Report, error) {
	b, err := openBuild(ctx, j)
	if err != nil {
		return Report{}, err
	}
	p := &pass{build: b}
	if name == "" {
		return p.run(ctx, nil)
	}
	return p.run(ctx, []string{name})
}

// IsDeclared reports whether word names a claim or a statement that is bound to a declaration.
func IsDeclared(view index.View, word string) bool {
	targets, _ := namedTargets(view, []string{word})
	return slices.ContainsFunc(targets, func(target judge.Target) bool { return target.Body.Source.IsZero() })
}

func (p *pass) run(ctx context.Context, names []string) (Report, error) {
	all, err := selectBindings(p.store, names)
	if err != nil {
		return Report{}, err
	}
	if err := p.checkDeclared(ctx, all); err != nil {
		return Report{}, err
	}
	if err := p.checkWritten(ctx, all.written); err != nil {
		return Report{}, err
	}
	if len(names) == 0 {
		if err := p.relate(all); err != nil {
			return Report{}, err
		}
		if p.report.Findings, err = p.compareBlueprints(ctx); err != nil {
			return Report{}, err
		}
	}
	p.report.finish()
	return p.report, nil
}

func selectBindings(s *work.Store, names []string) (all bindings, err error) {
	if len(names) == 0 {
		return readBindings(s.View)
	}
	targets, err := namedTargets(s.View, names)
	for _, target := range targets {
		all.add(target)
	}
	return all, err
}

func (p *pass) look(ctx context.Context, all bindings) (err error) {
	p.verdicts = map[string]Item{}
	if names, modules := all.wanted(); len(names) > 0 {
		p.found, err = p.survey(ctx, names, modules)
	}
	return err
}

func (p *pass) checkDeclared(ctx context.Context, all bindings) error {
	if err := p.look(ctx, all); err != nil {
		return err
	}
	// Lemmas come first, so that each step adds little to what the kernel has seen.
	order := func(target judge.Target) int {
		d, _ := p.declarationOf(target)
		return d.Order
	}
	slices.SortStableFunc(all.declared, func(a, b judge.Target) int { return cmp.Compare(order(a), order(b)) })
	progress := p.store.Progress("checking declarations", int64(len(all.declared)))
	defer progress.Done()
	for _, target := range all.declared {
		progress.Add(1)
		if p.Project == nil && (target.Body.Module == "" || !p.has(target.Body.Module)) {
			p.report.Absent++
			continue
		}
		item, err := p.checkDeclaration(ctx, target)
		if err != nil {
			if item, err = item.failed(err); err != nil {
				return err
			}
		}
		p.report.Items = append(p.report.Items, item)
	}
	return nil
}

func (p *pass) declarationOf(target judge.Target) (lean.Declaration, error) {
	return choose(target.Body.Theorem, target.Body.Module, p.found.Found[target.Body.Theorem])
}

// environmentOf returns the environment to check a target in, or false if that would move it unasked.
func (p *pass) environmentOf(target judge.Target) (environment judge.Environment, here bool, err error) {
	if environment = p.Environment; !target.Body.Elaborated() {
		return environment, true, nil
	}
	recorded, err := object.Load[*object.Environment](p.store.View, target.Body.Environment)
	if err != nil || !p.Is(recorded) {
		return environment, p.moving, err
	}
	environment.Pinned = *recorded
	return environment, true, nil
}

func (p *pass) checkDeclaration(ctx context.Context, target judge.Target) (Item, error) {
	item := newItem(target)
	environment, here, err := p.environmentOf(target)
	if err != nil {
		return item, err
	} else if !here {
		return item.with(object.Undecided, reasonOtherEnvironment, "it is pinned to another Lean or other libraries; `mcl bump` moves it to these"), nil
	}
	d, err := p.declarationOf(target)
	if object.HasCode(err, object.CodeNotFound) {
		return item.with(object.Rejected, string(object.ReasonMissingTheorem), "no built module declares it"), nil
	} else if err != nil {
		return item, err
	}
	item.Place = p.where(d.Place)
	inputs := d.Module + " " + d.Fingerprint + " " + pinsOf(environment)
	if last, ok := p.recall(target, p.key(target, inputs)); ok {
		last.Place, p.verdicts[target.Body.Theorem] = item.Place, last
		last.Reviews, err = p.reviewsOf(target)
		return last, err
	}
	statement, err := p.judge.StateDeclaration(ctx, environment, d)
	if object.HasCode(err, lean.CodeBadStatement) && d.Kind != "theorem" && !target.Body.Elaborated() {
		return p.checkDefinition(ctx, item, d)
	} else if err != nil {
		return item, err
	}
	before := target
	if target, err = p.restate(target, statement, &item); err != nil {
		return item, err
	}
	judged, err := p.judge.TryDeclaration(ctx, environment, target, d, judge.Details{})
	if err != nil {
		return item, err
	}
	item = item.judged(judged.Verdict(), p.store.Policy)
	if err = p.record(target, judged, p.key(target, inputs)); err == nil && item.StatementChanged {
		item.StatementChanged, err = p.meansSomethingElse(ctx, before, target, judged, item.Reviews)
	}
	p.verdicts[d.Name] = item
	return item, err
}

// meansSomethingElse is false where only a statement's hash has changed: not its meaning hash, nor the reviews that it has.
func (p *pass) meansSomethingElse(ctx context.Context, before, now judge.Target, judged judge.Judged, reviews int) (bool, error) {
	meaning, err := p.judge.MeaningOf(ctx, p.store.View, before.Body, nil)
	if meaning == "" || meaning != judged.Verdict().MeaningHash {
		return true, err
	}
	kept, err := p.reviewsOf(now)
	return kept < reviews, err
}

// checkDefinition serves a blueprint's theorem whose \lean names a construction. That is no statement, so nothing is recorded.
func (p *pass) checkDefinition(ctx context.Context, item Item, d lean.Declaration) (Item, error) {
	blocker, err := p.blocker(ctx, d)
	if err == nil && blocker != "" {
		return item.with(object.Rejected, lean.CodeBadStatement, blocker), nil
	}
	item.Unchanged = true
	return item, err
}

func pinsOf(environment judge.Environment) string {
	block, _ := object.Encode(&environment.Pinned) // It was read from a store, or made from a working toolchain.
	return block.CID.String()
}

// restate records what Lean now reads in a target, and notes in item what that changes.
func (p *pass) restate(target judge.Target, statement judge.Elaborated, item *Item) (_ judge.Target, err error) {
	s, before := p.store, target.Body
	if item.Reviews, err = p.reviewsOf(target); err != nil {
		return target, err
	}
	if item.StatementChanged = before.Elaborated() && before.StatementHash != statement.Hash; item.StatementChanged && !before.Definitions.IsZero() {
		definitions, err := object.LoadFile(s.View, before.Definitions)
		if err != nil && !object.HasCode(err, object.CodeMissingObject) {
			return target, err
		}
		item.Changed = lean.ChangedDefinitions(definitions, statement.Definitions)
	}
	target, _, err = p.judge.Restate(target, statement)
	return target, err
}

func (p *pass) reviewsOf(target judge.Target) (n int, err error) {
	if !target.Body.Elaborated() {
		return 0, nil
	}
	statement, err := standingOf(p.store, target)
	return len(statement.Reviews), err
}
