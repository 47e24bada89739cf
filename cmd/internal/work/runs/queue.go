package runs

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
)

// ticketTable maps each unfinished job that was asked for here to its caller.
// It never travels, and a job without a ticket is never run: fetching runs nothing.
const ticketTable = "tickets"

// keptVariables find Lean. The rest of an environment may hold secrets, and is not stored.
var keptVariables = []string{
	"MCL_LEAN", "MCL_CACHE", "MCL_LOG", "PATH", "HOME", "USERPROFILE", "LOCALAPPDATA", "XDG_CACHE_HOME", "XDG_DATA_HOME", "ELAN_HOME", "ELAN_TOOLCHAIN",
}

func writeTicket(w *work.Writer, job object.EntityID, caller work.Caller) error {
	caller.Environ = slices.DeleteFunc(slices.Clone(caller.Environ), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !slices.Contains(keptVariables, strings.ToUpper(name))
	})
	caller.Interactive = false
	return work.WriteLocal(w.Tx, ticketTable, job[:], caller)
}

func newJob(id object.EntityID, action string, input []byte, priority int) object.Job {
	hash := sha256.Sum256(input)
	return object.Job{ID: id, Type: action, InputHash: hex.EncodeToString(hash[:]), State: object.JobQueued, Priority: priority}
}

func jobByID(view index.View, id object.EntityID) (index.JobEvent, bool, error) {
	for event, err := range ledger(view).Jobs(id[:]) {
		return event, err == nil, err
	}
	return index.JobEvent{}, false, nil
}

// isRepeat reports whether this job was asked for already, under the same idempotency key.
func isRepeat(s *Service, view index.View, job object.Job) (bool, error) {
	earlier, found, err := jobByID(view, job.ID)
	if found && (earlier.Job.Type != job.Type || earlier.Job.InputHash != job.InputHash) {
		return false, object.Errorf(object.No, work.CodeIdempotencyConflict, "the key %q was used for a different request", s.IdempotencyKey).
			WithRemedy("use a new key for a new request")
	}
	return found, err
}

func (h *history) enqueue(w *work.Writer, job object.Job, request object.Event, caller work.Caller) error {
	job.Request = len(h.events) + 1
	request.Type, request.Job = object.EventRequested, &job
	if err := h.append(w, request); err != nil {
		return err
	}
	return writeTicket(w, job.ID, caller)
}

// Adopt makes a job of an agent's call that is taking long. It opens the store
// itself: as an ordinary write it would wait behind the call whose key it shares.
func (s *Service) Adopt(ctx context.Context, action string, input []byte) (view JobView, err error) {
	err = inStore(ctx, s, func(s *Service) error {
		view, err = adopt(s, action, input)
		return err
	})
	return view, err
}

// adopt gives the call a run of its own. That run is restricted, since nothing here knows what the input holds.
func adopt(s *Service, action string, input []byte) (JobView, error) {
	caller := s.Caller
	caller.Agent = true
	s.Expect, s.Run, s.DryRun = "", "", false
	job := newJob(keyedID(s, "job"), action, input, 0)
	err := s.Write(func(w *work.Writer) error {
		if repeated, err := isRepeat(s, w.View, job); err != nil || repeated {
			return err
		}
		run, err := w.Put(work.Draft{Body: &object.Run{Type: runTypeOf(action)}, Restricted: true})
		if err != nil {
			return err
		}
		h, err := readHistory(w.View, run.Entity)
		if err != nil {
			return err
		}
		payload, err := object.SaveFile(w.Tx, input)
		if err != nil {
			return err
		}
		return cmp.Or(keepSources(w, job.ID, input, nil), h.enqueue(w, job, object.Event{Payload: payload}, caller))
	})
	if s.Runner.wake(); err == nil {
		s, err = s.as(caller)
	}
	if err != nil {
		return JobView{}, err
	}
	return showJobNamed(s, job.ID.String())
}

func runTypeOf(action string) object.RunType {
	switch first, _, _ := strings.Cut(action, " "); first {
	case "check":
		return object.RunProve
	case "add", "formalization":
		return object.RunFormalize
	case "release", "export":
		return object.RunRelease
	case "pedagogy":
		return object.RunPedagogy
	}
	return object.RunAudit
}
