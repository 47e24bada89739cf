package research

import (
	"cmp"
	"context"
	"encoding/hex"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/query"
	"github.com/mathclaim/mcl/verify"
)

var (
	reads  = porcelain.Needs{Store: porcelain.Reads}
	writes = porcelain.Needs{Store: porcelain.Writes}
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "research start", MCP: "research.start", Needs: writes,
		Summary: "Start a run on a claim of your choice, and get its context",
		Help: `A run records every step taken on one statement. It holds no lease, so several runs may
work on one claim, as for a second proof. Any write can join a run by naming it.`,
		Example: `mcl research start odd-sum --max-steps 10
mcl research start --type literature_review --goal "Who first proved it?"`,
	}, start)
}

type startInput struct {
	Ref  string         `json:"ref" arg:"[NAME]" help:"a claim, or one of its formalizations"`
	Type object.RunType `json:"type" help:"what the run is for (default: prove)"`
	Goal string         `json:"goal" help:"what it sets out to do, in words"`
	budgetInput
	briefingInput
}

type briefingInput struct {
	MaxBytes int `json:"max_bytes" help:"the size of the context (default 12000)"`
}

// A Briefing is a run with what is needed to work on it.
type Briefing struct {
	Standing
	Claim string `json:"claim,omitempty"`
	// Earlier says how other runs on the claim ended.
	Earlier []EarlierRun   `json:"earlier,omitempty"`
	Context *query.Context `json:"context,omitempty"`
}

// An EarlierRun is another run on the same claim.
type EarlierRun struct {
	Run   string `json:"run"`
	By    string `json:"by"`
	State State  `json:"state"`
	Note  string `json:"note,omitempty"`
}

// Text implements [porcelain.Texter].
func (b Briefing) Text(p *porcelain.Printer) {
	if b.Context != nil {
		for _, item := range b.Context.Items {
			p.Linef("%s %s  %s", item.Section, p.Bold(item.Name), p.Dim(item.Note))
			p.Block("    ", item.Text)
		}
	}
	for _, earlier := range b.Earlier {
		p.Linef("earlier: %s by %s, %s %s", earlier.Run, earlier.By, earlier.State, earlier.Note)
	}
	b.Standing.Text(p)
}

func start(_ context.Context, s *porcelain.Session, in startInput) (Briefing, error) {
	run := object.Run{Type: cmp.Or(in.Type, object.RunProve), Goal: in.Goal, Budget: in.over(object.Budget{})}
	if in.Ref == "" && takesSteps(run.Type) {
		return Briefing{}, work.Usagef("a run of type %s needs a claim", run.Type)
	}
	if err := cmp.Or(checkNote(in.Goal), in.check()); err != nil {
		return Briefing{}, err
	}
	var h *history
	err := s.Write(func(w *work.Writer) (err error) {
		var claim object.Record
		if in.Ref != "" {
			if claim, run.Formalization, err = subjectOf(s, w.View, in.Ref, run.Type); err != nil {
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
	return brief(s, h, in.briefingInput)
}

// check comes before the write, so that a context that cannot be made costs no lease.
func (in briefingInput) check() error {
	if in.MaxBytes != 0 && in.MaxBytes < query.MinBudget {
		return object.Invalidf("a context does not fit in %d bytes", in.MaxBytes).WithRemedy("allow at least %d", query.MinBudget)
	}
	return nil
}

func takesSteps(runType object.RunType) bool {
	return runType == object.RunProve || runType == object.RunDisprove
}

// subjectOf finds the claim that word names, and the statement that steps are to settle.
func subjectOf(s *porcelain.Session, view index.View, word string, runType object.RunType) (claim object.Record, statement object.EntityID, err error) {
	if claim, err = work.HeadIn(view, word, object.KindClaim, object.KindFormalization); err != nil {
		return claim, statement, err
	}
	if claim.Of == object.KindFormalization || takesSteps(runType) {
		target, err := judge.TargetOf(view, word)
		if err != nil {
			return claim, statement, err
		}
		if _, err := target.Source(view); err != nil {
			return claim, statement, err
		}
		if err := refuseRestricted(s, target.Formalization); err != nil {
			return claim, statement, err
		}
		claim, statement = target.Claim, target.Formalization.Entity
	}
	runs, err := runsOn(view, claim.Entity)
	if frozen := frozenAmong(runs); err == nil && frozen != nil {
		err = object.Errorf(object.No, "frozen", "work on %s is frozen: %s. Reopen if: %s", claim.Label(), frozen.note, frozen.reopenIf).
			WithObject(frozen.head.Ref()).WithRemedy("a person can lift that with `mcl research reopen %s --reason WHY`", verify.ShellWord(frozen.head.Label()))
	}
	return claim, statement, cmp.Or(refuseRestricted(s, claim), err)
}

func frozenAmong(runs []*history) *history {
	if at := slices.IndexFunc(runs, func(h *history) bool { return h.state == Frozen }); at >= 0 {
		return runs[at]
	}
	return nil
}

// keyedID is the same for each repeat of a request, and otherwise new. Its start is random, so a short prefix finds it.
func keyedID(s *porcelain.Session, kind object.Kind) object.EntityID {
	return object.DeriveEntityID(kind, s.Workspace.Store.JournalID(), cmp.Or(s.IdempotencyKey, object.NewEntityID().String()))
}

// openRun makes a run, or finds the one that an earlier try of this request made.
func openRun(w *work.Writer, id object.EntityID, claim object.Record, run object.Run) (*history, error) {
	if heads, err := w.HeadCIDs(id); err != nil || len(heads) > 0 {
		return readHistory(w, id)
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
	return readHistory(w, id)
}

const maxEarlier = 3

func brief(s *porcelain.Session, h *history, in briefingInput) (Briefing, error) {
	briefing := Briefing{Standing: h.standing()}
	if h.claim().IsZero() {
		return briefing, nil
	}
	return work.Ask(s.Store, func(e query.Engine) (Briefing, error) {
		request := query.ContextRequest{Claim: h.claim(), Formalization: h.run.Formalization, Budget: in.MaxBytes, Remaining: h.remaining()}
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
			if other.head.Entity != h.head.Entity && len(briefing.Earlier) < maxEarlier && refuseRestricted(s, other.head) == nil {
				briefing.Earlier = append(briefing.Earlier,
					EarlierRun{other.head.Label(), other.head.Actor.Name, other.state, clip(cmp.Or(other.note, string(other.ending)), 500)})
			}
		}
		return briefing, err
	})
}
