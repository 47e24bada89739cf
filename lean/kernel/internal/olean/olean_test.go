package olean_test

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/lean/kernel/internal/codec"
	"github.com/mathclaim/mcl/lean/kernel/internal/ndjson"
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

func toolchain(t testing.TB) (lean.Toolchain, olean.Root) {
	found := must(lean.Find(".", os.Getenv))(t)
	return found, olean.Root{Dir: filepath.Join(found.Root, "lib", "lean"), Trusted: true}
}

// build compiles a module in dir, and returns the path of its .olean file.
func build(t testing.TB, dir, name, source string) string {
	t.Helper()
	found, _ := toolchain(t)
	if err := os.WriteFile(filepath.Join(dir, name+".lean"), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), filepath.Join(found.Root, "bin", "lean"), "-o", name+".olean", name+".lean")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "LEAN_PATH="+dir)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return filepath.Join(dir, name+".olean")
}

const everyShape = `module
mutual
public inductive Tree (α : Type u) | node {n : Nat} ⦃m : Fin n⦄ [Inhabited α] (children : Array (Forest α))
public inductive Forest (α : Type u) | nil | cons (grow : Nat → Tree α)
end
public axiom assumed : 340282366920938463463374607431768211457 ≠ 9223372036854775808
private opaque hidden : String := "é\n𝔽"
public abbrev first (p : Nat × Nat) := let a := p.1; have b := a; b
public def kind.{u, v} := Sort (imax (max u 1) v)
public theorem all (q : Quot fun _ _ : Nat => True) : Nonempty (Tree Nat → kind.{1, 0} → Lean.Syntax) ∧ q = q :=
  have _ := assumed; have _ := hidden; have _ := first; have _ := Classical.em
  ⟨⟨fun _ _ => .missing⟩, rfl⟩
public unsafe def loops : Nat := loops
`

// The reference is what the judge's checker, in Lean, writes of the same constants.
func TestReadsWhatLeanExports(t *testing.T) {
	found, core := toolchain(t)
	dir := t.TempDir()
	build(t, dir, "M", everyShape)
	judge := lean.NewJudge(lean.Options{})
	defer judge.Close()
	env := lean.Environment{Toolchain: found, Libraries: []lean.Library{{Name: "m", Dir: dir}}}
	const terms = `{"meta":{"format":{"version":"3.1.0"},"imports":["M"]}}` + "\n"
	own := must(judge.SelfContained(t.Context(), env, []byte(terms), "all", false, lean.Limits{}))(t)

	closure := must(olean.Import([]olean.Root{core, {Dir: dir}}, []string{"Init", "M"}))(t)
	defer closure.Close()
	compare := func(export []byte, write func(*term.Store, *term.Declaration) []byte) (kinds map[term.ConstantKind]int) {
		s := term.NewStore()
		library, r := closure.Library(s), ndjson.NewReader(bytes.NewReader(export), s)
		for kinds = map[term.ConstantKind]int{}; ; {
			want, err := r.Next()
			if errors.Is(err, io.EOF) {
				return kinds
			}
			last := must(want, err)(t).Constants[len(want.Constants)-1]
			at, ok, err := library.Locate(last.Name)
			if !ok || !bytes.Equal(write(s, must(library.Whole(at))(t)), write(s, want)) {
				t.Errorf("%s is not what Lean writes: %v", s.NameString(want.Name()), err)
			}
			kinds[want.Constants[0].Kind]++
		}
	}
	exactly := func(s *term.Store, d *term.Declaration) []byte { return must(codec.NewEncoder(s).Append(nil, d))(t) }
	if kinds := compare(own, exactly); len(kinds) != 5 {
		t.Errorf("the module has only %v", kinds)
	}
	for _, theorem := range []string{"all", "Nat.gcd_dvd", "List.mergeSort_perm", "BitVec.toNat_mul"} {
		if kinds := compare(must(judge.Closure(t.Context(), env, []byte(terms), theorem, lean.Limits{}))(t), withoutBinders); kinds[term.Quotient] != 4 || kinds[term.Theorem] < 5 {
			t.Errorf("the closure of %s has only %v", theorem, kinds)
		}
	}
}

// withoutBinders spells a declaration but for what a closure does not keep: its binders' names and kinds.
func withoutBinders(s *term.Store, d *term.Declaration) []byte {
	plain := map[term.Expr]term.Expr{}
	var strip func(e term.Expr) term.Expr
	strip = func(e term.Expr) term.Expr {
		if _, ok := plain[e]; !ok {
			switch n := s.Node(e); n.Kind() {
			case term.App:
				plain[e] = s.App(strip(n.Fn()), strip(n.Arg()))
			case term.Lam:
				plain[e] = s.Lam(0, strip(n.Type()), strip(n.Body()), 0)
			case term.Pi:
				plain[e] = s.Pi(0, strip(n.Type()), strip(n.Body()), 0)
			case term.Let:
				plain[e] = s.Let(0, strip(n.Type()), strip(s.LetValue(n)), strip(n.Body()), false)
			case term.Proj:
				plain[e] = s.Proj(n.Name(), n.Index(), strip(n.Struct()))
			default:
				plain[e] = e
			}
		}
		return plain[e]
	}
	constants := slices.Clone(d.Constants)
	for i := range constants {
		c := &constants[i]
		c.Type, c.Value, c.Rules = strip(c.Type), strip(c.Value), slices.Clone(c.Rules)
		for j := range c.Rules {
			c.Rules[j].RHS = strip(c.Rules[j].RHS)
		}
	}
	data, err := codec.NewEncoder(s).Append(nil, &term.Declaration{Constants: constants})
	if err != nil {
		panic(err)
	}
	return data
}

