// Package exporttest builds releases in memory, for tests and benchmarks of the
// exports. No Lean runs: it signs its made-up evidence with a key of its own.
package exporttest

import (
	"context"
	"crypto/ed25519"
	"fmt"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/mathclaim/mcl/cmd/internal/export"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// A Builder adds claims to a graph. It panics on a malformed object.
type Builder struct {
	*object.Catalog
	Blocks object.Blocks
	// Now is the time of the next version. Each takes a second.
	Now time.Time
	// Signer is both verifier and reviewer.
	Signer ssh.Signer

	environment object.CID
}

// A Mark changes a version before it is stored.
type Mark func(*object.Version)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// New returns an empty builder. Equal calls give equal graphs, unless a body is restricted.
func New() *Builder {
	b := &Builder{Blocks: object.Blocks{}, Now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)}
	b.Catalog = object.NewCatalog(b.Blocks)
	b.Signer = must(ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))))
	b.environment = must(object.Save(b.Blocks, &object.Environment{LeanVersion: "4.33.0"}))
	return b
}

// Policy trusts the builder's key.
func (b *Builder) Policy() verify.Policy {
	policy := verify.DefaultPolicy()
	for _, role := range []verify.Role{verify.Verifier, verify.Reviewer} {
		policy.Keys = append(policy.Keys, verify.TrustedKey{Principal: "bob", Role: role, Kind: object.Process, Key: object.KeyOf(b.Signer.PublicKey())})
	}
	return policy
}

// Release screens the graph as a public export does.
func (b *Builder) Release(omitBlocked bool) (*export.Release, error) {
	return export.Open(context.Background(), b, b.Policy(), export.Origin{Tag: "v1", Release: "test", Public: true}, omitBlocked)
}

// ID returns the ID that [Builder.Put] gives a name.
func ID(name string) object.EntityID { return object.DeriveEntityID(object.KindClaim, name) }

// Put adds a version of the entity of that name, on top of any earlier one.
func (b *Builder) Put(name string, body object.Body, marks ...Mark) object.Record {
	if signed, ok := body.(object.Signed); ok {
		must(0, object.Sign(signed, b.Signer))
	}
	b.Now = b.Now.Add(time.Second)
	version := &object.Version{Entity: ID(name), Of: body.Kind(), Name: name, Actor: object.Actor{Name: "alice"}, Time: object.TimeOf(b.Now)}
	for _, mark := range marks {
		mark(version)
	}
	if len(version.About) == 0 && version.License == "" {
		version.License = "CC0-1.0"
	}
	for _, parent := range must(b.Heads(version.Entity)) {
		version.Parents = append(version.Parents, object.Mention{CID: parent.CID})
	}
	encode := object.Encode
	if version.Restricted {
		encode = object.EncodeSalted
	}
	block := must(encode(body))
	b.Blocks[block.CID], version.Body = block.Data, block.CID
	record := object.Record{CID: must(object.Save(b.Blocks, version)), Version: version}
	return must(record, b.Add(record))
}

// About makes a version bear on the named entities.
func About(names ...string) Mark {
	return func(v *object.Version) {
		for _, name := range names {
			v.About = append(v.About, ID(name))
		}
	}
}

// File stores a text.
func (b *Builder) File(text string) object.CID { return must(object.SaveFile(b.Blocks, []byte(text))) }

// Link adds an edge.
func (b *Builder) Link(from string, edgeType object.EdgeType, to string) {
	edge := &object.Edge{Type: edgeType, From: ID(from), To: ID(to)}
	b.Put("", edge, About(from, to), func(v *object.Version) { v.Entity = edge.ID() })
}

// A Theorem describes a proved claim. What it leaves empty is unique to its name.
type Theorem struct {
	Name, Text, Statement, Proof string
	Cites                        []string
	// Marks go on the claim, and ProofMarks on its evidence.
	Marks, ProofMarks []Mark
}

// Prove adds a claim with a reviewed statement and an accepted proof.
func (b *Builder) Prove(t Theorem) {
	fill := func(field *string, format string) {
		if *field == "" {
			*field = fmt.Sprintf(format, t.Name)
		}
	}
	fill(&t.Text, "Every $n$ has the property %q.")
	fill(&t.Statement, "theorem main : Holds %q := by\n  sorry\n")
	fill(&t.Proof, "theorem main : Holds %q := by\n  exact Nat.le_refl _\n")
	body := &object.Claim{Text: t.Text}
	for _, source := range t.Cites {
		body.Citations = append(body.Citations, object.Citation{Source: ID(source)})
	}
	claim := b.Put(t.Name, body, t.Marks...)
	source, proof := b.File(t.Statement), b.File(t.Proof)
	statement := b.Put(t.Name+"/statement", &object.Formalization{
		System: object.SystemLean4, Source: source, Theorem: "main", Environment: b.environment, StatementHash: source.String(),
	}, About(t.Name))
	b.Put(t.Name+"/review", &object.Review{
		Type: object.ReviewFidelity, Accepts: true, Claim: claim.Entity, ClaimBody: object.Mention{CID: claim.Body},
		StatementHash: source.String(), Level: object.LevelStatement, Reviewer: "bob",
	}, About(t.Name))
	b.Put(t.Name+"/proof", &object.Evidence{
		Type: object.EvidenceProof, Result: object.Accepted, Subject: statement.Body, Environment: b.environment,
		Check: &object.Check{
			Theorem: "main", StatementHash: source.String(), Proof: proof, Terms: b.File("terms of " + proof.String()),
			Uses: []string{"Nat.le_refl"}, Kernel: "4.33.0", Profile: object.ProfileLocal,
		},
	}, append([]Mark{About(t.Name)}, t.ProofMarks...)...)
}

// Teach adds a unit on a target, grounded in it.
func (b *Builder) Teach(name string, unitType object.UnitType, target, text string, audiences ...string) {
	pin := object.Mention{CID: must(object.Head(b, ID(target))).Body}
	b.Put(name, &object.Unit{
		Type: unitType, Title: name, Target: ID(target), TargetBody: pin, Audiences: audiences,
		Objectives: []string{"Understand it"}, Text: text, Grounds: []object.Ground{{Entity: ID(target), Body: pin}},
	}, About(target))
}
