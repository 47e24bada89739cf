package judge

import (
	"context"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// A proof that cites an open claim is no result, and no rule of status makes it one. Once its lemmas
// have proofs it is judged again with their terms. Proofs that wait for each other therefore wait for ever.

// A Waiting is a recorded proof that is right but for lemmas that were open.
type Waiting struct {
	Attempt
	record   object.Record
	evidence *object.Evidence
}

// Waiting lists the proofs that wait on a target, with their lemmas as those stand now. Any that can now be completed come first.
func (j *Judge) Waiting(target Target) (waiting []Waiting, err error) {
	records, err := object.Live(j.store.View, target.Claim.Entity, object.KindEvidence)
	if err != nil {
		return nil, err
	}
	for _, record := range records {
		evidence, err := object.Load[*object.Evidence](j.store.View, record.Body)
		if object.HasCode(err, object.CodeMissingObject) || err == nil && (!evidence.Waits() || evidence.Check.StatementHash != target.Body.StatementHash) {
			continue
		} else if err != nil {
			return nil, err
		}
		w := Waiting{Attempt{Refute: evidence.Check.Refutes, Details: Details{Restricted: record.Restricted, License: record.License}}, record, evidence}
		if w.Declared, err = j.Library(target, record.Restricted).Current(evidence.Check.Lemmas); err != nil {
			return nil, err
		}
		if w.Proof.Data, err = object.LoadFile(j.store.View, evidence.Check.Proof); err != nil {
			return nil, err
		}
		if w.isReady() {
			waiting = slices.Insert(waiting, 0, w)
		} else {
			waiting = append(waiting, w)
		}
	}
	return waiting, nil
}

func (w Waiting) isReady() bool {
	return len(w.Declared) == len(w.evidence.Check.Lemmas) && !slices.ContainsFunc(w.Declared, Lemma.IsOpen)
}

// Complete judges again each proof that waited only for this claim, then those that waited for them, and
// names the claims that it has settled. What it cannot do it leaves to `mcl check NAME`, with a note.
func (j *Judge) Complete(ctx context.Context, proved object.EntityID) (settled []string) {
	if j.store.DryRun {
		return nil
	}
	for queue := []object.EntityID{proved}; len(queue) > 0; queue = queue[1:] {
		links, err := object.Edges(j.store.View, queue[0])
		for _, link := range links {
			if link.Type != object.EdgeReducesTo || link.To != queue[0] {
				continue
			}
			if name, failure := j.completeClaim(ctx, link.From); failure != nil {
				err = failure
			} else if name != "" {
				settled, queue = append(settled, name), append(queue, link.From)
			}
		}
		if err != nil {
			j.store.Notef("a proof that waited for this one was not checked again: %v", err)
		}
	}
	return settled
}

// completeClaim returns the claim's name if it has settled one of its statements.
func (j *Judge) completeClaim(ctx context.Context, claim object.EntityID) (name string, err error) {
	status, err := j.store.Status(claim)
	if err != nil || status.Head.Retracted {
		return "", err
	}
	for _, statement := range status.Statements {
		if statement.Verification.Checked() {
			continue
		}
		target := Target{status.Head, statement.Head, statement.Body}
		waiting, err := j.Waiting(target)
		if err != nil {
			return name, err
		}
		for _, w := range waiting {
			// Unasked, it runs only a file that a trusted verifier has run.
			signer, _ := object.Signer(w.evidence)
			if _, trusted := j.policy.Trusts(signer, verify.Verifier); !trusted || !w.isReady() {
				continue
			}
			// The proof is its author's, and not that of whoever proved the last lemma.
			author := *j
			if author.store, err = j.store.As(work.Caller{Dir: j.store.Dir, Environ: j.store.Environ, Actor: w.record.Actor, Agent: j.store.Agent}); err != nil {
				return name, err
			}
			if result, err := author.checkOnly(ctx, target, w.Attempt); err != nil {
				return name, err
			} else if result.Verdict == object.Accepted {
				name = status.Name
				break
			}
		}
	}
	return name, nil
}
