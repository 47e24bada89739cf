package proofsearch

import (
	"cmp"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/object"
)

func (e event) summary() string {
	s := e.step
	words := []string{e.kind, s.Action.Type}
	if s.triesProof() {
		words = append(words, cmp.Or(s.Outcome, s.Disposition))
	}
	return strings.Join(ingest.Distinct(append(words, s.Action.SubLemmas...)), ": ")
}

func addEvent(r *ingest.Record, run *ingest.Entity, number int, e event) {
	r.Add(&ingest.Entity{
		ID: object.EventID(run.ID, number), About: []object.EntityID{run.ID}, Run: run.ID,
		Body:   &object.Event{Run: run.ID, Number: number, Type: object.EventImported, Note: e.summary(), Payload: r.Keep(e.payload), Properties: e.columns},
		Origin: &object.Origin{Format: name, ID: run.Origin.ID, Time: e.time, Hash: e.hash},
	})
}
