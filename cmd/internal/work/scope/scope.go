// Package scope chooses the claims that a report is about: those of a store, of a release or of a pack.
package scope

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/packs"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
	"github.com/mathclaim/mcl/verify"
)

// A Scope is some claims, with the policy to weigh them under. It must be closed.
type Scope struct {
	Graph  object.Graph
	Policy verify.Policy
	Claims []object.EntityID
	// Reported means that the policy is the publisher's.
	Reported bool
	Close    func()
}

// A Choice names claims and campaigns of the store, or one pack. If it names nothing, it is every claim.
type Choice struct {
	Refs   []string
	Policy work.Path
}

// IsPackName reports whether a word names a pack's file.
func IsPackName(word string) bool { return strings.EqualFold(filepath.Ext(word), pack.Extension) }

// IsPack reports whether the choice needs no store.
func (in Choice) IsPack() bool { return len(in.Refs) == 1 && IsPackName(in.Refs[0]) }

// Open finds the chosen claims.
func (in Choice) Open(ctx context.Context, s *work.Store) (Scope, error) {
	if in.IsPack() {
		return OfPack(ctx, s, in.Refs[0], in.Policy)
	}
	sc, err := inStore(s, s.View, in.Policy)
	if err == nil && len(in.Refs) == 0 {
		err = sc.takeAll()
	}
	if err != nil {
		return sc, err
	}
	for _, ref := range in.Refs {
		id, err := s.View.ResolveEntity(ref, object.KindClaim, object.KindCampaign)
		if err == nil {
			err = sc.take(id)
		}
		if err != nil {
			return sc, err
		}
	}
	slices.SortFunc(sc.Claims, object.EntityID.Compare)
	sc.Claims = slices.Compact(sc.Claims)
	return sc, nil
}

func inStore(s *work.Store, g object.Graph, policyFile work.Path) (sc Scope, err error) {
	sc = Scope{Graph: g, Policy: s.Policy, Close: func() {}}
	if policyFile != "" {
		sc.Policy, err = packs.ReadPolicy(string(policyFile))
	}
	return sc, err
}

// Of takes every claim of a graph.
func Of(g object.Graph, policy verify.Policy) (Scope, error) {
	sc := Scope{Graph: g, Policy: policy, Close: func() {}}
	err := sc.takeAll()
	return sc, err
}

// OfPack takes every claim of a pack's file.
func OfPack(ctx context.Context, s *work.Store, path string, policyFile work.Path) (Scope, error) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(s.Dir, path)
	}
	opened, err := packs.Open(ctx, path, string(policyFile))
	if err != nil {
		return Scope{}, err
	}
	sc := Scope{Graph: opened.Graph, Policy: opened.Policy, Reported: opened.Reported, Close: func() { _ = opened.Close() }}
	if err = sc.takeAll(); err != nil {
		sc.Close()
	}
	return sc, err
}

// OfRelease reads a release of this store as it was built.
func OfRelease(s *work.Store, tag string, policyFile work.Path) (Scope, error) {
	releases, err := packs.RecordedReleases(s.View)
	if err != nil {
		return Scope{}, err
	}
	release, err := packs.Tagged(releases, tag)
	if err != nil {
		return Scope{}, err
	}
	manifest, err := object.Load[*object.Manifest](s.View, release.Manifest)
	if err != nil {
		return Scope{}, err
	}
	catalog := object.NewCatalog(s.View)
	for c, err := range object.Listed(s.View, manifest.Versions) {
		if err != nil {
			return Scope{}, err
		}
		version, err := object.LoadRecord(s.View, c)
		if err == nil {
			err = catalog.Add(version)
		}
		if err != nil {
			return Scope{}, err
		}
	}
	sc, err := inStore(s, catalog, policyFile)
	if err == nil {
		err = sc.takeAll()
	}
	return sc, err
}

func (sc *Scope) takeAll() error {
	for id, err := range sc.Graph.Entities(object.KindClaim) {
		if err != nil {
			return err
		}
		sc.Claims = append(sc.Claims, id)
	}
	return nil
}

// take adds a claim, or the claims of a campaign.
func (sc *Scope) take(id object.EntityID) error {
	if isClaim, err := sc.isClaim(id); isClaim || err != nil {
		sc.Claims = append(sc.Claims, id)
		return err
	}
	links, err := object.Edges(sc.Graph, id)
	for _, link := range links {
		if link.Type != object.EdgePartOf || link.To != id {
			continue
		}
		if isClaim, err := sc.isClaim(link.From); err != nil {
			return err
		} else if isClaim {
			sc.Claims = append(sc.Claims, link.From)
		}
	}
	return err
}

func (sc *Scope) isClaim(id object.EntityID) (bool, error) {
	heads, err := sc.Graph.Heads(id)
	return len(heads) > 0 && heads[0].Of == object.KindClaim, err
}

// EachStatus visits the status of every claim.
func (sc *Scope) EachStatus(ctx context.Context, visit func(verify.Status) error) error {
	for _, id := range sc.Claims {
		status, err := verify.Assess(sc.Graph, sc.Policy, id)
		if err = cmp.Or(err, ctx.Err()); err == nil {
			err = visit(status)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// ReportedNote goes with whatever is said of a scope that is Reported.
const ReportedNote = "A pack's results are as its publisher reports them; give --policy to weigh them yourself."
