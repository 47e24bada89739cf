package mathcorpus

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/export"
	"github.com/mathclaim/mcl/cmd/internal/ingest/canon"
	"github.com/mathclaim/mcl/cmd/internal/ingest/leantext"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// An Identity is what a packet and the records about it must agree on.
type Identity struct {
	ID        string    `json:"packet_id"`
	Version   string    `json:"packet_version"`
	Status    string    `json:"status"`
	Module    string    `json:"lean_module"`
	Theorem   string    `json:"theorem_name"`
	Toolchain Toolchain `json:"toolchain"`
}

// A Toolchain pins Lean and Mathlib.
type Toolchain struct {
	Lean    string `json:"lean_version"`
	Mathlib string `json:"mathlib_rev"`
}

// The statuses that an exported packet can have.
const (
	KernelVerified = "kernel_verified"
	// unproved is the format's one status that claims no proof and no failure.
	unproved = "empirical_only"
)

// A Subject is a claim as MathCorpus sees it: one statement and its proofs. For
// a refuted claim, that is the statement of the refutation.
type Subject struct {
	Identity
	Claim     *export.Claim
	Statement *verify.Statement
	Refuted   bool
	// Printed is the statement's text, and Hash is MathCorpus's hash of it.
	Printed, Hash string
	Environment   string
	Imports       []string
	Proofs        []Proof
}

// A Proof is accepted evidence. Text is empty if its Lean file is not in the release, or does not stand alone.
type Proof struct {
	export.Evidence
	Text string
}

// Hash returns MathCorpus's hash of the Lean file, or nil if there is none.
func (p Proof) Hash() *string {
	if p.Text == "" {
		return nil
	}
	return new(canon.ProofHash([]byte(p.Text)))
}

// Source says who wrote the proof, in the format's terms.
func (p Proof) Source() string {
	switch {
	case p.Record.Origin != nil:
		return "imported"
	case p.Record.Actor.Kind == object.Model || p.Record.Actor.Kind == object.Process || !p.Record.Run.IsZero():
		return "proof_search"
	}
	return "human_authored"
}

// Imported reports whether a claim came from a packet, which then speaks for it.
func Imported(claim *export.Claim) bool {
	return claim.Head.Origin != nil && claim.Head.Origin.Format == format
}

// SubjectOf returns nil for a claim that is retracted, in conflict, or has no
// Lean statement that stands.
func SubjectOf(r *export.Release, claim *export.Claim) (*Subject, error) {
	if claim.Head.Retracted || claim.Conflict || len(claim.Statements) == 0 || claim.Fidelity == verify.FidelityRejected {
		return nil, nil
	}
	statement := &claim.Statements[0]
	source, err := r.Text(statement.Body.Source)
	if err != nil {
		return nil, err
	}
	s := &Subject{Claim: claim, Statement: statement, Printed: cmp.Or(statement.Body.Rendering, source), Imports: statement.Body.Imports}
	if s.Printed == "" {
		return nil, nil
	}
	suffix := canon.Sum(claim.Entity[:])[:12]
	s.Identity = Identity{
		ID: "mcl." + slug(claim.Name) + "." + suffix + ".v1", Version: "1.0.0", Status: unproved,
		Module: "Mcl.C" + suffix, Theorem: cmp.Or(statement.Theorem, "unnamed"),
	}
	if len(s.Imports) == 0 {
		s.Imports = importsIn(source)
	}
	if err := cmp.Or(s.readProofs(r), s.readToolchain(r)); err != nil {
		return nil, err
	}
	hashed, err := canon.Of(packet{Identity: s.Identity, Formal: s.Printed})
	s.Hash = canon.StatementHash(hashed)
	return s, err
}

func slug(name string) string {
	joined := strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }), "_")
	return cmp.Or(strings.TrimSuffix(joined[:min(len(joined), 80)], "_"), "claim")
}

func importsIn(source string) []string {
	var modules []string
	for line := range strings.Lines(source) {
		if words := strings.Fields(line); len(words) >= 2 && words[0] == "import" {
			modules = append(modules, words[1])
		}
	}
	if len(modules) == 0 {
		return []string{"Init"}
	}
	return modules
}

