package index

import (
	"errors"

	"github.com/mathclaim/mcl/object"
)

// Restricted returns the test of whether a block must stay in this store, and
// out of an agent's sight. It needs [EnsureAllButText], and suits one state of the store.
//
// A block is restricted if it is salted, or if every version that needs it is
// restricted. So is an imported original, and each part of it, if a record that it
// repeats is restricted or was taken down.
func (v View) Restricted() func(object.Block) (bool, error) {
	whole := View{v.Reader.Whole()}
	restrictions := object.NewRestrictions(Brief{whole})
	repeats := whole.Repeats(func(record object.Record) (bool, error) {
		if erased, err := whole.IsWithheld(record.Body); erased || err != nil {
			return true, err
		}
		return restrictions.Covers(record)
	})
	return func(block object.Block) (bool, error) {
		switch kind := object.KindOf(block); {
		case kind == object.KindVersion || kind == object.KindJournalEntry:
			return false, nil
		case block.CID.Codec() == object.DagCBOR && object.IsSalted(block.Data):
			return true, nil
		case kind == "" || kind == object.KindChunks:
			if repeated, err := repeats(block.CID); repeated || err != nil {
				return true, err
			}
		}
		open, held, err := whole.anyHolder(block.CID, func(holder object.Record) (bool, error) {
			covered, err := restrictions.Covers(holder)
			return !covered, err
		})
		return held && !open || err != nil, err
	}
}

// ErrRestricted is wrapped by the error for a block that a view from [View.ForAgent] hides.
var ErrRestricted = errors.New("is restricted, so no agent may read it")

// ForAgent returns a view in which every restricted block is absent, as if it
// were withheld. Versions stay, since they hold no prose. It needs [EnsureAllButText].
func (v View) ForAgent() View {
	restricted := v.Restricted()
	return View{v.Hiding(func(block object.Block) error {
		if hidden, err := restricted(block); !hidden || err != nil {
			return err
		}
		return object.Errorf(object.No, object.CodeMissingObject, "object %s %w", block.CID.Short(), ErrRestricted).WithRemedy("work on something else")
	})}
}

// Whole returns the graph behind a view that hides something, and otherwise nil.
// Package verify reads it, so that an agent is told the true status of what it may not read.
func (v View) Whole() object.Graph {
	if whole := v.Reader.Whole(); whole != v.Reader {
		return View{whole}
	}
	return nil
}
