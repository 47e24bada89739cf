package judge

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/lean/kernel/snapshot"
	"github.com/mathclaim/mcl/object"
)

// Findings are what holds of every declaration in a snapshot.
type Findings struct {
	Snapshot object.CID `json:"snapshot"`
	Commit   string     `json:"commit"`
	Dirty    bool       `json:"dirty"`
	// Declarations counts the project's own constants, and Unsafe those of them that are unsafe or partial, which support nothing.
	Declarations int `json:"declarations"`
	Unsafe       int `json:"unsafe"`
	// Checked counts the constants that went through a kernel in this run.
	Checked int                 `json:"checked"`
	Kernels []object.KernelName `json:"kernels"`
	// Refused and Undecided name what is itself at fault. Sorry and Assuming name all that rest on sorry, or on an axiom outside the policy.
	Refused   []string `json:"refused"`
	Undecided []string `json:"undecided"`
	Sorry     []string `json:"sorry"`
	Assuming  []string `json:"assuming"`
	Holes     []Hole   `json:"holes"`
	// LeftOut names the built modules that are no part of the snapshot, since their sources were not found.
	LeftOut []string `json:"left_out,omitempty"`
	// InLibraries gives, for each library declaration that was reached, the sorry or the axioms outside the policy that it is or rests on.
	InLibraries map[string][]string `json:"-"`
}

// A Hole is one cause of trouble, with all that it keeps from holding.
type Hole struct {
	Kind   HoleKind `json:"kind"`
	Name   string   `json:"name"`
	Module string   `json:"module"`
	Place  string   `json:"place"`
	Detail string   `json:"detail,omitempty"`
	// Dependents are the project's other declarations that rest on it.
	Dependents []string `json:"dependents"`
}

// A HoleKind says what is wrong at a hole.
type HoleKind string

// The kinds of hole, gravest first.
const (
	HoleRefused   HoleKind = "refused"
	HoleUndecided HoleKind = "undecided"
	HoleAxiom     HoleKind = "axiom"
	HoleSorry     HoleKind = "sorry"
)

// Values lists the kinds.
func (HoleKind) Values() []string {
	return []string{string(HoleRefused), string(HoleUndecided), string(HoleAxiom), string(HoleSorry)}
}

// CheckAll checks every declaration of the project's own modules, and finds the holes afresh.
func (c *Code) CheckAll(ctx context.Context, at object.Moment) (*Findings, error) {
	own := slices.DeleteFunc(c.Declarations(), (*snapshot.Declaration).IsBrought)
	if err := c.Check(ctx, own...); err != nil {
		return nil, err
	}
	f := &Findings{
		Snapshot: at.Snapshot.CID, Commit: at.Commit, Dirty: at.Dirty, Checked: c.Checked, Kernels: c.kernels.Names(),
		Refused: []string{}, Undecided: []string{}, Sorry: []string{}, Assuming: []string{}, Holes: []Hole{}, InLibraries: map[string][]string{},
	}
	allowed, outside := c.judge.allowedAxioms(true), map[*snapshot.Declaration]bool{}
	holes, users := map[*snapshot.Declaration]HoleKind{}, map[*snapshot.Declaration][]*snapshot.Declaration{}
	isSorry := func(a *snapshot.Declaration) bool { return a.Name() == snapshot.Sorry }
	isOutside := func(a *snapshot.Declaration) bool { return outside[a] }
	all := snapshot.Reached(own...)
	for _, d := range all {
		for _, a := range d.Assumes() {
			if _, known := outside[a]; !known {
				admitted, err := c.admits(allowed, a)
				if err != nil {
					return nil, object.Errorf(object.Unknown, CodeUnavailable, "the axiom %s could not be read: %w", a.Name(), err).WithRemedy("check it where there is Lean")
				}
				if outside[a] = !admitted && !isSorry(a) && !a.IsUnsafe(); outside[a] {
					holes[a] = HoleAxiom
				}
			}
		}
	}
	for _, d := range all {
		for _, used := range d.Next() {
			if used.Cause() != nil || slices.ContainsFunc(used.Assumes(), isSorry) || slices.ContainsFunc(used.Assumes(), isOutside) {
				users[used] = append(users[used], d)
			}
		}
		for _, a := range d.Assumes() {
			if !d.IsStored() && (isSorry(a) || isOutside(a)) {
				f.InLibraries[d.Name()] = append(f.InLibraries[d.Name()], a.Name())
			}
		}
		switch fault := d.Fault(); {
		case fault != nil && fault.Outcome == object.Rejected:
			holes[d], f.Refused = HoleRefused, append(f.Refused, d.Name())
		case fault != nil:
			holes[d], f.Undecided = HoleUndecided, append(f.Undecided, d.Name())
		case slices.ContainsFunc(d.Next(), isSorry):
			holes[d] = HoleSorry
		}
	}
	for _, d := range own {
		if f.Declarations += len(d.Constants()); d.IsUnsafe() {
			f.Unsafe += len(d.Constants())
		}
		if slices.ContainsFunc(d.Assumes(), isSorry) {
			f.Sorry = append(f.Sorry, d.Constants()...)
		}
		if slices.ContainsFunc(d.Assumes(), isOutside) {
			f.Assuming = append(f.Assuming, d.Constants()...)
		}
	}
	for d, kind := range holes {
		f.Holes = append(f.Holes, c.hole(d, kind, users))
	}
	f.sort()
	return f, nil
}

