package refs

import (
	"cmp"
	"context"
	"slices"

	"github.com/mathclaim/mcl/object"
)

// Garbage is the blocks that no ref reaches, in order of CID.
type Garbage struct {
	Blocks []object.CID
	Bytes  int64
}

// FindGarbage follows the needed links from every ref. A reachable block that
// is missing hides what it needs, so check the store first.
func (r *Reader) FindGarbage(ctx context.Context) (Garbage, error) {
	reached := map[object.CID]bool{}
	for ref, err := range r.Refs("") {
		if err != nil {
			return Garbage{}, err
		}
		if err := r.mark(ctx, reached, ref.Targets); err != nil {
			return Garbage{}, err
		}
	}
	var garbage Garbage
	for block, err := range r.Blocks() {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return Garbage{}, err
		}
		if !reached[block.CID] {
			garbage.Blocks, garbage.Bytes = append(garbage.Blocks, block.CID), garbage.Bytes+int64(len(block.Data))
		}
	}
	return garbage, nil
}

func (r *Reader) mark(ctx context.Context, reached map[object.CID]bool, pending []object.CID) error {
	for len(pending) > 0 && ctx.Err() == nil {
		c := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; reached[c] {
			continue
		}
		if reached[c] = true; c.Codec() == object.Raw {
			continue
		}
		data, found, err := r.value(cidKey(spaceObject, c))
		if err != nil {
			return err
		} else if !found {
			continue
		}
		links, err := object.Links(object.Block{CID: c, Data: data})
		if err != nil {
			return err
		}
		pending = append(pending, links...)
	}
	return ctx.Err()
}

// Collect deletes garbage and frees its space. Nothing else may be writing,
// since a [Stage] in progress looks like garbage.
func (s *Store) Collect(garbage Garbage) error {
	for chunk := range slices.Chunk(garbage.Blocks, 50_000) {
		err := s.Update(UpdateOptions{}, func(tx *Tx) error {
			for _, c := range chunk {
				if err := tx.Delete(c); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return s.Compact()
}
