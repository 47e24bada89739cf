package mcip

import (
	"cmp"
	"fmt"

	"github.com/mathclaim/mcl/cmd/internal/export"
	"github.com/mathclaim/mcl/cmd/internal/export/mathcorpus"
	"github.com/mathclaim/mcl/cmd/internal/ingest/canon"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// header opens every record.
type header struct {
	Schema      string `json:"schema_version"`
	Type        string `json:"record_type"`
	ID          string `json:"record_id"`
	Packet      string `json:"packet_id"`
	Environment string `json:"environment_hash"`
	Created     string `json:"created_at"`
	Trust       string `json:"trust_status"`
	Eligibility string `json:"export_eligibility"`
}

type packetIdentity struct {
	header
	Version   string               `json:"packet_version"`
	Statement string               `json:"formal_statement_sha256"`
	Module    string               `json:"lean_module"`
	Theorem   string               `json:"theorem_name"`
	Toolchain mathcorpus.Toolchain `json:"toolchain"`
	Status    string               `json:"status"`
}

type proofVariant struct {
	header
	mathcorpus.Variant
}

type dependencyManifest struct {
	header
	Variant string   `json:"proof_variant_id"`
	Used    []string `json:"used_theorem_deps"`
}

type attemptRecord struct {
	header
	Variant     string       `json:"proof_variant_id,omitempty"`
	Outcome     string       `json:"outcome"`
	Category    string       `json:"diagnostic_category,omitempty"`
	Diagnostics []diagnostic `json:"diagnostics,omitempty"`
}

type diagnostic struct {
	Category string `json:"category"`
	Message  string `json:"message"`
	Span     string `json:"source_span"`
}

type repairTrajectory struct {
	header
	Steps    []repairStep `json:"steps"`
	Outcome  string       `json:"terminal_outcome"`
	Terminal string       `json:"terminal_ref"`
}

type repairStep struct {
	Index    int    `json:"step_index"`
	From     string `json:"from_attempt_id"`
	Action   string `json:"repair_action"`
	Category string `json:"diagnostic_category_addressed"`
	To       string `json:"to_ref"`
	Hash     string `json:"step_hash"`
}

// A builder makes the records about one packet.
type builder struct {
	*mathcorpus.Subject
	release *export.Release
	records []canon.Object
	latest  object.Time
	err     error
}

func (b *builder) header(kind, id, trust string, from object.Record) header {
	blockers, err := verify.Blockers(b.release, from)
	b.err, b.latest = cmp.Or(b.err, err), max(b.latest, from.Time)
	eligibility := "public"
	if b.Claim.Publication == verify.Quarantined {
		eligibility = "quarantined"
	} else if len(blockers) > 0 || len(b.Claim.Blockers) > 0 {
		eligibility = "private_only"
	}
	return header{version, kind, id, b.ID, b.Environment, from.Time.String(), trust, eligibility}
}

func (b *builder) add(record any) {
	fields, err := canon.Of(record)
	if b.err = cmp.Or(b.err, err); err != nil {
		return
	}
	for _, step := range fields.Objects("steps") {
		step["step_hash"] = canon.StepHash(step)
	}
	fields["record_hash"] = canon.RecordHash(fields)
	b.records = append(b.records, fields)
}

func (b *builder) addAll() {
	trust := "candidate_unverified"
	if b.Status == mathcorpus.KernelVerified {
		trust = mathcorpus.KernelVerified
	}
	b.add(packetIdentity{b.header("packet_identity", b.ID+".identity", trust, b.Statement.Head), b.Version, b.Hash, b.Module, b.Theorem, b.Toolchain, b.Status})
	for i, proof := range b.Proofs {
		id := b.VariantID(i)
		b.add(proofVariant{b.header("proof_variant", id, trust, proof.Record), b.Variant(i)})
		if i == 0 { // A packet has room for one.
			b.add(dependencyManifest{b.header("dependency_manifest", id+".dependencies", trust, proof.Record), id, export.Distinct(proof.Check.Uses)})
		}
		b.add(attemptRecord{header: b.header("attempt_record", id+".attempt", trust, proof.Record), Variant: id, Outcome: "succeeded"})
	}
	// Failures to prove a false claim are not attempts at its refutation.
	if !b.Refuted {
		b.addFailures()
	}
}

func (b *builder) addFailures() {
	var steps []repairStep
	for i, failure := range b.Claim.Failures(b.Statement) {
		id := fmt.Sprintf("%s.failure.%d", b.ID, i+1)
		record := attemptRecord{header: b.header("attempt_record", id, "not_proof_bearing", failure.Record), Outcome: "failed", Category: string(failure.Check.Reason)}
		for _, d := range failure.Check.Diagnostics {
			record.Diagnostics = append(record.Diagnostics, diagnostic{d.Severity, d.Message, fmt.Sprintf("%d:%d", d.Line, d.Column)})
		}
		b.add(record)
		if len(b.Proofs) == 0 || failure.Record.Time > b.Proofs[0].Record.Time {
			continue
		}
		if len(steps) > 0 {
			steps[len(steps)-1].To = id
		}
		steps = append(steps, repairStep{Index: len(steps), From: id, Action: "resubmit", Category: record.Category, To: b.VariantID(0)})
	}
	if len(steps) > 0 {
		b.add(repairTrajectory{b.header("repair_trajectory", b.ID+".repair", "not_proof_bearing", b.Proofs[0].Record), steps, "verified_proof", b.VariantID(0)})
	}
}
