// Package mathcorpus reads MathCorpus packets.
package mathcorpus

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/cmd/internal/ingest/canon"
	"github.com/mathclaim/mcl/cmd/internal/ingest/leantext"
	"github.com/mathclaim/mcl/cmd/internal/ingest/mcip"
	"github.com/mathclaim/mcl/object"
)

// Format reads each packet as a claim, its statement and the corpus's report on it.
var Format = ingest.Format{Name: name, Holds: "MathCorpus packets", Units: []string{"packets", "claims"}, Read: read}

const (
	name     = mcip.PacketFormat
	reporter = "MathCorpus"
)

func read(in *ingest.Input) error {
	endings := []string{".json", ".jsonl"}
	// A repository also has examples and exports, which repeat or imitate its packets.
	isRepository := slices.ContainsFunc(in.All(endings...), func(file string) bool { return strings.HasPrefix(file, "packets/") })
	catalog := mcip.NewReader(in)
	return in.Each(endings, func(file string) error {
		folder, _, _ := strings.Cut(file, "/")
		switch {
		case in.File != "", folder == "packets":
		case isRepository && folder != "literature_sources" && folder != "restriction_profiles",
			!in.Holds(file, `"packet_id"`), in.Holds(file, `"$schema"`):
			return nil
		}
		return in.JSONValues(file, func(value ingest.JSONValue) error {
			at := ingest.Place{File: file, Line: value.Line}
			o, err := canon.Parse(value.Data)
			switch {
			case err != nil:
				return err
			case mcip.IsCatalogRecord(o):
				return catalog.AddCatalogRecord(at, o, value.Data)
			case o["mcip_version"] != nil:
				in.Warn(at, "skipped: an MCIP bundle, which `mcl import mcip` reads")
			case o["packet_id"] != nil || o["packet_version"] != nil:
				return addPacket(in, at, o, value)
			}
			return nil
		})
	})
}

func addPacket(in *ingest.Input, at ingest.Place, p canon.Object, value ingest.JSONValue) error {
	warnings, err := Validate(p)
	if err != nil {
		return err
	}
	id := p.Text("packet_id")
	r := ingest.NewRecord(name, id, at)
	r.Origin.Hash, r.Origin.Time = p.Text("hashes", "packet_sha256"), p.Text("verification", "verified_at")
	r.Origin.Author = ingest.OneLine(strings.Join(p.Texts("source_provenance", "authors"), ", "))
	r.Origin.Mentions = ingest.MentionsIn(id + "\n" + p.Text("title") + "\n" + strings.Join(p.Texts("source_provenance", "source_refs"), "\n"))
	mark(r, p)
	count(r, p)
	main := r.Main(id, &object.Claim{Title: p.Text("title"), Text: cmp.Or(strings.TrimSpace(p.Text("informal_statement")), p.Text("title"))})
	main.Aliases = []string{p.Text("verification", "episode_id")}
	main.Tags = []string{p.Text("domain"), p.Text("level"), p.Text("kind")}
	if p.Is("proof_body_redacted") {
		main.Tags = append(main.Tags, "redacted")
	}
	proof, err := readProof(in, r, p)
	if err != nil {
		return err
	}
	subject := addStatement(r, p, main, proof)
	addReports(r, p, subject, proof, value.Original)
	link(r, p)
	if in.Add(r) {
		for _, warning := range warnings {
			in.Warn(at, "%s", warning)
		}
	}
	return nil
}

func mark(r *ingest.Record, p canon.Object) {
	formal, prose := p.Text("source_provenance", "license_spdx"), p.Text("source_provenance", "license_content")
	r.License = strings.Join(ingest.Distinct([]string{formal, prose}), " AND ")
	if formal != prose && strings.Contains(r.License, " OR ") {
		r.License = "(" + cmp.Or(formal, prose) + ") AND (" + cmp.Or(prose, formal) + ")"
	}
	r.Restricted = cmp.Or(p.Text("trust", "public_claim_class"), "public_safe") != "public_safe"
	// The more cautious of the two wins, so it comes last.
	for _, rule := range []struct {
		words      string
		training   object.TrainingStatus
		restricted bool
	}{
		{"public_test test_public heldout_public", object.TrainingHeldOut, false},
		{"heldout_private", object.TrainingHeldOut, true},
		{"quarantined quarantined_benchmark", object.TrainingQuarantined, false},
		{"private_audit_only disallowed", object.TrainingIneligible, true},
	} {
		if words := strings.Fields(rule.words); slices.Contains(words, p.Text("training", "eligibility")) || slices.Contains(words, p.Text("training", "split")) {
			r.Training, r.Restricted = rule.training, r.Restricted || rule.restricted
		}
	}
}

func count(r *ingest.Record, p canon.Object) {
	r.Counts["packets"]++
	r.Counts["status_"+p.Text("status")]++
	r.Counts["kind_"+p.Text("kind")]++
	r.Counts["eligibility_"+p.Text("training", "eligibility")]++
	r.Counts["fidelity_"+cmp.Or(p.Text("verification", "fidelity_status"), "absent")]++
	if isExportRow(p) {
		r.Counts["export_rows_whose_hash_cannot_be_recomputed"]++
	} else {
		r.Counts["packet_hashes_recomputed"]++
	}
	if canon.StatementHash(p) != "" && p.Text("hashes", "formal_statement_sha256") != "" {
		r.Counts["statement_hashes_recomputed"]++
	}
	for _, trajectory := range p.Objects("repair_trajectories") {
		r.Counts["step_hashes_recomputed"] += len(trajectory.Objects("steps"))
	}
}

