package verify_test

import (
	"crypto/ed25519"
	"slices"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// A ledger is one claim, and what others may write about it without the commands' checks.
type ledger struct {
	t      *testing.T
	blocks object.Blocks
	*object.Catalog
	policy verify.Policy
	claim  object.Record
}

func newLedger(t *testing.T) *ledger {
	l := &ledger{t: t, blocks: object.Blocks{}, policy: verify.DefaultPolicy()}
	l.Catalog = object.NewCatalog(l.blocks)
	l.claim = l.write(object.Version{Entity: object.NewEntityID(), Name: "c"}, &object.Claim{Text: "first"})
	return l
}

func (l *ledger) check(err error) {
	l.t.Helper()
	if err != nil {
		l.t.Fatal(err)
	}
}

func (l *ledger) put(body object.Body) object.CID {
	block, err := object.Encode(body)
	l.check(err)
	l.check(l.blocks.Put(block))
	return block.CID
}

func (l *ledger) write(version object.Version, body object.Body) object.Record {
	version.Of, version.Body, version.Actor = body.Kind(), l.put(body), object.Actor{Name: "alice"}
	record := object.Record{CID: l.put(&version), Version: &version}
	l.check(l.Add(record))
	return record
}

func (l *ledger) about(body object.Body) object.Record {
	return l.write(object.Version{Entity: object.NewEntityID(), About: []object.EntityID{l.claim.Entity}}, body)
}

func (l *ledger) reword(text string) {
	l.write(object.Version{Entity: l.claim.Entity, Name: "c", Parents: []object.Mention{{CID: l.claim.CID}}}, &object.Claim{Text: text})
}

func (l *ledger) signer(kind object.ActorKind) ssh.Signer {
	_, private, err := ed25519.GenerateKey(nil)
	l.check(err)
	signer, err := ssh.NewSignerFromKey(private)
	l.check(err)
	l.policy.Keys = append(l.policy.Keys, verify.TrustedKey{Principal: "bob", Role: verify.Reviewer, Kind: kind, Key: object.KeyOf(signer.PublicKey())})
	return signer
}

func (l *ledger) decision(kind object.DecisionType) *object.Decision {
	return &object.Decision{Type: kind, Claim: l.claim.Entity, ClaimBody: object.Mention{CID: l.claim.Body}, Decider: "bob"}
}

func (l *ledger) expectFailing(want ...string) {
	l.t.Helper()
	findings, err := verify.Audit(l, l.policy, l.claim.Entity, verify.Rules())
	l.check(err)
	var got []string
	for _, finding := range findings {
		if finding.Fails {
			got = append(got, finding.Rule)
		}
	}
	if !slices.Equal(got, want) {
		l.t.Fatalf("got %v, want %v", findings, want)
	}
}

func TestOnlyAPersonsSignatureLiftsALock(t *testing.T) {
	l := newLedger(t)
	lock := l.decision(object.DecisionLock)
	l.about(lock)
	l.expectFailing()
	l.reword("second")
	l.expectFailing("lock")

	hash, err := object.PayloadHash(lock)
	l.check(err)
	unlock := l.decision(object.DecisionUnlock)
	unlock.Lifts = []string{hash}
	l.about(unlock)
	l.check(object.Sign(unlock, l.signer(object.Model)))
	l.about(unlock)
	person, altered := l.signer(object.Human), l.decision(object.DecisionUnlock)
	l.check(object.Sign(altered, person))
	altered.Lifts = unlock.Lifts
	l.about(altered)
	l.expectFailing("lock")

	l.check(object.Sign(unlock, person))
	l.about(unlock)
	l.expectFailing()
}

func TestAuditFindsWhatCommandsWouldRefuse(t *testing.T) {
	for rule, spoil := range map[string]func(*ledger){
		"acceptance": func(l *ledger) { l.about(l.decision(object.DecisionRisk)) },
		"conflict":   func(l *ledger) { l.reword("mine"); l.reword("yours") },
		"lock":       func(l *ledger) { delete(l.blocks, l.about(l.decision(object.DecisionLock)).Body) },
		"citation": func(l *ledger) {
			l.about(&object.Review{
				Type: object.ReviewLiterature, Novelty: object.NoveltyKnown, Claim: l.claim.Entity, ClaimBody: object.Mention{CID: l.claim.Body}, Reviewer: "bob",
			})
		},
	} {
		t.Run(rule, func(t *testing.T) {
			l := newLedger(t)
			spoil(l)
			l.expectFailing(rule)
		})
	}
}
