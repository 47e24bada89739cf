package packs

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
	"github.com/mathclaim/mcl/verify"
)

// VersionsPerUpdate bounds the memory of one update when much arrives at once.
const VersionsPerUpdate = 2 * object.MaxEntryVersions

// maxListed is the most names in each list of an [Arrived].
const maxListed = 100

// Arrived is what came into a store.
type Arrived struct {
	Objects int `json:"objects"`
	// Versions counts those that were new here.
	Versions int `json:"versions"`
	Withheld int `json:"withheld"`
	// Corrected and Retracted name claims that were here already.
	Corrected []string `json:"corrected"`
	Retracted []string `json:"retracted"`
	Conflicts []string `json:"conflicts"`
	// Namesakes are the new claims, sources and concepts whose names another of their kind has too.
	Namesakes []Namesake `json:"namesakes,omitempty"`
	// TakenDown lists the bodies removed here. TakedownsAsked lists those
	// that a key not trusted here wants removed.
	TakenDown      []object.CID `json:"taken_down"`
	TakedownsAsked []object.CID `json:"takedowns_asked"`
	// Kept lists the evidence that a takedown named and [Spare] kept.
	Kept []object.CID `json:"kept,omitempty"`
}

// NothingArrived returns empty lists, which JSON shows as such.
func NothingArrived() Arrived {
	return Arrived{Corrected: []string{}, Retracted: []string{}, Conflicts: []string{}, TakenDown: []object.CID{}, TakedownsAsked: []object.CID{}}
}

// Add counts more arrivals in.
func (a *Arrived) Add(more Arrived) {
	a.Objects, a.Versions, a.Withheld = a.Objects+more.Objects, a.Versions+more.Versions, a.Withheld+more.Withheld
	a.Corrected, a.Retracted = append(a.Corrected, more.Corrected...), append(a.Retracted, more.Retracted...)
	a.Namesakes = append(a.Namesakes, more.Namesakes...)
	a.Conflicts, a.Kept = append(a.Conflicts, more.Conflicts...), append(a.Kept, more.Kept...)
	a.TakenDown, a.TakedownsAsked = append(a.TakenDown, more.TakenDown...), append(a.TakedownsAsked, more.TakedownsAsked...)
}

// An Intake brings blocks into a store in three steps: Check, Store, and,
// once the caller has moved the refs, Finish.
type Intake struct {
	Arrived
	store   *work.Store
	blocks  verify.Scanner
	stage   *refs.Stage
	empty   bool
	notices []SignedNotice
	// contested is true for an entity that may now have several heads.
	contested map[object.EntityID]bool
	before    map[object.EntityID]object.Record
	names     arrivingNames
}

// NewIntake prepares to take in blocks whose scanner checks their hashes.
func NewIntake(s *work.Store, blocks verify.Scanner) *Intake {
	in := &Intake{
		Arrived: NothingArrived(),
		store:   s, blocks: blocks, stage: s.Workspace.Store.Stage(), empty: true,
		contested: map[object.EntityID]bool{}, before: map[object.EntityID]object.Record{},
	}
	for range s.View.EntitiesFrom(object.EntityID{}) {
		in.empty = false
		break
	}
	return in
}

// Check runs fsck on the blocks, with the store supplying what they lack. It stores nothing.
func (in *Intake) Check(ctx context.Context, roots []object.CID, exact bool) error {
	view, progress := in.store.View, in.store.Progress("checking objects", 0)
	defer progress.Done()
	visit := func(block object.Block, body object.Body) error {
		if progress.Add(1); in.store.DryRun {
			return in.visit(block, body)
		}
		return cmp.Or(in.visit(block, body), in.stage.PutChecked(block))
	}
	found, err := verify.Fsck(ctx, in.blocks, verify.FsckOptions{
		Roots: roots, Hashed: true, Exact: exact, Visit: visit, Elsewhere: completeIn(ctx, view),
		Excused: func(body object.CID) (verify.Withheld, bool, error) { return Excuse(view.Reader, body) },
	})
	if err == nil {
		in.Objects, in.Withheld, err = found.Objects, len(found.Withheld), found.Err()
	}
	if err != nil {
		in.stage.Discard()
	}
	return err
}

func (in *Intake) visit(block object.Block, body object.Body) error {
	switch body := body.(type) {
	case *object.Version:
		return in.visitVersion(object.Record{CID: block.CID, Version: body})
	case *object.Notice:
		notice, err := ReadNotice(block)
		if notice.Signer != "" {
			in.notices = append(in.notices, notice)
		}
		return err
	}
	return nil
}

func (in *Intake) visitVersion(version object.Record) error {
	var heads []object.Record
	var err error
	if !in.empty {
		heads, err = in.store.View.Heads(version.Entity)
	}
	if len(heads) > 0 {
		if heads[0].Of != version.Of {
			return object.KindChanged(version, heads[0].Of)
		}
		if known, err := in.store.View.HasVersion(version); known || err != nil {
			return err
		}
		if version.Of == object.KindClaim {
			in.before[version.Entity], _ = object.Current(heads)
		}
	}
	in.names.note(version, in.empty)
	_, again := in.contested[version.Entity]
	in.contested[version.Entity] = again || len(heads) > 0
	in.Versions++
	return err
}

// A BlockSet is a [pack.Sink] that keeps only names.
type BlockSet map[object.CID]bool

