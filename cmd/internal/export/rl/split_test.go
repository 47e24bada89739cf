package rl_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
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

type theorem = exporttest.Theorem

// A placement is where a claim's records were written.
type placement struct {
	Split rl.Split
	Group string
}

func run(t *testing.T, b *exporttest.Builder, options rl.Options) (map[string]placement, *rl.Report) {
	t.Helper()
	r, err := b.Release(true)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if _, err := export.Write(dir, "rl", r, func(f *export.Folder) error { return rl.Export(t.Context(), r, f, options) }); err != nil {
		t.Fatal(err)
	}
	placed := map[string]placement{}
	files, _ := filepath.Glob(filepath.Join(dir, "*", "*.jsonl"))
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for line := range bytes.Lines(content) {
			var record struct {
				placement
				Name string
			}
			if err := json.Unmarshal(line, &record); err != nil {
				t.Fatal(err)
			}
			if earlier, seen := placed[record.Name]; seen && earlier != record.placement || filepath.Base(file) != string(record.Split)+".jsonl" {
				t.Errorf("a record of %s in %s has %v; another has %v", record.Name, file, record.placement, earlier)
			}
			placed[record.Name] = record.placement
		}
	}
	report, err := rl.ReadReport(dir)
	if err != nil {
		t.Fatal(err)
	}
	return placed, report
}

func tag(name string) exporttest.Mark {
	return func(v *object.Version) { v.Tags = append(v.Tags, name) }
}

func holdOut(v *object.Version) { v.Training = object.TrainingHeldOut }

func byEdge(edgeType object.EdgeType) func(*exporttest.Builder, *theorem, *theorem) {
	return func(b *exporttest.Builder, x, y *theorem) { b.Link(x.Name, edgeType, y.Name) }
}

func bySource(sourceType object.SourceType) func(*exporttest.Builder, *theorem, *theorem) {
	return func(b *exporttest.Builder, x, y *theorem) {
		source := "source of " + x.Name
		b.Put(source, &object.Source{Type: sourceType, Title: source})
		x.Cites, y.Cites = []string{source}, []string{source}
	}
}

var leaks = []func(b *exporttest.Builder, x, y *theorem){
	byEdge(object.EdgeDependsOn), byEdge(object.EdgeEquivalentTo), byEdge(object.EdgeGeneralizes), byEdge(object.EdgeRepairs),
	bySource(object.SourcePaper), bySource(object.SourceBenchmark),
	func(_ *exporttest.Builder, x, y *theorem) { x.Statement, y.Statement = x.Name, x.Name },
	func(_ *exporttest.Builder, x, y *theorem) { x.Proof, y.Proof = x.Name, x.Name },
	func(_ *exporttest.Builder, x, y *theorem) { x.Text, y.Text = "All  "+x.Name+".", "all "+x.Name },
	func(_ *exporttest.Builder, x, y *theorem) {
		x.Marks = []exporttest.Mark{tag("family:" + x.Name)}
		y.Marks = x.Marks
	},
	func(b *exporttest.Builder, x, y *theorem) {
		b.Link(x.Name, object.EdgeGeneratedFrom, "generator "+x.Name)
		b.Link(y.Name, object.EdgeGeneratedFrom, "generator "+x.Name)
	},
	func(b *exporttest.Builder, x, y *theorem) { // through a claim that is held back
		b.Put("between "+x.Name, &object.Claim{Text: "Restricted."}, func(v *object.Version) { v.Restricted = true })
		b.Link(x.Name, object.EdgeEquivalentTo, "between "+x.Name)
		b.Link("between "+x.Name, object.EdgeEquivalentTo, y.Name)
	},
}

// Each seed plants every kind of leak in chains of three, among claims that
// all use one library lemma and cite one collection.
func TestPlantedLeaksShareAGroupAndNothingElseDoes(t *testing.T) {
	for seed := range uint64(6) {
		random := rand.New(rand.NewPCG(seed, 0))
		b := exporttest.New()
		b.Put("collection", &object.Source{Type: object.SourceDataset, Title: "Collection"})
		all, chainOf := []*theorem{{Name: "library"}}, map[string]int{"library": -1}
		for chain, leak := range leaks {
			var links [3]*theorem
			for i := range links {
				links[i] = &theorem{Name: fmt.Sprintf("c%x", random.Uint64()), Cites: []string{"collection"}}
				b.Link(links[i].Name, object.EdgeDependsOn, "library")
				all, chainOf[links[i].Name] = append(all, links[i]), chain
			}
			leak(b, links[0], links[1])
			leaks[random.IntN(4)](b, links[2], links[random.IntN(2)])
		}
		random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		for _, one := range all {
			b.Prove(*one)
		}
		placed, report := run(t, b, rl.Options{})
		for _, x := range all {
			for _, y := range all {
				if together := placed[x.Name] == placed[y.Name]; together != (chainOf[x.Name] == chainOf[y.Name]) {
					t.Fatalf("seed %d: chains %d and %d are at %v and %v", seed, chainOf[x.Name], chainOf[y.Name], placed[x.Name], placed[y.Name])
				}
			}
		}
		for _, group := range report.Groups {
			if len(group.Joins) < len(group.Items)-1 {
				t.Errorf("seed %d: the report does not explain %v", seed, group.Items)
			}
		}
		if !slices.Equal(report.SharedLemmas, []string{"library"}) {
			t.Errorf("seed %d: the shared lemmas are %v", seed, report.SharedLemmas)
		}
	}
}

