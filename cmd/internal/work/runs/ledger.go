package runs

import (
	"encoding/json"
	"errors"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/query"
)

// ledger is this package's one way past an agent's view. Jobs, leases and freezes
// bind every caller, so their bookkeeping must see restricted runs too, and an
// adopted call always has one. Only IDs, states and counts may go from here to a
// caller; text is read again through the caller's own view, or passes [Service.mayRead].
func ledger(view index.View) index.View { return index.View{Reader: view.Reader.Whole()} }

// isRestricted reports whether a version is restricted, by a mark of its own or on what it is about.
func isRestricted(view index.View, version object.Record) (bool, error) {
	return object.NewRestrictions(ledger(view)).Covers(version)
}

// hiddenNote stands for text that the caller may not read.
const hiddenNote = "restricted"

// readHistory reads a run as the view has it. Of one that the view hides, it gives the bookkeeping alone.
func readHistory(view index.View, run object.EntityID) (*history, error) {
	h, err := foldEvents(view, run)
	if !errors.Is(err, index.ErrRestricted) {
		return h, err
	}
	whole, err := foldEvents(ledger(view), run)
	if err != nil {
		return nil, err
	}
	h = &history{
		hidden: true, head: whole.head, run: &object.Run{Type: whole.run.Type}, jobs: map[object.EntityID]*object.Job{},
		state: whole.state, ending: whole.ending, reopened: whole.reopened, spent: whole.spent, note: hiddenNote, reopenIf: hiddenNote,
	}
	for _, job := range whole.pending() {
		h.jobs[job.ID] = &object.Job{ID: job.ID, State: job.State}
	}
	return h, nil
}

// runsHidden reports whether the view would hide a run on a claim. It does so even
// where just one of the claim's statements is restricted, since a run may quote any.
func runsHidden(view index.View, claim object.EntityID) (bool, error) {
	if view.Whole() == nil {
		return false, nil
	}
	return isRestricted(view, object.Record{Version: &object.Version{Of: object.KindRun, About: []object.EntityID{claim}}})
}

func restricted(head object.Record) error {
	return object.Errorf(object.No, query.CodeRestricted, "%s is restricted, so agents cannot work on it", head.Label()).
		WithObject(head.Ref()).WithRemedy("lease another claim")
}

// sourceTable maps each adopted job whose answer agents may have to the sources of that answer.
const sourceTable = "job-sources"

// mayRead reports whether the caller may have a job's result and error. An adopted
// call was answered through an agent's view, which must still show all that it showed then.
func (s *Service) mayRead(event index.JobEvent) (bool, error) {
	if _, err := s.View.Get(event.Version.Body); !errors.Is(err, index.ErrRestricted) {
		return err == nil, err
	}
	sources, found, err := work.ReadLocal[[]object.CID](s.View, sourceTable, event.Job.ID[:])
	if err != nil || !found {
		return false, err
	}
	return s.MayRepeat(sources)
}

// keepSources keeps none for a call that marked its own input as restricted.
func keepSources(w *work.Writer, job object.EntityID, input []byte, sources []object.CID) error {
	var marks struct{ Restricted bool }
	if json.Unmarshal(input, &marks) != nil || marks.Restricted {
		return nil
	}
	return work.WriteLocal(w.Tx, sourceTable, job[:], sources)
}
