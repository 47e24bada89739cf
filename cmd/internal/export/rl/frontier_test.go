package rl_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/export"
	"github.com/mathclaim/mcl/cmd/internal/export/exporttest"
	"github.com/mathclaim/mcl/cmd/internal/export/rl"
	"github.com/mathclaim/mcl/object"
)

func TestFrontierIsWhatCanBeTakenUpNow(t *testing.T) {
	b := exporttest.New()
	b.Put("problem", &object.Claim{Text: "Is it so?", Type: object.ClaimOpenQuestion})
	b.Prove(theorem{Name: "done"})
	for _, name := range []string{"ready", "waiting", "deeper", "obstructed", "obstruction"} {
		b.Put(name, &object.Claim{Text: name})
	}
	for _, name := range []string{"done", "ready", "waiting", "obstructed"} {
		b.Link(name, object.EdgeOpenObligationOf, "problem")
	}
	b.Link("ready", object.EdgeDependsOn, "done")
	b.Link("waiting", object.EdgeReducesTo, "deeper")
	b.Link("obstruction", object.EdgeBlocksMethod, "obstructed")
	r, err := b.Release(false)
	if err != nil {
		t.Fatal(err)
	}
	dir, holdAllOut := t.TempDir(), rl.Options{Cutoff: time.Unix(1, 0)}
	if _, err := export.Write(dir, "rl", r, func(f *export.Folder) error { return rl.Export(t.Context(), r, f, holdAllOut) }); err != nil {
		t.Fatal(err)
	}
	var record struct{ Next []string }
	line, err := os.ReadFile(filepath.Join(dir, "frontier_selection", "heldout.jsonl"))
	if err != nil || json.Unmarshal(line, &record) != nil || !slices.Equal(record.Next, []string{"ready", "deeper"}) {
		t.Errorf("got %s, %v", line, err)
	}
}
