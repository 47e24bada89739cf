package remotes_test

import (
	"crypto/ed25519"
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/packs"
	"github.com/mathclaim/mcl/cmd/internal/work/remotes"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
	"github.com/mathclaim/mcl/verify"
)

// A peer is one clone, run in this process so that thousands of steps are cheap.
type peer struct {
	*work.Store
	t        *testing.T
	random   *rand.Rand
	reviewer ssh.Signer
	verifier ssh.Signer
}

func seededKey(seed byte) ssh.Signer {
	return Must(ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(append(make([]byte, ed25519.SeedSize-1), seed))))
}

const sharedClaims = 4

func claimID(n int) object.EntityID { return object.DeriveEntityID(object.KindClaim, fmt.Sprint(n)) }

func (p peer) sync(action, hub string) {
	var err error
	if action == "push" {
		_, err = remotes.Push(p.t.Context(), p.Store, remotes.Transfer{Remote: hub})
	} else if _, err = remotes.Fetch(p.t.Context(), p.Store, nil, remotes.Transfer{Remote: hub}); object.HasCode(err, object.CodeNotFound) {
		return
	}
	if err != nil {
		p.t.Fatalf("%s: %v", action, err)
	}
}

func (p peer) write(w *work.Writer) error {
	n := p.random.IntN(sharedClaims)
	id, hash := claimID(n), fmt.Sprint("hash ", n)
	heads := Must(w.Heads(id))
	claim, conflict := object.Current(heads)
	environment := Must(w.PutFact(&object.Environment{LeanVersion: "4.33.0"})).Body
	statement := &object.Formalization{System: object.SystemLean4, Theorem: "t", Environment: environment, StatementHash: hash}
	var err error
	switch step := p.random.IntN(10); {
	case len(heads) == 0 || step == 0 || conflict && step < 5:
		Must(w.Put(work.Draft{Entity: id, Name: fmt.Sprint("claim-", n), Body: &object.Claim{Text: fmt.Sprint("wording ", p.random.IntN(2))}, Merge: true}))
		_, err = w.PutFact(statement, id)
	case conflict:
	case step == 1:
		_, err = w.Put(work.Draft{Entity: id, Edit: func(v *object.Version) { v.Retracted = !v.Retracted }})
	case step < 6:
		review := &object.Review{
			Type: object.ReviewFidelity, Accepts: p.random.IntN(12) > 0, Claim: id, ClaimBody: object.Mention{CID: claim.Body},
			StatementHash: hash, Level: object.LevelStatement, Reviewer: "reviewer",
		}
		_, err = w.PutFact(Must(review, object.Sign(review, p.reviewer)), id)
	default:
		evidence := &object.Evidence{
			Type: object.EvidenceProof, Result: object.Accepted, Subject: Must(object.Save(w.Tx, statement)), Environment: environment,
			Check: &object.Check{StatementHash: hash, Terms: Must(object.SaveFile(w.Tx, fmt.Append(nil, p.random.IntN(3))))},
		}
		_, err = w.PutFact(Must(evidence, object.Sign(evidence, p.verifier)), id)
	}
	return err
}

type outcome struct {
	Refs     []refs.Ref
	Statuses []string
}

func (p peer) outcome(policy verify.Policy, seen map[verify.Research]bool) outcome {
	var o outcome
	for ref, err := range p.View.Refs("") {
		o.Refs = append(o.Refs, Must(ref, err))
	}
	for id, err := range p.View.Entities(object.KindClaim) {
		status := Must(verify.Assess(p.View, policy, Must(id, err)))
		o.Statuses, seen[status.Research] = append(o.Statuses, string(Must(work.MarshalJSON(status)))), true
	}
	return o
}

func TestClonesConverge(t *testing.T) {
	seen := map[verify.Research]bool{}
	for seed := range uint64(6) {
		random, hubs := rand.New(rand.NewPCG(seed, 0)), []string{t.TempDir(), t.TempDir()}
		var peers []peer
		for n := range byte(3) {
			peers = append(peers, peer{Store: As(NewStore(t), fmt.Sprint("writer-", n)), t: t, reviewer: seededKey(n), verifier: seededKey(9)})
		}
		policy := verify.DefaultPolicy()
		for _, p := range peers {
			policy.Keys = append(policy.Keys,
				verify.TrustedKey{Principal: "reviewer", Role: verify.Reviewer, Kind: object.Process, Key: object.KeyOf(p.reviewer.PublicKey())},
				verify.TrustedKey{Principal: "judge", Role: verify.Verifier, Kind: object.Process, Key: object.KeyOf(p.verifier.PublicKey())})
		}
		for range 120 {
			p := peers[random.IntN(len(peers))]
			p.random = random
			if step := random.IntN(4); step < 2 {
				p.sync([]string{"push", "fetch"}[step], hubs[random.IntN(len(hubs))])
			} else if err := p.Write(p.write); err != nil {
				t.Fatal(err)
			}
		}
		for _, action := range []string{"push", "fetch"} {
			for _, p := range peers {
				p.sync(action, hubs[0])
			}
		}
		for _, p := range peers[1:] {
			if a, b := peers[0].outcome(policy, seen), p.outcome(policy, seen); !reflect.DeepEqual(a, b) {
				t.Fatalf("seed %d:\n%v\n%v", seed, a, b)
			}
		}
		clone := NewStore(t)
		Must(remotes.Fetch(t.Context(), clone, nil, remotes.Transfer{Remote: hubs[1]}))
		Check(Must(packs.CheckStore(t.Context(), clone.View.Reader, nil)).Err())
	}
	if !seen[verify.Proved] || !seen[verify.Superseded] || !seen[verify.Ambiguous] {
		t.Errorf("the runs reached only %v", seen)
	}
}
