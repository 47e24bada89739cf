package projects

import (
	"cmp"
	"context"
	"reflect"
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
	// moves reports whether a statement of another environment may be pinned to this one. It may be nil.
	moves func(judge.Target) bool
	// base, if set, stands in for the current checkout as that which came before.
	base   *object.Checkout
	report Report
}

func (p *pass) mayMove(target judge.Target) bool { return p.moves != nil && p.moves(target) }

// Check takes a snapshot of the project, judges the declarations that claims are bound to, and tries the
// proofs that came with imports. With a name, it reports on that claim alone. With all, it checks every declaration.
func Check(ctx context.Context, j *judge.Judge, name string, all bool) (Report, error) {
	b, err := openBuild(ctx, j)
	if err != nil {
		return Report{}, err
	}
	defer b.close()
	if all && b.Project == nil {
		return Report{}, ErrNoProject(j.Store().Dir)
	}
	return (&pass{build: b}).run(ctx, slices.DeleteFunc([]string{name}, func(name string) bool { return name == "" }), all)
}

// CheckChange is [Check] of everything, for a commit that follows base, which may be nil. Bindings move with its libraries.
func CheckChange(ctx context.Context, j *judge.Judge, base *object.Checkout) (Report, error) {
	b, err := openBuild(ctx, j)
	if err != nil {
		return Report{}, err
	}
	defer b.close()
	if b.Project == nil {
		return Report{}, ErrNoProject(j.Store().Dir)
	}
	return (&pass{build: b, base: base, moves: func(target judge.Target) bool { return target.Body.Source.IsZero() }}).run(ctx, nil, true)
}

// ErrNoProject says that a folder is in no Lake project.
func ErrNoProject(dir string) error {
	return object.Invalidf("%s is in no Lake project", dir).WithRemedy("run it in the folder that holds lakefile.toml or lakefile.lean, after `lake build`")
}

// IsDeclared reports whether word names a claim or a statement that is bound to a declaration.
func IsDeclared(view index.View, word string) bool {
	targets, _ := namedTargets(view, []string{word})
	return slices.ContainsFunc(targets, func(target judge.Target) bool { return target.Body.Source.IsZero() })
}

