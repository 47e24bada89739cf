package object

import "cmp"

// The kinds of [Release], [Manifest] and [Page].
const (
	KindRelease  Kind = "release"
	KindManifest Kind = "manifest"
	KindPage     Kind = "page"
)

func init() {
	register[Release]()
	register[Manifest]()
	register[Page]()
}

// A Release records that a manifest was built under a tag.
type Release struct {
	Tag      string `json:"tag"`
	Manifest CID    `json:"manifest"`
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

func releasedClaims(from Getter, releaseBody CID) ([]EntityID, error) {
	release, err := Load[*Release](from, releaseBody)
	if err != nil {
		return nil, err
	}
	manifest, err := Load[*Manifest](from, release.Manifest)
	if err != nil {
		return nil, err
	}
	var claims []EntityID
	for _, pageCID := range manifest.Claims {
		page, err := Load[*Page](from, pageCID)
		if err != nil {
			return nil, err
		}
		for _, version := range page.Versions {
			record, err := LoadRecord(from, version)
			if err != nil {
				return nil, err
			}
			claims = append(claims, record.Entity)
		}
	}
	return claims, nil
}
