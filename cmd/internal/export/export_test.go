package export_test

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/export"
	"github.com/mathclaim/mcl/cmd/internal/export/exporttest"
	"github.com/mathclaim/mcl/cmd/internal/export/mathcorpus"
	"github.com/mathclaim/mcl/cmd/internal/export/mcip"
	"github.com/mathclaim/mcl/cmd/internal/export/rl"
	"github.com/mathclaim/mcl/cmd/internal/export/site"
	"github.com/mathclaim/mcl/object"
)

var formats = map[string]func(context.Context, *export.Release, *export.Folder) error{
	"mathcorpus": mathcorpus.Export, "mcip": mcip.Export,
	"rl": func(c context.Context, r *export.Release, f *export.Folder) error {
		return rl.Export(c, r, f, rl.Options{})
	},
	"site": func(c context.Context, r *export.Release, f *export.Folder) error {
		return site.Export(c, r, f, site.Options{})
	},
}

// exportAll returns every file of every format, by path.
func exportAll(t *testing.T, r *export.Release) map[string]string {
	t.Helper()
	dir := t.TempDir()
	for name, fill := range formats {
		if _, err := export.Write(filepath.Join(dir, name), name, r, func(f *export.Folder) error { return fill(t.Context(), r, f) }); err != nil {
			t.Fatal(name, err)
		}
	}
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, path))
		files[path] = string(content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func holders(files map[string]string, text string) (paths []string) {
	for path, content := range files {
		if strings.Contains(content, text) {
			paths = append(paths, path)
		}
	}
	return paths
}

func TestBlockedContentReachesNoFormat(t *testing.T) {
	const secret = "SECRET"
	restrict := []exporttest.Mark{func(v *object.Version) { v.Restricted = true }}
	license := func(id string) []exporttest.Mark {
		return []exporttest.Mark{func(v *object.Version) { v.License = id }}
	}
	whole := func(marks []exporttest.Mark, cites ...string) func(*exporttest.Builder) {
		return func(b *exporttest.Builder) {
			b.Prove(exporttest.Theorem{Name: "hidden", Text: secret, Statement: secret + " statement", Proof: secret + " proof", Marks: marks, Cites: cites})
			b.Teach("lesson", object.UnitExplanation, "hidden", secret+" lesson", "school")
			b.Link("plain", object.EdgeDependsOn, "hidden")
		}
	}
	for _, c := range []struct {
		name, blocker string
		plant         func(*exporttest.Builder)
	}{
		{"nothing", "", whole(nil)},
		{"restricted claim", "claim hidden is restricted", whole(restrict)},
		{"quarantine", "claim hidden is quarantined", whole([]exporttest.Mark{func(v *object.Version) { v.Quarantined = true }})},
		{"unknown licence", "claim hidden has the unknown licence", whole(license("LicenseRef-mine"))},
		{"incompatible licence", "not known to allow redistribution", whole(license("BUSL-1.1"))},
		{"missing provenance", "which is not here", whole(nil, "absent")},
		{"restricted proof", "evidence hidden/proof is restricted", func(b *exporttest.Builder) {
			b.Prove(exporttest.Theorem{Name: "hidden", Proof: secret, ProofMarks: restrict})
		}},
		{"unmarked copy of a restricted proof", "evidence copy/proof repeats a restricted proof", func(b *exporttest.Builder) {
			b.Prove(exporttest.Theorem{Name: "hidden", Proof: secret, ProofMarks: restrict})
			b.Prove(exporttest.Theorem{Name: "copy", Proof: secret})
		}},
		{"restricted earlier wording", "claim hidden is restricted", func(b *exporttest.Builder) {
			b.Put("hidden", &object.Claim{Text: secret}, restrict...)
			b.Put("hidden", &object.Claim{Text: "Harmless."})
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := exporttest.New()
			b.Prove(exporttest.Theorem{Name: "plain"})
			c.plant(b)
			if _, err := b.Release(false); c.blocker != "" && (!object.HasCode(err, export.CodeBlocked) || !strings.Contains(err.Error(), c.blocker)) {
				t.Fatalf("got %v, want a refusal that says %q", err, c.blocker)
			}
			r, err := b.Release(true)
			if err != nil {
				t.Fatal(err)
			}
			files := exportAll(t, r)
			if leaks := holders(files, secret); (len(leaks) > 0) != (c.blocker == "") {
				t.Errorf("the text is in %v", leaks)
			}
			if !strings.Contains(files["site/claims/plain.html"], "Nat.le_refl") {
				t.Error("the claim that nothing blocks is missing")
			}
		})
	}
}

func TestSameBytesEveryTime(t *testing.T) {
	b := exporttest.New()
	names := strings.Fields("a b c d e f g h A B")
	for i, name := range names {
		b.Prove(exporttest.Theorem{Name: name})
		b.Teach("on "+name, object.UnitExplanation, name, "Text.", "school", "lean")
		for _, earlier := range names[max(0, i-3):i] {
			b.Link(name, object.EdgeDependsOn, earlier)
			b.Link("on "+name, object.EdgeHardPrerequisite, earlier)
		}
	}
	r, err := b.Release(false)
	if err != nil {
		t.Fatal(err)
	}
	if first, second := exportAll(t, r), exportAll(t, r); !maps.Equal(first, second) || len(first) < 100 {
		t.Errorf("two exports of %d and %d files differ", len(first), len(second))
	}
}

func TestWriteTouchesOnlyItsOwnFiles(t *testing.T) {
	r, err := exporttest.New().Release(false)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	write := func(format, file string, fault error) error {
		_, err := export.Write(dir, format, r, func(f *export.Folder) error { return errors.Join(f.WriteFile(file, nil), fault) })
		return err
	}
	expect := func(want string) {
		t.Helper()
		entries, _ := os.ReadDir(dir)
		var names []string
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("the folder holds %q, want %q", got, want)
		}
	}
	if err := errors.Join(os.WriteFile(filepath.Join(dir, "CNAME"), nil, 0o600), write("site", "old/page", nil), write("site", "new", nil)); err != nil {
		t.Fatal(err)
	}
	expect("CNAME mcl-export.json new")
	for why, err := range map[string]error{
		"a user's file": write("site", "CNAME", nil), "another format": write("rl", "other", nil),
		"a path out of the folder": write("site", "../out", nil), "a fault midway": write("site", "half", errors.New("fault")),
	} {
		if err == nil {
			t.Errorf("%s was not refused", why)
		}
	}
	expect("CNAME mcl-export.json new")
}