// Has reports whether the block was put.
func (s BlockSet) Has(c object.CID) bool { return s[c] }

// Put notes a block.
func (s BlockSet) Put(block object.Block) error {
	s[block.CID] = true
	return nil
}

// completeIn does not take a stored block on trust, since an interrupted
// write may have left it without what it needs.
func completeIn(ctx context.Context, view index.View) func(object.CID) (object.Kind, bool, error) {
	walk := ClosureOf(view, BlockSet{}, true)
	walk.Skip = func(c object.CID) bool { return IsRecorded(view, c) }
	return func(c object.CID) (object.Kind, bool, error) {
		data, err := view.Get(c)
		if err == nil {
			err = walk.Add(ctx, c)
		}
		if object.HasCode(err, object.CodeMissingObject) {
			walk.To = BlockSet{}
			return "", false, nil
		}
		return object.KindOf(object.Block{CID: c, Data: data}), err == nil, err
	}
}

// IsRecorded reports whether c is a version or a journal entry in the store's history.
func IsRecorded(view index.View, c object.CID) bool {
	if c.Codec() != object.DagCBOR {
		return false
	}
	var recorded bool
	switch body, _ := object.Load[object.Body](view, c); body := body.(type) {
	case *object.Version:
		recorded, _ = view.HasVersion(object.Record{CID: c, Version: body})
	case *object.JournalEntry:
		recorded, _ = view.HasEntry(c)
	}
	return recorded
}

// Store keeps the notices and the blocks. No ref moves.
func (in *Intake) Store() error {
	defer in.stage.Discard()
	// Takedowns come first, so that what they name is never stored.
	for _, notice := range in.notices {
		if err := in.takeNotice(notice); err != nil {
			return err
		}
	}
	return in.stage.Flush()
}

func (in *Intake) takeNotice(notice SignedNotice) error {
	if _, known, err := KeptNotice(in.store.View.Reader, notice.Block.CID); known || err != nil {
		return err
	}
	if notice.Ground != object.WithheldTakedown {
		return in.update(notice.Keep)
	}
	if !obeys(in.store, notice) {
		return cmp.Or(in.listHeld(&in.TakedownsAsked, notice.named()), in.update(notice.Keep))
	}
	return in.obey(notice)
}

func (in *Intake) update(write func(*refs.Tx) error) error {
	return in.store.Workspace.Store.Update(refs.UpdateOptions{}, write)
}

// ObeyWaiting carries out the takedowns that came before their keys were trusted.
func ObeyWaiting(s *work.Store) (Arrived, error) {
	in := NewIntake(s, nil)
	notices, err := KeptNotices(s.View.Reader)
	for i := 0; i < len(notices) && err == nil && !s.DryRun; i++ {
		var held []object.CID
		if notices[i].Ground == object.WithheldTakedown && obeys(s, notices[i]) {
			err = in.listHeld(&held, notices[i].named())
		}
		if err == nil {
			held, _, err = Spare(s, held)
		}
		if err == nil && slices.ContainsFunc(held, func(c object.CID) bool { return isErasable(s.View, c) }) {
			err = in.obey(notices[i])
		}
	}
	if err == nil {
		err = in.Finish()
	}
	return in.Arrived, err
}

func (in *Intake) obey(notice SignedNotice) error {
	s := in.store
	erased, kept, err := Spare(s, notice.named())
	if err = cmp.Or(err, in.listHeld(&in.TakenDown, erased)); err != nil {
		return err
	}
	in.Kept = append(in.Kept, kept...)
	switch {
	case len(kept) == 0:
		return in.update(notice.CarryOut)
	case len(erased) == 0:
		return in.update(notice.Keep)
	}
	// What a store carries out it also does to its remotes, so it signs a narrower notice of its own.
	key, err := s.Root.JournalKey()
	if err != nil {
		return err
	}
	narrower, err := NewTakedown(erased, key)
	if err != nil {
		return err
	}
	return in.update(func(tx *refs.Tx) error { return cmp.Or(narrower.CarryOut(tx), notice.Keep(tx)) })
}

func (in *Intake) listHeld(list *[]object.CID, blocks []object.CID) error {
	for _, block := range blocks {
		if here, err := in.store.View.Has(block); err != nil {
			return err
		} else if here {
			*list = append(*list, block)
		}
	}
	return nil
}

// Finish works out what the new versions changed.
func (in *Intake) Finish() error {
	maps.DeleteFunc(in.contested, func(_ object.EntityID, contested bool) bool { return !contested })
	for _, id := range slices.SortedFunc(maps.Keys(in.contested), object.EntityID.Compare) {
		heads, err := in.store.View.Heads(id)
		if err != nil {
			return err
		}
		now, conflict := object.Current(heads)
		switch was, known := in.before[id]; {
		case conflict:
			in.Conflicts = listed(in.Conflicts, now.Label())
		case known && now.Retracted && !was.Retracted:
			in.Retracted = listed(in.Retracted, now.Label())
		case known && now.Body != was.Body:
			in.Corrected = listed(in.Corrected, now.Label())
		}
	}
	var err error
	if in.Namesakes, err = in.names.shared(in.store.View); err != nil || len(in.TakenDown) == 0 {
		return err
	}
	return Scrub(in.store)
}

func listed(names []string, name string) []string {
	if len(names) == maxListed {
		return names
	}
	return append(names, name)
}
