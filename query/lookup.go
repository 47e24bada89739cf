package query

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
)

const codeAmbiguousName = "ambiguous_name"

const (
	// minHashPrefix keeps ordinary words and numbers from being taken for hashes.
	minHashPrefix = 8
	maxExact      = 100
)

// looksLikeID reports whether text could be a UUID, CID or hash, or the start of one.
func looksLikeID(text string) bool {
	if len(text) < minHashPrefix {
		return false
	}
	return strings.Trim(strings.ToLower(text), "0123456789abcdef-") == "" || strings.HasPrefix(text, "baf") || strings.HasPrefix(text, "refs/")
}

// lookUp finds what the text names exactly.
func (s *searching) lookUp() error {
	if strings.ContainsRune(s.Text, 0) {
		return nil
	}
	named, err := s.View.Named(s.Text)
	if err != nil {
		return err
	}
	isClaim := func(n index.Named) bool { return n.Kind == object.KindClaim }
	if slices.ContainsFunc(named, isClaim) && s.wants(object.KindClaim) {
		named = slices.DeleteFunc(named, func(n index.Named) bool { return n.Kind == object.KindFormalization })
	}
	for _, n := range named {
		if err := s.addEntity(n.Entity, object.CID{}); err != nil {
			return err
		}
	}
	err = s.addMatches(index.TextQuery{Declaration: s.Text}, index.DeclarationQuery{Name: s.Text})
	if err != nil || !looksLikeID(s.Text) {
		return err
	}
	hash := strings.ToLower(s.Text)
	return cmp.Or(s.addTarget(), s.addMatches(index.TextQuery{Hash: hash}, index.DeclarationQuery{Hash: hash}))
}

func (s *searching) add(hit *Hit) {
	if hit != nil && !slices.ContainsFunc(s.exact, hit.sameAs) {
		hit.Exact = true
		s.exact = append(s.exact, *hit)
	}
}

// addEntity adds an entity, under one exact version if that is given.
func (s *searching) addEntity(id object.EntityID, version object.CID) error {
	found, err := s.load(id)
	if err != nil || found == nil {
		return err
	}
	if !version.IsZero() && version != found.CID {
		old, err := object.LoadRecord(s.View, version)
		if err != nil {
			return err
		}
		if found, err = s.open(old); err != nil {
			return err
		}
	}
	hit, err := s.entityHit(found)
	s.add(hit)
	return err
}

// addTarget adds what an ID, a CID or a prefix of one names.
func (s *searching) addTarget() error {
	target, err := s.View.Resolve(s.Text)
	switch {
	case object.HasCode(err, object.CodeNotFound), object.HasCode(err, codeAmbiguousName):
		return nil
	case err != nil:
		return err
	case !target.Entity.IsZero():
		return s.addEntity(target.Entity, target.CID)
	}
	data, err := s.View.Get(target.CID)
	if object.HasCode(err, object.CodeMissingObject) {
		return nil
	}
	// A bare block has no version to say who may read it, so none of it is quoted.
	kind := cmp.Or(object.KindOf(object.Block{CID: target.CID, Data: data}), "file")
	if s.wants(kind) && s.Glob+s.Tag+s.Status == "" && s.members == nil {
		s.add(&Hit{Name: target.CID.String(), Kind: kind, CID: target.CID})
	}
	return err
}

func (s *searching) addMatches(entities index.TextQuery, declarations index.DeclarationQuery) error {
	entities.Restricted, declarations.Restricted = s.words.Restricted, s.words.Restricted
	listings, err := top(s.View.SearchDeclarations(declarations))(maxExact)
	if err != nil {
		return err
	}
	for _, listing := range listings {
		hit, err := s.declarationHit(listing)
		if err != nil {
			return err
		}
		s.add(hit)
	}
	found, err := s.matching(entities, maxExact)
	if err != nil {
		return err
	}
	for _, match := range found {
		// A theorem named like its claim adds nothing to the claim's own hit.
		if slices.ContainsFunc(s.exact, func(hit Hit) bool { return slices.Contains(match.About, hit.Entity) }) {
			continue
		}
		hit, err := s.entityHit(match)
		if err != nil {
			return err
		}
		s.add(hit)
	}
	return nil
}

// top adapts a search's two results to one call that takes the best few.
func top[T any](results index.Results[T], err error) func(n int) ([]T, error) {
	return func(n int) ([]T, error) {
		if err != nil {
			return nil, err
		}
		return results.Top(n)
	}
}

// matching loads the best n matches, less those that the reader may not see.
func (e Engine) matching(q index.TextQuery, n int) ([]*entity, error) {
	q.Restricted = e.Restricted
	results, err := e.View.SearchText(q)
	return e.visible(top(results.Results, err)(n))
}

func (e Engine) visible(ids []object.EntityID, err error) ([]*entity, error) {
	if err != nil {
		return nil, err
	}
	var found []*entity
	for _, id := range ids {
		one, err := e.load(id)
		if err != nil {
			return nil, err
		} else if one != nil && one.body != nil {
			found = append(found, one)
		}
	}
	return found, nil
}
