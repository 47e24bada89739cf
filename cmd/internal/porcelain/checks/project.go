package checks

import (
	"cmp"
	"context"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work/projects"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "bump", Needs: porcelain.LeanWriting,
		Summary: "Move the statements to this project's new Lean or libraries",
		Help: `Run it after lake update and lake build. Each statement is read again and its proofs are
checked again. A review stays if the statement hash is the same; for the rest, bump names the
definitions that changed. A statement that no longer reads keeps its old pins.

A new revision of a dependency is not trusted until you say so: without --trust, what the
proofs reach in it goes through the kernel, which is slow for a large library.

Exit 0 means that every proof was accepted, 1 that one was not, and 3 that the judge could not tell.`,
		Example: "mcl bump --trust\nmcl bump --dry-run\nmcl bump main-theorem",
	}, func(ctx context.Context, s *porcelain.Session, in bumpInput) (projects.Bumped, error) {
		return projects.Bump(ctx, s.Judge(in.Limits), in.Names, in.Trust)
	}, printBumped)
	porcelain.Register(porcelain.Action{
		Name: "why", Needs: porcelain.LeanReading,
		Summary: "Show the path from a result to the sorry or axiom that holds it back",
		Help: `NAME is a claim, or any declaration of the Lake project. For a declaration, why reads the
project's current build and lists the shortest path to each sorry and to each use of an axiom
beyond the standard ones. For a statement file it shows what the recorded attempts found.`,
		Example: "mcl why main-theorem\nmcl why My.lemma",
	}, func(ctx context.Context, s *porcelain.Session, in whyInput) (projects.Explanations, error) {
		return projects.Why(ctx, s.Judge(in.Limits), in.Ref, in.Module)
	}, printWhy)
}

type bumpInput struct {
	Names []string `json:"names" arg:"[NAME...]" help:"the claims to move (default all)"`
	Trust bool     `json:"trust" help:"take the project's pinned dependencies as built, as init does"`
	porcelain.Limits
}

func printBumped(p *porcelain.Printer, o projects.Bumped) {
	for _, m := range o.Moves {
		p.Linef("%s: %s → %s", m.Name, cmp.Or(m.From, "none"), cmp.Or(m.To, "none"))
	}
	if len(o.Moves) == 0 {
		p.Linef("no statement is pinned to another environment")
	}
	printItems(p, o.Report)
	p.Linef("%s kept, %d stale", text.Count(o.ReviewsKept, "review"), o.ReviewsStale)
	printSummary(p, o.Report)
	for _, name := range o.Untrusted {
		p.Linef("%s: this revision of %s is not trusted, so it goes through the kernel; `mcl bump --trust` spares that", p.Warn("note"), name)
	}
}

type whyInput struct {
	Ref    string `json:"ref" arg:"NAME" help:"a claim, or the full name of a declaration"`
	Module string `json:"module" help:"the declaration's module, if several have that name"`
	porcelain.Limits
}

func printWhy(p *porcelain.Printer, o projects.Explanations) {
	for _, e := range o.Theorems {
		if e.Detail != "" {
			p.Linef("%s: %s", e.Theorem, e.Detail)
		} else if len(e.Obstacles) == 0 {
			p.Linef("%s: %s", e.Theorem, p.Good("nothing in Lean holds it back"))
		}
		for _, found := range e.Obstacles {
			printObstacle(p, found, e.Theorem)
		}
	}
	if o.Next != "" {
		p.Linef("next: %s", o.Next)
	}
}

func printObstacle(p *porcelain.Printer, o projects.Obstacle, theorem string) {
	switch {
	case o.Axiom == projects.SorryAxiom:
		p.Linef("%s rests on %s:", theorem, p.Bad("sorry"))
	case o.Assumed:
		p.Linef("%s assumes %s, so it is conditional:", theorem, p.Warn(o.Axiom))
	default:
		p.Linef("%s rests on %s, which the policy does not admit:", theorem, p.Bad(o.Axiom))
	}
	var rows [][]any
	for i, step := range o.Path {
		arrow := "→"
		if i == 0 {
			arrow = ""
		}
		rows = append(rows, []any{arrow, projects.Spoken(step.Name), p.Dim(step.Place)})
	}
	p.Table(rows)
}
