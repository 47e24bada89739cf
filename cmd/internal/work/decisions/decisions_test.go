package decisions_test

import (
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/claims"
	"github.com/mathclaim/mcl/cmd/internal/work/decisions"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/cmd/internal/work/proofs"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
	"github.com/mathclaim/mcl/verify"
)

func person(t *testing.T, s *work.Store) ssh.Signer {
	key, _ := NewKey(t)
	Check(s.ChangePolicy(func(policy *verify.Policy) error {
		policy.Keys = append(policy.Keys, verify.TrustedKey{Principal: "bob", Role: verify.Reviewer, Kind: object.Human, Key: object.KeyOf(key.PublicKey())})
		return nil
	}))
	return key
}

func signed(s *work.Store, key ssh.Signer, ref string, kind object.DecisionType) (object.Decision, error) {
	draft, err := decisions.Prepare(s, decisions.Request{Ref: ref, Type: kind, Key: object.KeyOf(key.PublicKey())})
	if err == nil {
		draft.Decision.Notes = "Why not."
		err = object.Sign(&draft.Decision, key)
	}
	return draft.Decision, err
}

func TestOnlyAPersonsSignatureLiftsALock(t *testing.T) {
	s := NewStore(t)
	bob := person(t, s)
	State(t, s, "c", "theorem t : 1 = 1")
	_, err := signed(s, bob, "c", object.DecisionUnlock)
	Refused(t, "not_locked", err)
	lock := Must(decisions.Lock(AsAgent(s, "prover"), "c/lean", "Cited."))
	if again := Must(decisions.Lock(s, "c", "")); again.Hash != lock.Hash {
		t.Error("a second lock was written")
	}
	_, err = signed(s, Trust(t, s, "robot", verify.Reviewer), "c", object.DecisionUnlock)
	Refused(t, "not_authorized", err)
	unlock := Must(signed(s, bob, "c", object.DecisionUnlock))
	altered := unlock
	altered.Notes = "Something else."
	if _, err := decisions.Record(s, altered); err == nil {
		t.Error("a decision was recorded that its signature does not cover")
	}
	if said := decisions.Describe(Must(decisions.Record(s, unlock)).Decision); !strings.HasPrefix(said, "unlocked by bob") {
		t.Error(said)
	}
	if Must(decisions.Lock(s, "c", "")).Hash == lock.Hash {
		t.Error("the lifted lock still stands")
	}
}

func TestAnAcceptanceMustFitItsClaim(t *testing.T) {
	s := NewStore(t)
	bob := person(t, s)
	State(t, s, "open", "theorem t : 1 = 1")
	State(t, s, "false", "theorem t (n : Nat) : n < 3")
	Must(proofs.Check(t.Context(), Judge(s), "false", "3", nil, judge.Attempt{}))
	for _, unfit := range []decisions.Request{
		{Ref: "open", Type: object.DecisionDiscovery}, {Ref: "open", Type: object.DecisionEvidence}, {Ref: "false", Type: object.DecisionRisk},
	} {
		_, err := signed(s, bob, unfit.Ref, unfit.Type)
		Refused(t, "nothing_to_accept", err)
	}
	if discovery := Must(signed(s, bob, "false", object.DecisionDiscovery)); len(discovery.Evidence) != 1 || !Must(decisions.Record(s, discovery)).Authorized {
		t.Errorf("%+v", discovery)
	}
	risk := Must(signed(s, bob, "open", object.DecisionRisk))
	Must(claims.Add(t.Context(), Judge(s), claims.Claim{Ref: "open", Text: "Other words."}))
	_, err := decisions.Record(s, risk)
	Refused(t, refs.CodeStale, err)
}