func (s *Subject) readProofs(r *export.Release) error {
	settled := export.Settled(s.Statement, false)
	if len(settled) == 0 {
		settled = export.Settled(s.Statement, true)
	}
	for _, evidence := range settled {
		text, err := r.Text(evidence.Check.Proof)
		if err != nil {
			return err
		}
		if len(evidence.Check.Lemmas) > 0 {
			text = "" // It is no proof without its lemmas.
		}
		s.Proofs = append(s.Proofs, Proof{evidence, text})
	}
	if len(s.Proofs) == 0 {
		return nil
	}
	if s.Refuted = s.Proofs[0].Check.Refutes; s.Refuted {
		// The packet must state what the kernel accepted, which is the negation.
		negation, err := leantext.Complete(s.Proofs[0].Text, s.Theorem)
		if err != nil {
			s.Proofs, s.Refuted = nil, false
			return nil
		}
		s.Printed, s.Proofs = strings.TrimSuffix(negation.Source, leantext.Sorry), s.Proofs[:1]
	}
	s.Status = KernelVerified
	return nil
}

func (s *Subject) readToolchain(r *export.Release) error {
	pinned := s.Statement.Body.Environment
	if pinned.IsZero() {
		s.Toolchain, s.Environment = Toolchain{"unknown", "unknown"}, "unknown"
		return nil
	}
	environment, err := object.Load[*object.Environment](r, pinned)
	if err != nil {
		return err
	}
	s.Toolchain, s.Environment = Toolchain{"v" + strings.TrimPrefix(environment.LeanVersion, "v"), "none"}, pinned.String()
	if at := slices.IndexFunc(environment.Dependencies, func(d object.Dependency) bool { return strings.EqualFold(d.Name, "mathlib") }); at >= 0 {
		s.Toolchain.Mathlib = cmp.Or(environment.Dependencies[at].Revision, "unknown")
	}
	return nil
}

type packet struct {
	Identity
	Title        string        `json:"title"`
	Domain       string        `json:"domain"`
	Level        string        `json:"level"`
	Kind         string        `json:"kind"`
	Imports      []string      `json:"imports"`
	Provenance   provenance    `json:"source_provenance"`
	Informal     string        `json:"informal_statement"`
	Formal       string        `json:"formal_statement_pp"`
	ProofPath    string        `json:"proof_body_path,omitempty"`
	Redacted     bool          `json:"proof_body_redacted"`
	Trust        trust         `json:"trust"`
	Training     training      `json:"training"`
	Variants     []variant     `json:"proof_variants,omitempty"`
	Verification *verification `json:"verification,omitempty"`
	Notes        string        `json:"notes"`
	Hashes       hashes        `json:"hashes"`
}

type provenance struct {
	Kind     string   `json:"source_kind"`
	Sources  []string `json:"source_refs,omitempty"`
	Authors  []string `json:"authors"`
	License  string   `json:"license_spdx,omitempty"`
	Fidelity string   `json:"statement_fidelity"`
}

type trust struct {
	Rung      int    `json:"rung"`
	Authority string `json:"proof_authority"`
	Class     string `json:"public_claim_class"`
}

type training struct {
	Eligibility string `json:"eligibility"`
	Family      string `json:"template_family_id,omitempty"`
	OpenProblem bool   `json:"open_problem_related"`
	ExportProof bool   `json:"can_export_proof_body"`
}

type variant struct {
	ID string `json:"variant_id"`
	Variant
}

// A Variant is all that a packet and a bundle say of one proof. MathCorpus takes any difference between the two for a conflict.
type Variant struct {
	Style     string  `json:"variant_style"`
	Statement string  `json:"formal_statement_sha256"`
	Hash      *string `json:"proof_body_sha256"`
	Redacted  bool    `json:"proof_body_redacted"`
	Source    string  `json:"source"`
}

type verification struct {
	Verifier    string `json:"verifier"`
	Environment string `json:"environment_hash"`
	Outcome     string `json:"outcome"`
	Verified    bool   `json:"kernel_verified"`
	Fidelity    string `json:"fidelity_status"`
	At          string `json:"verified_at"`
}

type hashes struct {
	Statement string  `json:"formal_statement_sha256"`
	Proof     *string `json:"proof_body_sha256"`
	Packet    string  `json:"packet_sha256"`
}

// Variant describes a proof by its place. The format has no plain style for "another".
func (s *Subject) Variant(number int) Variant {
	proof, style := s.Proofs[number], "canonical"
	if number > 0 {
		style = "alternate_model"
	}
	return Variant{style, s.Hash, proof.Hash(), proof.Text == "", proof.Source()}
}
