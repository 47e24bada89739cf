package lean

import (
	"os"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/object"
)

func TestStatementsThatDifferAreNeverShownAlike(t *testing.T) {
	for _, pair := range []string{"implicit", "number-type", "universe"} {
		var sheets [2]string
		for i, side := range []string{"-a.lean", "-b.lean"} {
			sheets[i] = elaborate(t, string(must(os.ReadFile("../fixtures/faults/same-sheet/"+pair+side))(t))).Rendering
		}
		if sheets[0] == sheets[1] || strings.Contains(sheets[0]+sheets[1], "@") {
			t.Errorf("%s needs just enough detail to tell:\n%s\n\n%s", pair, sheets[0], sheets[1])
		}
	}
}

func TestASheetStaysPlainWhereThatReadsBack(t *testing.T) {
	for source, want := range map[string]string{
		"private def twice (n : Nat) := n + n\ntheorem t : twice 1 = 2":                        "theorem t : twice 1 = 2",
		"theorem t (a : Array Nat) (h : 1 < a.size) : a[1] = 0":                                "a[1] = 0",
		"inductive Rose | node (kids : List Rose)\ntheorem t (r : Rose) : sizeOf r = sizeOf r": "Rose.rec ",
	} {
		if sheet := elaborate(t, source+" := sorry").Rendering; !strings.Contains(sheet, want) || strings.Contains(sheet, "cannot read this back") {
			t.Errorf("want %q in:\n%s", want, sheet)
		}
	}
}

func TestANameCannotPutItsOwnTextOnASheet(t *testing.T) {
	const forged = `import Lean
open Lean in
run_elab addDecl <| .thmDecl {
  name := ` + "`t" + `, levelParams := []
  type := .forallE (.mkSimple "x» : Nat), x = 0 -- «") (mkConst ` + "``Nat) (mkConst ``True" + `) .default
  value := ← Meta.mkSorry (.forallE .anonymous (mkConst ` + "``Nat) (mkConst ``True" + `) .default) false }`
	if sheet := elaborate(t, forged).Rendering; strings.Contains(sheet, "x = 0") {
		t.Errorf("the binder's name reached the sheet:\n%s", sheet)
	}
}

func TestAMismatchShowsTwoTextsThatDiffer(t *testing.T) {
	const top = "def top : Nat := max 1 4\n"
	verdict := expectVerdict(t, shared, request(top+"theorem t : max 2 top = 4 := sorry",
		top+"instance mx : Max Nat := ⟨fun a b => if a ≤ b then b else a⟩\ntheorem t : max 2 top = 4 := rfl"), object.ReasonStatementMismatch)
	statement, proof, _ := strings.Cut(verdict.Detail, "in the proof:")
	if !strings.Contains(statement, "Nat.instMax") || !strings.Contains(proof, "mx") {
		t.Errorf("it does not show the instances:\n%s", verdict.Detail)
	}
}