// A claim bound to a project's declaration has terms and no Lean files.
func TestProofWithNoFile(t *testing.T) {
	b := exporttest.New()
	environment, err := object.Save(b.Blocks, &object.Environment{LeanVersion: "4.33.0"})
	if err != nil {
		t.Fatal(err)
	}
	b.Put("bound", &object.Claim{Text: "It holds."})
	statement := b.Put("statement", &object.Formalization{
		System: object.SystemLean4, Module: "Demo", Theorem: "holds", Environment: environment, StatementHash: "1", Rendering: "theorem holds : True",
	}, exporttest.About("bound"))
	b.Put("proof", &object.Evidence{
		Type: object.EvidenceProof, Result: object.Accepted, Subject: statement.Body, Environment: environment,
		Check: &object.Check{Theorem: "holds", StatementHash: "1", Terms: b.File("terms")},
	}, exporttest.About("bound"))
	r, err := b.Release(false)
	if err != nil {
		t.Fatal(err)
	}
	files := exportAll(t, r)
	if redacted := holders(files, `"proof_body_redacted": true`); len(redacted) != 2 || len(holders(files, `"family":"proof_generation"`)) > 0 {
		t.Errorf("the packet and bundle are %v; there must be no proof task", redacted)
	}
}

// MathCorpus folds a bundle's record into its packet without the envelope, and takes any difference for a conflict.
func TestAPacketAndItsBundleAgreeOnEachProof(t *testing.T) {
	b := exporttest.New()
	b.Prove(exporttest.Theorem{Name: "plain"})
	r, err := b.Release(false)
	if err != nil {
		t.Fatal(err)
	}
	var packet struct {
		Variants []map[string]any `json:"proof_variants"`
	}
	var bundle struct{ Records []map[string]any }
	for path, content := range exportAll(t, r) {
		if strings.HasPrefix(path, "mathcorpus/packets/") {
			err = errors.Join(err, json.Unmarshal([]byte(content), &packet))
		} else if strings.HasPrefix(path, "mcip/bundles/") {
			err = errors.Join(err, json.Unmarshal([]byte(content), &bundle))
		}
	}
	records := slices.DeleteFunc(bundle.Records, func(record map[string]any) bool { return record["record_type"] != "proof_variant" })
	for _, record := range records {
		record["variant_id"] = record["record_id"]
		for key := range strings.FieldsSeq("schema_version record_type record_id packet_id environment_hash created_at trust_status export_eligibility record_hash") {
			delete(record, key)
		}
	}
	if err != nil || len(records) == 0 || !reflect.DeepEqual(records, packet.Variants) {
		t.Errorf("the bundle has %v, and the packet %v: %v", records, packet.Variants, err)
	}
}
