// Package mathcorpus exports a release as MathCorpus packets. An imported
// packet comes back byte for byte; any other claim with a Lean statement gets a new one.
package mathcorpus

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/export"
	"github.com/mathclaim/mcl/cmd/internal/export/rl"
	"github.com/mathclaim/mcl/cmd/internal/ingest/canon"
	rules "github.com/mathclaim/mcl/cmd/internal/ingest/mathcorpus"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

const format = "mathcorpus"

// The format requires a domain and a level, and has no value for "unknown". A
// claim's tag gives each; the first of each list is the default.
var (
	domains = []string{
		"logic", "arithmetic", "algebra", "number_theory", "combinatorics", "analysis", "real_analysis", "geometry",
		"topology", "linear_algebra", "abstract_algebra", "set_theory", "probability", "frontier",
	}
	levels = []string{
		"L3_undergrad", "L0_elementary", "L1_proof_basics", "L2_olympiad", "L4_advanced_undergrad", "L5_grad", "L6_known_theorem", "L7_frontier",
	}
)

type exporter struct {
	*export.Release
	folder *export.Folder
	groups map[object.EntityID]*rl.Group
	// leanFiles are those written, in lower case: packets may share one.
	leanFiles          map[string]bool
	skipped, defaulted int
}

// Export writes the packets, their Lean files and the catalogue records that they cite.
func Export(ctx context.Context, r *export.Release, folder *export.Folder) error {
	groups, err := rl.Groups(ctx, r)
	if err != nil {
		return err
	}
	e := &exporter{Release: r, folder: folder, groups: groups, leanFiles: map[string]bool{}}
	folder.Counts["packets"], folder.Counts["unchanged_imports"] = 0, 0
	if err := cmp.Or(r.EachClaim(ctx, e.writeClaim), e.writeLiterature()); err != nil {
		return err
	}
	if e.skipped > 0 {
		folder.Notef("claims with no packet, since they are retracted, in conflict, held back or have no Lean statement: %d", e.skipped)
	}
	if e.defaulted > 0 {
		folder.Notef("packets with the default domain %s or level %s: %d; tag a claim with its own, such as number_theory and L0_elementary", domains[0], levels[0], e.defaulted)
	}
	return nil
}

func (e *exporter) writeClaim(claim *export.Claim) error {
	if Imported(claim) {
		return e.writeOriginal(claim)
	}
	subject, err := SubjectOf(e.Release, claim)
	if subject == nil {
		e.skipped++
		return err
	}
	p, err := e.packetOf(subject)
	if err != nil {
		return err
	}
	fields, err := canon.Of(p)
	if err != nil {
		return err
	}
	p.Hashes.Packet = canon.PacketHash(fields)
	canon.AsObject(fields["hashes"])["packet_sha256"] = p.Hashes.Packet
	if _, err := rules.Validate(fields); err != nil {
		return fmt.Errorf("the packet of %s would not be valid: %w", claim.Name, err)
	}
	e.folder.Counts["packets"]++
	return e.folder.WriteJSON("packets/"+p.ID+".json", p)
}

func (e *exporter) writeOriginal(claim *export.Claim) error {
	id := claim.Head.Origin.ID
	entity := object.DeriveEntityID(object.KindEvidence, format, id, "packet")
	at := slices.IndexFunc(claim.Evidence, func(ev export.Evidence) bool { return ev.Record.Entity == entity && ev.Report != nil })
	if at < 0 || claim.Head.Retracted || !canon.IsPacketID(id) {
		e.skipped++
		return nil
	}
	report := claim.Evidence[at].Report
	original, err := e.Text(report.Original)
	if err != nil {
		return err
	}
	fields, err := canon.Parse([]byte(original))
	if err != nil {
		return err
	}
	proof, err := e.Text(report.Proof)
	if err != nil {
		return err
	}
	e.folder.Counts["packets"]++
	e.folder.Counts["unchanged_imports"]++
	return cmp.Or(e.folder.WriteFile("packets/"+id+".json", []byte(original)), e.writeLean(fields.Text("proof_body_path"), proof))
}

// writeLean keeps to the lean folder, since an imported packet chooses the path.
func (e *exporter) writeLean(path, text string) error {
	key := strings.ToLower(path)
	if text == "" || e.leanFiles[key] || !fs.ValidPath(path) || !strings.HasPrefix(path, "lean/") || !strings.HasSuffix(path, ".lean") {
		return nil
	}
	e.leanFiles[key] = true
	return e.folder.WriteFile(path, []byte(text))
}