func (c *Code) hole(d *snapshot.Declaration, kind HoleKind, users map[*snapshot.Declaration][]*snapshot.Declaration) Hole {
	h := Hole{Kind: kind, Name: d.Name(), Module: d.Module(), Place: Where(c.Code, snapshot.Constant{Name: d.Name(), Declaration: d}), Dependents: []string{}}
	if fault := d.Fault(); fault != nil {
		h.Detail = fault.Detail
	}
	seen := map[*snapshot.Declaration]bool{d: true}
	for pending := slices.Clone(users[d]); len(pending) > 0; pending = pending[1:] {
		if user := pending[0]; !seen[user] {
			if seen[user], pending = true, append(pending, users[user]...); user.IsStored() && !user.IsBrought() {
				h.Dependents = append(h.Dependents, user.Name())
			}
		}
	}
	slices.Sort(h.Dependents)
	return h
}

func (f *Findings) sort() {
	for _, names := range []*[]string{&f.Refused, &f.Undecided, &f.Sorry, &f.Assuming} {
		slices.Sort(*names)
		*names = slices.Compact(*names)
	}
	gravity := func(h Hole) int { return slices.Index(h.Kind.Values(), string(h.Kind)) }
	slices.SortFunc(f.Holes, func(a, b Hole) int {
		return cmp.Or(gravity(a)-gravity(b), len(b.Dependents)-len(a.Dependents), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Module, b.Module))
	})
}

// Verdict does not hold sorry against a project.
func (f *Findings) Verdict() object.Outcome {
	switch {
	case len(f.Refused)+len(f.Assuming) > 0:
		return object.Rejected
	case len(f.Undecided) > 0:
		return object.Undecided
	}
	return object.Accepted
}

// Summary says in a few lines what was found.
func (f *Findings) Summary() []string {
	var kernels []string
	for _, name := range f.Kernels {
		kernels = append(kernels, string(name))
	}
	at := object.Moment{Snapshot: object.Mention{CID: f.Snapshot}, Commit: f.Commit, Dirty: f.Dirty}
	lines := []string{
		fmt.Sprintf("%s at %s; %d sent through %s", text.Count(f.Declarations, "declaration"), at, f.Checked, strings.Join(kernels, " and ")),
		fmt.Sprintf("%d refused, %d undecided, %d rest on sorry, %d on an axiom outside the policy", len(f.Refused), len(f.Undecided), len(f.Sorry), len(f.Assuming)),
	}
	if len(f.LeftOut) > 0 {
		lines = append(lines, "left out, since they are built and have no source: "+text.Shorten(strings.Join(f.LeftOut, ", "), 300))
	}
	if f.Unsafe > 0 {
		lines = append(lines, fmt.Sprintf("unsafe or partial, and so no support for anything: %d", f.Unsafe))
	}
	return lines
}
