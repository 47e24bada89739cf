package judging

import (
	"cmp"
	"context"
	"runtime"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
)

// A Judged is a verdict from a toolchain that has passed its self-test, ready to be recorded.
type Judged struct {
	verdict     lean.Verdict
	details     Details
	environment Environment
	root        workspace.Root

	about                  []object.EntityID
	subject                object.CID
	theorem, statementHash string
	// replays and proof are the evidence that was replayed, and its proof file.
	replays, proof object.CID
}

// Verdict returns what the judge said.
func (j Judged) Verdict() lean.Verdict { return j.verdict }

// Kernel returns the version of Lean that gave the verdict.
func (j Judged) Kernel() string { return j.environment.Lean.Toolchain.Version }

// Seal readies a verdict on a target for recording. The verdict must be the
// judge's own, unchanged, from that environment.
func Seal(ctx context.Context, s *porcelain.Session, environment Environment, target Target, verdict lean.Verdict, details Details) (Judged, error) {
	judged, err := seal(ctx, s, environment, verdict, details)
	judged.about, judged.subject = []object.EntityID{target.Claim.Entity}, target.Formalization.Body
	judged.theorem, judged.statementHash = target.Body.Theorem, target.Body.StatementHash
	judged.details.Restricted = details.Restricted || target.Formalization.Restricted
	return judged, err
}

func seal(ctx context.Context, s *porcelain.Session, environment Environment, verdict lean.Verdict, details Details) (Judged, error) {
	if details.Profile == object.ProfilePublication && !verdict.Sandboxed {
		return Judged{}, object.Errorf(object.Unknown, "weak_isolation", "the publication profile needs the full sandbox, and here there is only: %s", verdict.Isolation).
			WithRemedy("run it on Linux with Landlock")
	}
	if err := Judge(s).SelfTest(ctx, environment.Lean.Toolchain); err != nil {
		return Judged{}, err
	}
	return Judged{verdict: verdict, details: details, environment: environment, root: s.Root}, nil
}

// Record signs the verdict and stores it as evidence about its claim. The same
// verdict on the same proof is the same evidence, so repeating it adds nothing.
func (j Judged) Record(w *porcelain.Writer) (porcelain.Written, error) {
	key, err := j.root.VerifierKey()
	if err != nil {
		return porcelain.Written{}, err
	}
	evidence, err := j.evidence(w)
	if err != nil {
		return porcelain.Written{}, err
	}
	if err := object.Sign(evidence, key); err != nil {
		return porcelain.Written{}, err
	}
	id, err := porcelain.FactID(evidence, j.about...)
	if err != nil {
		return porcelain.Written{}, err
	}
	return w.Put(porcelain.Draft{
		Entity: id, Body: evidence, About: j.about, Restricted: j.details.Restricted, License: j.details.License, Merge: true,
		Edit: func(v *object.Version) { v.Retracted = false },
	})
}

func (j Judged) evidence(w *porcelain.Writer) (*object.Evidence, error) {
	environment, err := w.PutFact(&j.environment.Pinned)
	if err != nil {
		return nil, err
	}
	evidence := &object.Evidence{
		Type: cmp.Or(j.details.Type, object.EvidenceProof), Result: j.verdict.Outcome,
		Subject: j.subject, Environment: environment.Body, Check: j.check(),
	}
	if j.details.Type == "" && j.verdict.Refutes {
		evidence.Type = object.EvidenceRefutation
	}
	if len(j.verdict.Proof) > 0 {
		if evidence.Check.Proof, err = object.SaveFile(w.Tx, j.verdict.Proof); err != nil {
			return nil, err
		}
	}
	if len(j.verdict.Terms) > 0 {
		if evidence.Check.Terms, err = object.SaveFile(w.Tx, j.verdict.Terms); err != nil {
			return nil, err
		}
	}
	for _, content := range j.details.Artifacts {
		file, err := object.SaveFile(w.Tx, content)
		if err != nil {
			return nil, err
		}
		evidence.Artifacts = append(evidence.Artifacts, file)
	}
	return evidence, nil
}

// Bounds that keep evidence within one block.
const (
	maxDiagnostics = 50
	maxMessage     = 16 << 10
	maxUses        = 20_000
)

func (j Judged) check() *object.Check {
	verdict := j.verdict
	check := &object.Check{
		Theorem: j.theorem, StatementHash: j.statementHash, Refutes: verdict.Refutes,
		Reason: verdict.Reason, Detail: clip(verdict.Detail, maxMessage), Axioms: verdict.Axioms,
		Path: verdict.Path, Uses: verdict.Uses[:min(len(verdict.Uses), maxUses)],
		Proof: j.proof, Witness: j.details.Witness, Facts: j.details.Facts, Minimality: j.details.Minimality,
		Replays: object.Mention{CID: j.replays},
		Kernel:  j.environment.Lean.Toolchain.Version, Platform: runtime.GOOS + "/" + runtime.GOARCH,
		Profile: cmp.Or(j.details.Profile, object.ProfileLocal), Isolation: verdict.Isolation,
	}
	// What was accepted is what the checker hashed, whatever any record says.
	if verdict.Outcome == object.Accepted {
		check.StatementHash = verdict.StatementHash
	}
	for _, diagnostic := range verdict.Diagnostics[:min(len(verdict.Diagnostics), maxDiagnostics)] {
		diagnostic.Message, diagnostic.Goal = clip(diagnostic.Message, maxMessage), clip(diagnostic.Goal, maxMessage)
		check.Diagnostics = append(check.Diagnostics, diagnostic)
	}
	for _, library := range j.environment.Lean.Libraries {
		if library.Trusted {
			check.Trusted = append(check.Trusted, library.Name)
		}
	}
	return check
}
