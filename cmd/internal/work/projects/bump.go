package projects

import (
	"cmp"
	"context"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// A Move is a change of Lean's version, of one dependency's revision or of one option. An empty side means that it is new or gone.
type Move struct {
	Name string `json:"name"`
	From string `json:"from"`
	To   string `json:"to"`
}

// Bumped is what moving some statements changed.
type Bumped struct {
	Moves []Move `json:"moves"`
	Report
	ReviewsKept  int `json:"reviews_kept"`
	ReviewsStale int `json:"reviews_stale"`
	// Untrusted names the pinned dependencies that went through the kernel.
	Untrusted []string `json:"untrusted"`
}

// Bump moves the statements of those claims, or of all, to the environment here, and first trusts its libraries if told to.
func Bump(ctx context.Context, j *judge.Judge, names []string, trusting bool) (Bumped, error) {
	s := j.Store()
	b, err := openBuild(ctx, j)
	if err != nil {
		return Bumped{}, err
	}
	defer b.close()
	out := Bumped{Untrusted: []string{}}
	if out.Moves, err = b.moves(ctx, names); err != nil {
		return out, err
	}
	if trusting {
		if err := s.ChangePolicy(func(policy *verify.Policy) error { trust(policy, b.Pinned.Dependencies); return nil }); err != nil {
			return out, err
		}
		if b.Environment, err = j.Built(ctx); err != nil {
			return out, err
		}
	}
	for _, d := range untrusted(s.Policy, b.Pinned.Dependencies) {
		out.Untrusted = append(out.Untrusted, d.Name)
	}
	chosen, err := selectBindings(s, names)
	if err != nil {
		return out, err
	}
	moving := map[object.EntityID]bool{}
	for _, target := range slices.Concat(chosen.declared, chosen.written) {
		moving[target.Formalization.Entity] = true
	}
	out.Report, err = (&pass{build: b, moves: func(target judge.Target) bool { return moving[target.Formalization.Entity] }}).run(ctx, names, false)
	for _, item := range out.Items {
		if item.StatementChanged {
			out.ReviewsStale += item.Reviews
		} else {
			out.ReviewsKept += item.Reviews
		}
	}
	return out, err
}

// moves lists how the environments of the statements differ from this one.
func (b *build) moves(ctx context.Context, names []string) ([]Move, error) {
	all, err := selectBindings(b.store, names)
	if err != nil {
		return nil, err
	}
	forFiles, err := b.ForFiles(ctx)
	if err != nil {
		return nil, err
	}
	moves, seen := []Move{}, map[object.CID]bool{}
	for _, target := range slices.Concat(all.written, all.declared) {
		if target, err = target.Current(b.store); err != nil {
			return nil, err
		}
		if !target.Body.Elaborated() || seen[target.Body.Environment] {
			continue
		}
		seen[target.Body.Environment] = true
		recorded, err := object.Load[*object.Environment](b.store.View, target.Body.Environment)
		if err != nil {
			return nil, err
		}
		before, now := revisions(recorded), revisions(&forFiles.Pinned)
		if target.Body.Source.IsZero() {
			now = revisions(&b.Pinned)
		}
		for _, side := range []map[string]string{before, now} {
			for name := range side {
				if before[name] != now[name] {
					moves = append(moves, Move{name, before[name], now[name]})
				}
			}
		}
	}
	slices.SortFunc(moves, func(a, b Move) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.From, b.From)) })
	return slices.Compact(moves), nil
}

func revisions(environment *object.Environment) map[string]string {
	all := map[string]string{"Lean": environment.LeanVersion}
	for _, d := range environment.Dependencies {
		if all[d.Name] = cmp.Or(d.Revision, "a folder"); d.Unpinned != "" {
			all[d.Name] += " (unpinned)"
		}
	}
	for _, option := range environment.Options {
		all["option "+option.Name] = option.Value
	}
	return all
}
