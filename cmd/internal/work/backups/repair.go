package backups

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/packs"
	"github.com/mathclaim/mcl/cmd/internal/work/remotes"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
)

// codeUnrepairable means that some damaged object could be found nowhere.
const codeUnrepairable = "unrepairable"

// Repair builds the store afresh from its intact objects and journals, and so
// all of its heads and indexes. What is damaged comes from the donors, or from
// the store's remotes if none is named. Unless the result is whole, nothing changes.
func Repair(ctx context.Context, s *work.Store, near work.Neighbours, donors []string) error {
	root, err := workspace.Find(s.Dir)
	if err != nil {
		return err
	}
	if _, err := root.Format(); err != nil {
		return err
	}
	r := &repairing{owner: s, near: near, root: root, donors: donors}
	_, aside, err := replace(ctx, s, near, root, "damaged", func(draft workspace.Root) error { return r.rebuild(ctx, draft) })
	switch {
	case err != nil || s.DryRun:
		return err
	case r.salvaged.Damage+r.recovered == 0:
		s.Notef("rebuilt the heads and indexes; no object was damaged")
		return os.RemoveAll(aside)
	}
	s.Notef("rebuilt the store and recovered %s; the damaged store is in %s", text.Count(r.recovered, "object"), aside)
	if r.salvaged.LostTables > 0 {
		s.Notef("a whole file of it was lost, and with it perhaps what it had fetched, a tag or a remote's name; look at `mcl remote list`, and fetch again")
	}
	return nil
}

type repairing struct {
	owner     *work.Store
	near      work.Neighbours
	root      workspace.Root
	donors    []string
	store     *refs.Store
	salvaged  refs.Salvaged
	recovered int
}

func (r *repairing) rebuild(ctx context.Context, draft workspace.Root) (err error) {
	if err := copySettings(r.root, draft); err != nil {
		return err
	}
	if r.store, err = refs.Open(draft.Path("db"), refs.Options{Create: true, Indexers: index.Indexers()}); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.store.Close()) }()
	if err := r.store.DeferIndexes(); err != nil {
		return err
	}
	if r.salvaged, err = r.store.SalvageContext(ctx, r.root.Path("db")); object.HasCode(err, refs.CodeDamaged) {
		return work.AsError(err).WithRemedy("its list of files is unreadable, so `mcl restore` a backup or clone a remote")
	} else if err != nil {
		return err
	}
	entries := r.root.NotedHeads()
	roots := slices.Clone(entries)
	for _, ref := range r.salvaged.Refs {
		if roots = append(roots, ref.Targets...); strings.HasPrefix(ref.Name, refs.JournalPrefix) {
			entries = append(entries, ref.Targets...)
		}
	}
	if r.salvaged.Damage > 0 {
		// The rows that name the journals may be among what was lost.
		more, err := r.storedEntries()
		if err != nil {
			return err
		}
		entries, roots = append(entries, more...), append(roots, more...)
	}
	known := len(r.salvaged.Refs)
	if err := r.complete(ctx, draft, roots); err != nil {
		return err
	}
	for _, ref := range r.salvaged.Refs[known:] {
		if strings.HasPrefix(ref.Name, refs.JournalPrefix) {
			entries = append(entries, ref.Targets...)
		}
	}
	if err := r.link(ctx, entries); err != nil {
		return err
	}
	return r.store.EnsureIndexes()
}

// storedEntries finds the entries, among the blocks, of the writers that policy permits.
func (r *repairing) storedEntries() ([]object.CID, error) {
	policy, err := r.root.Policy()
	if err != nil {
		return nil, err
	}
	var entries []object.CID
	for block, err := range r.store.Blocks() {
		if err != nil {
			return nil, err
		}
		if object.KindOf(block) != object.KindJournalEntry {
			continue
		}
		if entry, err := object.Load[*object.JournalEntry](r.store, block.CID); err == nil {
			if key, err := entry.Author(); err == nil && policy.MayWrite(key) {
				entries = append(entries, block.CID)
			}
		}
	}
	return entries, nil
}

// complete gets what the roots need and the store lacks, trying one donor after another.
func (r *repairing) complete(ctx context.Context, draft workspace.Root, roots []object.CID) error {
	seen := map[object.CID]bool{}
	missing, err := r.fill(ctx, object.Blocks{}, roots, seen)
	if err == nil && r.salvaged.Damage == 0 {
		missing, err = r.unexcused(missing) // After damage, what a notice names may still have been here.
	}
	isBlind := r.salvaged.LostTables > 0
	if err != nil || len(missing) == 0 && !isBlind {
		return err
	}
	donors, err := remotes.Locations(r.store.Reader, r.donors)
	if err != nil {
		return err
	}
	var notices []packs.SignedNotice
	for i, donor := range donors {
		dir := filepath.Join(string(draft), "donor-"+strconv.Itoa(i))
		store, err := r.openDonor(ctx, donor, dir)
		if ctx.Err() != nil && err != nil {
			return ctx.Err()
		} else if err != nil {
			r.owner.Notef("a source of objects could not be read: %v", err)
			continue
		}
		theirs, err := packs.KeptNotices(store.Reader)
		if notices = append(notices, theirs...); isBlind && err == nil {
			var more []object.CID
			more, err = r.takeRefs(store)
			missing = append(missing, slices.DeleteFunc(more, func(c object.CID) bool { return seen[c] })...)
		}
		if err == nil {
			missing, err = r.fill(ctx, store, missing, seen)
		}
		if err := errors.Join(err, store.Close()); err != nil {
			return err
		} else if len(missing) == 0 && !isBlind {
			break
		}
	}
	// Notices come last, so that none excuses what a later donor has.
	if missing, err = r.excuse(missing, notices); len(missing) == 0 || err != nil {
		return err
	}
	return object.Errorf(object.No, codeUnrepairable, "%s could be found nowhere, among them %s; the store was left as it was",
		text.Count(len(missing), "damaged object"), missing[0]).WithObject(missing[0].String()).
		WithRemedy("name a remote, clone, release or backup that has them with --from, or `mcl restore` a backup")
}