func TestListsEachConstantOnce(t *testing.T) {
	m := must(olean.Open(build(t, t.TempDir(), "M", everyShape)))(t)
	defer m.Close()
	s := term.NewStore()
	safety := map[string]term.Safety{}
	for _, d := range must(m.Reader(s).Declarations())(t) {
		var names []string
		for _, c := range d.Constants {
			names = append(names, s.NameString(c.Name))
		}
		safety[strings.Join(names, " ")] = d.Constants[0].Safety
	}
	for names, want := range map[string]term.Safety{
		"Tree Forest Tree.node Forest.nil Forest.cons Tree.rec Forest.rec Tree.rec_1 Tree.rec_2": term.Safe,
		"_private.M.0.hidden": term.Safe, "loops": term.Unsafe,
	} {
		if got, ok := safety[names]; !ok || got != want {
			t.Errorf("%s: listed %v, with safety %d", names, ok, got)
		}
	}
	if !slices.Contains(m.Imports, "Init") {
		t.Errorf("it imports %v", m.Imports)
	}
}

func TestLoadsOnlyWhatIsAskedFor(t *testing.T) {
	_, core := toolchain(t)
	closure := must(olean.Import([]olean.Root{core}, []string{"Init"}))(t)
	defer closure.Close()
	s := term.NewStore()
	library := closure.Library(s)
	d, trusted, err := library.Find(s.Name("Nat.gcd_dvd"))
	if err != nil || !trusted || d.Constants[0].Value != term.None || s.Len() > 100 {
		t.Fatalf("got %+v, %v, %v, and %d terms", d, trusted, err, s.Len())
	}
	if must(library.Proof(d.Name()))(t) == term.None {
		t.Error("the theorem has no proof")
	}
	if d, _, err := library.Find(s.Name("Nat.no_such_theorem")); d != nil || err != nil {
		t.Errorf("got %+v, %v", d, err)
	}
}

func TestImportRules(t *testing.T) {
	_, core := toolchain(t)
	low, high := t.TempDir(), t.TempDir()
	build(t, low, "Low", "def x := 1")
	if err := os.Rename(build(t, low, "High", "import Low"), filepath.Join(high, "High.olean")); err != nil {
		t.Fatal(err)
	}
	for module, want := range map[string]string{"High": "is trusted, but imports Low", "Absent": "does not exist", "../Low": "not the name of a module"} {
		if _, err := olean.Import([]olean.Root{core, {Dir: low}, {Dir: high, Trusted: true}}, []string{module}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", module, err)
		}
	}

	// A module that is built again is read again, even while the old one is in use.
	for _, name := range []string{"x", "y"} {
		build(t, low, "Low", "def "+name+" := 1")
		closure := must(olean.Import([]olean.Root{core, {Dir: low}}, []string{"Low"}))(t)
		defer closure.Close()
		s := term.NewStore()
		if d, trusted, err := closure.Library(s).Find(s.Name(name)); d == nil || trusted {
			t.Errorf("%s: got %+v, %v, %v", name, d, trusted, err)
		}
	}
}

const small = "inductive T.{u} (α : Sort u) : Prop | c (a : α)\ntheorem d (t : T (Fin 18446744073709551616)) : \"a\" = \"a\" := let _ := t; rfl"

func readAll(parts ...[]byte) error {
	m, err := olean.FromBytes(parts...)
	if err == nil {
		_, err = m.Reader(term.NewStore()).Declarations()
	}
	return err
}

func expectOrderly(t *testing.T, err error) {
	if _, ok := errors.AsType[*olean.Error](err); err != nil && !ok && !errors.Is(err, fs.ErrNotExist) {
		t.Fatalf("got %v", err)
	}
}

func TestDamageIsAnError(t *testing.T) {
	data := must(os.ReadFile(build(t, t.TempDir(), "M", small)))(t)
	if err := readAll(data); err != nil {
		t.Fatal(err)
	}
	refused := 0
	for i := range data {
		if i%8 == 0 && readAll(data[:i]) == nil {
			t.Fatalf("its first %d bytes were read", i)
		}
		bit := byte(1) << (i / 8 % 8)
		data[i] ^= bit
		err := readAll(data)
		if expectOrderly(t, err); err != nil {
			refused++
		}
		data[i] ^= bit
	}
	if refused < 500 {
		t.Errorf("only %d changes were noticed", refused)
	}
	data[len("olean")]++
	if err := readAll(data); err == nil || !regexp.MustCompile(`format is \d+, and only`).MatchString(err.Error()) {
		t.Errorf("another format gave %v", err)
	}
}

func TestFileCutShortWhileOpen(t *testing.T) {
	path := build(t, t.TempDir(), "M", everyShape)
	m := must(olean.Open(path))(t)
	defer m.Close()
	// Windows does not let a mapped file shrink.
	cut := os.Truncate(path, 0) == nil
	if _, err := m.Reader(term.NewStore()).Declarations(); (err != nil) != cut {
		t.Errorf("cut %v: got %v", cut, err)
	}
}

func FuzzModule(f *testing.F) {
	f.Add(must(os.ReadFile(build(f, f.TempDir(), "M", small)))(f))
	f.Fuzz(func(t *testing.T, data []byte) { expectOrderly(t, readAll(data)) })
}