// readProof returns the packet's Lean file, if it is here and may be passed on.
func readProof(in *ingest.Input, r *ingest.Record, p canon.Object) (string, error) {
	relative := p.Text("proof_body_path")
	if relative == "" {
		return "", nil
	}
	if p.Is("proof_body_redacted") || p.Get("training", "can_export_proof_body") == false {
		r.Counts["proofs_withheld"]++
		return "", nil
	}
	// The path starts at the repository's root, which may be any folder above the packet.
	for folder := path.Dir(r.File); ; folder = path.Dir(folder) {
		if file := path.Join(folder, relative); !strings.HasPrefix(file, "..") && in.Has(file) {
			proof, err := in.Text(file)
			if stated := p.Text("hashes", "proof_body_sha256"); err == nil && stated != "" {
				err = ingest.CheckHash("proof_body_sha256", stated, canon.ProofHash([]byte(proof)))
				r.Counts["proof_hashes_recomputed"]++
			}
			r.OtherFiles = append(r.OtherFiles, file)
			return proof, err
		}
		if folder == "." {
			r.Counts["proof_files_absent"]++
			return "", nil
		}
	}
}

func addStatement(r *ingest.Record, p canon.Object, claim *ingest.Entity, proof string) *ingest.Entity {
	printed := p.Text("formal_statement_pp")
	if strings.TrimSpace(printed) == "" {
		return claim
	}
	header := leantext.Header(p.Texts("imports"))
	// The proof's file has the definitions and namespaces that the printed statement lacks.
	statement, err := leantext.Complete(proof, p.Text("theorem_name"))
	if err != nil {
		statement, err = leantext.Complete(header+printed, "")
	}
	theorem := cmp.Or(p.Text("theorem_name"), "root_theorem")
	if errors.Is(err, leantext.ErrNoTheorem) {
		statement = leantext.Statement{Source: header + "theorem " + theorem + " : " + printed + leantext.Sorry, Theorem: theorem}
	} else if err != nil {
		statement = leantext.Statement{Source: header + printed, Theorem: theorem}
	}
	needs := "Lean 4 with Mathlib"
	if version := p.Text("toolchain", "lean_version"); version != "" {
		needs = fmt.Sprintf("Lean %s with Mathlib %s", version, p.Text("toolchain", "mathlib_rev"))
	}
	e := r.Statement("statement", &object.Formalization{Source: r.Keep(statement.Source), Theorem: statement.Theorem, Rendering: printed, Needs: needs})
	e.Aliases = []string{p.Text("hashes", "formal_statement_sha256")}
	return e
}

func addReports(r *ingest.Record, p canon.Object, subject *ingest.Entity, proof string, original []byte) {
	report := &object.Report{
		By: reporter, Label: p.Text("status"), Detail: p.Text("informal_proof_idea"), Proof: r.Keep(proof), Original: r.Keep(string(original)),
		Properties: ingest.Properties(
			mcip.IdentityProperty, cmp.Or(p.Text("verification", "root_statement_sha256"), p.Text("hashes", "formal_statement_sha256")),
			"proof_authority", p.Text("trust", "proof_authority"), "fidelity_status", p.Text("verification", "fidelity_status"),
			"eligibility", p.Text("training", "eligibility"), "publication", p.Text("publication", "status"),
			"environment_hash", p.Text("verification", "environment_hash"), "gap_category", p.Text("failure", "gap_category"),
			"template_family_id", p.Text("training", "template_family_id"), "dedupe_cluster_id", p.Text("training", "dedupe_cluster_id"),
		),
	}
	if p.Text("status") == "failed_attempt" {
		report.Detail = strings.TrimSpace(p.Text("failure", "attempt_summary") + "\n" + p.Text("failure", "lesson"))
		r.Failure("packet", subject, report)
	} else {
		r.Report("packet", subject, report)
	}
	for i, attempt := range p.Objects("attempts") {
		if attempt.Text("outcome") == "failed" {
			r.Failure(fmt.Sprint("attempt ", i), subject, mcip.AttemptReport(reporter, attempt))
		}
	}
}

func link(r *ingest.Record, p canon.Object) {
	for _, dependency := range slices.Concat(p.Texts("dependencies", "theorem_deps"), p.Texts("dependency_manifest", "used_theorem_deps")) {
		if canon.IsPacketID(dependency) {
			r.Link(object.EdgeDependsOn, ingest.ID(object.KindClaim, name, dependency), "")
		}
	}
	for _, credit := range slices.Concat(p.Objects("idea_attributions"), p.Objects("prior_art_matches")) {
		r.Link(object.EdgeCites, ingest.ID(object.KindSource, mcip.Format.Name, credit.Text("literature_source_id")), "")
	}
	if successor := p.Text("superseded_by"); successor != "" && successor != r.Origin.ID {
		r.Edges = append(r.Edges, object.Edge{
			Type: object.EdgeSupersedes, From: ingest.ID(object.KindClaim, name, successor), To: ingest.ID(object.KindClaim, name, r.Origin.ID),
		})
	}
}
