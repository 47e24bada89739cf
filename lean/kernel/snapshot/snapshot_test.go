package snapshot_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/lean/kernel"
	"github.com/mathclaim/mcl/lean/kernel/snapshot"
	"github.com/mathclaim/mcl/object"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var (
	toolchain = sync.OnceValue(func() lean.Toolchain { return must(lean.Find(".", os.Getenv)) })
	judge     = sync.OnceValue(func() *lean.Judge { return lean.NewJudge(lean.Options{}) })
)

func libraryDir() string { return filepath.Join(toolchain().Root, "lib", "lean") }

func leanLibrary() snapshot.Libraries {
	return snapshot.Libraries{Roots: []kernel.Root{{Dir: libraryDir(), Trusted: true}}}
}

var both = snapshot.Kernels{Ours: true, Lean: func(ctx context.Context, imports []string, given, asked [][]byte, places []int) ([]object.KernelAnswer, error) {
	return judge().CheckEncoded(ctx, lean.Environment{Toolchain: toolchain()}, lean.Encoded{Imports: imports, Given: given, Asked: asked, Places: places}, lean.Limits{})
}}

// A project is modules that Lean has built, and a store.
type project struct {
	*testing.T
	dir     string
	store   *snapshot.Memory
	modules map[string]object.SnapshotModule
}

func newProject(t *testing.T) *project {
	t.Parallel()
	return &project{t, t.TempDir(), new(snapshot.Memory), map[string]object.SnapshotModule{}}
}

func (p *project) build(name, source string) {
	p.Helper()
	if err := os.WriteFile(filepath.Join(p.dir, name+".lean"), []byte(source), 0o666); err != nil {
		p.Fatal(err)
	}
	command := exec.Command(filepath.Join(toolchain().Root, "bin", "lean"), name+".lean", "-o", name+".olean")
	command.Dir, command.Env = p.dir, append(os.Environ(), "LEAN_PATH="+p.dir)
	if said, err := command.CombinedOutput(); err != nil {
		p.Fatalf("%v\n%s", err, said)
	}
	p.modules[name] = must(snapshot.Capture(p.store, name, p.dir))
}

// edit changes a stored module as no honest build would.
func (p *project) edit(name string, change func(*object.Module)) {
	module := must(object.Load[*object.Module](p.store, p.modules[name].Module))
	change(module)
	p.modules[name] = object.SnapshotModule{Name: name, Module: must(object.Save(p.store, module))}
}

func (p *project) open(libraries snapshot.Libraries, brought ...object.SnapshotModule) *snapshot.Code {
	contents := snapshot.Contents{Brought: brought}
	for _, m := range p.modules {
		contents.Modules = append(contents.Modules, m)
	}
	code := must(snapshot.Open(p.Context(), p.store, libraries, contents))
	p.Cleanup(code.Close)
	return code
}

// check returns the names that were sent to the kernels, and the fault of each name that has one.
func (p *project) check() (sent []string, faults map[string]string, code *snapshot.Code) {
	code, faults = p.open(leanLibrary()), map[string]string{}
	for _, d := range must(code.Check(p.Context(), code.Declarations(), both)) {
		sent = append(sent, d.Name())
	}
	for _, d := range code.Declarations() {
		if fault := d.Fault(); fault != nil {
			faults[d.Name()] = string(fault.Outcome) + ": " + fault.Detail
		}
	}
	slices.Sort(sent)
	return sent, faults, code
}

func (p *project) expect(sent ...string) {
	p.Helper()
	if got, faults, _ := p.check(); !slices.Equal(got, sent) || len(faults) > 0 {
		p.Errorf("checked %v, not %v; faults %v", got, sent, faults)
	}
}

func (p *project) expectRefused(name, why string) {
	p.Helper()
	if _, faults, _ := p.check(); !strings.HasPrefix(faults[name], "rejected") || !strings.Contains(faults[name], why) {
		p.Errorf("%s is not refused with %q: %v", name, why, faults)
	}
}

func fileOf(code *snapshot.Code, name string) object.CID { return code.Find(name)[0].File() }

func TestAChangeCostsWhatAKernelCouldReadOfIt(t *testing.T) {
	p := newProject(t)
	p.build("A", "def n := 2\ntheorem low : 0 < n := Nat.zero_lt_two")
	p.build("B", "import A\ntheorem high : n ≠ 0 := Nat.ne_of_gt low\ntheorem apart : True := trivial")
	p.expect("apart", "high", "low", "n")
	p.expect()
	p.build("A", "def n := 2\n/-- Mended. -/\ntheorem low : 0 < n := Nat.succ_pos 1")
	p.expect("low")
	p.build("A", "def n := 3\ntheorem low : 0 < n := Nat.succ_pos 2")
	p.expect("high", "low", "n")
}

