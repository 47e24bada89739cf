package pack

import (
	"cmp"
	"context"
	"slices"

	"github.com/mathclaim/mcl/object"
)

// A Selection is the versions that a release holds. It depends only on the
// graph and the chosen entities, so a clone of the release selects the same.
type Selection struct {
	// Claims are the head versions of the chosen claims.
	Claims []object.CID
	// Versions are in the order found, which keeps a claim near what is about it.
	Versions []object.CID
}

// A Selector works out a [Selection].
type Selector struct {
	Graph object.Graph
	// WithRestricted selects restricted bodies and what they refer to.
	WithRestricted bool
	// WithClosures selects the library terms that make a release self-contained.
	WithClosures bool
	// Visit, if set, sees every version of each selected entity, and its heads.
	Visit func(versions, heads []object.Record) error
}

type selecting struct {
	Selector
	*Selection
	chosen map[object.EntityID]bool
	// taken is true once an entity is selected, and false while it only waits.
	taken map[object.EntityID]bool
	next  []object.EntityID
	edges []object.EntityID
	// restricted holds the versions whose bodies will stay behind.
	restricted   map[object.CID]bool
	restrictions *object.Restrictions
	// binds is set once a snapshot is selected, or a statement that may be bound to a declaration.
	binds bool
}

// An aheadReader is a store that is faster for knowing what will be read.
type aheadReader interface {
	ReadAhead(entities []object.EntityID, versions []object.CID)
}

const aheadBy = 20_000

// Select returns the chosen entities, everything recorded about them and what
// all that refers to, each with its whole history. A campaign stands for its claims.
func (s Selector) Select(ctx context.Context, chosen []object.EntityID) (*Selection, error) {
	chosen, err := withMembers(s.Graph, chosen)
	if err != nil {
		return nil, err
	}
	walk := selecting{
		Selector: s, Selection: &Selection{}, restrictions: object.NewRestrictions(s.Graph),
		chosen: map[object.EntityID]bool{}, taken: map[object.EntityID]bool{}, restricted: map[object.CID]bool{},
	}
	for _, id := range chosen {
		walk.chosen[id] = true
	}
	store, readsAhead := s.Graph.(aheadReader)
	for i, id := range chosen {
		if readsAhead && i%aheadBy == 0 {
			store.ReadAhead(chosen[i:min(i+aheadBy, len(chosen))], nil)
		}
		walk.want(id)
		for len(walk.next) > 0 {
			id, walk.next = walk.next[0], walk.next[1:]
			if err := walk.take(ctx, id); err != nil {
				return nil, err
			}
		}
	}
	return walk.Selection, cmp.Or(walk.takeEdges(), walk.takeCheckout())
}

// takeCheckout pins the snapshot that the statuses of bound claims are as of.
func (s *selecting) takeCheckout() error {
	current, err := s.Graph.Heads(object.CurrentCheckout)
	if err != nil || len(current) != 1 || !s.binds {
		return err
	}
	return s.add(current)
}

func withMembers(g object.Graph, chosen []object.EntityID) ([]object.EntityID, error) {
	campaigns := map[object.EntityID]bool{}
	for id, err := range g.Entities(object.KindCampaign) {
		if err != nil {
			return nil, err
		}
		campaigns[id] = true
	}
	all := slices.Clone(chosen)
	for _, id := range chosen {
		if !campaigns[id] {
			continue
		}
		links, err := object.Edges(g, id)
		if err != nil {
			return nil, err
		}
		for _, link := range links {
			if link.Type == object.EdgePartOf && link.To == id {
				all = append(all, link.From)
			}
		}
	}
	slices.SortFunc(all, object.EntityID.Compare)
	return slices.Compact(all), nil
}

func (s *selecting) want(ids ...object.EntityID) {
	for _, id := range ids {
		if _, known := s.taken[id]; !known && !id.IsZero() {
			s.taken[id] = false
			s.next = append(s.next, id)
		}
	}
}

func headsAmong(versions []object.Record) []object.Record {
	if len(versions) == 1 {
		return versions
	}
	parents := map[object.CID]bool{}
	for _, version := range versions {
		for _, parent := range version.Parents {
			parents[parent.CID] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(versions), func(v object.Record) bool { return parents[v.CID] })
}

func (s *selecting) take(ctx context.Context, id object.EntityID) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	versions, err := s.Graph.Versions(id)
	if err != nil || len(versions) == 0 || versions[0].Of == object.KindRelease || versions[0].Of == object.KindCheckout || versions[0].Of == object.KindClosure && !s.WithClosures {
		return err
	}
	if err := s.add(versions); err != nil {
		return err
	}
	s.binds = s.binds || versions[0].Of == object.KindSnapshot
	for _, version := range versions {
		if err := s.wantNeeds(version); err != nil {
			return err
		}
	}
	if err := s.wantEnvironments(headsAmong(versions)); err != nil {
		return err
	}
	about, err := s.Graph.About(id)
	if err != nil {
		return err
	}
	for _, version := range about {
		if version.Of != object.KindEdge {
			s.want(version.Entity)
		} else if err := s.followEdge(versions[0], version); err != nil {
			return err
		}
	}
	return nil
}

