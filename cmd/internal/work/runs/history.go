package runs

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
)

// A State says whether a run takes steps.
type State string

// The states. Only an open run takes steps.
const (
	Open     State = "open"
	Paused   State = "paused" // its budget is spent
	Frozen   State = "frozen" // no one may start on its claim
	Closed   State = "closed"
	Imported State = "imported"
	Broken   State = "broken" // its chain of events does not hold
)

// Values lists the states.
func (State) Values() []string {
	return []string{string(Open), string(Paused), string(Frozen), string(Closed), string(Imported), string(Broken)}
}

// A history is a run as its events leave it.
type history struct {
	head   object.Record
	run    *object.Run
	events []entry
	// hidden is set if the reader may not see the run. It then has no events and no text.
	hidden bool

	state          State
	ending         object.RunEnding
	note, reopenIf string
	reopened       object.Time
	budget, spent  object.Budget
	jobs           map[object.EntityID]*object.Job
	// faults are the errors of the jobs that failed through no fault of the agent's.
	faults []string
	goals

	// settled lists the jobs that the events appended here have ended or blocked.
	settled []object.EntityID
}

type entry struct {
	version object.Record
	*object.Event
}

// findRun reads the run that word names. An agent sees nothing of a restricted one.
func findRun(s *Service, view index.View, word string) (*history, error) {
	id, err := view.ResolveEntity(word, object.KindRun)
	if err != nil {
		return nil, err
	}
	h, err := readHistory(view, id)
	if err != nil {
		return nil, err
	}
	s.Trail.Run = id
	if h.hidden {
		return nil, restricted(h.head)
	}
	return h, nil
}

func foldEvents(g object.Graph, run object.EntityID) (*history, error) {
	heads, err := g.Heads(run)
	if err != nil {
		return nil, err
	} else if len(heads) == 0 {
		_, err := object.Head(g, run)
		return nil, err
	}
	h := &history{state: Open, run: &object.Run{}, jobs: map[object.EntityID]*object.Job{}}
	h.head, _ = object.Current(heads)
	body, err := object.Load[*object.Run](g, h.head.Body)
	if isWithheld(err) {
		return h.broken("its description is withheld"), nil
	} else if err != nil {
		return nil, err
	}
	if h.run, h.budget = body, body.Budget; h.head.Origin != nil {
		h.state = Imported
	}
	for number := 1; ; number++ {
		versions, err := g.Versions(object.EventID(run, number))
		if err != nil || len(versions) == 0 {
			return h, err
		}
		event, err := object.Load[*object.Event](g, versions[0].Body)
		switch {
		case isWithheld(err):
			return h.broken("event %d is withheld", number), nil
		case err != nil:
			return nil, err
		case h.state == Imported:
			h.events = append(h.events, entry{versions[0], event})
		case slices.ContainsFunc(versions, func(v object.Record) bool { return v.Body != versions[0].Body }):
			return h.broken("there are two events numbered %d, as when two stores continue one run", number), nil
		case event.Run != run || event.Number != number || number > 1 && event.Previous.CID != h.tip():
			return h.broken("event %d does not follow the one before it", number), nil
		default:
			h.apply(entry{firstOf(versions), event})
		}
	}
}

func isWithheld(err error) bool {
	return object.HasCode(err, object.CodeMissingObject) && !errors.Is(err, index.ErrRestricted)
}

// firstOf returns the version that the chain links, since a later one may add a mark.
func firstOf(versions []object.Record) object.Record {
	return versions[max(0, slices.IndexFunc(versions, func(v object.Record) bool { return len(v.Parents) == 0 }))]
}

func (h *history) broken(format string, args ...any) *history {
	h.state, h.note = Broken, fmt.Sprintf(format, args...)
	return h
}

// tip is the version that the next event links to.
func (h *history) tip() object.CID {
	if len(h.events) == 0 {
		return h.head.CID
	}
	return h.events[len(h.events)-1].version.CID
}

func (h *history) claim() object.EntityID {
	if len(h.head.About) == 0 {
		return object.EntityID{}
	}
	return h.head.About[0]
}

func (h *history) request(job *object.Job) entry { return h.events[job.Request-1] }

