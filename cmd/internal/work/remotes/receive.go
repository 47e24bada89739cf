package remotes

import (
	"context"
	"errors"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/work/packs"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
	"github.com/mathclaim/mcl/refs"
	"github.com/mathclaim/mcl/transport"
)

// A delivery is downloaded packs and notices, scanned as one.
type delivery struct {
	paths   []string
	notices []object.Block
}

func (d delivery) Scan(ctx context.Context, visit func([]object.Block) error) error {
	for _, path := range d.paths {
		r, err := pack.Open(path)
		if err != nil {
			return err
		}
		if err := errors.Join(r.Scan(ctx, visit), r.Close()); err != nil {
			return err
		}
	}
	return visit(d.notices)
}

// takePushes downloads, checks and stores; only then does it move refs.
func (f *fetching) takePushes(ctx context.Context) error {
	arrival, err := f.download(ctx)
	if err != nil || len(f.heads)+len(f.refs)+len(arrival.notices)+len(arrival.paths) == 0 {
		return err
	}
	var roots []object.CID
	for _, head := range f.heads {
		roots = append(roots, head.Entry.CID)
	}
	for _, ref := range f.refs {
		roots, f.out.Refs = append(roots, ref.Target), append(f.out.Refs, ref.Name)
	}
	intake := packs.NewIntake(f.store, arrival)
	if err := intake.Check(ctx, roots, false); err != nil {
		return err
	}
	if !f.store.DryRun {
		if err := intake.Store(); err != nil {
			return err
		}
		if intake.Versions, err = f.moveRefs(ctx, intake.Versions); err != nil {
			return err
		}
		if err := intake.Finish(); err != nil {
			return err
		}
	}
	f.out.Add(intake.Arrived)
	return nil
}

func (f *fetching) download(ctx context.Context) (delivery, error) {
	var arrival delivery
	files, err := f.neededFiles(ctx)
	if err != nil {
		return arrival, err
	}
	var total int64
	for _, file := range files {
		total += file.Size
	}
	f.progress = f.store.Progress("bytes transferred", total)
	defer f.progress.Done()
	for _, file := range files {
		path, err := f.Download(ctx, file, f.incoming)
		if err != nil {
			return arrival, err
		}
		arrival.paths = append(arrival.paths, path)
	}
	for _, id := range f.state.Takedowns {
		if _, kept, err := packs.KeptNotice(f.store.View.Reader, id); err != nil {
			return arrival, err
		} else if kept {
			continue
		}
		notice, err := f.Notice(ctx, id)
		if err != nil {
			return arrival, err
		}
		arrival.notices = append(arrival.notices, notice)
	}
	return arrival, nil
}

// neededFiles walks back through the pushes until it meets what is here. A
// pack leans on earlier ones, so it takes unwanted journals' packs too.
func (f *fetching) neededFiles(ctx context.Context) ([]transport.File, error) {
	if len(f.heads)+len(f.refs) == 0 && !f.in.All {
		return nil, nil
	}
	lacking := map[object.CID]bool{}
	for _, ref := range f.refs {
		lacking[ref.Target] = true
	}
	var files []transport.File
	listed := map[string]bool{}
	err := f.Walk(ctx, f.state, func(push *transport.Push) (bool, error) {
		further := slices.ContainsFunc(push.Refs, func(ref transport.Ref) bool { return lacking[ref.Target] })
		for _, head := range push.Journals {
			if _, known := lacking[head.Entry.CID]; !known {
				here, err := f.store.View.HasEntry(head.Entry.CID)
				if err != nil {
					return false, err
				}
				lacking[head.Entry.CID] = !here
			}
			further = further || lacking[head.Entry.CID]
		}
		if f.in.All || slices.ContainsFunc(push.Brings, func(c object.CID) bool { return lacking[c] }) {
			for _, file := range push.Packs {
				if !listed[file.Name] {
					files, listed[file.Name] = append(files, file), true
				}
			}
		}
		return (further || f.in.All) && !push.Whole, nil
	})
	return files, err
}

type pendingEntry struct {
	id       object.CID
	versions int
}

// pendingEntries checks each wanted chain down to an entry that is here, and lists it oldest first.
func (f *fetching) pendingEntries() ([]pendingEntry, error) {
	view := f.store.View
	var pending []pendingEntry
	for _, head := range f.heads {
		start, sequence := len(pending), head.Sequence
		for at := head.Entry.CID; !at.IsZero(); sequence-- {
			entry, err := object.Load[*object.JournalEntry](view, at)
			if err != nil {
				return nil, err
			}
			if entry.Journal != head.Journal || entry.Sequence != sequence {
				return nil, object.Errorf(object.No, object.CodeCorrupt, "journal %s on %s is not an unbroken chain", head.Journal, f.remote.Name).
					WithObject(at.String()).WithRemedy("have its owner push it to a new remote")
			}
			if here, err := view.HasEntry(at); err != nil {
				return nil, err
			} else if here {
				break
			}
			pending, at = append(pending, pendingEntry{at, len(entry.Versions)}), entry.Previous
		}
		slices.Reverse(pending[start:])
	}
	return pending, nil
}

// moveRefs follows the entries and returns how many versions were new. Each
// update leaves every journal at one of its own past states.
func (f *fetching) moveRefs(ctx context.Context, arrived int) (int, error) {
	pending, err := f.pendingEntries()
	if err != nil {
		return 0, err
	}
	progress := f.store.Progress("recording versions", int64(arrived))
	defer progress.Done()
	followed := 0
	for first := true; first || len(pending) > 0; first = false {
		err := f.store.Workspace.Store.Update(refs.UpdateOptions{Checked: true}, func(tx *refs.Tx) error {
			for size := 0; len(pending) > 0 && size < packs.VersionsPerUpdate; pending = pending[1:] {
				if err := errors.Join(ctx.Err(), tx.Follow(pending[0].id)); err != nil {
					return err
				}
				size, followed = size+pending[0].versions+1, followed+pending[0].versions
				progress.Add(int64(pending[0].versions))
			}
			for i := 0; len(pending) == 0 && i < len(f.refs); i++ {
				if err := tx.SetRef(f.refs[i].Name, f.refs[i].Target); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return 0, err
		}
	}
	return min(arrived, followed), nil
}
