package kernel_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/lean/kernel"
	"github.com/mathclaim/mcl/object"
)

// smallExport assumes a proposition p, and claims to prove it by Prop.
const smallExport = `{"meta":{"format":{"version":"3.1.0"}}}
{"in":1,"str":{"pre":0,"str":"p"}}
{"in":2,"str":{"pre":0,"str":"cheat"}}
{"ie":0,"sort":0}
{"ie":1,"const":{"name":1,"us":[]}}
{"axiom":{"name":1,"levelParams":[],"type":0,"isUnsafe":false}}
{"thm":{"name":2,"levelParams":[],"type":1,"value":0,"all":[2]}}
`

func ExampleCheckExport() {
	report, err := kernel.CheckExport(context.Background(), strings.NewReader(smallExport), kernel.Options{})
	if err != nil {
		panic(err)
	}
	fmt.Println(report.Outcome, report.Axioms)
	for _, failure := range report.Failures {
		fmt.Printf("%s: %s\n", failure.Name, failure.Reason)
	}
	// Output:
	// rejected [p]
	// cheat: a term has type `Sort 1` where `p` is expected
}

func TestAnUnfinishedCheckIsNeverAccepted(t *testing.T) {
	sound, _, _ := strings.Cut(smallExport, `{"thm"`)
	report, err := kernel.CheckExport(t.Context(), strings.NewReader(sound+`{"thm":`), kernel.Options{})
	if bad, ok := errors.AsType[*kernel.InputError](err); !ok || bad.Line != 7 || report.Outcome != object.Undecided {
		t.Errorf("a cut file gives %s, %v", report.Outcome, err)
	}
	stopped, stop := context.WithCancel(t.Context())
	stop()
	if report, err := kernel.CheckExport(stopped, strings.NewReader(sound), kernel.Options{}); !errors.Is(err, context.Canceled) || report.Outcome != object.Undecided {
		t.Errorf("a stopped check gives %s, %v", report.Outcome, err)
	}
	report, err = kernel.CheckExport(t.Context(), strings.NewReader(sound), kernel.Options{Limits: kernel.Limits{Steps: 1}})
	if err != nil || report.Outcome != object.Undecided {
		t.Errorf("a check of one step gives %s, %v", report.Outcome, err)
	}
}

// Init stands here for a library of the prelude alone, which is quick to check.
func TestAnExportedLibraryIsAccepted(t *testing.T) {
	toolchain, err := lean.Find(".", os.Getenv)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	for _, part := range []string{"", ".server", ".private"} {
		data, err := os.ReadFile(filepath.Join(toolchain.Root, "lib", "lean", "Init", "Prelude.olean"+part))
		if err := errors.Join(err, os.WriteFile(filepath.Join(dir, "Init.olean"+part), data, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	library, err := kernel.OpenLibrary([]kernel.Root{{Dir: dir}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer library.Close()
	var export strings.Builder
	if err := library.Export(t.Context(), &export); err != nil {
		t.Fatal(err)
	}
	var seen []string
	report, err := kernel.CheckExport(t.Context(), strings.NewReader(export.String()), kernel.Options{Jobs: 4, Progress: func(r kernel.Result) { seen = append(seen, r.Name) }})
	if err != nil || report.Outcome != object.Accepted || len(seen) != report.Declarations || report.Constants < 1500 ||
		!slices.Contains(seen, "Quot.lift") || !slices.Contains(report.Axioms, "Classical.choice") {
		t.Errorf("%+v, %v", report, err)
	}
}

func FuzzCheckExport(f *testing.F) {
	f.Add(smallExport)
	f.Fuzz(func(t *testing.T, text string) {
		report, err := kernel.CheckExport(t.Context(), strings.NewReader(text), kernel.Options{Jobs: 1, Limits: kernel.Limits{Steps: 1 << 16}})
		if accepted := report.Outcome == object.Accepted; accepted != (err == nil && len(report.Failures) == 0) {
			t.Errorf("%+v, %v", report, err)
		}
	})
}
