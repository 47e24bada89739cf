package work

import (
	"slices"
	"sync"

	"github.com/mathclaim/mcl/object"
)

// A Trail is what a log record may say of the work done: IDs and hashes, never text.
type Trail struct {
	Run object.EntityID

	lock    sync.Mutex
	objects []Touched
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
