package remotes

import (
	"context"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/work/packs"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
	"github.com/mathclaim/mcl/refs"
)

// A journalPlan is what a push sends of the journals. Making one reads only
// the entries that the remote lacks, however large the store is.
type journalPlan struct {
	view index.View
	// entries are to be sent, oldest first; tips are the last of each branch.
	entries, tips []object.CID
	// heads are the remote's afterwards; shared are those of this store that it then has.
	heads, shared []object.JournalHead
	// unsent holds the versions in entries that the remote lacks, chosen or not.
	unsent map[object.CID]bool
	// there holds blocks that the remote has with all they need, or a notice for.
	there packs.BlockSet
	gaps  bool
	// fresh is set if nothing may be assumed of the remote.
	fresh        bool
	coversRemote bool
}

func planJournals(v *visit, specs refspecs, all bool) (*journalPlan, error) {
	plan := &journalPlan{
		view: v.store.View, unsent: map[object.CID]bool{}, there: packs.BlockSet{},
		gaps: v.state.Gaps, fresh: all || len(v.state.Journals) == 0, coversRemote: true,
	}
	if !plan.fresh {
		for _, head := range v.state.Journals {
			plan.there[head.Entry.CID] = true
		}
		for _, entries := range v.memory.Shared {
			for _, entry := range entries {
				plan.there[entry] = true
			}
		}
	}
	local, err := packs.JournalHeads(plan.view.Reader)
	if err != nil {
		return nil, err
	}
	for _, head := range local {
		if err := plan.add(head, specs.match(refs.JournalPrefix+head.Journal)); err != nil {
			return nil, err
		}
	}
	for _, head := range v.state.Journals {
		// What this store has is at or behind one of its heads, which now stands for it.
		known, err := plan.view.HasEntry(head.Entry.CID)
		if err != nil {
			return nil, err
		}
		covered := known && specs.match(refs.JournalPrefix+head.Journal)
		if plan.coversRemote = plan.coversRemote && covered; !covered || slices.Contains(local, head) {
			plan.heads = append(plan.heads, head)
		}
	}
	return plan, nil
}

func (p *journalPlan) add(head object.JournalHead, chosen bool) error {
	var lacking []object.CID
	for at := head.Entry.CID; !at.IsZero() && !p.there[at]; {
		entry, err := object.Load[*object.JournalEntry](p.view, at)
		if err != nil {
			return err
		}
		if !p.fresh {
			for _, version := range entry.Versions {
				p.unsent[version] = true
			}
		}
		lacking, at = append(lacking, at), entry.Previous
	}
	if !chosen {
		return nil
	}
	p.shared = append(p.shared, head)
	if len(lacking) > 0 {
		slices.Reverse(lacking)
		p.entries, p.tips, p.heads = append(p.entries, lacking...), append(p.tips, head.Entry.CID), append(p.heads, head)
	}
	return nil
}

// alreadyThere finds what the new versions share with old ones: their parents,
// the statements they are about, and the contents of a release.
func (p *journalPlan) alreadyThere(ctx context.Context, targets []object.CID) (packs.BlockSet, error) {
	if p.fresh {
		return p.there, nil
	}
	walk := &pack.Closure{From: p.view, To: p.there, Notice: func(c object.CID) (object.Block, error) { return object.Block{CID: c}, nil }}
	seen := map[object.EntityID]bool{}
	for id := range p.unsent {
		version, err := object.LoadRecord(p.view, id)
		if err != nil {
			return nil, err
		}
		if version.Of == object.KindRelease {
			err = p.assumeReleased(version)
		} else {
			err = p.assumeNeighbours(ctx, walk, version, seen)
		}
		if err != nil {
			return nil, err
		}
	}
	for _, target := range targets {
		// A tag can name a journal entry too, and only versions are known to be unsent.
		if _, err := object.LoadRecord(p.view, target); err == nil && p.wasSent(target) {
			p.there[target] = true
		}
	}
	return p.there, nil
}

func (p *journalPlan) wasSent(version object.CID) bool {
	return !p.unsent[version] && packs.IsRecorded(p.view, version)
}

func (p *journalPlan) assumeReleased(version object.Record) error {
	release, err := object.Load[*object.Release](p.view, version.Body)
	if err != nil {
		return unlessMissing(err)
	}
	manifest, err := object.Load[*object.Manifest](p.view, release.Manifest)
	if err != nil {
		return err
	}
	for listed, err := range object.Listed(p.view, manifest.Versions) {
		if err != nil {
			return err
		}
		if p.wasSent(listed) {
			p.there[listed] = true
		}
	}
	return nil
}

func unlessMissing(err error) error {
	if object.HasCode(err, object.CodeMissingObject) {
		return nil
	}
	return err
}

func (p *journalPlan) assumeNeighbours(ctx context.Context, walk *pack.Closure, version object.Record, seen map[object.EntityID]bool) error {
	var neighbours []object.CID
	for _, parent := range version.Parents {
		neighbours = append(neighbours, parent.CID)
	}
	// A replay holds the same terms as the evidence it replays.
	var replayed object.CID
	kinds := []object.Kind{object.KindFormalization}
	if version.Of == object.KindEvidence {
		if evidence, err := object.Load[*object.Evidence](p.view, version.Body); err == nil && evidence.Check != nil && !evidence.Check.Replays.IsZero() {
			replayed, kinds = evidence.Check.Replays.CID, append(kinds, object.KindEvidence)
		}
	}
	for _, subject := range version.About {
		if version.Of != object.KindEvidence || seen[subject] && replayed.IsZero() {
			continue
		}
		seen[subject] = true
		others, err := p.view.About(subject, kinds...)
		if err != nil {
			return err
		}
		for _, other := range others {
			if other.Of == object.KindFormalization || other.Body == replayed {
				neighbours = append(neighbours, other.CID)
			}
		}
	}
	for _, id := range neighbours {
		neighbour, err := object.LoadRecord(p.view, id)
		if err != nil || !p.wasSent(id) {
			continue // then it is simply sent if it is needed
		}
		// Behind a withheld body there is nothing, so with gaps only the body is certain.
		if p.gaps {
			p.there[neighbour.Body] = true
		} else if err := walk.Add(ctx, neighbour.Body); err != nil {
			return err
		}
	}
	return nil
}
