package remotes

import (
	"context"
	"slices"

	"golang.org/x/crypto/ssh"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/packs"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/transport"
	"github.com/mathclaim/mcl/verify"
)

// TakenDown is what a takedown erased, and where.
type TakenDown struct {
	Erased []object.CID `json:"erased"`
	// Originals are those of Erased that an import had kept, and that repeat what was named.
	Originals []object.CID `json:"originals,omitempty"`
	// Kept lists the evidence of which only the files are erased; see [packs.Spare].
	Kept []object.CID `json:"kept,omitempty"`
	// Spared lists the declarations that stay, since the current snapshot or another proof has them too.
	Spared []object.CID `json:"spared,omitempty"`
	// Shared names the other entities that hold something that is erased.
	Shared []string `json:"shared,omitempty"`
	// Remaining names the statements, proofs and runs that may repeat a claim or a statement, and are not erased with it.
	Remaining []string   `json:"remaining,omitempty"`
	Notice    object.CID `json:"notice,omitzero"`
	Remotes   []purged   `json:"remotes"`
}

type purged struct {
	Name      string        `json:"name"`
	Rewritten int           `json:"rewritten"`
	ReadOnly  bool          `json:"read_only,omitempty"`
	Failure   *object.Error `json:"failure,omitempty"`
}

// ExitCode is 3 if a remote could not be reached.
func (o TakenDown) ExitCode() int {
	if slices.ContainsFunc(o.Remotes, func(r purged) bool { return r.Failure != nil }) {
		return int(object.Unknown)
	}
	return 0
}

// TakeDown erases what ref names from the store and its remotes, under a notice that key signs.
func TakeDown(ctx context.Context, s *work.Store, ref string, key ssh.Signer) (out TakenDown, err error) {
	done, err := takeTurn(ctx, s)
	if err != nil {
		return out, err
	}
	defer done()
	s.Alone = false // Nothing may copy what it erases meanwhile.
	target, err := s.View.Resolve(ref)
	if err != nil {
		return out, err
	}
	if err := out.choose(s, target); err != nil {
		return out, err
	}
	if len(out.Erased) > 0 {
		if out.Notice, err = erase(s, key, out.Erased, target.Entity); err != nil {
			return out, err
		}
	}
	if out.Remotes = []purged{}; s.DryRun {
		return out, nil
	}
	if err := packs.Scrub(s); err != nil {
		return out, err
	}
	remotes, err := namedRemotes(s.View.Reader)
	for _, r := range remotes {
		result := purged{Name: r.Name}
		if result.Rewritten, err = purgeRemote(ctx, s, r); object.HasCode(err, transport.CodeReadOnly) || checkPushTarget(r) != nil {
			result.ReadOnly = true
		} else if err != nil {
			result.Failure = work.AsError(err)
		}
		out.Remotes, err = append(out.Remotes, result), nil
	}
	return out, err
}

// choose works out what goes.
func (o *TakenDown) choose(s *work.Store, target index.Target) error {
	named, err := namedBlocks(s.View, target)
	if err != nil {
		return err
	}
	if err := index.EnsureAllButText(s.Workspace.Store); err != nil {
		return err
	}
	own, err := withFiles(s.View, named)
	if err != nil {
		return err
	}
	if own, err = o.withDeclarations(s.View, own); err != nil {
		return err
	}
	originals, err := originalsOf(s.View, named)
	if err != nil {
		return err
	}
	o.Originals = slices.DeleteFunc(originals, func(c object.CID) bool { return slices.Contains(own, c) })
	all := slices.SortedFunc(slices.Values(slices.Concat(own, o.Originals)), object.CID.Compare)
	if len(all) > object.MaxNoticeBodies {
		return object.Errorf(object.BadInput, object.CodeLimit, "one takedown erases at most %d objects", object.MaxNoticeBodies).
			WithRemedy("take its versions down one at a time")
	}
	if o.Erased, o.Kept, err = packs.Spare(s, all); err != nil {
		return err
	}
	if o.Shared, err = sharers(s.View, o.Erased, target); err != nil {
		return err
	}
	if o.Remaining, err = remaining(s.View, target.Entity, named); err != nil {
		return err
	}
	snapshots, err := releasedSnapshots(s.View, target.Entity)
	o.Remaining = append(o.Remaining, snapshots...)
	return err
}

// remaining lists what is recorded about a claim, or about one of its statements, whose bodies are those named.
func remaining(view index.View, id object.EntityID, named []object.CID) (names []string, err error) {
	heads, err := view.Heads(id)
	if err != nil || len(heads) == 0 || heads[0].Of != object.KindClaim && heads[0].Of != object.KindFormalization {
		return nil, err
	}
	claim, kinds := id, []object.Kind{object.KindEvidence, object.KindRun}
	if heads[0].Of == object.KindClaim {
		kinds = append(kinds, object.KindFormalization)
	} else if len(heads[0].About) > 0 {
		claim = heads[0].About[0]
	}
	versions, err := view.About(claim, kinds...)
	for _, version := range versions {
		body, unread := object.Load[object.Body](view, version.Body)
		if evidence, _ := body.(*object.Evidence); unread == nil && (evidence == nil || claim == id || slices.Contains(named, evidence.Subject)) {
			names = append(names, string(version.Of)+" "+version.Label())
		}
	}
	slices.Sort(names)
	return slices.Compact(names), err
}

