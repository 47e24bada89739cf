package check_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/lean/kernel/internal/check"
	"github.com/mathclaim/mcl/lean/kernel/internal/olean"
	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func toolchainRoot(t testing.TB) string { return must(lean.Find(".", os.Getenv))(t).Root }

// openLean opens modules of Lean's own library.
func openLean(t testing.TB, trusted bool, modules ...string) *olean.Closure {
	root := olean.Root{Dir: filepath.Join(toolchainRoot(t), "lib", "lean"), Trusted: trusted}
	closure := must(olean.Import([]olean.Root{root}, modules))(t)
	t.Cleanup(closure.Close)
	return closure
}

func isRecursor(s *term.Store, name term.Name) bool { return s.NamePart(name).Str == "rec" }

func wantAllAccepted(t *testing.T, s *term.Store, report check.Report, atLeast int) {
	t.Helper()
	for _, r := range report.Failures {
		t.Errorf("%s: %+v", s.NameString(r.Declaration.Name()), *r.Failure)
	}
	if report.Declarations < atLeast {
		t.Errorf("%d declarations were checked, want at least %d", report.Declarations, atLeast)
	}
}

func TestAcceptsASampleOfLeansLibrary(t *testing.T) {
	s := term.NewStore()
	library := openLean(t, true, "Init", "Std", "Lean").Library(s)
	random := rand.New(rand.NewPCG(1, 2))
	var sample []term.Name
	for _, name := range must(library.Names())(t) {
		if !isRecursor(s, name) && random.IntN(40) != 0 {
			continue
		}
		if d, _, err := library.Find(name); must(d, err)(t).Constants[0].Safety == term.Safe {
			sample = append(sample, name)
		}
	}
	report := must(check.NewImports(s, library).CheckImported(t.Context(), sample, check.Options{}))(t)
	wantAllAccepted(t, s, report, 6000)
}

func TestAcceptsLeansFoundationsFromNothing(t *testing.T) {
	s := term.NewStore()
	library := openLean(t, false, "Init").Library(s)
	roots := []term.Name{s.Name("Classical.em"), s.Name("Quot.ind"), s.Name("Nat.gcd_assoc"), s.Name("Lean.Syntax.getKind"), s.Name("BitVec.add_comm")}
	report := must(check.NewImports(s, library).CheckImported(t.Context(), roots, check.Options{}))(t)
	wantAllAccepted(t, s, report, 500)
	axioms := map[string]bool{}
	for _, name := range report.Axioms {
		axioms[s.NameString(name)] = true
	}
	if len(report.Axioms) != 3 || !axioms["propext"] || !axioms["Quot.sound"] || !axioms["Classical.choice"] {
		t.Errorf("the axioms are %v", axioms)
	}
}

func TestLeansOwnPrimitivesAreLawful(t *testing.T) {
	s := term.NewStore()
	check.RunScriptOn(t, s, openLean(t, true, "Init").Library(s), `use numerals
equal : Nat | Nat.log2 18446744073709551616 == 64
equal : Nat | String.utf8ByteSize "é😀" == 6
example : Eq.{1} Bool (Lean.reduceBool Bool.true) Bool.true := Eq.refl.{1} Bool Bool.true
refused is expected
def Nat.gcd : Nat := 0
refused already declared`)
}
