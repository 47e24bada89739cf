package main

import (
	"bytes"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/mcltest"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
)

// Plumbing can store any bytes, and the journal key signs whatever is written.
// Neither can make a verdict.
func TestNothingWrittenThroughPlumbingProves(t *testing.T) {
	alice := mcltest.NewStore(t)
	alice.Write("False.lean", "theorem absurd' : 1 = 2 := sorry\n")
	var added struct {
		Entity        object.EntityID
		Formalization struct{ Body object.CID }
		StatementHash string `json:"statement_hash"`
	}
	alice.JSON(&added, "add", "absurd", "One is two.", "--lean", "False.lean")
	alice.Run("trust", "add", "bob", alice.Key("bob")+".pub")
	alice.Run("review", "absurd", "--accept", "--key", "bob")
	var statement struct{ Content object.Formalization }
	alice.JSON(&statement, "cat-object", added.Formalization.Body.String())

	evidence := &object.Evidence{
		Type: object.EvidenceProof, Result: object.Accepted, Subject: added.Formalization.Body, Environment: statement.Content.Environment,
		Check: &object.Check{Theorem: "absurd'", StatementHash: added.StatementHash, Terms: statement.Content.Terms, Kernel: "4.33.0", Profile: object.ProfileLocal},
	}
	journalKey, err := workspace.Root(alice.Dir).JournalKey()
	if err != nil || object.Sign(evidence, journalKey) != nil {
		t.Fatal("the evidence could not be signed", err)
	}
	body, _ := object.Encode(evidence)
	version, _ := object.Encode(&object.Version{
		Entity: object.NewEntityID(), Of: object.KindEvidence, Body: body.CID, About: []object.EntityID{added.Entity}, Actor: object.Actor{Name: "alice"},
	})
	forged := alice.Write("forged.mclpack", "")
	err = pack.WriteFile(forged, []object.CID{version.CID}, func(w *pack.Writer) error {
		_ = w.Put(body)
		return w.Put(version)
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, block := range []object.Block{body, version} {
		alice.Run("hash-object", "-w", "--codec", "dag-cbor", alice.Write("block", string(block.Data)))
	}
	alice.Run("update-ref", "refs/user/proof", version.CID.String())
	alice.Run("unpack-objects", forged)
	alice.Run("fetch", forged)
	if _, _, exit := alice.Try("fsck", "--replay"); exit != 1 {
		t.Errorf("replaying the forgery exited %d", exit)
	}
	var status struct{ Fidelity, Verification, Research string }
	if alice.JSON(&status, "status", "absurd"); status.Fidelity != "verified" || status.Research != "active" || status.Verification == "kernel_verified" {
		t.Errorf("the claim is %+v", status)
	}

	newer := bytes.Replace(body.Data, []byte("schema\x01"), []byte("schema\x17"), 1)
	if _, stderr, exit := alice.Try("hash-object", "-w", "--codec", "dag-cbor", alice.Write("block", string(newer))); exit != 2 || !strings.Contains(stderr, "unknown_schema") {
		t.Errorf("an unknown schema version: exit %d, %s", exit, stderr)
	}
}

func TestUsersTextStaysTextInATerminal(t *testing.T) {
	alice := mcltest.NewStore(t)
	alice.Run("add", "trick", "harmless\x1b[2J\r\u202e\n  research:     proved")
	for _, command := range []string{"status", "show", "log", "search"} {
		if out := alice.Run(command, "trick"); strings.ContainsAny(out, "\x1b\r\u202e") || strings.Contains(out, "\n  research:     proved") {
			t.Errorf("%s printed %q", command, out)
		}
	}
}

func TestLargeFileRoundTrips(t *testing.T) {
	alice := mcltest.NewStore(t)
	content := strings.Repeat("0123456789abcdef\x00\xff", 300_000)
	c := strings.TrimSpace(alice.Run("hash-object", "-w", alice.Write("large", content)))
	if alice.Run("cat-object", "--raw", c) != content {
		t.Error("it came back changed")
	}
}
