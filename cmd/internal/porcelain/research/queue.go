package research

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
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
	stored, err := json.Marshal(caller)
	if err != nil {
		return err
	}
	return w.Tx.WriteLocal(ticketTable).Set(job[:], stored)
}

func readTicket(view index.View, job object.EntityID) (caller work.Caller, found bool, err error) {
	stored, found, err := view.Local(ticketTable).Get(job[:])
	if err != nil || !found {
		return caller, false, err
	}
	return caller, true, json.Unmarshal(stored, &caller)
}

func newJob(id object.EntityID, action string, input []byte, priority int) object.Job {
	hash := sha256.Sum256(input)
	return object.Job{ID: id, Type: action, InputHash: hex.EncodeToString(hash[:]), State: object.JobQueued, Priority: priority}
}

func jobByID(view index.View, id object.EntityID) (index.JobEvent, bool, error) {
	for event, err := range view.Jobs(id[:]) {
		return event, err == nil, err
	}
	return index.JobEvent{}, false, nil
}

// isRepeat reports whether this job was asked for already, under the same idempotency key.
func isRepeat(s *porcelain.Session, view index.View, job object.Job) (bool, error) {
	earlier, found, err := jobByID(view, job.ID)
	if found && (earlier.Job.Type != job.Type || earlier.Job.InputHash != job.InputHash) {
		return false, object.Errorf(object.No, "idempotency_conflict", "the key %q was used for a different request", s.IdempotencyKey).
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

func init() {
	porcelain.Register(porcelain.Action{
		Name: "jobs adopt", Hidden: true, Needs: waiting,
		Summary: "Make a job of an agent's call that is taking long", Example: "mcl jobs adopt",
	}, func(ctx context.Context, s *porcelain.Session, in adoptInput) (view JobView, err error) {
		// As an ordinary write it would wait its turn behind the call whose key it shares.
		err = inStore(ctx, s, func(s *porcelain.Session) error {
			view, err = adopt(s, in)
			return err
		})
		return view, err
	})
}

type adoptInput struct {
	Action string `json:"action" help:"the action that was called"`
	Input  string `json:"input" help:"its input, as JSON"`
}

// adopt gives the call a run of its own. That run is restricted, since nothing here knows what the input holds.
func adopt(s *porcelain.Session, in adoptInput) (JobView, error) {
	caller := s.Caller
	caller.Agent = true
	s.Expect, s.Run, s.DryRun = "", "", false
	job := newJob(keyedID(s, "job"), in.Action, []byte(in.Input), 0)
	err := s.Write(func(w *work.Writer) error {
		if repeated, err := isRepeat(s, w.View, job); err != nil || repeated {
			return err
		}
		run, err := w.Put(work.Draft{Body: &object.Run{Type: runTypeOf(in.Action)}, Restricted: true})
		if err != nil {
			return err
		}
		h, err := readHistory(w, run.Entity)
		if err != nil {
			return err
		}
		input, err := object.SaveFile(w.Tx, []byte(in.Input))
		if err != nil {
			return err
		}
		return h.enqueue(w, job, object.Event{Payload: input}, caller)
	})
	runnerOf(s.Host).wake()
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