func TestAReceiptDoesNotOutliveWhatItRead(t *testing.T) {
	p := newProject(t)
	p.build("A", "def B.{u, v} : Type (u + 1) := (fun _ => Type u) PUnit.{v}\ndef n := 2")
	p.build("C", "import A\ndef c : Type 1 := B.{0, 5}\ntheorem two : n = 2 := rfl\ntheorem on : n = 2 := two")
	p.expect("B", "c", "n", "on", "two")
	p.build("A", "def B.{v, u} : Type (u + 1) := (fun _ => Type u) PUnit.{v}\ndef n := 3")
	p.expectRefused("c", "")
	p.expectRefused("two", "")
	if _, faults, code := p.check(); faults["on"] != "" || code.Find("on")[0].Cause().Name() != "two" {
		t.Errorf("what rests on a refusal is not traced to it: %v", faults)
	}
}

func TestAReceiptCoversAProofThatWasUnfolded(t *testing.T) {
	p := newProject(t)
	const relation = "def r (_ _ : Unit) := False\n"
	p.build("A", relation+"theorem acc : Acc r () := .intro _ fun _ h => h.elim")
	p.build("B", "import A\ntheorem one : @Acc.rec Unit r (fun _ _ => Nat) (fun _ _ _ => 1) () acc = 1 := by decide +kernel")
	if _, faults, _ := p.check(); len(faults) > 0 {
		t.Fatal(faults)
	}
	p.expect()
	p.build("A", relation+"axiom stuck : Acc r ()\ntheorem acc : Acc r () := stuck")
	if _, faults, _ := p.check(); len(faults) != 1 {
		t.Errorf("a proof that needed another's old proof still holds: %v", faults)
	}
}

func TestSorryIsFoundAfreshBehindAReceipt(t *testing.T) {
	p := newProject(t)
	p.build("A", "theorem low : 1 = 1 := rfl")
	p.build("B", "import A\ntheorem high : 1 = 1 := low")
	p.expect("high", "low")
	p.build("A", "theorem low : 1 = 1 := sorry")
	sent, _, code := p.check()
	if assumes := code.Find("high")[0].Assumes(); slices.Contains(sent, "high") || len(assumes) != 1 || assumes[0].Name() != snapshot.Sorry {
		t.Errorf("checked %v; it assumes %v", sent, assumes)
	}
}

func TestACycleIsRefusedThoughEachStepHasAReceipt(t *testing.T) {
	p := newProject(t)
	p.build("A", "theorem a : False := sorry\ntheorem b : False := a")
	_, _, first := p.check()
	p.build("A", "theorem b : False := sorry\ntheorem a : False := b")
	_, _, second := p.check()
	p.edit("A", func(m *object.Module) { m.Declarations = []object.CID{fileOf(first, "b"), fileOf(second, "a")} })
	_, _, code := p.check()
	for _, d := range code.Declarations() {
		if d.Cause() == nil || !strings.Contains(d.Cause().Fault().Detail, "depends on itself") {
			t.Errorf("%s holds", d.Name())
		}
	}
}

func TestANameMeansWhatItsModuleImports(t *testing.T) {
	p := newProject(t)
	p.build("A", "def n := 1\ntheorem a : n = 1 := rfl")
	p.build("B", "def n := 2\ntheorem b : n = 2 := rfl")
	p.build("C", "import A\ntheorem c : n = 1 := a")
	// Std has this name, and only another module imports it.
	p.build("D", "def Std.Sat.CNF := 4\ntheorem d : Std.Sat.CNF = 4 := rfl")
	p.build("E", "import Std.Sat.CNF.Basic\ndef e := Std.Sat.CNF Nat")
	if _, faults, code := p.check(); len(faults) > 0 || len(code.Find("n")) != 2 {
		t.Fatalf("modules that never meet may share a name: %v", faults)
	}
	for _, test := range []struct{ module, imports, refused, why string }{
		{"C", "A B", "c", "declared by both"},
		{"C", "", "c", "not declared"},
		{"D", "E", "d", "already declared"},
		{"A", "C", "a", "imports itself"},
	} {
		kept := p.modules[test.module]
		p.edit(test.module, func(m *object.Module) { m.Imports = strings.Fields(test.imports) })
		p.expectRefused(test.refused, test.why)
		p.modules[test.module] = kept
	}
}

func TestTwoModulesMayProveOneEquation(t *testing.T) {
	p := newProject(t)
	p.build("A", "def f : Nat → Nat\n  | 0 => 0\n  | n + 1 => f n")
	p.build("B", "import A\ntheorem b (n) : f (n + 1) = f n := by rw [f]")
	p.build("C", "import A\ntheorem c (n) : f (n + 2) = f n := by rw [f, f]")
	p.build("D", "import B\nimport C\ntheorem d (n) : f (n + 2) = f (n + 1) := (c n).trans (b n).symm")
	if _, faults, _ := p.check(); len(faults) > 0 {
		t.Error(faults)
	}
}

