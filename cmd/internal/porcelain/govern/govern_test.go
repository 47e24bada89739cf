package govern_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"

	"github.com/mathclaim/mcl/cmd/internal/mcltest"
)

func TestScripts(t *testing.T) { mcltest.Scripts(t, "testdata/script") }

func TestSelfReportIsValid(t *testing.T) {
	standard := filepath.Join(mcltest.Data(t), "formalization-yaml")
	text, err := os.ReadFile(filepath.Join(standard, "standard", "v0.4.schema.json"))
	if err != nil {
		t.Fatal(err)
	}
	var schema jsonschema.Schema
	if err := json.Unmarshal(text, &schema); err != nil {
		t.Fatal(err)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	validate := func(document string) error {
		var value any
		if err := yaml.Unmarshal([]byte(document), &value); err != nil {
			return err
		}
		return resolved.Validate(value)
	}
	user := mcltest.NewStore(t)
	check := func(want string) string {
		t.Helper()
		var out struct {
			Document string `json:"formalization_yaml"`
		}
		user.JSON(&out, "prov", "disclose", "--title", "no")
		if err := validate(out.Document); err != nil || !strings.Contains(out.Document, want) {
			t.Fatalf("%v, or no %q, in\n%s", err, want, out.Document)
		}
		return out.Document
	}
	user.Run("add", "one", "One is one.")
	check("license: NOASSERTION")

	user.Run("source", "propose", "book", "1995: #yes", "--author", "null", "--locator", "12")
	user.Run("add", "one", "--source", "book", "--license", "MIT", "--lean", user.Write("One.lean", "theorem one : 1 = 1 := sorry"))
	user.Run("check", "one", "--by", "rfl")
	user.Run("prov", "credit", "one", "the prover", "--role", "proof_author", "--model", "prover-7b")
	check("- prover-7b")
	document := check("declaration: one")
	if validate(strings.Replace(document, "method: agent", "method: magic", 1)) == nil {
		t.Error("the validator accepts anything")
	}
}
