package runs

import (
	"cmp"
	"encoding/hex"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/query"
	"github.com/mathclaim/mcl/verify"
)

// A Briefing is a run with what is needed to work on it.
type Briefing struct {
	Standing
	Claim string `json:"claim,omitempty"`
	// Earlier says how other runs on the claim ended.
	Earlier []EarlierRun   `json:"earlier,omitempty"`
	Context *query.Context `json:"context,omitempty"`
	Resume  *Resume        `json:"resume,omitempty"`
}

// An EarlierRun is another run on the same claim.
type EarlierRun struct {
	Run   string `json:"run"`
	By    string `json:"by"`
	State State  `json:"state"`
	Note  string `json:"note,omitempty"`
}

// Start opens a run on what ref names, if anything, and gives it a context of at most maxBytes.
func (s *Service) Start(ref string, run object.Run, maxBytes int) (Briefing, error) {
	run.Type = cmp.Or(run.Type, object.RunProve)
	if ref == "" && takesSteps(run.Type) {
		return Briefing{}, work.Usagef("a run of type %s needs a claim", run.Type)
	}
	if err := cmp.Or(work.CheckNote(run.Goal), checkContextSize(maxBytes)); err != nil {
		return Briefing{}, err
	}
	var h *history
	err := s.Write(func(w *work.Writer) (err error) {
		var claim object.Record
		if ref != "" {
			if claim, run.Formalization, err = subjectOf(w.View, ref, run.Type); err != nil {
				return err
			}
		}
		h, err = openRun(w, keyedID(s, object.KindRun), claim, run)
		return err
	})
	if err != nil {
		return Briefing{}, err
	}
	s.Trail.Run = h.head.Entity
	return brief(s, h, maxBytes)
}

// checkContextSize comes before the write, so that a context that cannot be made costs no lease.
func checkContextSize(maxBytes int) error {
	if maxBytes != 0 && maxBytes < query.MinBudget {
		return object.Invalidf("a context does not fit in %d bytes", maxBytes).WithRemedy("allow at least %d", query.MinBudget)
	}
	return nil
}

func takesSteps(runType object.RunType) bool {
	return runType == object.RunProve || runType == object.RunDisprove
}

// subjectOf finds the claim that word names, and the statement that steps are to settle.
func subjectOf(view index.View, word string, runType object.RunType) (claim object.Record, statement object.EntityID, err error) {
	if claim, err = work.HeadIn(view, word, object.KindClaim, object.KindFormalization); err != nil {
		return claim, statement, err
	}
	if hidden, err := runsHidden(view, claimOf(claim)); hidden || err != nil {
		return claim, statement, cmp.Or(err, restricted(claim))
	}
	if claim.Of == object.KindFormalization || takesSteps(runType) {
		target, err := judge.TargetOf(view, word)
		if err != nil {
			return claim, statement, err
		}
		if _, err := target.Source(view); err != nil {
			return claim, statement, err
		}
		claim, statement = target.Claim, target.Formalization.Entity
	}
	runs, err := runsOn(view, claim.Entity)
	if frozen := frozenAmong(runs); err == nil && frozen != nil {
		err = object.Errorf(object.No, codeFrozen, "work on %s is frozen: %s. Reopen if: %s", claim.Label(), frozen.note, frozen.reopenIf).
			WithObject(frozen.head.Ref()).WithRemedy("a person can lift that with `mcl research reopen %s --reason WHY`", verify.ShellWord(frozen.head.Label()))
	}
	return claim, statement, err
}

// claimOf takes a claim or one of its statements.
func claimOf(head object.Record) object.EntityID {
	if head.Of == object.KindFormalization && len(head.About) > 0 {
		return head.About[0]
	}
	return head.Entity
}

func frozenAmong(runs []*history) *history {
	if at := slices.IndexFunc(runs, func(h *history) bool { return h.state == Frozen }); at >= 0 {
		return runs[at]
	}
	return nil
}

// keyedID is the same for each repeat of a request, and otherwise new. Its start is random, so a short prefix finds it.
func keyedID(s *Service, kind object.Kind) object.EntityID {
	return object.DeriveEntityID(kind, s.Workspace.Store.JournalID(), cmp.Or(s.IdempotencyKey, object.NewEntityID().String()))
}

// openRun makes a run, or finds the one that an earlier try of this request made.
func openRun(w *work.Writer, id object.EntityID, claim object.Record, run object.Run) (*history, error) {
	if heads, err := w.HeadCIDs(id); err != nil || len(heads) > 0 {
		return readHistory(w.View, id)
	}
	draft := work.Draft{Entity: id, Name: "run-" + hex.EncodeToString(id[:4]), Body: &run}
	if claim.Version != nil {
		draft.About = []object.EntityID{claim.Entity}
	}
	if !run.Formalization.IsZero() {
		statement, err := object.Head(w, run.Formalization)
		if err != nil {
			return nil, err
		}
		draft.Restricted = statement.Restricted
	}
	if _, err := w.Put(draft); err != nil {
		return nil, err
	}
	return readHistory(w.View, id)
}

const maxEarlier = 3

func brief(s *Service, h *history, maxBytes int) (Briefing, error) {
	briefing := Briefing{Standing: h.standing()}
	if h.claim().IsZero() {
		return briefing, nil
	}
	return work.Ask(s.Store, func(e query.Engine) (Briefing, error) {
		request := query.ContextRequest{Claim: h.claim(), Formalization: h.run.Formalization, Budget: maxBytes, Remaining: h.remaining()}
		var err error
		if briefing.Resume, err = h.resume(e.View); err != nil {
			return briefing, err
		} else if briefing.Resume != nil && maxBytes == 0 {
			left, _ := work.MarshalJSON(briefing.Resume) // Texts always encode.
			request.Budget = max(query.MinBudget*2, query.DefaultBudget-len(left))
		}
		if briefing.Resume != nil && briefing.Resume.Sketch != "" && h.state == Open && len(h.obligations) == 0 {
			briefing.Next = "to go on from resume.sketch, submit it as the proof of a decompose step: its checked obligations are then closed for you"
		}
		for _, o := range h.inState(Unproved) {
			request.Obligations = append(request.Obligations, query.Item{
				Section: query.SectionObligation, Name: o.Name, Entity: h.head.Entity, CID: o.Statement, Text: o.declaration(),
			})
		}
		e.Restricted = e.Restricted && h.head.Restricted
		compiled, err := e.Context(request)
		if err != nil {
			return briefing, err
		}
		briefing.Context, briefing.Claim = &compiled, compiled.Items[0].Name
		runs, err := runsOn(e.View, h.claim())
		for _, other := range slices.Backward(runs) {
			if other.head.Entity != h.head.Entity && len(briefing.Earlier) < maxEarlier && !other.hidden && !compiled.Blind {
				briefing.Earlier = append(briefing.Earlier,
					EarlierRun{other.head.Label(), other.head.Actor.Name, other.state, text.Shorten(cmp.Or(other.note, string(other.ending)), 500)})
			}
		}
		return briefing, err
	})
}