// namedBlocks returns the bodies of an entity or of a version, or the one block that was named.
func namedBlocks(view index.View, target index.Target) (named []object.CID, err error) {
	if version, err := object.LoadRecord(view, target.CID); err == nil {
		return []object.CID{version.Body}, nil
	} else if !target.CID.IsZero() {
		return []object.CID{target.CID}, nil
	}
	versions, err := view.Versions(target.Entity)
	if err == nil && len(versions) > 0 && versions[0].Of == object.KindFormalization {
		var readings []object.Record
		readings, err = view.About(target.Entity, object.KindFormalization)
		versions = append(versions, readings...)
	}
	for _, version := range versions {
		named = append(named, version.Body)
	}
	return named, err
}

// withFiles lists the named blocks and their files that are still here.
func withFiles(view index.View, named []object.CID) (found []object.CID, err error) {
	seen := map[object.CID]bool{}
	for i, pending := 0, slices.Clone(named); i < len(pending); i++ {
		data, err := view.Get(pending[i])
		if err := unlessMissing(err); err != nil {
			return nil, err
		}
		block := object.Block{CID: pending[i], Data: data}
		if kind := object.KindOf(block); i < len(named) && (!verify.MayBeWithheld(kind) || kind == object.KindNotice) {
			return nil, object.Invalidf("%s is a %s, which holds no prose and cannot be taken down", block.CID.Short(), kind).WithRemedy("name a claim, a source or a file")
		}
		// Another body that this one links to, such as its environment, is not part of it.
		if data == nil || seen[block.CID] || i >= len(named) && !packs.IsFile(block) && object.KindOf(block) != object.KindModule && object.KindOf(block) != object.KindModuleNotes {
			continue
		}
		links, err := object.Links(block)
		if err != nil {
			return nil, err
		}
		if object.KindOf(block) == object.KindModule {
			links = nil // Others may share them.
		}
		seen[block.CID], found, pending = true, append(found, block.CID), append(pending, links...)
	}
	return found, nil
}

// originalsOf lists what imports have kept, and is still here, of the records that hold the named blocks.
func originalsOf(view index.View, named []object.CID) ([]object.CID, error) {
	records := map[object.CID]bool{}
	for _, block := range named {
		holders, err := view.Holders(block)
		if err != nil {
			return nil, err
		}
		for _, holder := range holders {
			if holder.Origin != nil {
				records[holder.CID] = true
			}
		}
	}
	if len(records) == 0 {
		return nil, nil
	}
	var originals []object.CID
	repeats := view.Repeats(func(version object.Record) (bool, error) { return records[version.CID], nil })
	for block, err := range view.Originals() {
		var doomed bool
		if err == nil {
			doomed, err = repeats(block)
		}
		if err != nil {
			return nil, err
		}
		if doomed {
			originals = append(originals, block)
		}
	}
	return withFiles(view, originals)
}

// sharers names the entities other than the target that hold one of the blocks.
func sharers(view index.View, blocks []object.CID, target index.Target) (names []string, err error) {
	for _, block := range blocks {
		holders, err := view.Holders(block)
		if err != nil {
			return nil, err
		}
		for _, holder := range holders {
			// The nameless artifact that keeps an imported file is told of as an original.
			if holder.Entity != target.Entity && holder.CID != target.CID && (holder.Of != object.KindArtifact || holder.Name != "") {
				names = append(names, string(holder.Of)+" "+holder.Label())
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

func erase(s *work.Store, key ssh.Signer, bodies []object.CID, about object.EntityID) (object.CID, error) {
	notice, err := packs.NewTakedown(bodies, key)
	if err != nil {
		return object.CID{}, err
	}
	if err := notice.CheckSigner(s.View); err != nil {
		return object.CID{}, err
	}
	// A notice must travel even when what it is about may not.
	draft := work.Draft{Entity: object.DeriveEntityID(object.KindNotice, notice.Block.CID.String()), Body: notice.Notice, Edit: func(v *object.Version) { v.Restricted = false }}
	if !about.IsZero() {
		draft.About = []object.EntityID{about}
	}
	return notice.Block.CID, s.Write(func(w *work.Writer) error {
		if _, err := w.Put(draft); err != nil {
			return err
		}
		return notice.CarryOut(w.Tx)
	})
}

// purgeRemote publishes the takedowns and nothing else that this store has yet to push.
func purgeRemote(ctx context.Context, s *work.Store, r Remote) (int, error) {
	if err := checkPushTarget(r); err != nil {
		return 0, err
	}
	v, err := connect(ctx, s, r)
	if err != nil {
		return 0, err
	}
	defer v.end()
	if err := v.CheckWritable(); err != nil {
		return 0, err
	}
	notices, rewritten, err := v.purge(ctx)
	if err != nil || len(notices) == 0 {
		return rewritten, err
	}
	contents := transport.Contents{Journals: v.state.Journals, Takedowns: notices, Gaps: true}
	_, err = v.Publish(ctx, v.state, transport.Push{Contents: contents})
	return rewritten, err
}
