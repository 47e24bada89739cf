package projects

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/mathclaim/mcl/cmd/internal/lake"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// checkWritten looks at the statements that are files: it reads again those
// whose imports may have changed, and tries the proofs that wait for them.
func (p *pass) checkWritten(ctx context.Context, targets []judge.Target) error {
	progress := p.store.Progress("checking statement files", int64(len(targets)))
	defer progress.Done()
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	var lock sync.Mutex
	for _, target := range targets {
		group.Go(func() error {
			defer progress.Add(1)
			item, due, err := p.checkFile(ctx, target)
			if err != nil {
				item, err = item.failed(err)
			}
			lock.Lock()
			defer lock.Unlock()
			switch due {
			case absent:
				p.report.Absent++
			case looked:
				p.report.Items = append(p.report.Items, item)
			case needless:
			}
			return err
		})
	}
	return group.Wait()
}

// An attention says whether a statement file needed any.
type attention int

const (
	looked attention = iota
	needless
	absent
)

func (p *pass) checkFile(ctx context.Context, target judge.Target) (Item, attention, error) {
	s, item := p.store, newItem(target)
	environment, here, err := p.environmentOf(target)
	if err != nil {
		return item, looked, err
	}
	if !target.Body.Elaborated() || p.mayMove(target) {
		if environment, err = environment.ForFiles(ctx); err != nil {
			return item, looked, err
		}
	}
	offers, accepted, err := proofsOf(s.View, target)
	if err != nil {
		return item, looked, err
	}
	moves := target.Body.Elaborated() && p.mayMove(target) && pinsOf(environment) != target.Body.Environment.String()
	follows := here && slices.ContainsFunc(target.Body.Imports, p.isLoose)
	if len(target.Body.Answers) > 0 && !target.Body.Elaborated() || !moves && !follows && len(offers) == 0 && (!p.mayMove(target) || len(accepted) == 0) {
		return item, needless, nil
	}
	source, err := target.Source(s.View)
	if err != nil {
		return item, looked, err
	}
	for _, module := range lake.ImportsIn(source) {
		if !target.Body.Elaborated() && !p.has(module) {
			return item, absent, nil
		}
	}
	if moves || follows || !target.Body.Elaborated() {
		statement, err := p.judge.ElaborateProblem(ctx, judge.Problem{Environment: environment, Statement: source, Theorem: target.Body.Theorem})
		if err != nil {
			return item, looked, err
		}
		if target, err = p.restate(target, statement, &item); err != nil {
			return item, looked, err
		}
		item.Theorem = statement.Theorem
	} else if !here {
		if environment, err = p.judge.Locate(ctx, s.View, target.Body.Environment); err != nil {
			return item, absent, nil //nolint:nilerr // The report counts it.
		}
	}
	if !p.mayMove(target) && !item.StatementChanged {
		accepted = nil
	}
	return p.settle(ctx, environment, target, item, moves, append(accepted, offers...))
}

// isLoose reports whether a module can change while the environment stays the same.
func (b *build) isLoose(module string) bool {
	return b.isOwn(module) || len(b.Pinned.Unpinned()) > 0 && !b.InToolchain(module)
}

// settle tries proofs on a statement that has no result that counts.
func (p *pass) settle(ctx context.Context, environment judge.Environment, target judge.Target, item Item, moved bool, proofs []proof) (Item, attention, error) {
	standing, err := standingOf(p.store, target)
	if err != nil {
		return item, looked, err
	}
	counted := slices.IndexFunc(standing.Results, func(r verify.Result) bool { return r.Standing == verify.Counts })
	if counted >= 0 && len(proofs) > 0 {
		item.Verdict, item.Conditions, item.Unchanged = object.Accepted, standing.Results[counted].Conditions, !moved
		return item, looked, nil
	} else if len(proofs) == 0 {
		if moved || item.StatementChanged {
			return item, looked, nil
		}
		return item, needless, nil
	}
	inputs := lake.Stamp(p.modules)
	for _, proof := range proofs {
		inputs += fmt.Sprint(proof.file, proof.refutes)
	}
	key := p.key(target, inputs)
	if last, _, ok := p.recall(p.store.View, target, key); ok && last.Verdict == object.Rejected {
		return last, looked, nil
	}
	for _, proof := range proofs {
		judged, note, err := p.try(ctx, environment, target, proof)
		if err != nil {
			return item, looked, err
		}
		if item.Verdict != object.Accepted {
			if item = item.judged(judged.Verdict(), p.store.Policy); note != "" {
				item.Detail = note
			}
		}
		// Only the last attempt is remembered, so that an interrupted run tries them all again.
		remembered := ""
		if proof == proofs[len(proofs)-1] && item.Verdict == object.Rejected {
			remembered = key
		}
		if err := p.record(target, judged, remembered); err != nil {
			return item, looked, err
		}
	}
	return item, looked, nil
}

