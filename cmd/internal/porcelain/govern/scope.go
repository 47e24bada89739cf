package govern

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/packs"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
	"github.com/mathclaim/mcl/verify"
)

var (
	reads  = porcelain.Needs{Store: porcelain.Reads}
	writes = porcelain.Needs{Store: porcelain.Writes}
)

// A scope is some claims of a store, a release or a pack, with the policy to weigh them under.
type scope struct {
	graph  object.Graph
	policy verify.Policy
	claims []object.EntityID
	// reported means that the policy is the publisher's.
	reported bool
	close    func()
}

// scopeInput chooses a scope: all of the store, some of its claims, or a pack.
type scopeInput struct {
	Refs   []string  `json:"refs" arg:"[NAME...]" help:"claims, campaigns or one pack (default: every claim)"`
	Policy work.Path `json:"policy" help:"weigh results under this policy file"`
}

func isPackName(word string) bool { return strings.EqualFold(filepath.Ext(word), pack.Extension) }

// AdjustNeeds implements [porcelain.NeedsAdjuster].
func (in *scopeInput) AdjustNeeds(needs *porcelain.Needs) {
	if len(in.Refs) == 1 && isPackName(in.Refs[0]) {
		needs.Store = porcelain.NoStore
	}
}

func (in scopeInput) open(ctx context.Context, s *porcelain.Session) (scope, error) {
	if len(in.Refs) == 1 && isPackName(in.Refs[0]) {
		return openPack(ctx, s, in.Refs[0], in.Policy)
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
	slices.SortFunc(sc.claims, object.EntityID.Compare)
	sc.claims = slices.Compact(sc.claims)
	return sc, nil
}

func inStore(s *porcelain.Session, g object.Graph, policyFile work.Path) (sc scope, err error) {
	sc = scope{graph: g, policy: s.Policy, close: func() {}}
	if policyFile != "" {
		sc.policy, err = packs.ReadPolicy(string(policyFile))
	}
	return sc, err
}

func openPack(ctx context.Context, s *porcelain.Session, path string, policyFile work.Path) (scope, error) {
	opened, err := packs.Open(ctx, absolute(s, path), string(policyFile))
	if err != nil {
		return scope{}, err
	}
	sc := scope{graph: opened.Graph, policy: opened.Policy, reported: opened.Reported, close: func() { _ = opened.Close() }}
	if err = sc.takeAll(); err != nil {
		sc.close()
	}
	return sc, err
}

// openRelease reads a release of this store as it was built.
func openRelease(s *porcelain.Session, tag string, policyFile work.Path) (scope, error) {
	releases, err := packs.RecordedReleases(s.View)
	if err != nil {
		return scope{}, err
	}
	release, err := packs.Tagged(releases, tag)
	if err != nil {
		return scope{}, err
	}
	manifest, err := object.Load[*object.Manifest](s.View, release.Manifest)
	if err != nil {
		return scope{}, err
	}
	catalog := object.NewCatalog(s.View)
	for c, err := range object.Listed(s.View, manifest.Versions) {
		if err != nil {
			return scope{}, err
		}
		version, err := object.LoadRecord(s.View, c)
		if err == nil {
			err = catalog.Add(version)
		}
		if err != nil {
			return scope{}, err
		}
	}
	sc, err := inStore(s, catalog, policyFile)
	if err == nil {
		err = sc.takeAll()
	}
	return sc, err
}

func absolute(s *porcelain.Session, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.Dir, path)
}

func (sc *scope) takeAll() error {
	for id, err := range sc.graph.Entities(object.KindClaim) {
		if err != nil {
			return err
		}
		sc.claims = append(sc.claims, id)
	}
	return nil
}

// take adds a claim, or the claims of a campaign.
func (sc *scope) take(id object.EntityID) error {
	if isClaim, err := sc.isClaim(id); isClaim || err != nil {
		sc.claims = append(sc.claims, id)
		return err
	}
	links, err := object.Edges(sc.graph, id)
	for _, link := range links {
		if link.Type != object.EdgePartOf || link.To != id {
			continue
		}
		if isClaim, err := sc.isClaim(link.From); err != nil {
			return err
		} else if isClaim {
			sc.claims = append(sc.claims, link.From)
		}
	}
	return err
}

func (sc *scope) isClaim(id object.EntityID) (bool, error) {
	heads, err := sc.graph.Heads(id)
	return len(heads) > 0 && heads[0].Of == object.KindClaim, err
}

// eachStatus visits the status of every claim.
func (sc *scope) eachStatus(ctx context.Context, visit func(verify.Status) error) error {
	for _, id := range sc.claims {
		status, err := verify.Assess(sc.graph, sc.policy, id)
		if err = cmp.Or(err, ctx.Err()); err == nil {
			err = visit(status)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

const reportedNote = "A pack's results are as its publisher reports them; give --policy to weigh them yourself."
