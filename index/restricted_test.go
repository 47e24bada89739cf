package index_test

import (
	"crypto/ed25519"
	"errors"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
	"github.com/mathclaim/mcl/verify"
)

type shelf struct {
	t     *testing.T
	store *refs.Store
}

func (s shelf) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s shelf) file(text string) (c object.CID) {
	s.check(s.store.Update(refs.UpdateOptions{}, func(tx *refs.Tx) (err error) { c, err = object.SaveFile(tx, []byte(text)); return err }))
	return c
}

func (s shelf) write(version object.Version, body object.Body) (record object.Record) {
	s.check(s.store.Update(refs.UpdateOptions{}, func(tx *refs.Tx) (err error) {
		if body != nil {
			version.Entity, version.Of, version.Actor.Name = object.NewEntityID(), body.Kind(), "alice"
			if version.Body, err = object.Save(tx, body); err != nil {
				return err
			}
		}
		record, err = tx.Add(&version)
		return err
	}))
	return record
}

func (s shelf) add(body object.Body, about ...object.Record) object.Record {
	var version object.Version
	for _, subject := range about {
		version.About = append(version.About, subject.Entity)
	}
	return s.write(version, body)
}

func (s shelf) restrict(head object.Record) object.Record { return s.mark(head, true) }

func (s shelf) mark(head object.Record, restricted bool) object.Record {
	version := *head.Version
	version.Parents, version.Restricted = []object.Mention{{CID: head.CID}}, restricted
	return s.write(version, nil)
}

func TestAnAgentsViewHidesWhatMayQuoteSomethingRestricted(t *testing.T) {
	store, err := refs.Open(t.TempDir(), refs.Options{Create: true, Indexers: index.Indexers(), Journal: journalKey(t)})
	s := shelf{t, store}
	s.check(err)
	defer store.Close()
	environment := s.add(&object.Environment{LeanVersion: "4.33.0"})
	state := func(claim object.Record, hash string) object.Record {
		return s.add(&object.Formalization{System: object.SystemLean4, Source: s.file(hash), Theorem: "t", Environment: environment.Body, StatementHash: hash}, claim)
	}
	attempt := func(claim, statement object.Record, hash, proof string) object.Record {
		check := &object.Check{StatementHash: hash, Proof: s.file(proof)}
		return s.add(&object.Evidence{Type: object.EvidenceProof, Result: object.Rejected, Subject: statement.Body, Environment: environment.Body, Check: check}, claim)
	}
	edge := func(from, to object.Record, notes string) object.Record {
		return s.add(&object.Edge{Type: object.EdgeDependsOn, From: from.Entity, To: to.Entity, Notes: notes}, from, to)
	}
	table := s.file("the whole table")
	secret := s.write(object.Version{Origin: &object.Origin{File: object.Mention{CID: table}}}, &object.Claim{Text: "secret"})
	open := s.add(&object.Claim{Text: "open"})
	secretStatement, hidden, shown := state(secret, "h1"), state(open, "h2"), state(open, "h3")
	run := s.add(&object.Run{Type: object.RunProve}, secret)
	promote := func(words string) object.Record {
		return s.write(object.Version{Run: run.Entity, Tags: []string{"promoted"}}, &object.Claim{Text: words})
	}
	lemma, freed := promote("a lemma"), promote("another")
	s.mark(s.restrict(freed), false)
	s.restrict(attempt(open, shown, "h3", "a private proof"))
	visible := map[string]object.CID{
		"a promoted lemma that was freed": state(freed, "h4").Body,
		"an open claim":                   open.Body, "its open statement": shown.Body, "an attempt on that": attempt(open, shown, "h3", "omega").Body,
		"a file that it shares": s.file("omega"), "a bare edge": edge(open, secret, "").Body, "the environment": environment.Body, "a version": secret.CID,
	}
	invisible := map[string]object.CID{
		"a lemma promoted from its run": lemma.Body, "that one's statement": state(lemma, "h5").Body,
		"a second check of a restricted proof": attempt(open, shown, "h3", "a private proof").Body, "that proof": s.file("a private proof"),
		"the body from before the mark": secret.Body, "its statement": secretStatement.Body, "that one's file": s.file("h1"),
		"an attempt on it": attempt(secret, secretStatement, "h1", "omega").Body, "what is about its run": s.add(&object.Artifact{Content: s.file("log"), MediaType: "text/plain"}, run).Body,
		"a restricted statement": hidden.Body, "an attempt on that": attempt(open, hidden, "h2", "quotes it").Body, "that one's proof": s.file("quotes it"),
		"an edge's notes": edge(secret, open, "because").Body, "the file that it was imported from": table,
	}
	s.restrict(secret)
	s.restrict(hidden)
	s.check(store.EnsureIndexes())
	view := index.View{Reader: store.Reader}.ForAgent()
	for name, c := range visible {
		if _, err := view.Get(c); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	for name, c := range invisible {
		if _, err := view.Get(c); !errors.Is(err, index.ErrRestricted) || !object.HasCode(err, object.CodeMissingObject) {
			t.Errorf("%s: %v", name, err)
		}
	}
	status, err := verify.Assess(view, verify.DefaultPolicy(), secret.Entity)
	if err != nil || status.Research != verify.Active || status.Claim != nil || len(status.Statements) > 0 {
		t.Errorf("an agent should get the true status and no body: %+v, %v", status, err)
	}
	if stating, err := view.Stating("h3"); err != nil || len(stating) != 1 || stating[0].CID != shown.CID {
		t.Errorf("h3 is stated by %v (%v)", stating, err)
	}
}

func journalKey(t *testing.T) ssh.Signer {
	signer, err := ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)))
	if err != nil {
		t.Fatal(err)
	}
	return signer
}
