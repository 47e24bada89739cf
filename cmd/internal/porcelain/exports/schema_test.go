package exports_test

import (
	"bytes"
	"encoding/json"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/mathclaim/mcl/cmd/internal/mcltest"
)

// primesStore holds a refuted claim, its repair with a failed and a good proof, and lessons.
func primesStore(t *testing.T) *mcltest.User {
	t.Helper()
	file := func(name string) string { return filepath.Join(mcltest.Checkout(), "fixtures", "pilots", "a", name) }
	user := mcltest.NewStore(t)
	user.Run("add", "prime-odd", "Every prime is odd.", "--lean", file("Statement.lean"), "--license", "CC0-1.0")
	user.Run("check", "prime-odd", "--refute", "--by", "exact fun all => absurd (all 2 (by decide)) (by decide)")
	user.Run("add", "prime-odd-repaired", "Every prime other than $2$ is odd.", "--lean", file("Repaired.lean"), "--license", "CC0-1.0")
	user.Try("check", "prime-odd-repaired", file("RepairedAttempt.lean"))
	user.Run("check", "prime-odd-repaired", file("RepairedProof.lean"))
	user.Run("claim", "relate", "prime-odd-repaired", "repairs", "prime-odd")
	user.Run("pedagogy", "import", file("lessons"))
	return user
}

func readJSON[T any](t *testing.T, file string) (value T) {
	t.Helper()
	content, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(content, &value)
	}
	if err != nil {
		t.Fatal(file, err)
	}
	return value
}

func glob(t *testing.T, want int, parts ...string) []string {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(parts...))
	if len(files) < want {
		t.Fatalf("%v matches %d files, want %d", parts, len(files), want)
	}
	return files
}

// conform checks a value against a schema whose references lie beside it.
func conform(t *testing.T, schemaFile string, value any) {
	t.Helper()
	resolved, err := readJSON[*jsonschema.Schema](t, schemaFile).Resolve(&jsonschema.ResolveOptions{
		Loader: func(address *url.URL) (*jsonschema.Schema, error) {
			return readJSON[*jsonschema.Schema](t, filepath.Join(filepath.Dir(schemaFile), path.Base(address.Path))), nil
		},
	})
	if err == nil {
		err = resolved.Validate(value)
	}
	if err != nil {
		t.Errorf("%s: %v", filepath.Base(schemaFile), err)
	}
}

type bundle struct{ Records []map[string]any }

func TestRecordsFitTheirSchemas(t *testing.T) {
	user := primesStore(t)
	user.Run("add", "unproved", "Not proved here.", "--lean", user.Write("S.lean", "theorem t : 1 < 2 := sorry"), "--license", "CC0-1.0")
	user.Run("release", "build", "v1", "--public")
	for _, format := range []string{"rl", "mathcorpus", "mcip"} {
		user.Run("export", format, "v1.mclpack", "-o", format)
	}
	for _, file := range glob(t, 6, user.Dir, "rl", "*", "*.jsonl") {
		content, _ := os.ReadFile(file)
		for line := range bytes.Lines(content) {
			var record any
			if err := json.Unmarshal(line, &record); err != nil {
				t.Fatal(err)
			}
			conform(t, filepath.Join(user.Dir, "rl", "schemas", filepath.Base(filepath.Dir(file))+".schema.json"), record)
		}
	}
	refutation := readJSON[map[string]any](t, glob(t, 1, user.Dir, "mathcorpus", "packets", "mcl.prime_odd.*")[0])
	if statement, _ := refutation["formal_statement_pp"].(string); refutation["status"] != "kernel_verified" || !strings.Contains(statement, "¬") {
		t.Errorf("the packet of a false claim is %v: %s", refutation["status"], statement)
	}

	// The importers recompute every hash and apply the validator's rules.
	reader := mcltest.NewStore(t)
	var imported struct {
		Counts   map[string]int
		Warnings []any
	}
	reader.JSON(&imported, "import", "mathcorpus", filepath.Join(user.Dir, "mathcorpus"))
	if imported.Counts["packet_hashes_recomputed"] != 3 || imported.Counts["proof_hashes_recomputed"] != 2 || len(imported.Warnings) > 0 {
		t.Errorf("packets: %+v", imported)
	}
	reader.JSON(&imported, "import", "mcip", filepath.Join(user.Dir, "mcip"))
	if imported.Counts["bundles"] != 3 || imported.Counts["records"] != 11 || imported.Counts["quarantined"] > 0 {
		t.Errorf("bundles: %+v", imported)
	}

	t.Run("of MathCorpus", func(t *testing.T) {
		schemas := filepath.Join(mcltest.Data(t), "mathcorpus", "schema")
		for _, file := range glob(t, 3, user.Dir, "mathcorpus", "packets", "*") {
			conform(t, filepath.Join(schemas, "packet.schema.json"), readJSON[any](t, file))
		}
		for _, file := range glob(t, 3, user.Dir, "mcip", "bundles", "*") {
			conform(t, filepath.Join(schemas, "mcip", "v1", "bundle.schema.json"), readJSON[any](t, file))
			for _, record := range readJSON[bundle](t, file).Records {
				conform(t, filepath.Join(schemas, "mcip", "v1", record["record_type"].(string)+".schema.json"), record)
			}
		}
	})
}

func TestImportedRecordsComeBackUnchanged(t *testing.T) {
	corpus := filepath.Join(mcltest.Data(t), "mathcorpus")
	user := mcltest.NewStore(t)
	user.Run("import", "mathcorpus", corpus)
	user.Run("import", "mcip", filepath.Join(corpus, "schema", "mcip", "v1", "fixtures"))
	user.Run("release", "build", "v1")
	user.Run("export", "mathcorpus", "v1.mclpack", "-o", "corpus")
	user.Run("export", "mcip", "v1.mclpack", "-o", "mcip")

	returned := 0
	err := filepath.WalkDir(filepath.Join(corpus, "packets"), func(file string, _ os.DirEntry, err error) error {
		if err != nil || filepath.Ext(file) != ".json" {
			return err
		}
		packet := readJSON[struct {
			ID       string `json:"packet_id"`
			Training struct{ Eligibility string }
		}](t, file)
		original, err := os.ReadFile(file)
		exported, _ := os.ReadFile(filepath.Join(user.Dir, "corpus", "packets", packet.ID+".json"))
		if same := bytes.Equal(original, exported); same == (packet.Training.Eligibility == "private_audit_only") {
			t.Errorf("%s, which is %s, came back the same: %v", packet.ID, packet.Training.Eligibility, same)
		} else if same {
			returned++
		}
		return err
	})
	if err != nil || returned != 227 {
		t.Errorf("%d packets came back: %v", returned, err)
	}

	hashes := map[any]any{}
	for _, file := range glob(t, 7, corpus, "schema", "mcip", "v1", "fixtures", "*.json") {
		for _, record := range readJSON[bundle](t, file).Records {
			hashes[record["record_hash"]] = record["record_id"]
		}
	}
	for _, file := range glob(t, 1, user.Dir, "mcip", "bundles", "*") {
		for _, record := range readJSON[bundle](t, file).Records {
			if hashes[record["record_hash"]] != record["record_id"] {
				t.Errorf("%v came back with another hash", record["record_id"])
			}
		}
	}
	mcltest.NewStore(t).Run("import", "mcip", filepath.Join(user.Dir, "mcip"))
}
