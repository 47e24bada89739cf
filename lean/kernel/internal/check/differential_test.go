package check_test

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/lean/kernel/internal/check"
	"github.com/mathclaim/mcl/lean/kernel/internal/ndjson"
	"github.com/mathclaim/mcl/lean/kernel/internal/olean"
	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

var (
	mutations = flag.Int("mutations", 3000, "how many changed declarations go to both kernels")
	seed      = flag.Uint64("seed", 1, "the seed of those changes")
)

// A trial is a declaration, and what our kernel says of it.
type trial struct {
	name, change string
	ours         *check.Failure
}

func TestAcceptsNoMutantThatLeanRefuses(t *testing.T) {
	const perProcess = 10000
	closure := openLean(t, true, "Init", "Std", "Lean")
	oracle, tally := writeOracle(t), map[string]int{}
	for done := 0; done < *mutations; done += perProcess {
		random := rand.New(rand.NewPCG(*seed, uint64(done)))
		trials, export := makeTrials(t, closure, random, min(perProcess, *mutations-done))
		answers := askLean(t, oracle, export)
		if len(answers) != len(trials) {
			t.Fatalf("Lean gave %d answers to %d trials", len(answers), len(trials))
		}
		for i, trial := range trials {
			ours := "accepted"
			if trial.ours != nil {
				ours = map[bool]string{false: "refused", true: "undecided"}[trial.ours.Undecided]
			}
			theirs, _, _ := strings.Cut(answers[i], " ")
			tally[fmt.Sprintf("%-10s ours %-9s Lean's %s", trial.change, ours, theirs)]++
			// testdata/Oracle.lean says what Lean's other answers mean.
			faulty := trial.ours != nil && strings.Contains(trial.ours.Reason, "internal error")
			if ours == "accepted" && theirs == "refused" || ours == "refused" && theirs == "accepted" || faulty ||
				trial.change == "none" && (ours != "accepted" || theirs != "accepted") {
				t.Errorf("batch %d, trial %d, %s, change of %s: ours %s %+v; Lean's %s", done/perProcess, i, trial.name, trial.change, ours, trial.ours, answers[i])
			}
		}
	}
	for _, line := range slices.Sorted(maps.Keys(tally)) {
		t.Logf("%6d %s", tally[line], line)
	}
}

// makeTrials checks count distinct mutants, a quarter of them of inductive
// blocks, and their originals. It also returns them as an export.
func makeTrials(t *testing.T, closure *olean.Closure, random *rand.Rand, count int) (trials []trial, export io.Reader) {
	const perOriginal, largest = 20, 1000
	s := term.NewStore()
	library := closure.Library(s)
	imports, names := check.NewImports(s, library), must(library.Names())(t)
	blocks := slices.DeleteFunc(slices.Clone(names), func(name term.Name) bool { return !isRecursor(s, name) })
	var out bytes.Buffer
	writer := ndjson.NewWriter(&out, s, ndjson.Meta{})
	// try drops a repeat. The writer numbers equal terms alike, so it shows in the last line.
	seen := map[string]bool{}
	try := func(d *term.Declaration, change string) (isNew bool) {
		writer.Write(d)
		if err := writer.Flush(); err != nil {
			t.Fatal(err)
		}
		start := bytes.LastIndexByte(out.Bytes()[:out.Len()-1], '\n') + 1
		line := string(out.Bytes()[start:])
		if seen[line] {
			out.Truncate(start)
			return false
		}
		seen[line] = true
		pending := d
		report := must(imports.Check(t.Context(), func() (next *term.Declaration, err error) {
			if next, pending = pending, nil; next == nil {
				err = io.EOF
			}
			return next, err
		}, check.Options{Jobs: 1, Limits: check.Limits{Steps: 1 << 24}}))(t)
		trials = append(trials, trial{name: s.NameString(d.Name()), change: change})
		if len(report.Failures) > 0 {
			trials[len(trials)-1].ours = report.Failures[0].Failure
		}
		return true
	}
	for count > 0 {
		at, _, err := library.Locate(pick(random, pick(random, [][]term.Name{names, names, names, blocks})))
		d := must(library.Whole(must(at, err)(t)))(t)
		m := newMutator(random, s, d)
		if first := d.Constants[0]; first.Safety != term.Safe || first.Kind == term.Quotient || len(m.subterms) > largest {
			continue
		}
		try(m.original, "none")
		for range perOriginal {
			if count > 0 && try(m.mutant()) {
				count--
			}
		}
	}
	return trials, &out
}

// writeOracle joins testdata/Oracle.lean to the parts of the judge's checker that it uses.
func writeOracle(t *testing.T) (path string) {
	source := []byte("import Lean\n")
	for _, part := range []string{"../../../helper/Mcl/Core/Graph.lean", "../../../helper/Mcl/Core/Read.lean", "testdata/Oracle.lean"} {
		source = append(source, regexp.MustCompile(`(?m)^import .*$`).ReplaceAll(must(os.ReadFile(part))(t), nil)...)
	}
	path = filepath.Join(t.TempDir(), "Oracle.lean")
	if err := os.WriteFile(path, source, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func askLean(t *testing.T, oracle string, export io.Reader) []string {
	root := toolchainRoot(t)
	var stderr bytes.Buffer
	command := exec.CommandContext(t.Context(), filepath.Join(root, "bin", "lean"), "-M", "5000", "--run", oracle, root)
	command.Stdin, command.Stderr = export, &stderr
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%v\n%s\n%s", err, stderr.Bytes(), out[max(0, len(out)-2000):])
	}
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}
