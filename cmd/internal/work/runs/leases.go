package runs

import (
	"cmp"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/presence"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
)

// leaseTable maps a claim to its lease. Leases are local: they keep apart the agents of one store.
const leaseTable = "leases"

const defaultTerm = 30 * time.Minute

// A lease gives one run, driven by one client, a claim to itself.
type lease struct {
	Run            object.EntityID
	Holder, Client string
	Term           time.Duration
	Expires        time.Time
}

// live is false once the term is over or the holder's server has gone.
func (l lease) live(s *Service) bool {
	return time.Now().Before(l.Expires) && presence.Attending(s.Root, l.Client)
}

// hold takes or renews the lease on a run's claim.
func (h *history) hold(s *Service, w *work.Writer, term time.Duration) error {
	claim := h.claim()
	held, found, err := work.ReadLocal[lease](w.View, leaseTable, claim[:])
	if err != nil {
		return err
	}
	ours := found && held.Run == h.head.Entity && held.Client == s.Client
	switch {
	case ours:
		term = cmp.Or(term, held.Term)
	case found && held.live(s):
		return object.Errorf(object.No, codeLeaseHeld, "%s holds the lease on this run's claim", held.Holder).
			WithObject(h.head.Ref()).WithRemedy("lease another claim")
	case found && held.Run != h.head.Entity:
		if err := noteLapse(w, held); err != nil {
			return err
		}
	}
	if !ours {
		if err := h.append(w, object.Event{Type: object.EventLeased}); err != nil {
			return err
		}
	}
	term = cmp.Or(term, defaultTerm)
	return work.WriteLocal(w.Tx, leaseTable, claim[:], lease{h.head.Entity, s.Actor.Name, s.Client, term, time.Now().Add(term)})
}

func noteLapse(w *work.Writer, lapsed lease) error {
	h, err := readHistory(w.View, lapsed.Run)
	if err != nil || h.state != Open || h.hidden {
		return err
	}
	return h.append(w, object.Event{Type: object.EventReleased, Note: "the lease of " + lapsed.Holder + " lapsed"})
}

// wasLeased tells a run that needs its claim's lease from one that was merely started.
func (h *history) wasLeased() bool {
	return len(h.events) > 0 && h.events[0].Type == object.EventLeased
}

// refuseStranger keeps one agent from ending a run that another is working on. A person may.
func (h *history) refuseStranger(s *Service, view index.View) error {
	claim := h.claim()
	held, found, err := work.ReadLocal[lease](view, leaseTable, claim[:])
	if err == nil && found && s.Agent && held.Run == h.head.Entity && held.Client != s.Client && held.live(s) {
		return object.Errorf(object.No, codeLeaseHeld, "%s is working on run %s", held.Holder, h.head.Label()).
			WithObject(h.head.Ref()).WithRemedy("leave it to them")
	}
	return err
}

// changeLease renews the run's lease, if it has one, or gives it up.
func (h *history) changeLease(w *work.Writer, keep bool) error {
	claim := h.claim()
	held, found, err := work.ReadLocal[lease](w.View, leaseTable, claim[:])
	if err != nil || !found || held.Run != h.head.Entity {
		return err
	}
	if !keep {
		return w.Tx.WriteLocal(leaseTable).Delete(claim[:])
	}
	held.Expires = time.Now().Add(held.Term)
	return work.WriteLocal(w.Tx, leaseTable, claim[:], held)
}
