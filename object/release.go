package object

import (
	"cmp"
	"iter"
	"slices"
)

// The kinds of [Release], [Manifest], [Page] and [Cover].
const (
	KindRelease  Kind = "release"
	KindManifest Kind = "manifest"
	KindPage     Kind = "page"
	KindCover    Kind = "cover"
)

func init() {
	register[Release]()
	register[Manifest]()
	register[Page]()
	register[Cover]()
}

// A Release records that a manifest was built under a tag.
type Release struct {
	Tag      string `json:"tag"`
	Manifest CID    `json:"manifest"`
	// Cover lets any store that has the record write the same pack again.
	Cover CID `json:"cover,omitzero"`
}

// Kind returns [KindRelease].
func (*Release) Kind() Kind { return KindRelease }

func (r *Release) validate() error {
	return cmp.Or(CheckName(r.Tag), require(KindRelease, "manifest", !r.Manifest.IsZero()))
}

// A Manifest lists what a release holds, and its CID is the release's
// identity. It has no time, tag or builder, so equal content gives an equal CID.
type Manifest struct {
	Public  bool    `json:"public,omitempty"`
	Profile Profile `json:"profile"`
	// Claims are the pages that list the head versions of the chosen claims.
	Claims []CID `json:"claims"`
	// Versions are the pages that list every version in the release.
	Versions []CID `json:"versions"`
}

// Kind returns [KindManifest].
func (*Manifest) Kind() Kind { return KindManifest }

func (m *Manifest) validate() error { return checkEnum("profile", m.Profile) }

// A Page is one part of a list of versions too long for a block.
type Page struct {
	Versions []CID `json:"versions"`
}

// Kind returns [KindPage].
func (*Page) Kind() Kind { return KindPage }

// A Cover is what a publisher says about a release. It travels beside the
// manifest and is no part of the release's identity. A reader may show it,
// labelled as reported, and never takes it as policy.
type Cover struct {
	Tag      string `json:"tag"`
	Manifest CID    `json:"manifest"`
	// Journals are the heads that the release speaks as of.
	Journals []JournalHead `json:"journals,omitempty"`
	// Keys and Axioms are those that the publisher's own results count.
	Keys   []CountedKey `json:"keys,omitempty"`
	Axioms []Axiom      `json:"axioms,omitempty"`
	// MinimumKernel and Withdrawn are what the publisher holds to be stale.
	MinimumKernel string    `json:"minimum_kernel,omitempty"`
	Withdrawn     []Mention `json:"withdrawn,omitempty"`
	// Kernels are those that the publisher demands beside Lean's.
	Kernels []KernelName `json:"kernels,omitempty"`
	// Distrusted gives the name and revision of each library that a result took as built, and the publisher no longer does.
	Distrusted []Property `json:"distrusted,omitempty"`
	Signature  Signature  `json:"signature,omitempty"`
}

// A JournalHead is the last entry that someone has of a journal.
type JournalHead struct {
	Journal  string  `json:"journal"`
	Sequence int64   `json:"sequence"`
	Entry    Mention `json:"entry"`
}

// A CountedKey is a key that a publisher trusts in one role.
type CountedKey struct {
	Principal string    `json:"principal"`
	Key       PublicKey `json:"key"`
	Role      string    `json:"role"`
	Kind      ActorKind `json:"kind,omitempty"`
}

// Kind returns [KindCover].
func (*Cover) Kind() Kind { return KindCover }

func (c *Cover) signature() *Signature { return &c.Signature }

func (c *Cover) needsSchema2() bool { return len(c.Distrusted)+len(c.Kernels) > 0 }

func (c *Cover) validate() error {
	for _, key := range c.Keys {
		if err := cmp.Or(CheckName(key.Principal), CheckName(key.Role), checkOptionalEnum("kind of key", key.Kind)); err != nil {
			return err
		}
	}
	return cmp.Or(CheckName(c.Tag), require(KindCover, "manifest", !c.Manifest.IsZero()))
}

// Listed returns the versions on a manifest's pages, in order.
func Listed(from Getter, pages []CID) iter.Seq2[CID, error] {
	return func(yield func(CID, error) bool) {
		seen := map[CID]bool{}
		for _, pageCID := range pages {
			if seen[pageCID] {
				continue // or a small manifest could describe an endless list
			}
			seen[pageCID] = true
			page, err := Load[*Page](from, pageCID)
			if err != nil {
				yield(CID{}, err)
				return
			}
			for _, version := range page.Versions {
				if !yield(version, nil) {
					return
				}
			}
		}
	}
}

// A versionLister is a store that knows its versions' entities without reading them.
type versionLister interface {
	EntitiesOf([]CID) (map[CID]EntityID, error)
}

// manyClaims is where asking a [versionLister] starts to pay.
const manyClaims = 2000

func releasedClaims(from Getter, releaseBody CID) ([]EntityID, error) {
	release, err := Load[*Release](from, releaseBody)
	if err != nil {
		return nil, err
	}
	manifest, err := Load[*Manifest](from, release.Manifest)
	if err != nil {
		return nil, err
	}
	var versions []CID
	for version, err := range Listed(from, manifest.Claims) {
		if err != nil {
			return nil, err
		}
		versions = append(versions, version)
	}
	var known map[CID]EntityID
	if store, ok := from.(versionLister); ok && len(versions) >= manyClaims {
		if known, err = store.EntitiesOf(versions); err != nil {
			return nil, err
		}
	}
	claims := make([]EntityID, len(versions))
	for i, version := range versions {
		if claims[i] = known[version]; claims[i].IsZero() {
			record, err := LoadRecord(from, version)
			if err != nil {
				return nil, err
			}
			claims[i] = record.Entity
		}
	}
	slices.SortFunc(claims, EntityID.Compare) // a store indexes them fastest in this order
	return claims, nil
}