func TestUnsafeCodeSupportsNothing(t *testing.T) {
	p := newProject(t)
	p.build("A", "def u : True := trivial")
	p.build("B", "import A\ntheorem t : True := u")
	p.build("A", "unsafe def u : True := u")
	p.expectRefused("t", "unsafe")
}

func TestCodeThatBringsItsLibraryNeedsNoLean(t *testing.T) {
	p := newProject(t)
	p.build("A", `theorem t (n : Nat) : "a" ++ "b" = "ab" ∧ (2 ^ 200 + 1) % 7 = 5 ∧ Nat.gcd (3 ^ 90) 6 = 3 ∧ (n = 0 ∨ ¬ n = 0) :=
  ⟨by decide, by decide, by decide, Classical.em _⟩`)
	hashes := func(code *snapshot.Code, kernels snapshot.Kernels) (found []string) {
		theorem := code.Find("t")[0]
		must(code.Check(t.Context(), []*snapshot.Declaration{theorem.Declaration}, kernels))
		if cause := theorem.Cause(); cause != nil {
			t.Fatalf("%s: %s", cause.Name(), cause.Fault().Detail)
		}
		for _, axiom := range theorem.Assumes() {
			found = append(found, must(code.Axiom(axiom)).Hash)
		}
		return append(found, must(code.HashType(theorem)))
	}
	built := p.open(leanLibrary())
	want := hashes(built, both)
	brought := must(built.Gather(t.Context(), built.Declarations()))
	p.store = &snapshot.Memory{Below: p.store}
	if got := hashes(p.open(snapshot.Libraries{}, brought...), snapshot.Kernels{}); len(want) != 4 || !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestCodeWithNoLibraryCannotRedefineWhatCountsByName(t *testing.T) {
	for name, source := range map[string]string{
		"propext":  "inductive Nothing : Prop\naxiom propext : Nothing\ntheorem t : Nothing := propext",
		"False":    "inductive False : Prop | intro\ninductive P : Prop | p\ntheorem t : P → False := fun _ => .intro",
		"optParam": "inductive P : Prop | p\ninductive Hard : Prop\ndef optParam (_ _ : Prop) := P\ntheorem t : optParam Hard P := P.p",
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.build("A", "prelude\nset_option genSizeOf false\nset_option genInjectivity false\n"+source)
			code := p.open(snapshot.Libraries{})
			must(code.Check(t.Context(), code.Declarations(), snapshot.Kernels{}))
			theorem := code.Find("t")[0]
			_, err := code.HashType(theorem)
			for _, axiom := range theorem.Assumes() {
				_, err = code.Axiom(axiom)
			}
			if theorem.Cause() != nil || err == nil || !strings.Contains(err.Error(), name) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestAPrivateAxiomCannotPassForAStandardOneThatWasLeftOut(t *testing.T) {
	p := newProject(t)
	p.build("MclSubmission", "prelude\nset_option genSizeOf false\ninductive Nothing : Prop\nprivate axiom propext : Nothing\ntheorem t : Nothing := propext")
	terms := p.modules["MclSubmission"].Module
	code := must(snapshot.Open(t.Context(), p.store, snapshot.Libraries{}, snapshot.Contents{Terms: []object.CID{terms}}))
	result, _ := code.Result(t.Context(), terms, "t")
	must(code.Check(t.Context(), []*snapshot.Declaration{result.Root}, snapshot.Kernels{}))
	if axiom, err := code.Axiom(result.Assumes()[0]); result.Cause() == nil || err == nil {
		t.Errorf("it holds, by %v", axiom)
	}
}

func TestBothKernelsAcceptPartOfLeansLibrary(t *testing.T) {
	p := newProject(t)
	for _, name := range []string{"Std.Sat.CNF.Basic", "Std.Sat.CNF.Relabel", "Lean.Data.Json.Basic"} {
		p.modules[name] = must(snapshot.Capture(p.store, name, libraryDir()))
	}
	if sent, faults, _ := p.check(); len(sent) < 300 || len(faults) > 0 {
		t.Errorf("checked %d: %v", len(sent), faults)
	}
}

func TestTermsReadBackAsTheyWereStored(t *testing.T) {
	p := newProject(t)
	p.build("A", "inductive T (α : Type u) | leaf | node (kids : List (T α))\ntheorem t {a} (h : a = 1) : have b := a; b = 1 := h")
	text, _, err := snapshot.LoadTerms(p.store, p.modules["A"].Module, "t")
	_, want, _ := snapshot.Files(p.store, p.modules["A"].Module)
	if _, got, _ := snapshot.Files(p.store, must(snapshot.SaveTerms(p.store, must(text, err)))); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	code := p.open(leanLibrary())
	if got := must(code.Print(t.Context(), code.Find("t")[0].Declaration, false)); got != "theorem t : ∀ {a : Nat}, a = 1 → let b := a; b = 1" {
		t.Error(got)
	}
}
