package imports_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/cmd/internal/ingest/canon"
	"github.com/mathclaim/mcl/cmd/internal/mcltest"
)

const doubleProof = "namespace Corpus\ndef twice (n : Nat) := n + n\ntheorem double (n : Nat) : twice n = 2 * n := by\n  unfold twice; omega\nend Corpus\n"

func parse(t *testing.T, text string) canon.Object {
	t.Helper()
	o, err := canon.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return o
}

// packet returns a hashed packet, after replacing some of its text.
func packet(t *testing.T, replacements ...string) canon.Object {
	t.Helper()
	p := parse(t, strings.NewReplacer(replacements...).Replace(`{"packet_id": "algebra.double.v1", "packet_version": "1.0.0", "title": "Doubling",
		"domain": "algebra", "level": "L0_elementary", "kind": "theorem", "status": "kernel_verified", "lean_module": "Double",
		"theorem_name": "double", "imports": ["Init"], "toolchain": {"lean_version": "v4.33.0", "mathlib_rev": "none"},
		"informal_statement": "n + n = 2n & so on.", "formal_statement_pp": "theorem double (n : Nat) : twice n = 2 * n",
		"source_provenance": {"source_kind": "author_written", "authors": ["alice"], "statement_fidelity": "author_written", "license_spdx": "MIT"},
		"proof_body_path": "lean/Double.lean", "proof_body_redacted": false, "metrics": {"runtime_ms": 1.0},
		"trust": {"rung": 1, "proof_authority": "lean_kernel"}, "training": {"eligibility": "public_train"}}`))
	hashes := canon.Object{"formal_statement_sha256": canon.StatementHash(p), "proof_body_sha256": canon.ProofHash([]byte(doubleProof))}
	p["hashes"] = hashes
	hashes["packet_sha256"] = canon.PacketHash(p)
	return p
}

func wantRefusal(t *testing.T, user *mcltest.User, want string, args ...string) {
	t.Helper()
	if _, stderr, exit := user.Try(args...); exit != 2 || !strings.Contains(stderr, want) {
		t.Errorf("mcl %s: exit %d, want 2 and %q in:\n%s", strings.Join(args, " "), exit, want, stderr)
	}
}

type status struct{ Research, Publication, Training string }

func statusOf(user *mcltest.User, name string) (s status) {
	user.JSON(&s, "status", name)
	return s
}

func TestPacketsKeepTheirMarksAndTheirHashes(t *testing.T) {
	user := mcltest.NewStore(t)
	good := string(canon.Marshal(packet(t)))
	user.Write("corpus/packets/double.json", strings.Replace(good, "1.0}", "1}", 1))
	wantRefusal(t, user, "packet_sha256 is", "import", "mathcorpus", "corpus")
	user.Write("corpus/packets/double.json", good)
	user.Write("corpus/lean/Double.lean", doubleProof+"-- changed\n")
	wantRefusal(t, user, "proof_body_sha256 is", "import", "mathcorpus", "corpus")

	user.Write("corpus/lean/Double.lean", strings.ReplaceAll(doubleProof, "\n", "\r\n"))
	user.Write("corpus/packets/private.json", string(canon.Marshal(packet(t, "double.v1", "private.v1", "public_train", "private_audit_only"))))
	user.Write("corpus/packets/held.json", string(canon.Marshal(packet(t, "double.v1", "held.v1", "public_train", "heldout_public", `redacted": false`, `redacted": true`))))
	user.Run("import", "mathcorpus", "corpus")
	for name, want := range map[string]status{
		"algebra.double.v1":  {"active", "releasable", "eligible_public"},
		"algebra.private.v1": {"active", "private", "ineligible"},
		"algebra.held.v1":    {"active", "releasable", "held_out_eval"},
	} {
		if got := statusOf(user, name); got != want {
			t.Errorf("%s is %v, want %v", name, got, want)
		}
	}
	wantRefusal(t, user, "no import offers a proof", "check", "algebra.held.v1")
	user.Run("check", "algebra.double.v1")
	if out := user.Run("import", "mathcorpus", "corpus"); !strings.Contains(out, "nothing changed") {
		t.Error(out)
	}
}

func bundle(t *testing.T, statement string, replacements ...string) string {
	t.Helper()
	const common = `"schema_version": "1.0.0", "packet_id": "algebra.double.v1", "environment_hash": "e", "created_at": "2026-01-01T00:00:00Z",
		"trust_status": "kernel_verified", "export_eligibility": "public"`
	b := parse(t, strings.NewReplacer(replacements...).Replace(`{"mcip_version": "1.0.0", "bundle_id": "b", "created_at": "2026-01-01T00:00:00Z", "records": [
		{`+common+`, "record_type": "packet_identity", "record_id": "identity-`+statement[:8]+`", "packet_version": "1.0.0", "formal_statement_sha256": "`+statement+`"},
		{`+common+`, "record_type": "attempt_record", "record_id": "attempt-`+statement[:8]+`", "outcome": "failed", "diagnostics": [{"message": "rfl got stuck"}]}]}`))
	for _, record := range b.Objects("records") {
		record["record_hash"] = canon.RecordHash(record)
	}
	text, err := json.Marshal(b)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestBundlesAreRejectedOrQuarantinedAndMakeNoClaim(t *testing.T) {
	user, p := mcltest.NewStore(t), packet(t)
	statement := canon.StatementHash(p)
	for want, text := range map[string]string{
		"only MCIP 1":         bundle(t, statement, `"mcip_version": "1`, `"mcip_version": "2`),
		"no field surprise":   bundle(t, statement, `"outcome"`, `"surprise": 1, "outcome"`),
		`record_type "wager"`: bundle(t, statement, "attempt_record", "wager"),
		"record_hash is":      strings.Replace(bundle(t, statement), "failed", "succeeded", 1),
	} {
		wantRefusal(t, user, want, "import", "mcip", user.Write("bundle.json", text))
	}
	imports := func(text, want string) {
		t.Helper()
		var result ingest.Result
		user.JSON(&result, "import", "mcip", user.Write("bundle.json", text))
		wantCounts(t, strings.Join(result.Warnings, "; "), result.Counts, want)
	}
	imports(bundle(t, statement), "records=2 quarantined=2 claims=0")
	user.Run("import", "mathcorpus", user.Write("packet.json", string(canon.Marshal(p))))
	imports(bundle(t, statement), "records=2 quarantined=0")
	imports(bundle(t, strings.Repeat("0", 64)), "records=2 quarantined=2")
	imports(bundle(t, statement, "rfl got stuck", "something else"), "records=2 quarantined=1")
	if out := user.Run("failures", "--claim", "algebra.double.v1"); !strings.Contains(out, "rfl got stuck") || strings.Contains(out, "something else") {
		t.Errorf("the failures are:\n%s", out)
	}
	if got, want := statusOf(user, "algebra.double.v1"), (status{"active", "releasable", "eligible_public"}); got != want {
		t.Errorf("the packet is %v, want %v", got, want)
	}
	user.Run("fsck")
}
