package stores_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/work/claims"
	"github.com/mathclaim/mcl/cmd/internal/work/stores"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

func TestInitNeverChangesTheAxiomsOfAStoreThatIsThere(t *testing.T) {
	s, dir := NewStore(t), filepath.Join(t.TempDir(), "new")
	if made := Must(stores.Init(t.Context(), s, dir, []string{"propext"})); !made.Created {
		t.Error("it made no store")
	}
	_, err := stores.Init(t.Context(), s, dir, []string{"Quot.sound"})
	Refused(t, workspace.CodeStoreExists, err)
	if again := Must(stores.Init(t.Context(), s, dir, nil)); again.Created || !slices.Equal(again.Axioms, []string{"propext"}) {
		t.Errorf("got %+v", again)
	}
}

func TestARefusedOrDryInitLeavesNoStore(t *testing.T) {
	s, dir := NewStore(t), t.TempDir()
	_, err := stores.Init(t.Context(), s, dir, []string{"sorryAx"})
	Refused(t, "forbidden_axiom", err)
	s.DryRun = true
	if Must(stores.Init(t.Context(), s, dir, nil)); workspace.Root(dir).Exists() {
		t.Error("there is a store")
	}
}

func TestEveryClaimIsCountedUnderOneStatusAndNoKeyIsLeftOut(t *testing.T) {
	s := NewStore(t)
	for _, name := range []string{"a", "b", "c"} {
		Must(claims.Add(t.Context(), Judge(s), claims.Claim{Ref: name, Text: "What " + name + " says."}))
	}
	stats := Must(stores.Count(t.Context(), s))
	_, listsSources := stats.Entities[object.KindSource]
	if stats.Entities[object.KindClaim] != 3 || !listsSources || len(stats.Research) != len(verify.Proved.Values()) ||
		stats.Research[Must(claims.Status(s, "a")).Research] != 3 || stats.Objects < 6 {
		t.Errorf("got %+v", stats)
	}
}