// standingOf returns how one statement stands under the store's policy.
func standingOf(s *work.Store, target judge.Target) (verify.Statement, error) {
	status, err := s.Status(target.Claim.Entity)
	for _, statement := range status.Statements {
		// A dry run's new version is not in the store.
		if statement.Entity == target.Formalization.Entity && statement.Snapshot != nil {
			return statement, err
		} else if statement.Entity == target.Formalization.Entity && statement.Body.Environment == target.Body.Environment && statement.StatementHash == target.Body.StatementHash {
			return statement, err
		}
	}
	return verify.Statement{}, err
}

// A proof is a file that an import offered, or a result that was accepted before.
type proof struct {
	file    object.CID
	refutes bool
	version object.Record
	// earlier is the accepted evidence, if this is not an offer.
	earlier *object.Evidence
}

func proofsOf(g object.Graph, target judge.Target) (offers, accepted []proof, err error) {
	live, err := object.Live(g, target.Claim.Entity, object.KindEvidence)
	if err != nil {
		return nil, nil, err
	}
	seen := map[object.CID]bool{}
	for _, version := range live {
		evidence, err := object.Load[*object.Evidence](g, version.Body)
		if isPassedOver(err) {
			continue
		} else if err != nil {
			return nil, nil, err
		}
		switch report, check := evidence.Report, evidence.Check; {
		case report != nil && !report.Proof.IsZero() && evidence.Result != object.Rejected:
			offers = append(offers, proof{file: report.Proof, refutes: report.Refutes, version: version})
		case evidence.Settles() && check.Theorem == target.Body.Theorem && check.StatementHash == target.Body.StatementHash:
			if identity := cmp.Or(check.Proof, check.Terms); !seen[identity] {
				seen[identity] = true
				accepted = append(accepted, proof{check.Proof, check.Refutes, version, evidence})
			}
		}
	}
	return offers, accepted, nil
}

// try checks a proof's file. If that no longer passes, the terms that it once gave may still.
func (p *pass) try(ctx context.Context, environment judge.Environment, target judge.Target, proof proof) (judged judge.Judged, note string, err error) {
	if !proof.file.IsZero() {
		problem := judge.Problem{Environment: environment, Theorem: target.Body.Theorem}
		attempt := judge.Attempt{Refute: proof.refutes, Details: judge.Details{Restricted: proof.version.Restricted, License: proof.version.License}}
		if proof.earlier != nil {
			attempt.Witness = proof.earlier.Check.Witness
			if attempt.Declared, err = judge.LoadLemmas(p.store.View, proof.earlier.Check.Lemmas); err != nil {
				return judged, "", err
			}
		}
		if problem.Statement, err = target.Source(p.store.View); err != nil {
			return judged, "", err
		}
		if attempt.Proof.Data, err = object.LoadFile(p.store.View, proof.file); err != nil {
			return judged, "", err
		}
		if judged, err = p.judge.TryProblem(ctx, problem, attempt); err != nil || proof.earlier == nil || judged.Verdict().Outcome == object.Accepted {
			return judged.On(target), "", err
		}
		note = "its file no longer passes (" + string(judged.Verdict().Reason) + "), but the terms that it gave still do"
	}
	replayed, err := p.judge.ReplayIn(ctx, environment, proof.version, proof.earlier)
	if note != "" && replayed.Verdict().Outcome != object.Accepted {
		return judged.On(target), "", err
	}
	return replayed.On(target), note, err
}
