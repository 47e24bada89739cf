package mathcorpus

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/cmd/internal/ingest/canon"
	"github.com/mathclaim/mcl/cmd/internal/ingest/mcip"
)

const packetShape canon.Shape = `packet_id!:packet packet_version! title! domain! level! difficulty_bin lean_module theorem_name imports:[]
	kind!:concept|theorem|exercise|certificate_claim|negative_example|benchmark_item|frontier_artifact toolchain:object
	source_provenance!:object informal_statement informal_proof_idea formal_statement_pp proof_body_path proof_body_redacted!:bool
	certificate:object encoding_soundness:object trust!:object training!:object failure:object dependencies:object proof_variants:[]object
	dependency_manifest:object attempts:[]object negative_examples:[]object repair_trajectories:[]object model_runs:[]object
	empirical_difficulty_aggregates:[]object idea_attributions:[]object prior_art_matches:[]object citation_reviews:[]object
	contribution_statements:[]object publication:object metrics:object artifacts:object review:object verification:object hashes!:object
	notes superseded_by:packet? split:any contribution_summary:any status!:` + mcip.Statuses

// parts holds the fields that decide what may be done with a packet. An unknown value there must not pass for "public".
var parts = []struct {
	key   string
	shape canon.Shape
}{
	{"source_provenance", "source_kind! authors!:[] statement_fidelity! license_spdx license_content"},
	{"trust", "rung!:int proof_authority!:lean_kernel|lean_verified_lrat|kernel_rechecked_witness|none public_claim_class:public_safe|restricted|private_only"},
	{"training", `can_export_proof_body:bool split:train|val|test_public|heldout_public|heldout_private|quarantined|private_audit_only
		eligibility!:public_train|public_val|public_test|heldout_public|heldout_private|quarantined|quarantined_benchmark|negative_example_only|private_audit_only|disallowed`},
	{"hashes", "packet_sha256!:sha formal_statement_sha256:sha? proof_body_sha256:sha?"},
}

// isExportRow reports whether a packet comes from a public export, which drops fields that its hash covered.
func isExportRow(packet canon.Object) bool {
	_, hasSplit := packet["split"]
	return hasSplit && packet["review"] == nil
}

// Validate checks a packet's fields and hashes. What it says of its own trust only draws
// warnings where it breaks the corpus's rules, since none of it counts here.
func Validate(packet canon.Object) (warnings []string, err error) {
	unknown, err := packetShape.Check(packet)
	if err != nil {
		return nil, err
	}
	for _, field := range unknown {
		warnings = append(warnings, "packets have no field "+field)
	}
	for _, part := range parts {
		if _, err := part.shape.Check(canon.AsObject(packet[part.key])); err != nil {
			return nil, fmt.Errorf("%s.%w", part.key, err)
		}
	}
	if stated, computed := packet.Text("hashes", "formal_statement_sha256"), canon.StatementHash(packet); stated != "" && computed != "" {
		err = ingest.CheckHash("formal_statement_sha256", stated, computed)
	}
	for _, trajectory := range packet.Objects("repair_trajectories") {
		err = cmp.Or(err, mcip.CheckSteps(trajectory))
	}
	if !isExportRow(packet) {
		err = cmp.Or(err, ingest.CheckHash("packet_sha256", packet.Text("hashes", "packet_sha256"), canon.PacketHash(packet)))
	}
	return append(warnings, brokenRules(packet)...), err
}

var (
	authorityOfRung   = []string{"none", "lean_kernel", "lean_verified_lrat", "kernel_rechecked_witness", "lean_verified_lrat", "none"}
	authorityOfStatus = map[string][]string{
		"kernel_verified": {"lean_kernel"}, "verified_certificate": {"lean_verified_lrat", "kernel_rechecked_witness"},
		"failed_attempt": {"none"}, "empirical_only": {"none"}, "formula_fact_only": {"lean_verified_lrat", "kernel_rechecked_witness", "none"},
	}
)

func brokenRules(p canon.Object) (broken []string) {
	rule := func(holds bool, text string) {
		if !holds {
			broken = append(broken, text)
		}
	}
	kind, status, rung, authority := p.Text("kind"), p.Text("status"), p.Int("trust", "rung"), p.Text("trust", "proof_authority")
	formal := kind != "concept" && kind != "negative_example" || p.Text("lean_module") != "" || p.Text("theorem_name") != ""
	rule(!formal || p.Text("lean_module") != "" && len(p.Texts("imports")) > 0 && canon.StatementHash(p) != "" && p.Text("hashes", "formal_statement_sha256") != "",
		"a formal packet needs a module, theorem, imports, toolchain, statement and statement hash")
	rule(rung >= 0 && rung < len(authorityOfRung) && authorityOfRung[rung] == authority, "its rung does not fit its proof authority")
	rule(authorityOfStatus[status] == nil || slices.Contains(authorityOfStatus[status], authority), "its status does not fit its proof authority")
	rule(kind != "negative_example" || status == "failed_attempt" && p.Text("training", "eligibility") == "negative_example_only",
		"a negative example must be a failed attempt, and eligible only as such")
	rule(!p.Is("proof_body_redacted") || !p.Is("training", "can_export_proof_body"), "a redacted proof cannot be exportable")
	unsound := p.Is("trust", "encoding_required") && p.Text("trust", "encoding_soundness_status") != "proved"
	rule(!unsound || status != "kernel_verified" && status != "verified_certificate", "it says verified, though its encoding is not proved")
	statements := []string{"", p.Text("hashes", "formal_statement_sha256"), p.Text("verification", "root_statement_sha256")}
	for _, children := range []string{"proof_variants", "idea_attributions", "prior_art_matches"} {
		rule(!slices.ContainsFunc(p.Objects(children), func(child canon.Object) bool {
			return !slices.Contains(statements, child.Text("formal_statement_sha256"))
		}), "one of its "+children+" is about another statement")
	}
	return broken
}
