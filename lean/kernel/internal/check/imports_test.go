package check

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

// A shelf is a library of a script's declarations, which notes what is asked of it.
type shelf struct {
	*script
	trusted       bool
	found, proofs []string
}

func (s *shelf) Find(name term.Name) (*term.Declaration, bool, error) {
	if s.store.NameString(name) == "unreadable" {
		return nil, false, errors.New("the disk is gone")
	}
	for _, d := range s.declarations() {
		if slices.ContainsFunc(d.Constants, func(c term.Constant) bool { return c.Name == name }) {
			s.found = append(s.found, s.store.NameString(d.Name()))
			if c := d.Constants[0]; s.trusted && c.Kind == term.Theorem {
				c.Value = term.None
				d = &term.Declaration{Constants: []term.Constant{c}}
			}
			return d, s.trusted, nil
		}
	}
	return nil, false, nil
}

func (s *shelf) Proof(name term.Name) (term.Expr, error) {
	s.proofs = append(s.proofs, s.store.NameString(name))
	return s.steps[slices.IndexFunc(s.steps, func(step *scriptStep) bool { return step.decl.Name() == name })].decl.Constants[0].Value, nil
}

const shelved = `use prelude
theorem both : And True True := And.intro True True True.intro True.intro
def count (h : And True True) : Nat := And.rec.{1} True True (fun (h : And True True) => Nat) (fun (a b : True) => 2) h
theorem forged : False := True.intro
theorem chicken : False := egg
theorem egg : False := chicken
theorem needy : False := supplied
def risky : Nat := 0
claim risky Safety 1
inductive Twin : Type | c : Twin | c : Twin
inductive Thief : Type | c : Thief
claim Thief.c Name count
`

func newShelf(t *testing.T, trusted bool) (*shelf, *Imports) {
	s := &shelf{script: parseScript(t, shelved), trusted: trusted}
	return s, NewImports(s.store, s)
}

// outcomes checks a script on top of a shelf, and lists the results, sorted.
func (s *shelf) outcomes(t *testing.T, im *Imports, text string) string {
	s.store.Lock()
	all := parseScriptIn(t, s.store, text).declarations()
	s.store.Unlock()
	var lines []string
	_, err := im.Check(t.Context(), stream(all...), Options{Progress: func(r Result) {
		lines = append(lines, fmt.Sprint(s.store.NameString(r.Declaration.Name()), " ", r.Failure, " ", r.Remembered, " ", spell(s.store, r.Unfolded)))
	}})
	if err != nil {
		t.Error(err)
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

func wantLines(t *testing.T, got string, want ...string) {
	t.Helper()
	for _, line := range want {
		if !strings.Contains(got, line) {
			t.Errorf("%q is not in\n%s", line, got)
		}
	}
}

func TestATrustedLibraryIsReadOnlyAsNeeded(t *testing.T) {
	s, im := newShelf(t, true)
	if got := s.outcomes(t, im, "theorem t : False := forged"); got != "t <nil> false []" || fmt.Sprint(s.found, s.proofs) != "[False forged] []" {
		t.Errorf("%s, after reading %v and the proofs of %v", got, s.found, s.proofs)
	}
	wantLines(t, s.outcomes(t, im, "theorem t : Eq.{1} Nat (count both) 2 := Eq.refl.{1} Nat 2"), "t <nil> false [both]")
	wantLines(t, s.outcomes(t, im, "def t : Nat := risky"), "uses risky, which is refused")
	wantLines(t, s.outcomes(t, im, "def count : Nat := 0"), "count is already declared")
	wantLines(t, s.outcomes(t, im, "def t : Type := Thief"), "declares count twice")
	wantLines(t, s.outcomes(t, im, "def t : Nat := unreadable\ndef u : Nat := t"), "t &{true unreadable could not be loaded", "u &{true it uses t")
}

func TestAnUntrustedLibraryIsCheckedOnceAndAlwaysReported(t *testing.T) {
	s, im := newShelf(t, false)
	wantLines(t, s.outcomes(t, im, "theorem t : False := forged"), "False <nil> false", "where `False` is expected} false")
	wantLines(t, s.outcomes(t, im, "theorem t : False := forged"), "False <nil> true", "where `False` is expected} true")
	wantLines(t, s.outcomes(t, im, "theorem t : False := egg"), "depends on itself", "t &{false it uses egg, which is refused")
	wantLines(t, s.outcomes(t, im, "axiom supplied : False\ntheorem u : False := supplied\ntheorem t : False := needy"), "which its library does not declare")
	wantLines(t, s.outcomes(t, im, "def t : Type := Twin"), "declares Twin.c twice")
}

func TestSingleDeclarationsOfALibraryAreCheckedInParallel(t *testing.T) {
	s, im := newShelf(t, true)
	names := s.names("both", "count", "forged", "Nat.rec")
	var group sync.WaitGroup
	for _, name := range append(names, names...) {
		group.Go(func() {
			report, err := im.CheckImported(t.Context(), []term.Name{name}, Options{})
			if err != nil || report.Declarations != 1 || (len(report.Failures) == 1) != (name == names[2]) {
				t.Errorf("%s: %+v, %v", s.store.NameString(name), report, err)
			}
		})
	}
	group.Wait()
	if _, err := im.CheckImported(t.Context(), s.names("absent"), Options{}); err == nil {
		t.Error("a name that the library lacks was checked")
	}
}
