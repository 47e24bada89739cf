package work

import (
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
)

// A Trail is what a log record may say of the work done: IDs and hashes, never text.
type Trail struct {
	Run object.EntityID

	lock    sync.Mutex
	objects []Touched
	sources map[object.CID]bool
}

// A Touched is a version that was read by name, or written.
type Touched struct {
	Entity object.EntityID `json:"entity"`
	CID    object.CID      `json:"cid"`
}

const maxTouched = 8

func (t *Trail) note(version object.Record) {
	if t == nil || version.Version == nil {
		return
	}
	t.drawOn(version.Body)
	t.lock.Lock()
	defer t.lock.Unlock()
	if noted := (Touched{version.Entity, version.CID}); len(t.objects) < maxTouched && !slices.Contains(t.objects, noted) {
		t.objects = append(t.objects, noted)
	}
}

// Touched lists the first few.
func (t *Trail) Touched() []Touched {
	t.lock.Lock()
	defer t.lock.Unlock()
	return append([]Touched{}, t.objects...)
}

func (t *Trail) drawOn(block object.CID) {
	t.lock.Lock()
	defer t.lock.Unlock()
	if t.sources == nil {
		t.sources = map[object.CID]bool{}
	}
	t.sources[block] = true
}

// Sources lists the blocks that an agent's work has read or written. Its answer
// may quote any of them, so an answer that is kept is kept with this list.
func (t *Trail) Sources() []object.CID {
	t.lock.Lock()
	defer t.lock.Unlock()
	return slices.Collect(maps.Keys(t.sources))
}

// MayRepeat reports whether the caller may be given a kept answer: none of its
// sources has been hidden from them, or taken down, since.
func (s *Store) MayRepeat(sources []object.CID) (bool, error) {
	for _, block := range sources {
		_, err := s.View.Get(block)
		if errors.Is(err, index.ErrRestricted) {
			return false, nil
		} else if object.HasCode(err, object.CodeMissingObject) { // as is all that a dry run wrote
			var withheld bool
			if withheld, err = s.View.IsWithheld(block); withheld {
				return false, nil
			}
		}
		if err != nil {
			return false, err
		}
	}
	return true, nil
}
