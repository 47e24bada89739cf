package fsck

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/cmd/internal/work/shards"
	"github.com/mathclaim/mcl/lean/kernel/snapshot"
	"github.com/mathclaim/mcl/object"
)

// projects returns the snapshots of projects that a pack holds.
func (a *audit) projects() ([]object.Record, []*object.Snapshot, error) {
	if a.graph == nil || a.records {
		return nil, nil, nil
	}
	return judge.Snapshots(a.graph, func(s *object.Snapshot) bool { return !s.Libraries })
}

// modulesToShare lists every module of the pack's snapshots, so that each shard can take its part.
func (a *audit) modulesToShare() ([]string, error) {
	_, bodies, err := judge.Snapshots(a.graph, func(*object.Snapshot) bool { return true })
	var names []string
	for _, body := range bodies {
		for _, m := range body.Modules {
			if module, err := object.Load[*object.Module](a.graph, m.Module); err != nil || len(module.Declarations) > 0 {
				names = append(names, m.Name)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names))), err
}

// replaySnapshots checks every declaration of the pack's projects. A shard's modules come after the claims in its items.
func (a *audit) replaySnapshots(ctx context.Context, claims int) error {
	versions, bodies, err := a.projects()
	if err != nil || len(bodies) == 0 {
		return err
	}
	var share func(string) bool
	if a.in.Shard != nil {
		if a.modules, err = a.modulesToShare(); err != nil {
			return err
		}
		share = func(module string) bool {
			at, isStored := slices.BinarySearch(a.modules, module)
			return !isStored || a.in.Shard.Has(claims+at)
		}
	}
	for i, body := range bodies {
		report := &SnapshotReport{Project: body.Project, Modules: len(body.Modules), At: object.Moment{Snapshot: object.Mention{CID: versions[i].Body}, Commit: body.Commit, Dirty: body.Dirty}}
		if a.Snapshots = append(a.Snapshots, report); !a.in.Replay {
			continue
		}
		report.Replay, err = a.replaying.Snapshot(ctx, versions[i], body, share)
		if known, ok := errors.AsType[*object.Error](err); ok && known.Code == judge.CodeUnavailable {
			report.Unavailable = work.WithRemedy(known)
		} else if err != nil {
			return err
		} else if !slices.Contains(report.Replay.Kernels, object.KernelLean) {
			a.warn(withoutLean)
		}
		if err := a.holdAgainstCheckout(report.At, body); err != nil {
			return err
		}
	}
	return nil
}

// holdAgainstCheckout confirms that the proofs which are said to be the snapshot's are made of its declarations.
func (a *audit) holdAgainstCheckout(at object.Moment, body *object.Snapshot) error {
	checkout, err := object.CheckoutOf(a.graph)
	if checkout == nil {
		return err
	}
	if at.Branch = checkout.At.Branch; at != checkout.At {
		a.Unmet = append(a.Unmet, fmt.Sprintf("its claims stand as of %s, and its snapshot is %s", checkout.At, at))
		return nil
	}
	declared := map[object.CID]bool{}
	for _, m := range body.Modules {
		_, files, _ := snapshot.Files(a.graph, m.Module) // The replay reports a module that is not here.
		for _, file := range files {
			declared[file] = true
		}
	}
	for _, saved := range checkout.Pages {
		page, err := object.Load[*object.CheckoutPage](a.graph, saved)
		if err != nil {
			continue // Nothing counts by it.
		}
		for _, bound := range page.Bindings {
			_, files, err := snapshot.Files(a.graph, bound.Terms.CID)
			isForeign := func(file object.CID) bool { return !declared[file] && !snapshot.StandsForDefinition(a.graph, file) }
			if _, absent := a.graph.Get(bound.Terms.CID); absent == nil && (err != nil && !object.HasCode(err, object.CodeMissingObject) || slices.ContainsFunc(files, isForeign)) {
				a.Unmet = append(a.Unmet, "the proof "+bound.Terms.Short()+" is said to be the snapshot's, and is not")
			}
		}
	}
	return nil
}

// A SnapshotReport is about a whole project in a pack.
type SnapshotReport struct {
	Project string        `json:"project"`
	At      object.Moment `json:"at"`
	Modules int           `json:"modules"`
	// Replay is set by a replay, unless Unavailable says why there could be none.
	Replay      *judge.Findings `json:"replay,omitempty"`
	Unavailable string          `json:"unavailable,omitempty"`
}

// exitCode is that of one module, or of all. Holes and axioms are listed, and fail only the claims that rest on them.
func (r *SnapshotReport) exitCode(module string) (code int) {
	if r.Unavailable != "" {
		return int(object.Unknown)
	} else if r.Replay == nil {
		return 0
	}
	for _, hole := range r.Replay.Holes {
		switch {
		case module != "" && hole.Module != module:
		case hole.Kind == judge.HoleRefused:
			return int(object.No)
		case hole.Kind == judge.HoleUndecided:
			code = int(object.Unknown)
		}
	}
	return code
}

// moduleItem is one module's part of a shard's results.
func (a *audit) moduleItem(position int, module string) (shards.Item, error) {
	item := shards.Item{Position: position, Text: "module " + module + ": no declaration is refused"}
	holes := []judge.Hole{}
	for _, report := range a.Snapshots {
		if code := report.exitCode(module); code != 0 && item.Exit != int(object.No) {
			item.Exit, item.Text = code, "module "+module+": "+cmp.Or(report.Unavailable, "a declaration is refused or undecided")
		}
		if report.Replay != nil {
			holes = append(holes, slices.DeleteFunc(slices.Clone(report.Replay.Holes), func(h judge.Hole) bool { return h.Module != module })...)
		}
	}
	if len(a.Unmet) > 0 {
		item.Exit, item.Text = int(object.No), "module "+module+": "+a.Unmet[0]
	}
	var err error
	item.Result, err = json.Marshal(struct {
		Module string       `json:"module"`
		Holes  []judge.Hole `json:"holes"`
	}{module, holes})
	return item, err
}
