package verify_test

import (
	"context"
	"crypto/ed25519"
	"slices"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// A specimen is a sound claim with a review, for a test to break in one way.
type specimen struct {
	object.Blocks
	t                    *testing.T
	key                  ssh.Signer
	entity               object.EntityID
	claim, version, root object.CID
	review               *object.Review
	listed               []object.CID
}

func (s *specimen) Scan(_ context.Context, visit func([]object.Block) error) error {
	for c, data := range s.Blocks {
		if err := visit([]object.Block{{CID: c, Data: data}}); err != nil {
			return err
		}
	}
	return nil
}

func (s *specimen) save(body object.Body) object.CID {
	c, err := object.Save(s, body)
	if err != nil {
		s.t.Fatal(err)
	}
	return c
}

func (s *specimen) sign(body object.Signed) object.Signed {
	if err := object.Sign(body, s.key); err != nil {
		s.t.Fatal(err)
	}
	return body
}

func (s *specimen) list(id object.EntityID, kind object.Kind, body object.CID) object.CID {
	version := s.save(&object.Version{Entity: id, Of: kind, Body: body, Actor: object.Actor{Name: "alice"}})
	delete(s.Blocks, s.root)
	s.listed = append(s.listed, version)
	s.root = s.save(&object.Page{Versions: s.listed})
	return version
}

func newSpecimen(t *testing.T) *specimen {
	key, err := ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)))
	if err != nil {
		t.Fatal(err)
	}
	s := &specimen{Blocks: object.Blocks{}, t: t, key: key, entity: object.NewEntityID()}
	s.claim = s.save(&object.Claim{Text: "Every prime number is odd"})
	s.version = s.list(s.entity, object.KindClaim, s.claim)
	s.review = &object.Review{Type: object.ReviewFidelity, Claim: s.entity, ClaimBody: object.Mention{CID: s.claim}, Reviewer: "bob"}
	s.list(object.NewEntityID(), object.KindReview, s.save(s.sign(s.review)))
	return s
}

func (s *specimen) withhold(body object.CID) *object.Notice {
	delete(s.Blocks, body)
	return &object.Notice{Ground: object.WithheldTakedown, Bodies: []object.Mention{{CID: body}}}
}

func (s *specimen) fsck(options verify.FsckOptions) (*verify.Integrity, []string) {
	options.Roots = []object.CID{s.root}
	found, err := verify.Fsck(s.t.Context(), s, options)
	if err != nil {
		s.t.Fatal(err)
	}
	var codes []string
	for _, fault := range found.Faults {
		codes = append(codes, fault.Code)
	}
	return found, codes
}

func TestFsckNamesEachFault(t *testing.T) {
	for name, c := range map[string]struct {
		damage func(*specimen)
		want   []string
	}{
		"nothing":          {func(*specimen) {}, nil},
		"lost body":        {func(s *specimen) { delete(s.Blocks, s.claim) }, []string{object.CodeMissingObject}},
		"altered body":     {func(s *specimen) { s.Blocks[s.claim][len(s.Blocks[s.claim])-1]++ }, []string{object.CodeCorrupt}},
		"stray block":      {func(s *specimen) { s.save(&object.Claim{Text: "smuggled"}) }, []string{"stray_object"}},
		"signed notice":    {func(s *specimen) { s.save(s.sign(s.withhold(s.claim))) }, nil},
		"unsigned notice":  {func(s *specimen) { s.save(s.withhold(s.claim)) }, []string{object.CodeMissingObject}},
		"withheld version": {func(s *specimen) { delete(s.Blocks, s.claim); s.save(s.sign(s.withhold(s.version))) }, []string{object.CodeMissingObject}},
		"body of another kind": {
			func(s *specimen) { s.list(object.NewEntityID(), object.KindSource, s.claim) }, []string{"wrong_kind"}},
		"entity of two kinds": {
			func(s *specimen) { s.list(s.entity, object.KindCampaign, s.save(&object.Campaign{})) }, []string{object.CodeCorrupt}},
		"altered review": {func(s *specimen) {
			s.review.Notes = "added later"
			s.list(object.NewEntityID(), object.KindReview, s.save(s.review))
		}, []string{"bad_signature"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSpecimen(t)
			c.damage(s)
			if found, codes := s.fsck(verify.FsckOptions{Exact: true}); !slices.Equal(codes, c.want) || (found.Err() == nil) != (c.want == nil) {
				t.Errorf("found %v, want %v", found.Faults, c.want)
			}
		})
	}
}

func TestFsckTellsWithheldFromMissing(t *testing.T) {
	s := newSpecimen(t)
	notice := s.save(s.sign(s.withhold(s.claim)))
	found, _ := s.fsck(verify.FsckOptions{})
	want := verify.Withheld{Body: s.claim, Kind: object.KindClaim, Ground: object.WithheldTakedown, By: object.KeyOf(s.key.PublicKey()), Notice: notice}
	if !slices.Equal(found.Withheld, []verify.Withheld{want}) {
		t.Errorf("withheld: %v", found.Withheld)
	}
}

func TestFsckPassesOverGarbageOnlyInAStore(t *testing.T) {
	s := newSpecimen(t)
	s.save(&object.Claim{Text: "half imported", Original: object.Sum(object.Raw, []byte("never stored"))})
	if _, codes := s.fsck(verify.FsckOptions{}); len(codes) != 1 {
		t.Errorf("strict: %v", codes)
	}
	if _, codes := s.fsck(verify.FsckOptions{Lenient: s}); len(codes) != 0 {
		t.Errorf("lenient: %v", codes)
	}
	delete(s.Blocks, s.claim)
	if _, codes := s.fsck(verify.FsckOptions{Lenient: s}); !slices.Equal(codes, []string{object.CodeMissingObject}) {
		t.Errorf("lenient, with a real loss: %v", codes)
	}
}
