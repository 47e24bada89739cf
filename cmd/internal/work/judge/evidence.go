package judge

import (
	"cmp"
	"context"
	"runtime"

	"github.com/mathclaim/mcl/cmd/internal/lake"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/lean/kernel/snapshot"
	"github.com/mathclaim/mcl/object"
)

// Details are what evidence says beyond the verdict.
type Details struct {
	// Type is left empty for a plain proof or refutation.
	Type    object.EvidenceType
	Profile object.Profile
	Witness string
	// Facts and Minimality explain the witness.
	Facts      []string
	Minimality string
	// Artifacts are files that the evidence links to.
	Artifacts  [][]byte
	Restricted bool
	License    string
}

// A Judged is a verdict from a toolchain that has passed its self-test, ready to be recorded.
type Judged struct {
	verdict     lean.Verdict
	details     Details
	environment Environment
	root        workspace.Root

	about   []object.EntityID
	subject object.CID
	theorem string
	// replays, proof and terms are the evidence that was replayed, and its files.
	replays, proof, terms object.CID
	// onBrought means that it rests on library terms which came with a release.
	onBrought bool
	// lemmas are the versions that the proof imports. A replay has those, and not the cited lemmas themselves.
	lemmas []object.Mention
	cited  []Lemma
}

// Verdict returns what the judge said.
func (j Judged) Verdict() lean.Verdict { return j.verdict }

// Lemmas returns the versions of the lemmas that the proof cites.
func (j Judged) Lemmas() []object.Mention { return j.lemmas }

// Terms returns the stored terms of an accepted declaration.
func (j Judged) Terms() object.CID { return j.terms }

// Kernel returns the version of Lean that gave the verdict.
func (j Judged) Kernel() string { return j.environment.Lean.Toolchain.Version }

// On says which statement the verdict is evidence about. An acceptance counts only
// for the hash that the checker gave it, whatever it is filed under.
func (j Judged) On(target Target) Judged {
	j.about, j.subject, j.theorem = []object.EntityID{target.Claim.Entity}, target.Formalization.Body, target.Body.Theorem
	j.details.Restricted = j.details.Restricted || target.Formalization.Restricted
	if j.verdict.Outcome != object.Accepted {
		j.verdict.StatementHash = target.Body.StatementHash
	}
	return j
}

func (j Judged) onOtherLean() bool { return j.Kernel() != j.environment.Pinned.LeanVersion }

// WeakIsolation returns the error for a machine that has only that much.
func WeakIsolation(isolation string) error {
	return object.Errorf(object.Unknown, lake.CodeWeakIsolation, "the publication profile needs the full sandbox, and here there is only: %s", isolation).
		WithRemedy("run it on Linux with Landlock")
}

// seal readies the checker's own verdict, from that environment, for recording.
func (j *Judge) seal(ctx context.Context, environment Environment, verdict lean.Verdict, details Details) (Judged, error) {
	if details.Profile == object.ProfilePublication && !verdict.Sandboxed {
		return Judged{}, WeakIsolation(verdict.Isolation)
	}
	if err := j.SelfTest(ctx, environment.Lean.Toolchain); err != nil {
		return Judged{}, err
	}
	return Judged{verdict: verdict, details: details, environment: environment, root: j.store.Root}, nil
}

// Record signs the verdict and stores it as evidence about its claim. The same
// verdict on the same proof is the same evidence, so repeating it adds nothing.
func (j Judged) Record(w *work.Writer) (work.Written, error) {
	key, err := verifierKey(j.root)
	if err != nil {
		return work.Written{}, err
	}
	evidence, err := j.evidence(w)
	if err != nil {
		return work.Written{}, err
	}
	if err := object.Sign(evidence, key); err != nil {
		return work.Written{}, err
	}
	id, err := work.FactID(evidence, j.about...)
	if err == nil && (evidence.Settles() || evidence.Waits()) {
		err = j.relate(w)
	}
	if err != nil {
		return work.Written{}, err
	}
	return w.Put(work.Draft{
		Entity: id, Body: evidence, About: j.about, Restricted: j.details.Restricted, License: j.details.License, Merge: true,
		Edit: work.Restore,
	})
}

// relate records that the claim depends on each lemma that its proof imports, and reduces to each that is open.
func (j Judged) relate(w *work.Writer) error {
	for _, lemma := range j.cited {
		edge := object.Edge{Type: object.EdgeDependsOn, From: j.about[0], To: lemma.Version.About[0]}
		if lemma.IsOpen() {
			edge.Type = object.EdgeReducesTo
		}
		if edge.From == edge.To {
			continue
		} else if _, err := w.Relate(edge); err != nil {
			return err
		}
	}
	return nil
}

func (j Judged) evidence(w *work.Writer) (*object.Evidence, error) {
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
		if evidence.Check.Terms, err = saveTerms(w.Tx, j.verdict.Terms); err != nil {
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

// saveTerms stores each declaration apart, so that results share what they have in common. Lean's
// verdict stands even on terms that our kernel cannot hold, and those are kept as the text that Lean read.
func saveTerms(to object.Putter, terms []byte) (object.CID, error) {
	blocks := object.Blocks{}
	module, err := snapshot.SaveTerms(blocks, terms)
	if err != nil {
		return object.SaveFile(to, terms)
	}
	for c, data := range blocks {
		err = cmp.Or(err, to.Put(object.Block{CID: c, Data: data}))
	}
	return module, err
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
		Theorem: j.theorem, StatementHash: verdict.StatementHash, Refutes: verdict.Refutes,
		Reason: verdict.Reason, Detail: text.Shorten(verdict.Detail, maxMessage), Axioms: verdict.Axioms,
		Path: verdict.Path, Uses: verdict.Uses[:min(len(verdict.Uses), maxUses)],
		Proof: j.proof, Terms: j.terms, Witness: j.details.Witness, Facts: j.details.Facts, Minimality: j.details.Minimality,
		Replays: object.Mention{CID: j.replays},
		Kernel:  j.environment.Lean.Toolchain.Version, Platform: runtime.GOOS + "/" + runtime.GOARCH,
		Profile: cmp.Or(j.details.Profile, object.ProfileLocal), Isolation: verdict.Isolation,
		Kernels: verdict.Kernels, MeaningHash: verdict.MeaningHash, Lemmas: j.lemmas,
	}
	for _, diagnostic := range verdict.Diagnostics[:min(len(verdict.Diagnostics), maxDiagnostics)] {
		diagnostic.Message, diagnostic.Goal = text.Shorten(diagnostic.Message, maxMessage), text.Shorten(diagnostic.Goal, maxMessage)
		check.Diagnostics = append(check.Diagnostics, diagnostic)
	}
	for _, library := range j.environment.Lean.Libraries {
		if library.Trusted {
			check.Trusted = append(check.Trusted, library.Name)
		}
	}
	return check
}
