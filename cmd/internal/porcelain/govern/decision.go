package govern

import (
	"cmp"
	"context"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
	"github.com/mathclaim/mcl/verify"
)

// The steps of a signed decision that need the store. The key stays in the user's own process.
const (
	draftAction  = "decision-draft"
	recordAction = "decision-record"
)

func init() {
	porcelain.Register(porcelain.Action{Name: draftAction, Hidden: true, Needs: reads}, draftSigned)
	porcelain.Register(porcelain.Action{Name: recordAction, Hidden: true, Needs: writes}, recordSigned)
	porcelain.Register(porcelain.Action{
		Name: "lock", Group: porcelain.Govern, Needs: writes, MCP: "formalization.lock",
		Summary: "Make the gate fail if a claim or its statement changes",
		Help:    "Anyone may lock. Proofs can still be submitted. Only a trusted reviewer, at a terminal, can unlock.",
		Example: `mcl lock odd-sum --notes "The paper cites this wording."`,
	}, lock)
}

// A draft is a decision that awaits its signature, with what the decider must see first.
type draft struct {
	Decision object.Decision `json:"decision"`
	Name     string          `json:"name"`
	Sheet    []string        `json:"sheet"`
}

func draftOn(status verify.Status, decisions verify.Decisions, kind object.DecisionType, decider string) object.Decision {
	decision := object.Decision{
		Type: kind, Claim: status.Entity, ClaimBody: object.Mention{CID: status.Head.Body}, Number: len(decisions.All) + 1, Decider: decider,
	}
	for _, statement := range status.Statements {
		decision.Statements = append(decision.Statements, statement.Body.Pin())
	}
	return decision
}

func standingOf(g object.Graph, policy verify.Policy, claim object.EntityID) (verify.Status, verify.Decisions, error) {
	status, err := verify.Assess(g, policy, claim)
	if err != nil {
		return status, verify.Decisions{}, err
	}
	decisions, err := verify.DecisionsOn(g, policy, status)
	return status, decisions, err
}

type draftInput struct {
	Ref  string              `json:"ref"`
	Type object.DecisionType `json:"type"`
	Key  object.PublicKey    `json:"key"`
}

func draftSigned(_ context.Context, s *porcelain.Session, in draftInput) (draft, error) {
	key, may := s.Policy.MayDecide(in.Key)
	if !may {
		return draft{}, object.Errorf(object.No, "not_authorized", "the key %s is not that of a person trusted here for review", in.Key.Fingerprint()).
			WithRemedy("the store's owner can run `mcl trust add NAME KEY.pub --role reviewer`")
	}
	claim, err := s.View.ResolveEntity(in.Ref, object.KindClaim)
	if err != nil {
		return draft{}, err
	}
	status, decisions, err := standingOf(s.View, s.Policy, claim)
	if err != nil {
		return draft{}, err
	}
	d := draft{Decision: draftOn(status, decisions, in.Type, key.Principal), Name: status.Name}
	if status.Claim != nil {
		d.Sheet = append(d.Sheet, status.Name+": "+status.Claim.Text)
	}
	for _, pin := range d.Decision.Statements {
		d.Sheet = append(d.Sheet, "statement "+pin.Theorem+" "+cmp.Or(pin.StatementHash, "(unelaborated)"))
	}
	d.Sheet = append(d.Sheet, string(status.Research)+": "+status.Why(verify.AxisResearch), string(status.Verification)+": "+status.Why(verify.AxisVerification))
	if in.Type == object.DecisionUnlock {
		err = d.lift(decisions)
	} else {
		err = d.rest(s.View, status)
	}
	return d, err
}

func (d *draft) lift(decisions verify.Decisions) error {
	for _, lock := range decisions.Locks() {
		d.Decision.Lifts = append(d.Decision.Lifts, lock.Hash)
		d.Sheet = append(d.Sheet, describe(lock))
	}
	if len(d.Decision.Lifts) == 0 {
		return object.Errorf(object.No, "not_locked", "%s is not locked", d.Name).WithRemedy("`mcl prov show` lists its decisions")
	}
	return nil
}

