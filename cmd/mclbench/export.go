package main

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime/debug"

	"github.com/mathclaim/mcl/cmd/internal/export/exporttest"
	"github.com/mathclaim/mcl/cmd/internal/work/packs"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
)

func init() { benchmarks["export"] = benchExports }

// benchExports times each export on two releases, one ten times the other.
func benchExports(b *bench) error {
	small := b.size(10_000)
	if err := cmp.Or(writeRelease(b.path("small.mclpack"), small), writeRelease(b.path("large.mclpack"), 10*small)); err != nil {
		return err
	}
	// On Linux a child's peak starts at its parent's, which building the packs has raised.
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0) // no such file elsewhere
	for _, format := range []string{"rl", "mathcorpus", "mcip", "site"} {
		var costs [2]cost
		for i, size := range []string{"small", "large"} {
			var err error
			if costs[i], err = b.run("mcl", "export", format, size+".mclpack", "-o", "out"); err != nil {
				return err
			}
			if err := os.RemoveAll(b.path("out")); err != nil {
				return err
			}
		}
		atMost(fmt.Sprintf("export %s, %d claims against %d", format, 10*small, small), costs[1].wall, costs[0].wall, 12)
		within(fmt.Sprintf("export %s, memory at %d claims", format, 10*small), costs[1].peak, 1<<30)
	}
	return nil
}

// writeRelease makes a public release in which every claim has a statement, a
// signed review and a signed proof. Four in five rest on an earlier claim, one
// in ten on a shared lemma, and one in twenty has a lesson.
func writeRelease(path string, claims int) error {
	ctx, graph, random := context.Background(), exporttest.New(), rand.New(rand.NewPCG(1, 1))
	name := func(i int) string { return fmt.Sprint("claim-", i) }
	ids := make([]object.EntityID, claims)
	for i := range claims {
		graph.Prove(exporttest.Theorem{Name: name(i)})
		ids[i] = exporttest.ID(name(i))
		if i%5 > 0 {
			graph.Link(name(i), object.EdgeDependsOn, name(i-1-random.IntN(i%5)))
		}
		if i%10 == 9 && i > 10 {
			graph.Link(name(i), object.EdgeDependsOn, name(0))
		}
		if i%20 == 0 {
			graph.Teach("on-"+name(i), object.UnitExplanation, name(i), "Why it holds for every $n$.", "school")
		}
	}
	selection, err := pack.Selector{Graph: graph}.Select(ctx, ids)
	if err != nil {
		return err
	}
	cover := &object.Cover{Tag: "bench"}
	if cover.Manifest, err = selection.Manifest(graph.Blocks, true, object.ProfileLocal); err != nil {
		return err
	}
	packs.ReportPolicy(cover, graph.Policy(), map[object.PublicKey]bool{object.KeyOf(graph.Signer.PublicKey()): true}, nil)
	coverCID, err := object.Save(graph.Blocks, cover)
	if err != nil {
		return err
	}
	roots := []object.CID{cover.Manifest, coverCID}
	return pack.WriteFile(path, roots, func(w *pack.Writer) error {
		return (&pack.Closure{From: graph, To: w}).Add(ctx, append(selection.Versions, roots...)...)
	})
}
