package projects

import (
	"cmp"
	"context"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/porcelain/judging"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "bump", Group: porcelain.Maintain, Needs: porcelain.Needs{Store: porcelain.Writes, Daemon: true},
		Summary: "Move the statements to this project's new Lean or libraries",
		Help: `Run it after lake update and lake build. Each statement is read again and its proofs are
checked again. A review stays if the statement hash is the same; for the rest, bump names the
definitions that changed. A statement that no longer reads keeps its old pins.

A new revision of a dependency is not trusted until you say so: without --trust, what the
proofs reach in it goes through the kernel, which is slow for a large library.

Exit 0 means that every proof was accepted, 1 that one was not, and 3 that the judge could not tell.`,
		Example: "mcl bump --trust\nmcl bump --dry-run\nmcl bump main-theorem",
	}, bump)
}

type bumpInput struct {
	Names []string `json:"names" arg:"[NAME...]" help:"the claims to move (default all)"`
	Trust bool     `json:"trust" help:"take the project's pinned dependencies as built, as init does"`
	judging.Limits
}

// A move is a change of Lean's version or of one dependency's revision. An empty side means that it is new or gone.
type move struct {
	Name string `json:"name"`
	From string `json:"from"`
	To   string `json:"to"`
}

type bumpOutput struct {
	Moves []move `json:"moves"`
	Report
	ReviewsKept  int `json:"reviews_kept"`
	ReviewsStale int `json:"reviews_stale"`
	// Untrusted names the pinned dependencies that went through the kernel.
	Untrusted []string `json:"untrusted"`
}

func (o bumpOutput) Text(p *porcelain.Printer) {
	for _, m := range o.Moves {
		p.Linef("%s: %s → %s", m.Name, cmp.Or(m.From, "none"), cmp.Or(m.To, "none"))
	}
	if len(o.Moves) == 0 {
		p.Linef("no statement is pinned to another environment")
	}
	o.details(p)
	p.Linef("%s kept, %d stale", porcelain.Count(o.ReviewsKept, "review"), o.ReviewsStale)
	o.summary(p)
	for _, name := range o.Untrusted {
		p.Linef("%s: this revision of %s is not trusted, so it goes through the kernel; `mcl bump --trust` spares that", p.Warn("note"), name)
	}
}

func bump(ctx context.Context, s *porcelain.Session, in bumpInput) (bumpOutput, error) {
	b, err := openBuild(ctx, s, in.Limits)
	if err != nil {
		return bumpOutput{}, err
	}
	out := bumpOutput{Untrusted: []string{}}
	if out.Moves, err = b.moves(in.Names); err != nil {
		return out, err
	}
	if in.Trust {
		if err := s.ChangePolicy(func(policy *verify.Policy) error { trust(policy, b.Pinned.Dependencies); return nil }); err != nil {
			return out, err
		}
		if b.Environment, err = judging.Current(ctx, s); err != nil {
			return out, err
		}
	}
	for _, d := range untrusted(s.Policy, b.Pinned.Dependencies) {
		out.Untrusted = append(out.Untrusted, d.Name)
	}
	out.Report, err = (&pass{build: b, fileLimits: in.Limits, moving: true}).run(ctx, in.Names)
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
func (b *build) moves(names []string) ([]move, error) {
	all, err := selectBindings(b.session, names)
	if err != nil {
		return nil, err
	}
	moves, seen, now := []move{}, map[object.CID]bool{}, revisions(&b.Pinned)
	for _, target := range slices.Concat(all.declared, all.written) {
		if !target.Body.Elaborated() || seen[target.Body.Environment] {
			continue
		}
		seen[target.Body.Environment] = true
		recorded, err := object.Load[*object.Environment](b.session.View, target.Body.Environment)
		if err != nil {
			return nil, err
		}
		before := revisions(recorded)
		for _, side := range []map[string]string{before, now} {
			for name := range side {
				if before[name] != now[name] {
					moves = append(moves, move{name, before[name], now[name]})
				}
			}
		}
	}
	slices.SortFunc(moves, func(a, b move) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.From, b.From)) })
	return slices.Compact(moves), nil
}

func revisions(environment *object.Environment) map[string]string {
	all := map[string]string{"Lean": environment.LeanVersion}
	for _, d := range environment.Dependencies {
		if all[d.Name] = cmp.Or(d.Revision, "a folder"); d.Unpinned != "" {
			all[d.Name] += " (unpinned)"
		}
	}
	return all
}