func TestHeldOutStaysHeldOut(t *testing.T) {
	b := exporttest.New()
	for i := range 60 {
		b.Prove(theorem{Name: fmt.Sprint("old", i)})
	}
	b.Prove(theorem{Name: "marked", Marks: []exporttest.Mark{holdOut}})
	first, report := run(t, b, rl.Options{})
	example := map[rl.Split]string{}
	for i := range 60 {
		example[first[fmt.Sprint("old", i)].Split] = fmt.Sprint("old", i)
	}
	if len(example) != 3 || first["marked"].Split != rl.HeldOut {
		t.Fatalf("the splits are %v, and the marked claim is in %v", example, first["marked"])
	}

	b.Prove(theorem{Name: "marked"}) // a new version without the mark
	for name := range first {
		b.Prove(theorem{Name: "after " + name})
		b.Link("after "+name, object.EdgeDependsOn, name)
	}
	second, _ := run(t, b, rl.Options{})
	for name, was := range first {
		if second[name] != was || second["after "+name] != was {
			t.Errorf("%s went from %v to %v, and its corollary to %v", name, was, second[name], second["after "+name])
		}
	}

	// Joining old groups needs the previous report, since a pack does not say what was released before.
	b.Link(example[rl.Train], object.EdgeEquivalentTo, example[rl.Test])
	b.Link(example[rl.Validation], object.EdgeEquivalentTo, example[rl.Test])
	third, joined := run(t, b, rl.Options{Previous: report})
	if third[example[rl.Train]].Split != rl.Test || !slices.Equal(joined.Contaminated, []string{example[rl.Train]}) {
		t.Errorf("the joined group is in %v, and %v are contaminated", third[example[rl.Train]], joined.Contaminated)
	}

	_, between := run(t, exporttest.New(), rl.Options{Previous: report})
	later := exporttest.New()
	later.Prove(theorem{Name: "marked"})
	if placed, _ := run(t, later, rl.Options{Previous: between}); placed["marked"].Split != rl.HeldOut {
		t.Errorf("after a release without it, the held-out claim is in %v", placed["marked"])
	}
}

func TestCutoffHoldsOutLaterRecordsAndTheirKin(t *testing.T) {
	b := exporttest.New()
	for _, name := range []string{"early", "used later", "taught later"} {
		b.Prove(theorem{Name: name})
	}
	b.Now = time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)
	cutoff := b.Now
	b.Prove(theorem{Name: "late"})
	b.Link("late", object.EdgeDependsOn, "used later")
	b.Teach("lesson", object.UnitExplanation, "taught later", "Text.", "school")
	placed, _ := run(t, b, rl.Options{Cutoff: cutoff})
	for name, at := range placed {
		if (at.Split == rl.HeldOut) == (name == "early") {
			t.Errorf("%s is in %s", name, at.Split)
		}
	}
}

func TestOnlyTrainableClaimsHaveRecords(t *testing.T) {
	b := exporttest.New()
	for name, mark := range map[string]exporttest.Mark{
		"open":             func(*object.Version) {},
		"ineligible":       func(v *object.Version) { v.Training = object.TrainingIneligible },
		"retracted":        func(v *object.Version) { v.Retracted = true },
		"closed":           func(v *object.Version) { v.License = "CC-BY-NC-4.0" },
		"closed, held out": func(v *object.Version) { v.License, v.Training = "CC-BY-NC-4.0", object.TrainingHeldOut },
	} {
		b.Prove(theorem{Name: name, Marks: []exporttest.Mark{mark}})
	}
	if placed, _ := run(t, b, rl.Options{}); len(placed) != 1 || placed["open"].Split == "" {
		t.Errorf("there are records of %v", placed)
	}
}