func (e *exporter) writeLiterature() error {
	heads, err := e.Current(object.KindSource)
	if err != nil {
		return err
	}
	for _, head := range heads {
		if head.Origin == nil || head.Origin.Format != "mcip" {
			continue
		}
		source, err := object.Load[*object.Source](e, head.Body)
		if err != nil {
			return err
		}
		original, err := e.Text(source.Original)
		if err == nil && original != "" {
			err = e.folder.WriteFile(e.folder.Stem("literature_sources", head.Origin.ID, head.Entity.String())+".json", []byte(original))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *exporter) packetOf(s *Subject) (*packet, error) {
	claim := s.Claim
	p := &packet{
		Identity: s.Identity, Title: cmp.Or(claim.Claim.Title, claim.Name), Kind: "theorem", Imports: s.Imports,
		Informal: claim.Claim.Text, Formal: s.Printed, Trust: trust{Rung: 5, Authority: "none", Class: "public_safe"},
		Hashes: hashes{Statement: s.Hash},
		Notes:  fmt.Sprintf("The claim %s of the release %s is %s. %s", claim.Name, e.Origin.Release, claim.Research, e.Caveat()),
	}
	if s.Refuted {
		p.Title, p.Informal = "Refutation: "+p.Title, "The following is false. "+p.Informal
	}
	if s.Status != KernelVerified {
		p.Notes += " No unconditional proof counts for it."
	}
	if len(claim.Blockers) > 0 {
		p.Trust.Class = "private_only"
	}
	e.classify(p, claim)
	if err := cmp.Or(e.credit(p, s), e.addProofs(p, s)); err != nil {
		return nil, err
	}
	return p, e.setTraining(p, s)
}

func (e *exporter) classify(p *packet, claim *export.Claim) {
	for _, tag := range claim.Head.Tags {
		if slices.Contains(domains, tag) {
			p.Domain = tag
		} else if slices.Contains(levels, tag) {
			p.Level = tag
		}
	}
	if claim.Research == verify.Open {
		p.Kind, p.Domain, p.Level, p.Training.OpenProblem = "frontier_artifact", cmp.Or(p.Domain, "frontier"), cmp.Or(p.Level, "L7_frontier"), true
	}
	if p.Domain == "" || p.Level == "" {
		e.defaulted++
		p.Domain, p.Level = cmp.Or(p.Domain, domains[0]), cmp.Or(p.Level, levels[0])
		p.Notes += " Its domain or level is a default, not a judgement."
	}
}

// records lists the versions that a packet shows.
func (s *Subject) records() []object.Record {
	records := []object.Record{s.Claim.Head, s.Statement.Head}
	for _, proof := range s.Proofs {
		records = append(records, proof.Record)
	}
	return records
}

func (e *exporter) credit(p *packet, s *Subject) error {
	p.Provenance = provenance{Kind: "author_written", Fidelity: "unknown"}
	if s.Statement.Fidelity == verify.Verified {
		p.Provenance.Fidelity = "problem_fidelity_verified"
	}
	var licenses []string
	for _, record := range s.records() {
		license, err := verify.License(e, record)
		if err != nil {
			return err
		}
		licenses, p.Provenance.Authors = append(licenses, license), append(p.Provenance.Authors, export.Credit(record.Version))
	}
	p.Provenance.Authors, p.Provenance.License = export.Distinct(p.Provenance.Authors), export.AllOf(licenses)
	sources, err := e.Sources(s.Claim)
	if err != nil {
		return err
	}
	for _, head := range sources {
		source, err := export.Read[*object.Source](e.Release, head.Body)
		if err != nil {
			return err
		}
		if source != nil {
			p.Provenance.Kind, p.Provenance.Sources = "adapted_public_source", append(p.Provenance.Sources, cmp.Or(source.Locator, source.Title))
		}
	}
	return nil
}

func (e *exporter) addProofs(p *packet, s *Subject) error {
	for i, proof := range s.Proofs {
		path := "lean/" + strings.ReplaceAll(s.Module, ".", "/") + ".lean"
		if i > 0 {
			path = fmt.Sprintf("%s_%d.lean", strings.TrimSuffix(path, ".lean"), i+1)
		} else if proof.Text != "" {
			p.ProofPath = path
		}
		if err := e.writeLean(path, proof.Text); err != nil {
			return err
		}
		p.Variants = append(p.Variants, variant{s.VariantID(i), s.Variant(i)})
	}
	if len(p.Variants) == 0 {
		return nil
	}
	first := p.Variants[0]
	p.Redacted, p.Hashes.Proof, p.Training.ExportProof = first.Redacted, first.Hash, !first.Redacted
	p.Trust.Rung, p.Trust.Authority = 1, "lean_kernel"
	p.Verification = &verification{"mcl", s.Environment, KernelVerified, true, string(verify.Unreviewed), s.Proofs[0].Record.Time.String()}
	if e.Reported {
		p.Verification.Verifier = "mcl, as reported by the publisher"
	}
	if fidelity := s.Statement.Fidelity; fidelity == verify.Verified || fidelity == verify.Attested {
		p.Verification.Fidelity = string(fidelity)
	}
	return nil
}

// VariantID names a proof by its place among the subject's.
func (s *Subject) VariantID(number int) string { return fmt.Sprintf("%s.variant.%d", s.ID, number+1) }

var eligibilities = map[rl.Split]string{rl.Train: "public_train", rl.Validation: "public_val", rl.Test: "public_test", rl.HeldOut: "heldout_public"}

func (e *exporter) setTraining(p *packet, s *Subject) error {
	statuses := []object.TrainingStatus{s.Claim.Training}
	for _, record := range s.records() {
		status, _, err := e.Terms(record)
		if err != nil {
			return err
		}
		statuses = append(statuses, status)
	}
	switch group := e.groups[s.Claim.Entity]; {
	case slices.Contains(statuses, object.TrainingIneligible):
		p.Training.Eligibility = "disallowed"
	case slices.Contains(statuses, object.TrainingPrivate):
		p.Training.Eligibility = "private_audit_only"
	case slices.Contains(statuses, object.TrainingQuarantined) || s.Status != KernelVerified:
		p.Training.Eligibility = "quarantined"
	default:
		p.Training.Eligibility, p.Training.Family = eligibilities[group.Split], "mcl."+group.ID
	}
	return nil
}
