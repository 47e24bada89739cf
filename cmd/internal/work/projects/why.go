package projects

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/lean/kernel/snapshot"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// Explanations say what holds back each of a claim's statements.
type Explanations struct {
	Theorems []Explanation `json:"theorems"`
	// Next is the claim's next step, if nothing in Lean holds it back.
	Next string `json:"next,omitempty"`
}

// An Explanation is about one theorem.
type Explanation struct {
	Theorem   string     `json:"theorem"`
	Obstacles []Obstacle `json:"obstacles"`
	// Detail says what else is wrong, if anything is.
	Detail string `json:"detail,omitempty"`
}

// An Obstacle is a hole or an axiom, with the way to it.
type Obstacle struct {
	// Axiom is sorryAx, an axiom, or an unsafe declaration.
	Axiom string `json:"axiom"`
	// Assumed means that the policy admits an axiom of this name, as a condition.
	Assumed bool   `json:"assumed"`
	Path    []Step `json:"path"`
}

// A Step is one declaration on that way.
type Step struct {
	Name  string `json:"name"`
	Place string `json:"place,omitempty"`
}

func newObstacle(path []Step, policy verify.Policy) Obstacle {
	last := &path[len(path)-1]
	if last.Name == SorryAxiom {
		last.Place = ""
	}
	assumed := slices.ContainsFunc(policy.Assumptions, func(a object.Axiom) bool { return a.Name == last.Name })
	return Obstacle{last.Name, assumed, path}
}

// Why explains a claim, or any declaration of the project. The module may be "".
func Why(ctx context.Context, j *judge.Judge, ref, module string) (Explanations, error) {
	s := j.Store()
	var b *build
	defer func() {
		if b != nil {
			b.close()
		}
	}()
	explain := func(name, module string, strict bool) (_ Explanation, err error) {
		if b == nil {
			if b, err = openBuild(ctx, j); err != nil {
				return Explanation{}, err
			}
		}
		return b.explain(ctx, name, module, strict)
	}
	targets, err := namedTargets(s.View, []string{ref})
	if object.HasCode(err, object.CodeNotFound) {
		e, lookup := explain(ref, module, true)
		if object.HasCode(lookup, object.CodeNotFound) && module == "" {
			lookup = err // It suggests the claims with names like this one.
		}
		return Explanations{Theorems: []Explanation{e}}, lookup
	} else if err != nil {
		return Explanations{}, err
	}
	var out Explanations
	free := true
	for _, target := range targets {
		var e Explanation
		if target.Body.Source.IsZero() {
			e, err = explain(target.Body.Theorem, target.Body.Module, false)
		} else {
			e, err = explainRecorded(s, target)
		}
		if err != nil {
			return Explanations{}, err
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
func (b *build) explain(ctx context.Context, name, module string, strict bool) (_ Explanation, err error) {
	var constant snapshot.Constant
	if strict {
		constant, err = b.find(ctx, name, module, false)
	} else if err = b.capture(ctx, []string{module}, false); err == nil {
		if constant, err = choose(name, module, b.code.Find(name)); object.HasCode(err, object.CodeNotFound) {
			return Explanation{Theorem: name, Obstacles: []Obstacle{}, Detail: "no built module declares it"}, nil
		}
	}
	if err == nil {
		err = b.code.Link(ctx, constant.Declaration)
	}
	if err != nil {
		return Explanation{}, err
	}
	policy, e := b.store.Policy, Explanation{Theorem: constant.Name, Obstacles: []Obstacle{}}
	hinders := func(a *snapshot.Declaration) bool {
		return !slices.Contains(object.StandardAxioms(), a.Name()) || !slices.Contains(policy.Axioms, a.Name())
	}
	for _, steps := range constant.Paths(hinders, maxObstacles) {
		path := make([]Step, len(steps))
		for i, d := range steps {
			path[i] = Step{d.Name(), judge.Where(b.code.Code, snapshot.Constant{Name: d.Name(), Declaration: d})}
		}
		e.Obstacles = append(e.Obstacles, newObstacle(path, policy))
	}
	if len(e.Obstacles) == 0 {
		if err = b.code.Check(ctx, constant.Declaration); err == nil {
			e.Detail = b.blocker(constant.Declaration)
		}
	}
	return e, err
}

const maxObstacles = 100

// explainRecorded tells what the judge found in the proofs of a statement file.
func explainRecorded(s *work.Store, target judge.Target) (Explanation, error) {
	e := Explanation{Theorem: target.Body.Theorem, Obstacles: []Obstacle{}}
	standing, err := standingOf(s, target)
	if err != nil {
		return e, err
	}
	for _, result := range standing.Results {
		switch {
		case result.Standing != verify.Counts:
			e.Detail = "a result was accepted, but " + result.Why
		case len(result.Conditions) == 0:
			return Explanation{Theorem: e.Theorem, Obstacles: []Obstacle{}}, nil
		default:
			for _, condition := range result.Conditions {
				e.Obstacles = append(e.Obstacles, newObstacle([]Step{{Name: e.Theorem}, {Name: condition}}, s.Policy))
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
		var path []Step
		for _, name := range last.Path {
			path = append(path, Step{Name: name})
		}
		e.Obstacles = append(e.Obstacles, newObstacle(path, s.Policy))
	default:
		e.Detail = fmt.Sprintf("the last attempt failed (%s): %s", last.Reason, strings.TrimSpace(last.Detail))
	}
	return e, err
}

func lastAttempt(g object.Graph, target judge.Target) (last *object.Check, err error) {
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
