package object

import (
	"bytes"
	"crypto/ed25519"
	"encoding/hex"
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"slices"
	"testing"

	"golang.org/x/crypto/ssh"
)

var addVectors = flag.Bool("add-vectors", false, "add the missing golden vectors; those that exist never change")

func testSigner(seed byte) ssh.Signer {
	signer, _ := ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(bytes.Repeat([]byte{seed}, ed25519.SeedSize)))
	return signer
}

func goldenBodies() map[string]Body {
	file, body := Sum(Raw, []byte("theorem t : True := sorry\n")), Sum(DagCBOR, []byte{0xa0})
	claim, source := DeriveEntityID(KindClaim, "golden"), DeriveEntityID(KindSource, "golden")
	review := &Review{
		Type: ReviewFidelity, Accepts: true, Claim: claim, ClaimBody: Mention{body}, StatementHash: "ab",
		Level: LevelStatement, Authors: []string{"alice"}, Reviewer: "bob",
	}
	entry := &JournalEntry{Journal: JournalID(KeyOf(testSigner(1).PublicKey())), Sequence: 1, Versions: []CID{body}}
	_, _ = Sign(review, testSigner(1)), Sign(entry, testSigner(1))
	return map[string]Body{
		"source":        &Source{Type: SourcePaper, Title: "On primes", Authors: []string{"Euclid"}},
		"concept":       &Concept{Title: "prime", Aliases: []string{"prime number"}},
		"claim":         &Claim{Text: "Every prime is odd, Erdős says: ∀ p.", Type: ClaimUniversal, Citations: []Citation{{Source: source, Place: "1"}}},
		"formalization": &Formalization{Claim: Mention{body}, System: SystemLean4, Source: file, Theorem: "t"},
		"artifact":      &Artifact{Content: file, MediaType: "text/plain", Size: 26, SHA256: "00"},
		"environment":   &Environment{LeanVersion: "4.33.0", Dependencies: []Dependency{{Name: "lib", URL: "https://example.org/lib", Revision: "abc"}}},
		"evidence": &Evidence{Type: EvidenceProof, Result: Accepted, Subject: body, Environment: body, Check: &Check{
			Theorem: "t", StatementHash: "ab", Terms: file, Axioms: []Axiom{{"propext", "cd"}}, Kernel: "4.33.0", Platform: "linux/amd64", Profile: ProfileLocal,
		}},
		"review":   review,
		"edge":     &Edge{Type: EdgeCites, From: claim, To: source},
		"run":      &Run{Type: RunProve},
		"chunks":   &Chunks{Size: ChunkSize + 1, Chunks: []CID{file, file}},
		"manifest": &Manifest{Profile: ProfileLocal, Claims: []CID{body}, Versions: []CID{body}},
		"entry":    entry,
		"version": &Version{
			Entity: claim, Of: KindClaim, Name: "prime-odd", Body: body, Parents: []Mention{{body}},
			Actor: Actor{Name: "alice"}, Time: 1_700_000_000_000, License: "CC0-1.0",
		},
	}
}