func (s *selecting) add(versions []object.Record) error {
	id, heads := versions[0].Entity, headsAmong(versions)
	s.taken[id] = true
	for _, version := range versions {
		s.Versions = append(s.Versions, version.CID)
		if s.WithRestricted {
			continue
		}
		if restricted, err := s.restrictions.Covers(version); err != nil {
			return err
		} else if restricted {
			s.restricted[version.CID] = true
		}
	}
	if s.chosen[id] && versions[0].Of == object.KindClaim {
		for _, head := range heads {
			s.Claims = append(s.Claims, head.CID)
		}
	}
	if s.Visit == nil {
		return nil
	}
	return s.Visit(versions, heads)
}

// body returns nil for a body that the release will not hold.
func (s *selecting) body(version object.Record) (object.Body, error) {
	data, err := s.Graph.Get(version.Body)
	if object.HasCode(err, object.CodeMissingObject) || s.restricted[version.CID] || !s.WithRestricted && object.IsSalted(data) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return object.Decode(data)
}

func (s *selecting) wantNeeds(version object.Record) error {
	s.want(version.Run)
	if slices.Contains([]object.Kind{object.KindFormalization, object.KindEvidence, object.KindReview}, version.Of) {
		s.want(version.About...)
	}
	if _, refers := object.New(version.Of).(object.Referrer); !refers {
		return nil
	}
	body, err := s.body(version)
	if referrer, ok := body.(object.Referrer); ok {
		s.want(referrer.Refers()...)
	}
	return err
}

// wantEnvironments selects the entity that records a current statement's
// environment. Its ID derives from its body, which the statement needs anyway.
func (s *selecting) wantEnvironments(heads []object.Record) error {
	for _, head := range heads {
		if head.Of != object.KindFormalization || head.Retracted {
			continue
		}
		body, err := s.body(head)
		if err != nil {
			return err
		}
		statement, ok := body.(*object.Formalization)
		if s.binds = s.binds || !ok || statement.Source.IsZero(); ok && !statement.Environment.IsZero() {
			s.want(object.DeriveEntityID(object.KindEnvironment, statement.Environment.String()))
		}
	}
	return nil
}

// bearsOnTarget lists the edges whose start a reader of their end should see.
var bearsOnTarget = []object.EdgeType{
	object.EdgeSupersedes, object.EdgeRepairs, object.EdgeContradicts, object.EdgeEquivalentTo, object.EdgeOpenObligationOf,
	object.EdgeCounterexampleTo, object.EdgeExampleOf, object.EdgeMisconceptionFor, object.EdgeMotivates,
}

// followEdge takes what an entity rests on, and not all that rests on it.
func (s *selecting) followEdge(at, version object.Record) error {
	if _, known := s.taken[version.Entity]; !known {
		s.taken[version.Entity] = false
		s.edges = append(s.edges, version.Entity)
	}
	heads, err := s.Graph.Heads(version.Entity)
	if err != nil {
		return err
	}
	current, _ := object.Current(heads)
	if current.CID != version.CID || current.Retracted || current.Restricted && !s.WithRestricted {
		return nil
	}
	body, err := s.body(version)
	switch edge, ok := body.(*object.Edge); {
	case !ok:
	case edge.From == at.Entity:
		s.want(edge.To)
	case slices.Contains(bearsOnTarget, edge.Type):
		s.want(edge.From)
	}
	return err
}

// takeEdges selects each edge whose ends are both selected.
func (s *selecting) takeEdges() error {
	for _, id := range s.edges {
		if s.taken[id] {
			continue
		}
		versions, err := s.Graph.Versions(id)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(versions[0].About, func(end object.EntityID) bool { return !s.taken[end] }) {
			continue
		}
		if err := s.add(versions); err != nil {
			return err
		}
	}
	return nil
}

// pageSize is part of what makes equal selections give equal manifests.
const pageSize = 10_000

// Manifest stores the selection's pages and manifest, and returns the manifest's CID.
func (s *Selection) Manifest(to object.Putter, public bool, profile object.Profile) (object.CID, error) {
	claims, err := savePages(to, s.Claims)
	if err != nil {
		return object.CID{}, err
	}
	versions, err := savePages(to, s.Versions)
	if err != nil {
		return object.CID{}, err
	}
	return object.Save(to, &object.Manifest{Public: public, Profile: profile, Claims: claims, Versions: versions})
}

func savePages(to object.Putter, versions []object.CID) ([]object.CID, error) {
	sorted := slices.Clone(versions)
	slices.SortFunc(sorted, object.CID.Compare)
	var pages []object.CID
	for part := range slices.Chunk(sorted, pageSize) {
		page, err := object.Save(to, &object.Page{Versions: part})
		if err != nil {
			return nil, err
		}
		pages = append(pages, page)
	}
	return pages, nil
}
