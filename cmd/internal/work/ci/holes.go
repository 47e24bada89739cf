package ci

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/work/changes"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/cmd/internal/work/projects"
	"github.com/mathclaim/mcl/cmd/internal/work/snapshots"
	"github.com/mathclaim/mcl/lean/kernel/snapshot"
	"github.com/mathclaim/mcl/object"
)

// holes says what each declaration of one snapshot rests on. It is read with no library, since the base's may be gone.
type holes struct {
	// under gives each written declaration a hole that it rests on, or "" if it has none.
	under map[string]string
	// sorries are the written declarations that have one of their own.
	sorries map[string]bool
	// axioms are those outside the policy. A library's is nil.
	axioms map[string]*snapshot.Declaration
	places map[string]string
}

// readHoles is nil if the snapshot is not at hand. inLibraries is as in [judge.Findings].
func (r *run) readHoles(ctx context.Context, side snapshots.Side, inLibraries map[string][]string, isOutside func(name string) bool) (*holes, error) {
	code, err := side.Open(ctx, r.store)
	if code == nil {
		return nil, err
	}
	defer code.Close()
	h := &holes{map[string]string{}, map[string]bool{}, map[string]*snapshot.Declaration{}, map[string]string{}}
	for _, d := range code.Declarations() {
		constant := snapshot.Constant{Name: d.Name(), Declaration: d}
		if _, isWritten := code.Note(constant); isWritten && !snapshot.IsAuxiliary(d.Name()) && !d.IsUnsafe() && !d.IsWanted() {
			h.places[d.Name()] = judge.Where(code, constant)
		}
	}
	under := map[*snapshot.Declaration]string{}
	for _, d := range snapshot.Reached(code.Declarations()...) {
		owner := snapshots.Owner(d.Name(), func(name string) bool { return h.places[name] != "" })
		if d.Keyword() == "axiom" && !d.IsUnsafe() && isOutside(d.Name()) {
			h.axioms[d.Name()], under[d] = d, "the axiom "+d.Name()
		}
		for _, used := range d.Uses() {
			under[d] = cmp.Or(under[d], under[used])
		}
		for _, name := range d.Cites() {
			if name == snapshot.Sorry && !d.IsUnsafe() {
				h.sorries[owner], under[d] = true, "the sorry in "+snapshot.Written(owner)
				continue
			}
			for _, assumed := range inLibraries[name] {
				if under[d] = cmp.Or(under[d], projects.Spoken(assumed)+", through "+name); assumed != snapshot.Sorry {
					h.axioms[assumed] = nil
				}
			}
		}
		if h.places[d.Name()] != "" {
			h.under[d.Name()] = cmp.Or(h.under[d.Name()], under[d])
		}
	}
	return h, nil
}

func (r *run) judgeHoles(ctx context.Context, older *changes.Side, newer changes.Side, found *judge.Findings) error {
	axioms := slices.DeleteFunc(slices.Clone(found.Holes), func(h judge.Hole) bool { return h.Kind != judge.HoleAxiom })
	was, now, err := r.readBoth(ctx, older, newer, found, axioms)
	if err != nil {
		return err
	}
	for _, axiom := range axioms {
		if was == nil || isNew(axiom.Name, was, now) {
			r.report.Axioms.New = append(r.report.Axioms.New, axiom.Name)
			r.find(NewAxiom, axiom.Name, axiom.Place, "%s", describeAxiom(axiom))
		}
	}
	if was == nil {
		return nil
	}
	r.report.Axioms.Closed = onlyIn(was.axioms, now.axioms)
	r.report.Sorries = Moved{New: onlyIn(now.sorries, was.sorries), Closed: onlyIn(was.sorries, now.sorries)}
	for name, hole := range now.under {
		if before, existed := was.under[name]; existed && before == "" && hole != "" && !r.regressed[snapshot.Written(name)] {
			r.find(Regression, snapshot.Written(name), now.places[name], "the kernel had accepted it, and now it rests on %s", hole)
		}
	}
	return nil
}

func (r *run) readBoth(ctx context.Context, older *changes.Side, newer changes.Side, found *judge.Findings, axioms []judge.Hole) (was, now *holes, err error) {
	if older == nil {
		return nil, nil, nil
	}
	isOutside := func(name string) bool {
		return slices.ContainsFunc(axioms, func(h judge.Hole) bool { return h.Name == name })
	}
	if now, err = r.readHoles(ctx, newer.Code, found.InLibraries, isOutside); err != nil {
		return nil, nil, err
	}
	// Another revision of a library may have had no such holes, so then only the axioms themselves are known.
	inLibraries := maps.Clone(found.InLibraries)
	if environmentOf(older.Code) != environmentOf(newer.Code) {
		maps.DeleteFunc(inLibraries, func(name string, assumed []string) bool { return !slices.Contains(assumed, name) })
	}
	was, err = r.readHoles(ctx, older.Code, inLibraries, func(name string) bool {
		return !slices.ContainsFunc(r.store.Policy.Assumptions, func(a object.Axiom) bool { return a.Name == name })
	})
	if was == nil && err == nil {
		r.notef("The base's snapshot is not at hand, so only its claims were compared, and every axiom counts as new.")
	}
	return was, now, err
}

func environmentOf(side snapshots.Side) object.CID {
	if body, err := object.Load[*object.Snapshot](side.From, side.Snapshot); err == nil {
		return body.Environment
	}
	return object.CID{}
}

// isNew is true of an axiom that has changed its meaning, too.
func isNew(axiom string, was, now *holes) bool {
	before, existed := was.axioms[axiom]
	after := now.axioms[axiom]
	return !existed || (before == nil) != (after == nil) || before != nil && !before.Means(after)
}

func describeAxiom(axiom judge.Hole) string {
	text := "the policy does not admit it as it is stated"
	if snapshot.IsNative(axiom.Name) {
		text = "it stands for trust in compiled code, which no policy admits"
	}
	if len(axiom.Dependents) > 0 {
		text += "; it is under " + changes.Some(axiom.Dependents)
	}
	return text
}

func onlyIn[T any](these, those map[string]T) (names []string) {
	for name := range these {
		if _, shared := those[name]; !shared {
			names = append(names, snapshot.Written(name))
		}
	}
	slices.Sort(names)
	return names
}