func (p *pass) run(ctx context.Context, names []string, everything bool) (Report, error) {
	chosen, err := selectBindings(p.store, names)
	if err != nil {
		return Report{}, err
	}
	// The snapshot moves for all bindings or for none, whoever asks and about whichever.
	all, err := readBindings(p.owner.View)
	if err != nil {
		return Report{}, err
	}
	current, err := object.CheckoutOf(p.owner.View)
	if err != nil {
		return Report{}, err
	}
	if everything || len(all.declared)+len(all.defined) > 0 || current != nil && p.Project != nil {
		if err := p.checkSnapshot(ctx, cmp.Or(p.base, current), all, chosen, everything); err != nil {
			return Report{}, err
		}
	}
	if err := p.checkWritten(ctx, chosen.written); err != nil {
		return Report{}, err
	}
	if len(names) == 0 && p.code != nil {
		if err := p.relate(ctx, chosen); err != nil {
			return Report{}, err
		}
		if p.report.Findings, err = p.compareBlueprints(ctx, chosen); err != nil {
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

// checkSnapshot moves the current snapshot last, so that an interrupted check leaves every status as it was.
func (p *pass) checkSnapshot(ctx context.Context, current *object.Checkout, all, chosen bindings, everything bool) error {
	if err := p.capture(ctx, all.modules(), true); err != nil {
		return err
	}
	next, err := p.checkout(ctx, current)
	if err != nil {
		return err
	}
	if everything {
		if p.report.All, err = p.code.CheckAll(ctx, next.At); err != nil {
			return err
		}
		p.report.All.LeftOut = p.leftOut
	}
	judged, err := p.judgeBindings(ctx, current, next, all.declared)
	if err != nil {
		return err
	}
	isChosen := map[object.EntityID]bool{}
	for _, target := range chosen.declared {
		isChosen[target.Formalization.Entity] = true
	}
	var entries []object.Bound
	for _, b := range judged {
		if b.entry.Key != nil {
			entries = append(entries, b.entry)
		}
		switch {
		case !isChosen[b.Formalization.Entity]:
		case b.isAbsent:
			p.report.Absent++
		case b.entry.Reason == reasonWanted && b.entry.LastHeld == nil:
			p.report.Wanted++
		default:
			p.report.Items = append(p.report.Items, b.item)
		}
	}
	if next == nil {
		return nil
	}
	definitions, err := p.judgeDefinitions(ctx, current, all.defined)
	if err != nil {
		return err
	}
	p.noteProgress(ctx, current, next, judged)
	p.report.At = &next.At
	return p.moveTo(next, append(entries, definitions...))
}

// checkout stores the snapshot, and returns a checkout of it with no bindings yet. Outside a
// project the current snapshot stays, and if there is none it returns nil.
func (p *pass) checkout(ctx context.Context, current *object.Checkout) (*object.Checkout, error) {
	if p.Project == nil && current == nil {
		return nil, nil
	} else if p.Project == nil {
		return &object.Checkout{At: current.At}, nil
	}
	at := p.Project.Moment(ctx)
	environment, err := object.Save(p.code, &p.Pinned)
	if err != nil {
		return nil, err
	}
	at.Snapshot.CID, err = object.Save(p.code, &object.Snapshot{Project: p.Project.Name, Environment: environment, Commit: at.Commit, Dirty: at.Dirty, Modules: p.code.Modules})
	return &object.Checkout{At: at}, err
}

// moveTo makes a checkout the current one. Each move is an entity of its own, so that no two ever conflict.
func (p *pass) moveTo(next *object.Checkout, entries []object.Bound) error {
	if err := p.code.Save(); err != nil {
		return err
	}
	return p.owner.Write(func(w *work.Writer) error {
		if err := next.SetBindings(w.Tx, entries); err != nil {
			return err
		}
		if p.Project != nil {
			if err := w.Tx.KeepSnapshot(next.At.Snapshot.CID, true); err != nil {
				return err
			}
		}
		if now, err := object.CheckoutOf(w); err != nil || reflect.DeepEqual(now, next) {
			return err
		}
		written, err := w.Put(work.Draft{Entity: object.NewEntityID(), Body: next})
		if err != nil {
			return err
		}
		return w.Tx.SetHead(written.CID)
	})
}

// environmentOf returns the environment to check a statement in, or false if that would move it unasked.
func (p *pass) environmentOf(target judge.Target) (environment judge.Environment, here bool, err error) {
	if environment = p.Environment; !target.Body.Elaborated() {
		return environment, true, nil
	}
	recorded, err := object.Load[*object.Environment](p.store.View, target.Body.Environment)
	if err != nil || !p.Is(recorded) {
		return environment, p.mayMove(target), err
	}
	return environment.As(*recorded), true, nil
}

func pinsOf(environment judge.Environment) string {
	block, _ := object.Encode(&environment.Pinned) // It was read from a store, or made from a working toolchain.
	return block.CID.String()
}

// noteChange says in an item whether a statement differs from what it was, and through which definitions.
func (item *Item) noteChange(from object.Getter, before *object.Formalization, hash string, definitions []byte) error {
	if item.StatementChanged = before.Elaborated() && before.StatementHash != hash; !item.StatementChanged || before.Definitions.IsZero() {
		return nil
	}
	was, err := object.LoadFile(from, before.Definitions)
	if item.Changed = lean.ChangedDefinitions(was, definitions); object.HasCode(err, object.CodeMissingObject) {
		return nil
	}
	return err
}

// restate records what Lean now reads in a target, and notes in item what that changes.
func (p *pass) restate(target judge.Target, statement judge.Elaborated, item *Item) (_ judge.Target, err error) {
	if item.Reviews, err = p.reviewsOf(target); err != nil {
		return target, err
	}
	if err := item.noteChange(p.store.View, target.Body, statement.Hash, statement.Definitions); err != nil {
		return target, err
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
