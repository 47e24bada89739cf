package projects_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/lake"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/claims"
	"github.com/mathclaim/mcl/cmd/internal/work/projects"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

func build(t *testing.T, s *work.Store) {
	if said, err := lake.Command(t.Context(), Must(Judge(s).Toolchain(t.Context())), s.Dir, s.Environ, "build").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, said)
	}
}

func TestAStoreFollowsItsProject(t *testing.T) {
	dir := t.TempDir()
	Check(os.CopyFS(dir, os.DirFS("../../../../fixtures/faults/project")))
	s := NewStoreIn(t, dir)
	ctx, j := t.Context(), Judge(s)
	build(t, s)
	if adopted := projects.Adopt(ctx, dir, &s.Policy); adopted == nil || adopted.Problem != "" {
		t.Fatalf("%+v", adopted)
	}
	for _, name := range []string{"low", "main_thm", "part_b"} {
		Must(claims.Add(ctx, j, claims.Claim{Ref: name, Text: name, Statement: claims.Statement{Decl: name}}))
	}
	State(t, s, "filed", "import P.Low\ntheorem filed : double 1 = 2")
	Prove(t, s, "filed", "rfl")
	Review(t, s, Trust(t, s, "bob", verify.Reviewer), "main_thm", true)

	first := Must(projects.Check(ctx, j, "", false))
	if first.Counts[object.Accepted] != 2 || first.Breaks["sorry"] != 1 || first.EdgesAdded != 1 || first.ExitCode() != 1 || !projects.IsDeclared(s.View, "low") {
		t.Errorf("%+v", first)
	}
	ExpectResearch(t, s, "main_thm", verify.Proved)
	if again := Must(projects.Bump(ctx, j, nil, true)); again.Checked != 0 || again.ReviewsKept != 1 || len(again.Moves) != 0 {
		t.Errorf("nothing changed: %+v", again)
	}
	if why := Must(projects.Why(ctx, j, "part_b", "")).Theorems[0]; len(why.Obstacles) != 1 || why.Obstacles[0].Path[0].Place != "P/Main.lean:4" {
		t.Errorf("%+v", why)
	}
	if why := Must(projects.Why(ctx, j, "filed", "")); len(why.Theorems[0].Obstacles) != 0 || why.Next == "" {
		t.Errorf("%+v", why)
	}
	if listed := Must(projects.Catalogue(ctx, j, dir, nil)); listed.Counts.Modules != 3 || listed.Counts.Declarations < 7 {
		t.Errorf("%+v", listed)
	}

	low := filepath.Join(dir, "P", "Low.lean")
	Check(os.WriteFile(low, []byte(strings.Replace(string(Must(os.ReadFile(low))), "n + n", "n + n + 0", 1)), 0o666))
	build(t, s)
	for _, item := range Must(projects.Check(ctx, j, "", false)).Items {
		if !item.StatementChanged || len(item.Changed) != 1 || item.Changed[0] != "double" {
			t.Errorf("%+v", item)
		}
	}
	ExpectResearch(t, s, "main_thm", verify.Active)
}
