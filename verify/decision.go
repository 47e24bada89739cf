package verify

import (
	"cmp"
	"slices"

	"github.com/mathclaim/mcl/object"
)

// A Decision is an acceptance, a lock or an unlock as this reader weighs it.
type Decision struct {
	CID  object.CID          `json:"cid"`
	Type object.DecisionType `json:"type"`
	// Decider is the policy's name for a trusted key, and otherwise the decision's own.
	Decider     string      `json:"decider"`
	Fingerprint string      `json:"fingerprint,omitempty"`
	Time        object.Time `json:"time"`
	Notes       string      `json:"notes,omitempty"`
	// Authorized means that it is a lock, or that a person trusted here for review signed it.
	Authorized bool `json:"authorized"`
	// Current means that the claim and its statements are as the decider saw them.
	Current bool `json:"current"`
	// Ended is set for a lock that was lifted, and an acceptance that was retracted.
	Ended bool `json:"ended"`
	// Hash is its [object.PayloadHash].
	Hash string `json:"hash"`

	body *object.Decision
}

// Decisions is the history of one claim's decisions, oldest first.
type Decisions struct {
	All []Decision
	// Withheld counts those whose bodies are not here.
	Withheld int
}

// MayDecide returns the entry of a person who is trusted for review with that key.
func (p Policy) MayDecide(key object.PublicKey) (TrustedKey, bool) {
	trusted, ok := p.Trusts(key, Reviewer)
	return trusted, ok && trusted.Kind == object.Human
}

// DecisionsOn weighs the decisions on a claim. It reads every version and not
// only the heads, or anyone could end a lock by retracting or replacing it.
func DecisionsOn(g object.Graph, policy Policy, status Status) (Decisions, error) {
	versions, err := g.About(status.Entity, object.KindDecision)
	if err != nil {
		return Decisions{}, err
	}
	live, err := object.Live(knownAbout{g, versions}, status.Entity, object.KindDecision)
	if err != nil {
		return Decisions{}, err
	}
	slices.SortStableFunc(versions, func(a, b object.Record) int { return cmp.Compare(a.Time, b.Time) })
	var found Decisions
	var lifted []string
	for _, version := range versions {
		item, here, err := open[*object.Decision](g, version)
		if err != nil {
			return found, err
		} else if !here {
			found.Withheld++
			continue
		}
		decision, err := weighDecision(item, policy, status)
		if err != nil {
			return found, err
		}
		if item.body.Claim != status.Entity || slices.ContainsFunc(found.All, decision.repeats) {
			continue
		}
		decision.Ended = decision.Type.IsAcceptance() && !slices.ContainsFunc(live, func(head object.Record) bool { return head.Body == version.Body })
		if decision.Type == object.DecisionUnlock && decision.Authorized {
			lifted = append(lifted, item.body.Lifts...)
		}
		found.All = append(found.All, decision)
	}
	for i, decision := range found.All {
		found.All[i].Ended = decision.Ended || decision.Type == object.DecisionLock && slices.Contains(lifted, decision.Hash)
	}
	slices.SortStableFunc(found.All, func(a, b Decision) int { return cmp.Compare(a.body.Number, b.body.Number) })
	return found, nil
}

func (d Decision) repeats(other Decision) bool {
	return d.Hash == other.Hash && d.Fingerprint == other.Fingerprint
}

func weighDecision(item filed[*object.Decision], policy Policy, status Status) (decision Decision, err error) {
	body, signer := item.body, signerOf(item.body)
	decision = Decision{
		CID: item.CID, Type: body.Type, Decider: body.Decider, Fingerprint: signer.Fingerprint(), Time: item.Time, Notes: body.Notes,
		Authorized: body.Type == object.DecisionLock, Current: changeSince(body, status) == "", body: body,
	}
	if key, may := policy.MayDecide(signer); may {
		decision.Decider, decision.Authorized = key.Principal, true
	}
	decision.Hash, err = object.PayloadHash(body)
	return decision, err
}

// changeSince says how a claim differs from what a decision was about, if it does.
func changeSince(decision *object.Decision, status Status) string {
	switch {
	case status.Head.Retracted:
		return "it was retracted"
	case status.Head.Body != decision.ClaimBody.CID:
		return "its wording changed"
	}
	for _, pin := range decision.Statements {
		if !slices.ContainsFunc(status.Statements, func(s Statement) bool { return pin.Matches(s.Body) }) {
			return "its statement changed"
		}
	}
	for _, statement := range status.Statements {
		if !slices.ContainsFunc(decision.Statements, func(pin object.Pin) bool { return pin.Matches(statement.Body) }) {
			return "it gained the statement " + statement.Name
		}
	}
	return ""
}

// Locks returns the locks that have not been lifted.
func (d Decisions) Locks() []Decision {
	return slices.DeleteFunc(slices.Clone(d.All), func(one Decision) bool { return one.Type != object.DecisionLock || one.Ended })
}

// Standing returns the latest decision of a type that is authorized, current and not ended.
func (d Decisions) Standing(kind object.DecisionType) (Decision, bool) {
	for _, decision := range slices.Backward(d.All) {
		if decision.Type == kind && decision.Authorized && decision.Current && !decision.Ended {
			return decision, true
		}
	}
	return Decision{}, false
}
