package ingest

import (
	"maps"
	"slices"

	"github.com/mathclaim/mcl/object"
)

// IsWhole reports whether every record so far was taken, so that one which the store has and this import lacks has left its source.
func (in *Input) IsWhole() bool { return in.plan.result.Broken == 0 && in.plan.result.Filtered == 0 }

// Withdraw retracts a record that has left its source, with its edges. Its statements and reviews stay, and count again if it comes back.
func (in *Input) Withdraw(head object.Record) { in.plan.withdrawn = append(in.plan.withdrawn, head) }

func (p *Plan) withdraw(w Writer) error {
	for _, head := range p.withdrawn {
		if err := p.retract(w, head); err != nil {
			return err
		}
		if err := p.sweep(w, head.Version, object.KindEdge); err != nil {
			return err
		}
	}
	return nil
}

// Entities lists all that the import read.
func (p *Plan) Entities() []object.EntityID {
	return slices.SortedFunc(maps.Keys(p.places), object.EntityID.Compare)
}

// Withdraw is [Input.Withdraw] for records whose source itself is gone.
func Withdraw(w Writer, heads []object.Record) error { return (&Plan{withdrawn: heads}).withdraw(w) }
