package projects

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/porcelain/judging"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "why", Group: porcelain.Explore, Needs: porcelain.Needs{Store: porcelain.Reads, Daemon: true},
		Summary: "Show the path from a result to the sorry or axiom that holds it back",
		Help: `NAME is a claim, or any declaration of the Lake project. For a declaration, why reads the
project's current build and lists the shortest path to each sorry and to each use of an axiom
beyond the standard ones. For a statement file it shows what the recorded attempts found.`,
		Example: "mcl why main-theorem\nmcl why My.lemma",
	}, why)
}

type whyInput struct {
	Ref    string `json:"ref" arg:"NAME" help:"a claim, or the full name of a declaration"`
	Module string `json:"module" help:"the declaration's module, if several have that name"`
	judging.Limits
}

type whyOutput struct {
	Theorems []explanation `json:"theorems"`
	// Next is the claim's next step, if nothing in Lean holds it back.
	Next string `json:"next,omitempty"`
}

type explanation struct {
	Theorem   string     `json:"theorem"`
	Obstacles []obstacle `json:"obstacles"`
	// Detail says what else is wrong, if anything is.
	Detail string `json:"detail,omitempty"`
}

type obstacle struct {
	// Axiom is sorryAx, an axiom, or an unsafe declaration.
	Axiom string `json:"axiom"`
	// Assumed means that the policy admits an axiom of this name, as a condition.
	Assumed bool   `json:"assumed"`
	Path    []step `json:"path"`
}

type step struct {
	Name  string `json:"name"`
	Place string `json:"place,omitempty"`
}

func (o whyOutput) Text(p *porcelain.Printer) {
	for _, e := range o.Theorems {
		if e.Detail != "" {
			p.Linef("%s: %s", e.Theorem, e.Detail)
		} else if len(e.Obstacles) == 0 {
			p.Linef("%s: %s", e.Theorem, p.Good("nothing in Lean holds it back"))
		}
		for _, found := range e.Obstacles {
			found.print(p, e.Theorem)
		}
	}
	if o.Next != "" {
		p.Linef("next: %s", o.Next)
	}
}

func (o obstacle) print(p *porcelain.Printer, theorem string) {
	switch {
	case o.Axiom == sorryAxiom:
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
		rows = append(rows, []any{arrow, spoken(step.Name), p.Dim(step.Place)})
	}
	p.Table(rows)
}

func newObstacle(path []step, policy verify.Policy) obstacle {
	last := &path[len(path)-1]
	if last.Name == sorryAxiom {
		last.Place = ""
	}
	assumed := slices.ContainsFunc(policy.Assumptions, func(a object.Axiom) bool { return a.Name == last.Name })
	return obstacle{last.Name, assumed, path}
}

func why(ctx context.Context, s *porcelain.Session, in whyInput) (whyOutput, error) {
	var b *build
	explain := func(name, module string, strict bool) (_ explanation, err error) {
		if b == nil {
			if b, err = openBuild(ctx, s, in.Limits); err != nil {
				return explanation{}, err
			}
		}
		return b.explain(ctx, name, module, strict)
	}
	targets, err := namedTargets(s.View, []string{in.Ref})
	if object.HasCode(err, object.CodeNotFound) {
		e, lookup := explain(in.Ref, in.Module, true)
		if object.HasCode(lookup, object.CodeNotFound) && in.Module == "" {
			lookup = err // It suggests the claims with names like this one.
		}
		return whyOutput{Theorems: []explanation{e}}, lookup
	} else if err != nil {
		return whyOutput{}, err
	}
	var out whyOutput
	free := true
	for _, target := range targets {
		var e explanation
		if target.Body.Source.IsZero() {
			e, err = explain(target.Body.Theorem, target.Body.Module, false)
		} else {
			e, err = explainRecorded(s, target)
		}
		if err != nil {
			return whyOutput{}, err
		}
		out.Theorems, free = append(out.Theorems, e), free && len(e.Obstacles) == 0 && e.Detail == ""
	}
	status, err := s.Status(targets[0].Claim.Entity)
	if free {
		out.Next = status.Next
	}
	return out, err
}

// explain follows a declaration. Unless strict, the module is only where it was last seen.
func (b *build) explain(ctx context.Context, name, module string, strict bool) (_ explanation, err error) {
	var d lean.Declaration
	if strict {
		d, err = b.find(ctx, name, module)
	} else if survey, failure := b.survey(ctx, []string{name}, []string{module}); failure != nil {
		err = failure
	} else {
		d, err = choose(name, module, survey.Found[name])
	}
	if err != nil {
		return explanation{}, err
	}
	policy := b.session.Policy
	standard := slices.DeleteFunc(object.StandardAxioms(), func(axiom string) bool { return !slices.Contains(policy.Axioms, axiom) })
	found, err := b.judge().Obstacles(ctx, b.Lean, d, standard, b.limits.For(b.session))
	e := explanation{Theorem: d.Name, Obstacles: []obstacle{}, Detail: found.Refusal}
	for _, places := range found.Paths {
		path := make([]step, len(places))
		for i, place := range places {
			path[i] = step{place.Name, b.where(place)}
		}
		e.Obstacles = append(e.Obstacles, newObstacle(path, policy))
	}
	return e, err
}

// explainRecorded tells what the judge found in the proofs of a statement file.
func explainRecorded(s *porcelain.Session, target judging.Target) (explanation, error) {
	e := explanation{Theorem: target.Body.Theorem, Obstacles: []obstacle{}}
	standing, err := standingOf(s, target)
	if err != nil {
		return e, err
	}
	for _, result := range standing.Results {
		switch {
		case result.Standing != verify.Counts:
			e.Detail = "a result was accepted, but " + result.Why
		case len(result.Conditions) == 0:
			return explanation{Theorem: e.Theorem, Obstacles: []obstacle{}}, nil
		default:
			for _, condition := range result.Conditions {
				e.Obstacles = append(e.Obstacles, newObstacle([]step{{Name: e.Theorem}, {Name: condition}}, s.Policy))
			}
		}
	}
	if len(standing.Results) > 0 {
		return e, nil
	}
	last, err := lastAttempt(s.View, target)
	switch {
	case last == nil:
		e.Detail = "no proof has been tried"
	case len(last.Path) > 0:
		var path []step
		for _, name := range last.Path {
			path = append(path, step{Name: name})
		}
		e.Obstacles = append(e.Obstacles, newObstacle(path, s.Policy))
	default:
		e.Detail = fmt.Sprintf("the last attempt failed (%s): %s", last.Reason, strings.TrimSpace(last.Detail))
	}
	return e, err
}

func lastAttempt(g object.Graph, target judging.Target) (last *object.Check, err error) {
	live, err := object.Live(g, target.Claim.Entity, object.KindEvidence)
	if err != nil {
		return nil, err
	}
	var latest object.Time
	for _, version := range live {
		evidence, err := object.Load[*object.Evidence](g, version.Body)
		if err != nil && !isPassedOver(err) {
			return nil, err
		}
		if err == nil && evidence.IsAttempt() && evidence.Check.StatementHash == target.Body.StatementHash && version.Time >= latest {
			last, latest = evidence.Check, version.Time
		}
	}
	return last, nil
}