func (h *history) apply(e entry) {
	h.events = append(h.events, e)
	if e.Job != nil {
		h.jobs[e.Job.ID] = e.Job
	}
	switch e.Type {
	case object.EventFinished:
		h.spent = plus(h.spent, e.Amount)
		if e.Job != nil && e.Job.State == object.JobFailed {
			h.faults = append(h.faults, e.Job.Error)
		}
		if e.Job != nil && e.Result != nil && h.request(e.Job).Step != nil {
			h.advance(h.request(e.Job).Step, e.Result)
		}
	case object.EventPromoted:
		if promoted := h.obligation(e.Obligation); promoted != nil {
			promoted.lemma = e.Lemma
		}
	case object.EventPaused:
		h.state, h.note = Paused, e.Note
	case object.EventClosed:
		h.state, h.ending, h.note, h.spent = Closed, e.Ending, e.Note, plus(h.spent, e.Amount)
	case object.EventFrozen:
		h.state, h.note, h.reopenIf = Frozen, e.Note, e.ReopenIf
	case object.EventReopened:
		h.state, h.ending, h.note, h.reopenIf, h.reopened = Open, "", "", "", e.version.Time
		h.budget = extended(h.budget, h.spent, e.Amount)
	}
}

// append writes the next event.
func (h *history) append(w *work.Writer, event object.Event) error {
	if h.state == Broken || h.state == Imported {
		return h.notOpen()
	}
	event.Run, event.Number, event.Previous = h.head.Entity, len(h.events)+1, object.Mention{CID: h.tip()}
	written, err := w.Put(work.Draft{
		Entity: object.EventID(event.Run, event.Number), Body: &event, About: []object.EntityID{event.Run},
		Edit: func(v *object.Version) { v.Run = event.Run },
	})
	if err != nil {
		return err
	}
	h.apply(entry{written.Record, &event})
	if event.Job != nil && atRest(event.Job.State) {
		h.settled = append(h.settled, event.Job.ID)
		if event.Job.State.Final() {
			return w.Tx.WriteLocal(ticketTable).Delete(event.Job.ID[:])
		}
	}
	return nil
}

// atRest reports whether waiting for a job in this state would be in vain.
func atRest(state object.JobState) bool { return state.Final() || state == object.JobBlocked }

// pending lists the unfinished jobs in the order of their requests.
func (h *history) pending() []*object.Job {
	var jobs []*object.Job
	for _, job := range h.jobs {
		if !job.State.Final() {
			jobs = append(jobs, job)
		}
	}
	slices.SortFunc(jobs, func(a, b *object.Job) int { return a.Request - b.Request })
	return jobs
}

func (h *history) notOpen() error {
	remedy := "lease or start another run"
	if h.state == Paused || h.state == Frozen {
		remedy += "; a person can go on with this one after `mcl research reopen`"
	}
	why := cmp.Or(h.note, string(h.ending), "it was recorded elsewhere")
	return object.Errorf(object.No, codeRunNotOpen, "run %s is %s: %s", h.head.Label(), h.state, why).WithObject(h.head.Ref()).WithRemedy("%s", remedy)
}

// updateRun changes a run in one update, then tells the runner which jobs that has settled.
func updateRun(s *Service, word string, change func(*work.Writer, *history) error) (h *history, err error) {
	err = s.Write(func(w *work.Writer) (err error) {
		if h, err = findRun(s, w.View, word); err != nil {
			return err
		}
		return change(w, h)
	})
	if err == nil && !s.DryRun {
		s.Runner.settle(h.settled...)
	}
	return h, err
}

// runsOn returns the runs on a claim, oldest first, without those that were imported.
func runsOn(g index.View, claim object.EntityID) ([]*history, error) {
	heads, err := object.Live(g, claim, object.KindRun)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(heads, func(a, b object.Record) int { return cmp.Compare(a.Time, b.Time) })
	var runs []*history
	for _, head := range heads {
		if head.Origin != nil {
			continue
		}
		h, err := readHistory(g, head.Entity)
		if err != nil {
			return nil, err
		}
		runs = append(runs, h)
	}
	return runs, nil
}
