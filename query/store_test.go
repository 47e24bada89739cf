package query_test

import (
	"crypto/ed25519"
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/query"
	"github.com/mathclaim/mcl/refs"
	"github.com/mathclaim/mcl/verify"
)

// A shelf is a real store, filled with the objects that the commands would write.
type shelf struct {
	query.Engine
	t           *testing.T
	store       *refs.Store
	key         ssh.Signer
	environment object.CID
	clock       object.Time
}

// sure unwraps a result that cannot be an error in a passing test.
func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newShelf(t *testing.T) *shelf {
	key := sure(ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))))
	store := sure(refs.Open(t.TempDir(), refs.Options{Create: true, Journal: key, Indexers: index.Indexers()}))
	s := &shelf{Engine: query.Engine{View: index.View{Reader: store.Reader}, Policy: verify.DefaultPolicy()}, t: t, store: store, key: key}
	t.Cleanup(func() { s.ok(store.Close()) })
	for _, role := range []verify.Role{verify.Verifier, verify.Reviewer} {
		s.Policy.Keys = append(s.Policy.Keys, verify.TrustedKey{Principal: "bob", Role: role, Kind: object.Process, Key: object.KeyOf(key.PublicKey())})
	}
	s.environment = sure(object.Save(s, &object.Environment{LeanVersion: "4.33.0"}))
	return s
}

func (s *shelf) ok(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *shelf) Put(block object.Block) error {
	return s.store.Update(refs.UpdateOptions{}, func(tx *refs.Tx) error { return tx.Put(block) })
}

func (s *shelf) record(version object.Version, body object.Body) (record object.Record) {
	s.t.Helper()
	s.clock++
	version.Actor, version.Time = object.Actor{Name: "alice"}, s.clock
	s.ok(s.store.Update(refs.UpdateOptions{}, func(tx *refs.Tx) (err error) {
		if body != nil {
			version.Of, version.Body = body.Kind(), sure(object.Save(tx, body))
		}
		record, err = tx.Add(&version)
		return err
	}))
	return record
}

func (s *shelf) add(name string, body object.Body, about ...object.EntityID) object.Record {
	s.t.Helper()
	return s.record(object.Version{Entity: object.DeriveEntityID(body.Kind(), fmt.Sprint(s.clock)), Name: name, About: about}, body)
}

// edit writes a child version. A nil body keeps the old one.
func (s *shelf) edit(head object.Record, body object.Body, changes ...func(*object.Version)) object.Record {
	s.t.Helper()
	version := *head.Version
	version.Parents = []object.Mention{{CID: head.CID}}
	for _, change := range changes {
		change(&version)
	}
	return s.record(version, body)
}

func retract(v *object.Version) { v.Retracted = true }

func restrict(v *object.Version) { v.Restricted = true }

func (s *shelf) claim(name, text string) object.Record { return s.add(name, &object.Claim{Text: text}) }

func hashOf(statement string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(statement))) }

func (s *shelf) state(claim object.Record, statement string) object.Record {
	return s.add("", &object.Formalization{
		Claim: object.Mention{CID: claim.Body}, System: object.SystemLean4, Theorem: "thm_" + strings.ReplaceAll(claim.Name, "-", "_"),
		Source: s.file("theorem t : " + statement + " := sorry\n"), Environment: s.environment, StatementHash: hashOf(statement), Rendering: statement,
	}, claim.Entity)
}

func (s *shelf) file(text string) object.CID { return sure(object.SaveFile(s, []byte(text))) }

// attempt records a verdict: accepted, unless there is an error.
func (s *shelf) attempt(statement object.Record, proof, errorMessage string) object.Record {
	f := sure(object.Load[*object.Formalization](s.View, statement.Body))
	check := &object.Check{Theorem: f.Theorem, StatementHash: f.StatementHash, Proof: s.file(proof), Terms: s.file("terms"), Kernel: "4.33.0"}
	evidence := &object.Evidence{Type: object.EvidenceProof, Result: object.Accepted, Subject: statement.Body, Environment: s.environment, Check: check}
	if errorMessage != "" {
		evidence.Result, check.Reason = object.Rejected, object.ReasonElaborationFailed
		check.Diagnostics = []object.Diagnostic{{Line: len(proof), Severity: "error", Message: errorMessage}}
	}
	s.ok(object.Sign(evidence, s.key))
	return s.add("", evidence, statement.About...)
}

func (s *shelf) review(claim object.Record, statement string) {
	review := &object.Review{
		Type: object.ReviewFidelity, Accepts: true, Claim: claim.Entity, ClaimBody: object.Mention{CID: claim.Body},
		StatementHash: hashOf(statement), Level: object.LevelStatement, Reviewer: "bob",
	}
	s.ok(object.Sign(review, s.key))
	s.add("", review, claim.Entity)
}

func (s *shelf) relate(from object.Record, how object.EdgeType, to object.Record) object.Record {
	edge := &object.Edge{Type: how, From: from.Entity, To: to.Entity}
	return s.record(object.Version{Entity: edge.ID(), About: []object.EntityID{from.Entity, to.Entity}}, edge)
}

func (s *shelf) module(name string, declarations ...object.Declaration) *object.Catalogue {
	catalogue := &object.Catalogue{Module: name, Environment: s.environment}
	s.ok(catalogue.SetDeclarations(s, declarations))
	return catalogue
}

func (s *shelf) library() object.Record {
	nat := []string{"Nat", "Eq", "HAdd.hAdd"}
	return s.add("", s.module("Init.Basic",
		object.Declaration{Name: "Int.add_comm", Kind: "theorem", TypeUses: []string{"Int", "Eq", "HAdd.hAdd"}, ValueUses: []string{"Nat.add_comm"}},
		object.Declaration{Name: "Nat.add_comm", Kind: "theorem", StatementHash: hashOf("a + b = b + a"), TypeUses: nat, ValueUses: []string{"Nat.rec"}},
		object.Declaration{Name: "Nat.add_comm._proof_1", Kind: "theorem", Generated: true, StatementHash: hashOf("generated"), TypeUses: nat},
		object.Declaration{Name: "Nat.add_left_comm", Kind: "theorem", TypeUses: nat, ValueUses: []string{"Nat.add_comm"}},
		object.Declaration{Name: "Nat.gcd", Kind: "def", Doc: "The greatest common divisor, by Euclid's algorithm.", TypeUses: nat[:1]},
	))
}

// expect compares a list, shown item by item, with the words of want.
func expect[T any](t *testing.T, what string, items []T, show func(T) string, want string) {
	t.Helper()
	shown := make([]string, len(items))
	for i, item := range items {
		shown[i] = show(item)
	}
	if got := strings.Join(shown, " "); got != want {
		t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

func expectCode(t *testing.T, err error, code string) {
	t.Helper()
	if !object.HasCode(err, code) {
		t.Errorf("got the error %v, want one with the code %s", err, code)
	}
}
