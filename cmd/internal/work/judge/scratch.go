package judge

import (
	"crypto/ed25519"
	"slices"
	"sync"

	"golang.org/x/crypto/ssh"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// scratchKey signs verdicts that are never stored. It dies with the process.
var scratchKey = sync.OnceValues(func() (ssh.Signer, error) {
	_, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	return ssh.NewSignerFromKey(private)
})

// A Scratch lays fresh verdicts over a graph that cannot be written to, such as a pack.
type Scratch struct {
	object.Graph
	blocks object.Blocks
	added  *object.Catalog
}

// NewScratch returns a graph that has no fresh verdict yet.
func NewScratch(g object.Graph) *Scratch {
	blocks := object.Blocks{}
	return &Scratch{g, blocks, object.NewCatalog(blocks)}
}

// Add takes in a replay's verdict, if it is an acceptance.
func (s *Scratch) Add(r Replayed) error {
	if r.judged == nil || r.Verdict.Outcome != object.Accepted {
		return nil
	}
	j, environment := r.judged, r.environment()
	key, err := scratchKey()
	if err != nil {
		return err
	}
	evidence := &object.Evidence{Type: object.EvidenceProof, Result: j.verdict.Outcome, Subject: j.subject, Environment: environment, Check: j.check()}
	if err := object.Sign(evidence, key); err != nil {
		return err
	}
	version := &object.Version{Entity: object.NewEntityID(), Of: object.KindEvidence, About: j.about, Actor: object.Actor{Name: "replay"}}
	if version.Body, err = object.Save(s.blocks, evidence); err != nil {
		return err
	}
	c, err := object.Save(s.blocks, version)
	if err != nil {
		return err
	}
	return s.added.Add(object.Record{CID: c, Version: version})
}

// Assess derives a claim's status with the fresh verdicts as the only ones that count.
func (s *Scratch) Assess(policy verify.Policy, claim object.EntityID) (verify.Status, error) {
	key, err := scratchKey()
	if err != nil {
		return verify.Status{}, err
	}
	policy.Keys = slices.DeleteFunc(slices.Clone(policy.Keys), func(k verify.TrustedKey) bool { return k.Role == verify.Verifier })
	policy.OwnKernelSuffices = true // The report says which kernels ran.
	policy.Keys = append(policy.Keys, verify.TrustedKey{Principal: "this replay", Role: verify.Verifier, Kind: object.Process, Key: object.KeyOf(key.PublicKey())})
	return verify.Assess(s, policy, claim)
}

// Get implements [object.Getter].
func (s *Scratch) Get(c object.CID) ([]byte, error) {
	if data, found := s.blocks[c]; found {
		return data, nil
	}
	return s.Graph.Get(c)
}

// Heads implements [object.Graph].
func (s *Scratch) Heads(id object.EntityID) ([]object.Record, error) {
	if heads, err := s.added.Heads(id); len(heads) > 0 || err != nil {
		return heads, err
	}
	return s.Graph.Heads(id)
}

// About implements [object.Graph].
func (s *Scratch) About(id object.EntityID, kinds ...object.Kind) ([]object.Record, error) {
	below, err := s.Graph.About(id, kinds...)
	if err != nil {
		return nil, err
	}
	added, err := s.added.About(id, kinds...)
	return append(below, added...), err
}
