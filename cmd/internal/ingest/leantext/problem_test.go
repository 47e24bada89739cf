package leantext_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/ingest/leantext"
	"github.com/mathclaim/mcl/cmd/internal/mcltest"
)

// These rows need Mathlib, so only their text can be tested here.
func TestPublishedRowsGainOnlyTheirHeaderAndSorry(t *testing.T) {
	for name, count := range map[string]int{"minif2f.jsonl": 488, "proofnet.jsonl": 371} {
		data, err := os.ReadFile(filepath.Join(mcltest.Data(t), "minif2f", name))
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(data)) {
			var row struct {
				Name, Header string
				Statement    string `json:"formal_statement"`
			}
			if err := json.Unmarshal([]byte(line), &row); err != nil {
				t.Fatal(err)
			}
			p := leantext.Pose(leantext.WithHeader(row.Header, row.Statement), "")
			if count--; p.Goal == nil || p.Goal.Name != row.Name || len(p.Holes) > 0 || !sameWords(p.Source, row.Header+row.Statement+" sorry") {
				t.Fatalf("%s became:\n%s", row.Name, p.Source)
			}
			proof := row.Statement + " by simp"
			for _, completion := range []string{proof, row.Header + proof, "import Mathlib\n" + proof} {
				if read := p.Completion("Thus:\n```lean4\n" + completion + "\n```"); len(read) != 1 || !sameWords(read[0].File, row.Header+proof) {
					t.Fatalf("%s was read as %q", completion, read)
				}
			}
		}
		if count != 0 {
			t.Errorf("%s lacks %d rows", name, count)
		}
	}
}

// sameWords leaves out comments.
func sameWords(a, b string) bool {
	words := func(text string) []string {
		return strings.Fields(regexp.MustCompile(`(?m)^--.*`).ReplaceAllString(text, ""))
	}
	return slices.Equal(words(a), words(b))
}

func FuzzAnyTextCanBeRead(f *testing.F) {
	f.Add("import A\nopen B\n", "abbrev answer : Nat := sorry\nexample (n : Nat) : n = answer := by", "```lean\ntheorem u : True := by\n  simp\n```")
	f.Add("/- open", "example", "``` \n```lean")
	f.Add("module\npublic import A", "@[simp] example x := sorry\nend", "  example : 1 := 1\nexample")
	f.Fuzz(func(t *testing.T, header, statement, output string) {
		p := leantext.Pose(leantext.WithHeader(header, statement), "")
		leantext.Fill(leantext.NameExamples(p.Source), p.Holes, make([]string, len(p.Holes)))
		if len(p.Completion(output)) == 0 || len(p.Proof(header, output)) == 0 || len(p.Tactics(output)) == 0 {
			t.Error("there is no reading")
		}
	})
}