// takeRefs adds a donor's journals, and its tags that are not here, since a lost table may have held the only sign of them.
func (r *repairing) takeRefs(donor *refs.Store) (targets []object.CID, err error) {
	policy, err := r.root.Policy()
	if err != nil {
		return nil, err
	}
	for _, prefix := range []string{refs.JournalPrefix, refs.TagPrefix} {
		for ref, err := range donor.Refs(prefix) {
			if err != nil {
				return nil, err
			}
			wanted := !slices.ContainsFunc(r.salvaged.Refs, func(known refs.Ref) bool { return known.Name == ref.Name })
			if entry, err := object.Load[*object.JournalEntry](donor, ref.Targets[0]); err == nil && prefix == refs.JournalPrefix {
				key, _ := entry.Author() // a bad signature is none, and fsck refuses it
				wanted = policy.MayWrite(key)
			}
			if wanted {
				r.salvaged.Refs, targets = append(r.salvaged.Refs, ref), append(targets, ref.Targets...)
			}
		}
	}
	return targets, nil
}

// openDonor reads a store on this machine where it is, which yields restricted bodies too.
func (r *repairing) openDonor(ctx context.Context, donor, dir string) (*refs.Store, error) {
	local := donor
	if !filepath.IsAbs(local) {
		local = filepath.Join(r.owner.Dir, local)
	}
	if store, err := refs.Open(workspace.Root(local).Path("db"), refs.Options{ReadOnly: true}); err == nil {
		return store, nil
	}
	cloning := *r.owner
	cloning.DryRun = false
	if _, err := remotes.Clone(ctx, &cloning, r.near, donor, dir, ""); err != nil {
		return nil, err
	}
	return refs.Open(workspace.Root(dir).Path("db"), refs.Options{ReadOnly: true})
}

// fill walks from pending, takes what is absent from donor, and returns what is still missing.
func (r *repairing) fill(ctx context.Context, donor object.Getter, pending []object.CID, seen map[object.CID]bool) (missing []object.CID, err error) {
	stage := r.store.Stage()
	defer stage.Discard()
	for _, c := range pending {
		seen[c] = true
	}
	for pending = slices.Clone(pending); len(pending) > 0 && ctx.Err() == nil; pending = pending[1:] {
		block := object.Block{CID: pending[0]}
		if block.Data, err = r.store.Get(block.CID); object.HasCode(err, object.CodeMissingObject) {
			if erased, err := r.store.IsWithheld(block.CID); err != nil {
				return nil, err
			} else if erased {
				continue
			}
			if block.Data, err = donor.Get(block.CID); err != nil || block.Check() != nil {
				missing = append(missing, block.CID)
				continue
			}
			r.recovered++
			err = stage.PutChecked(block)
		}
		links, linkErr := object.Links(block)
		if err = cmp.Or(err, linkErr); err != nil {
			return nil, err
		}
		for _, link := range links {
			if !seen[link] {
				seen[link], pending = true, append(pending, link)
			}
		}
	}
	return missing, cmp.Or(ctx.Err(), stage.Flush())
}

// link follows every journal from its start, then sets the tags and user refs.
func (r *repairing) link(ctx context.Context, heads []object.CID) error {
	type placed struct {
		cid      object.CID
		sequence int64
	}
	var entries []placed
	seen := map[object.CID]bool{}
	for _, at := range heads {
		for !at.IsZero() && !seen[at] {
			entry, err := object.Load[*object.JournalEntry](r.store, at)
			if err != nil {
				return err
			}
			seen[at], entries, at = true, append(entries, placed{at, entry.Sequence}), entry.Previous
		}
	}
	slices.SortStableFunc(entries, func(a, b placed) int { return cmp.Compare(a.sequence, b.sequence) })
	for len(entries) > 0 {
		err := r.store.Update(refs.UpdateOptions{}, func(tx *refs.Tx) (err error) {
			for ; len(entries) > 0 && err == nil && tx.Size() < 16<<20; entries = entries[1:] {
				err = cmp.Or(ctx.Err(), tx.Follow(entries[0].cid))
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return r.store.Update(refs.UpdateOptions{}, func(tx *refs.Tx) (err error) {
		for _, ref := range r.salvaged.Refs {
			switch {
			case err != nil || strings.HasPrefix(ref.Name, refs.JournalPrefix):
			case ref.Name == refs.Head:
				err = tx.SetHead(ref.Targets[0])
			case strings.HasPrefix(ref.Name, refs.SnapshotPrefix):
				err = tx.KeepSnapshot(ref.Targets[0], true)
			default:
				err = tx.SetRef(ref.Name, ref.Targets[0])
			}
		}
		return err
	})
}
