// Package decisions records locks, unlocks and acceptances. They move the gate, and never a status.
package decisions

import (
	"cmp"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/tracked"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
	"github.com/mathclaim/mcl/verify"
)

const (
	// codeNotAuthorized means that the key is not that of a person who is trusted here for review.
	codeNotAuthorized = "not_authorized"
	// codeNotLocked means that there is no lock to lift.
	codeNotLocked = "not_locked"
	// codeNothingToAccept means that the claim is in no state for that kind of acceptance.
	codeNothingToAccept = "nothing_to_accept"
	// codeNeedsTerminal means that a decision needs a person at a terminal, and there is none.
	codeNeedsTerminal = "needs_terminal"
	// codeNotConfirmed means that the person gave no reason, or did not type the claim's name.
	codeNotConfirmed = "not_confirmed"
)

// A Draft is a decision that awaits its signature, with what the decider must see first.
type Draft struct {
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

// A Request asks for a decision on a claim, to be signed by a key.
type Request struct {
	Ref  string              `json:"ref"`
	Type object.DecisionType `json:"type"`
	Key  object.PublicKey    `json:"key"`
}

// Prepare drafts a decision, and refuses one that the key may not make or that does not fit the claim.
func Prepare(s *work.Store, in Request) (Draft, error) {
	key, may := s.Policy.MayDecide(in.Key)
	if !may {
		return Draft{}, object.Errorf(object.No, codeNotAuthorized, "the key %s is not that of a person trusted here for review", in.Key.Fingerprint()).
			WithRemedy("the store's owner can run `mcl trust add NAME KEY.pub --role reviewer`")
	}
	claim, err := s.View.ResolveEntity(in.Ref, object.KindClaim)
	if err != nil {
		return Draft{}, err
	}
	status, decisions, err := standingOf(s.View, s.Policy, claim)
	if err != nil {
		return Draft{}, err
	}
	d := Draft{Decision: draftOn(status, decisions, in.Type, key.Principal), Name: status.Name}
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

func (d *Draft) lift(decisions verify.Decisions) error {
	for _, lock := range decisions.Locks() {
		d.Decision.Lifts = append(d.Decision.Lifts, lock.Hash)
		d.Sheet = append(d.Sheet, Describe(lock))
	}
	if len(d.Decision.Lifts) == 0 {
		return object.Errorf(object.No, codeNotLocked, "%s is not locked", d.Name).WithRemedy("`mcl prov show` lists its decisions")
	}
	return nil
}

// rest binds an acceptance to the evidence that it is about, and refuses one that does not fit the claim.
func (d *Draft) rest(g object.Graph, status verify.Status) error {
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
		return object.Errorf(object.No, codeNothingToAccept, "%s %s", status.Name, why).WithRemedy("%s", remedy)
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

// A Decided is a recorded decision.
type Decided struct {
	Name string `json:"name"`
	verify.Decision
	// Research is as it was before: no decision changes it.
	Research verify.Research `json:"research"`
}

// Describe puts a decision in one line.
func Describe(d verify.Decision) string {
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

// Record stores a signed decision, unless its claim has changed since it was drafted.
func Record(s *work.Store, decision object.Decision) (out Decided, err error) {
	if _, err := object.Signer(&decision); err != nil {
		return out, err
	}
	err = s.Write(func(w *work.Writer) (err error) {
		out, err = record(w, s.Policy, &decision)
		return err
	})
	if err == nil {
		tracked.Keep(s, decision.Claim)
	}
	return out, err
}

func record(w *work.Writer, policy verify.Policy, decision *object.Decision) (Decided, error) {
	if _, err := w.PutFact(decision, decision.Claim); err != nil {
		return Decided{}, err
	}
	status, decisions, err := standingOf(w, policy, decision.Claim)
	if err != nil {
		return Decided{}, err
	}
	hash, err := object.PayloadHash(decision)
	for _, weighed := range decisions.All {
		if weighed.Hash == hash && (weighed.Current || status.Head.Retracted && decision.Type == object.DecisionUnlock) {
			return Decided{status.Name, weighed, status.Research}, nil
		}
	}
	return Decided{}, cmp.Or(err, error(object.Errorf(object.No, refs.CodeStale, "%s has changed or is retracted", status.Name).WithRemedy("look at it again, then decide")))
}

// Lock locks a claim, or the claim of a statement. If it is locked already, nothing is written.
func Lock(s *work.Store, ref, notes string) (out Decided, err error) {
	var claim object.EntityID
	err = s.Write(func(w *work.Writer) error {
		head, err := work.HeadIn(w.View, ref, object.KindClaim, object.KindFormalization)
		if err != nil {
			return err
		}
		if s.Expect != "" {
			if err := w.Expect(head); err != nil {
				return err
			}
		}
		claim = head.Entity
		if head.Of == object.KindFormalization && len(head.About) > 0 {
			claim = head.About[0]
		}
		status, decisions, err := standingOf(w, s.Policy, claim)
		if err != nil {
			return err
		}
		if standing, locked := decisions.Standing(object.DecisionLock); locked {
			out = Decided{status.Name, standing, status.Research}
			return nil
		}
		decision := draftOn(status, decisions, object.DecisionLock, s.Actor.String())
		decision.Notes = notes
		out, err = record(w, s.Policy, &decision)
		return err
	})
	if err == nil {
		tracked.Keep(s, claim)
	}
	return out, err
}