// rest binds an acceptance to the evidence that it is about, and refuses one that does not fit the claim.
func (d *draft) rest(g object.Graph, status verify.Status) error {
	refuted := false
	for _, statement := range status.Statements {
		refuted = refuted || slices.ContainsFunc(statement.Results, func(r verify.Result) bool { return r.Refutes && r.Standing == verify.Counts })
	}
	live, err := object.Live(g, status.Entity, object.KindEvidence)
	if err != nil {
		return err
	}
	for _, head := range live {
		if evidence, err := object.Load[*object.Evidence](g, head.Body); err == nil && evidence.Result != object.Rejected && (evidence.Settles() || !evidence.IsAttempt()) {
			d.Decision.Evidence = append(d.Decision.Evidence, object.Mention{CID: head.Body})
		}
	}
	unfit := func(why, remedy string) error {
		return object.Errorf(object.No, "nothing_to_accept", "%s %s", status.Name, why).WithRemedy("%s", remedy)
	}
	switch kind := d.Decision.Type; {
	case status.Head.Retracted:
		return unfit("is retracted", "bring it back with `mcl retract --undo`")
	case kind == object.DecisionDiscovery && !refuted:
		return unfit("has no refutation that counts here", "look for one with `mcl verify search`")
	case kind != object.DecisionDiscovery && refuted:
		return unfit("has a refutation, which can only be accepted as a discovery", "use --as discovery")
	case status.Research == verify.Proved:
		return unfit("is proved", "it passes the gate as it is")
	case kind == object.DecisionEvidence && len(d.Decision.Evidence) == 0:
		return unfit("has no evidence", "gather some with `mcl verify search`, or use --as risk")
	}
	return nil
}

// decided is a recorded decision.
type decided struct {
	Name string `json:"name"`
	verify.Decision
	// Research is as it was before: no decision changes it.
	Research verify.Research `json:"research"`
}

func (d decided) Text(p *porcelain.Printer) {
	p.Linef("%s: %s", d.Name, describe(d.Decision))
	if d.Type.IsAcceptance() {
		p.Linef("%s is still %s", d.Name, p.Bold(d.Research))
	}
}

func describe(d verify.Decision) string {
	text := string(d.Type) + "ed"
	if d.Type.IsAcceptance() {
		text = "accepted as " + string(d.Type)
	}
	text += " by " + d.Decider + " on " + d.Time.UTC().Format("2006-01-02")
	switch {
	case !d.Authorized:
		text += " (against the policy)"
	case d.Ended:
		text += " (ended)"
	case !d.Current && d.Type != object.DecisionUnlock:
		text += " (the claim has changed since)"
	}
	if d.Notes != "" {
		text += ": " + d.Notes
	}
	return text
}

type signed struct {
	Decision object.Decision `json:"decision"`
}

func recordSigned(_ context.Context, s *porcelain.Session, in signed) (out decided, err error) {
	if _, err := object.Signer(&in.Decision); err != nil {
		return out, err
	}
	err = s.Write(func(w *work.Writer) (err error) {
		out, err = record(w, s.Policy, &in.Decision)
		return err
	})
	return out, err
}

func record(w *work.Writer, policy verify.Policy, decision *object.Decision) (decided, error) {
	if _, err := w.PutFact(decision, decision.Claim); err != nil {
		return decided{}, err
	}
	status, decisions, err := standingOf(w, policy, decision.Claim)
	if err != nil {
		return decided{}, err
	}
	hash, err := object.PayloadHash(decision)
	for _, weighed := range decisions.All {
		if weighed.Hash == hash && (weighed.Current || status.Head.Retracted && decision.Type == object.DecisionUnlock) {
			return decided{status.Name, weighed, status.Research}, nil
		}
	}
	return decided{}, cmp.Or(err, error(object.Errorf(object.No, refs.CodeStale, "%s has changed or is retracted", status.Name).WithRemedy("look at it again, then decide")))
}

type lockInput struct {
	Ref   string `json:"ref" arg:"NAME" help:"the claim"`
	Notes string `json:"notes" short:"m" help:"why"`
}

func lock(_ context.Context, s *porcelain.Session, in lockInput) (out decided, err error) {
	err = s.Write(func(w *work.Writer) error {
		head, err := work.HeadIn(w.View, in.Ref, object.KindClaim, object.KindFormalization)
		if err != nil {
			return err
		}
		if s.Expect != "" {
			if err := w.Expect(head); err != nil {
				return err
			}
		}
		claim := head.Entity
		if head.Of == object.KindFormalization && len(head.About) > 0 {
			claim = head.About[0]
		}
		status, decisions, err := standingOf(w, s.Policy, claim)
		if err != nil {
			return err
		}
		if standing, locked := decisions.Standing(object.DecisionLock); locked {
			out = decided{status.Name, standing, status.Research}
			return nil
		}
		decision := draftOn(status, decisions, object.DecisionLock, s.Actor.String())
		decision.Notes = in.Notes
		out, err = record(w, s.Policy, &decision)
		return err
	})
	return out, err
}
