package lean

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/mathclaim/mcl/object"
)

// The tests share one judge, as the users of a daemon do.
var (
	shared   = NewJudge(Options{NoCache: true})
	coreOnly Environment
	standard = []object.Axiom{{Name: "propext"}, {Name: "Quot.sound"}, {Name: "Classical.choice"}}
)

func TestMain(m *testing.M) {
	toolchain, err := Find(".", os.Getenv)
	if err != nil {
		fmt.Fprintln(os.Stderr, "these tests need Lean:", err)
		os.Exit(1)
	}
	coreOnly.Toolchain = toolchain
	code := m.Run()
	if err := shared.Close(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func request(statement, proof string) Request {
	return Request{Env: coreOnly, Statement: []byte(statement), Proof: []byte(proof), Axioms: standard}
}

// expectVerdict checks r, and fails unless it is refused for that reason, or accepted if there is none.
func expectVerdict(t *testing.T, j *Judge, r Request, reason object.Reason) Verdict {
	t.Helper()
	v := must(j.Check(t.Context(), r))(t)
	expectReason(t, v, reason)
	return v
}

func expectReason(t *testing.T, v Verdict, reason object.Reason) {
	t.Helper()
	outcome := object.Rejected
	switch reason {
	case "":
		outcome = object.Accepted
	case object.ReasonResourceLimit, object.ReasonUnavailable, object.ReasonKernelsDisagree:
		outcome = object.Undecided
	default:
	}
	if v.Outcome != outcome || v.Reason != reason {
		t.Fatalf("got %s %q, want %s %q: %s\n%s", v.Outcome, v.Reason, outcome, reason, v.Detail, v.Proof)
	}
}

func replayOf(v Verdict) Replay {
	return Replay{Env: coreOnly, Terms: v.Terms, Theorem: v.Theorem, StatementHash: v.StatementHash, Axioms: standard}
}

func TestProofCases(t *testing.T) {
	files := must(filepath.Glob("../fixtures/proof-cases/*/case.json"))(t)
	if len(files) < 50 {
		t.Fatalf("found only %d cases", len(files))
	}
	// No case may depend on those that the same checker met before it.
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(files), func(a, b int) { files[a], files[b] = files[b], files[a] })
	for _, file := range files {
		dir := filepath.Dir(file)
		t.Run(filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			var want struct {
				Theorem, Expect string
				Reason          []object.Reason
			}
			if err := json.Unmarshal(must(os.ReadFile(file))(t), &want); err != nil {
				t.Fatal(err)
			}
			r := request(string(must(os.ReadFile(dir+"/Statement.lean"))(t)), string(must(os.ReadFile(dir+"/Proof.lean"))(t)))
			r.Theorem = want.Theorem
			if slices.Contains(want.Reason, object.ReasonResourceLimit) {
				r.Limits = Limits{Timeout: 4 * time.Second, Memory: 512 << 20}
			}
			v := must(both.Check(t.Context(), r))(t)
			if want.Expect == "accept" {
				expectReason(t, v, "")
				expectReason(t, must(both.Replay(t.Context(), replayOf(v)))(t), "")
				return
			}
			if !slices.Contains(want.Reason, v.Reason) {
				t.Fatalf("got %s %q, want one of %q: %s", v.Outcome, v.Reason, want.Reason, v.Detail)
			}
			expectReason(t, v, v.Reason)
			t.Log(v.Detail, v.Path)
		})
	}
}