func TestGoldenVectors(t *testing.T) {
	const path = "../fixtures/golden/vectors.json"
	type vector struct {
		CID string `json:"cid"`
		Hex string `json:"hex"`
	}
	vectors := map[string]vector{}
	text, _ := os.ReadFile(path)
	_ = json.Unmarshal(text, &vectors)
	for name, body := range goldenBodies() {
		block, err := Encode(body)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		got := vector{block.CID.String(), hex.EncodeToString(block.Data)}
		if _, recorded := vectors[name]; !recorded && *addVectors {
			vectors[name] = got
		}
		if got != vectors[name] {
			t.Errorf("%s encodes as %v, and the golden vector is %v", name, got, vectors[name])
		}
		if decoded, err := Decode(block.Data); err != nil || !reflect.DeepEqual(decoded, body) {
			t.Errorf("%s decodes as %+v (%v)", name, decoded, err)
		}
	}
	if *addVectors {
		text, _ = json.MarshalIndent(vectors, "", "  ")
		if err := os.WriteFile(path, append(text, '\n'), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func TestDecodeRefusesWhatItDoesNotKnow(t *testing.T) {
	block, _ := Encode(&Claim{Text: "abc"})
	for change, code := range map[[2]string]string{
		{"schema\x01", "schema\x02"}: CodeUnknownSchema,
		{"claim", "clbim"}:           CodeUnknownSchema,
		{"text", "Text"}:             "malformed_object",
		{"\x63abc", "\x43abc"}:       "malformed_object",
		{"abc", "   "}:               CodeInvalid,
		{"type", "typf"}:             "untyped_object",
	} {
		if _, err := Decode(bytes.Replace(block.Data, []byte(change[0]), []byte(change[1]), 1)); !HasCode(err, code) {
			t.Errorf("with %q: got %v, want %s", change[1], err, code)
		}
	}
	if _, err := Encode(&Claim{Text: "bad \xff"}); !HasCode(err, CodeInvalid) {
		t.Errorf("text that is not UTF-8: %v", err)
	}
}

func TestOnlyNeededLinksAreFollowed(t *testing.T) {
	version := goldenBodies()["version"].(*Version)
	version.Parents = []Mention{{Sum(DagCBOR, []byte{1})}}
	block, _ := Encode(version)
	if links, err := Links(block); err != nil || !slices.Equal(links, []CID{version.Body}) {
		t.Errorf("links are %v (%v), want only the body", links, err)
	}
}

func TestSaltHidesEqualContent(t *testing.T) {
	claim := &Claim{Text: "secret"}
	plain, _ := Encode(claim)
	first, _ := EncodeSalted(claim)
	second, _ := EncodeSalted(claim)
	if first.CID == second.CID || !IsSalted(first.Data) || IsSalted(plain.Data) || !bytes.Equal(Unsalted(first.Data), plain.Data) {
		t.Error("salted bodies must differ from each other, and be the plain body without their salt")
	}
	if decoded, err := Decode(first.Data); err != nil || !reflect.DeepEqual(decoded, claim) {
		t.Errorf("decoded %v (%v)", decoded, err)
	}
}

func TestSignatureCoversTheBodyAndItsKind(t *testing.T) {
	review := goldenBodies()["review"].(*Review)
	if key, err := Signer(review); err != nil || key != KeyOf(testSigner(1).PublicKey()) {
		t.Fatalf("signer is %q (%v)", key, err)
	}
	_ = Sign(review, testSigner(2))
	if key, err := Signer(review); err != nil || key != KeyOf(testSigner(2).PublicKey()) {
		t.Fatalf("signed again, its signer is %q (%v)", key, err)
	}
	review.Accepts = false
	if _, err := Signer(review); !HasCode(err, "bad_signature") {
		t.Errorf("an altered review: %v", err)
	}
	entry := goldenBodies()["entry"].(*JournalEntry)
	_ = Sign(entry, testSigner(2))
	if _, err := entry.Author(); !HasCode(err, "bad_signature") {
		t.Errorf("an entry signed by another journal's key: %v", err)
	}
}

func TestFilesRoundTripAroundTheChunkSize(t *testing.T) {
	for size, wantBlocks := range map[int]int{0: 1, 1: 1, ChunkSize: 1, ChunkSize + 1: 3, 2 * ChunkSize: 3} {
		content := make([]byte, size)
		for i := range content {
			content[i] = byte(i % 251)
		}
		blocks := Blocks{}
		file, err := SaveFile(blocks, content)
		if err != nil {
			t.Fatal(err)
		}
		if loaded, err := LoadFile(blocks, file); err != nil || !bytes.Equal(loaded, content) || len(blocks) != wantBlocks {
			t.Errorf("%d bytes came back as %d, from %d blocks (%v)", size, len(loaded), len(blocks), err)
		}
	}
}
