package index

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
)

const (
	codeWrongKind     = "wrong_kind"
	codeAmbiguousName = "ambiguous_name"
)

// A Target is what a user's word names.
type Target struct {
	// Entity is set when the word names an entity or one of its versions.
	Entity object.EntityID
	// CID is set when the word names one exact block.
	CID object.CID
}

// maxCandidates is how many matches an ambiguous word lists.
const maxCandidates = 10

// Resolve finds what a name, alias, ref, tag, UUID, CID or unique prefix of one
// stands for. An exact match beats a prefix, and a claim beats other kinds of
// the same name. Kinds, if given, narrow which names and IDs match.
func (v View) Resolve(word string, kinds ...object.Kind) (Target, error) {
	if word == "" || strings.ContainsRune(word, 0) {
		return Target{}, object.Invalidf("%q names nothing", word).WithRemedy("give a name, ref, UUID or CID")
	}
	for _, find := range []func(string, []object.Kind) ([]Target, error){v.byID, v.byName, v.byRef, v.byPrefix} {
		targets, err := find(word, kinds)
		switch {
		case err != nil:
			return Target{}, err
		case len(targets) == 1:
			return v.withEntity(targets[0])
		case len(targets) > 1:
			return Target{}, v.ambiguous(word, targets)
		}
	}
	return Target{}, object.Errorf(object.BadInput, object.CodeNotFound, "no %s is named %q", kindWords(kinds), word).
		WithObject(word).WithRemedy("look for it with `mcl search` or `mcl list`")
}

// ResolveEntity is [View.Resolve] for a word that must name an entity of one of these kinds.
func (v View) ResolveEntity(word string, kinds ...object.Kind) (object.EntityID, error) {
	target, err := v.Resolve(word, kinds...)
	if err != nil {
		return object.EntityID{}, err
	}
	heads, err := v.Heads(target.Entity)
	if err == nil && (len(heads) == 0 || len(kinds) > 0 && !slices.Contains(kinds, heads[0].Of)) {
		return object.EntityID{}, object.Errorf(object.BadInput, codeWrongKind, "%s names no %s", word, kindWords(kinds)).
			WithObject(word).WithRemedy("see what it is with `mcl show %s`", word)
	}
	return target.Entity, err
}

func kindWords(kinds []object.Kind) string {
	if len(kinds) == 0 {
		return "entity or object"
	}
	words := make([]string, len(kinds))
	for i, kind := range kinds {
		words[i] = string(kind)
	}
	return strings.Join(words, " or ")
}

// byID comes before names, so that no name can stand in for a hash.
func (v View) byID(word string, _ []object.Kind) ([]Target, error) {
	if c, err := object.ParseCID(word); err == nil {
		return []Target{{CID: c}}, nil
	}
	if id, err := object.ParseEntityID(word); err == nil {
		if heads, err := v.HeadCIDs(id); len(heads) > 0 || err != nil {
			return []Target{{Entity: id}}, err
		}
	}
	return nil, nil
}

func (v View) byName(word string, kinds []object.Kind) ([]Target, error) {
	named, err := v.Named(word, kinds...)
	if err != nil || len(named) < 2 {
		return entityTargets(named), err
	}
	named = prefer(named, func(n Named) bool { return n.Kind == object.KindClaim })
	// A name beats an alias, and what stands beats what was retracted.
	for _, better := range []func(object.Record) bool{
		func(head object.Record) bool { return head.Name == word },
		func(head object.Record) bool { return !head.Retracted },
	} {
		named = prefer(named, func(n Named) bool {
			heads, err := v.Heads(n.Entity)
			return err != nil || slices.ContainsFunc(heads, better)
		})
	}
	return entityTargets(named), nil
}

// prefer keeps the better matches, if there are any.
func prefer(named []Named, better func(Named) bool) []Named {
	if kept := slices.DeleteFunc(slices.Clone(named), func(n Named) bool { return !better(n) }); len(kept) > 0 {
		return kept
	}
	return named
}

func entityTargets(named []Named) []Target {
	var targets []Target
	for _, n := range named {
		if target := (Target{Entity: n.Entity}); !slices.Contains(targets, target) {
			targets = append(targets, target)
		}
	}
	return targets
}

func (v View) byRef(word string, _ []object.Kind) ([]Target, error) {
	for _, name := range []string{word, "refs/" + word, refs.TagPrefix + word, refs.UserPrefix + word} {
		cids, err := v.Ref(name)
		if err != nil {
			return nil, err
		}
		if len(cids) == 0 {
			continue
		}
		if head, err := object.LoadRecord(v, cids[0]); err == nil && head.Ref() == name {
			return []Target{{Entity: head.Entity}}, nil
		}
		return cidTargets(cids), nil
	}
	return nil, nil
}

func cidTargets(cids []object.CID) []Target {
	targets := make([]Target, len(cids))
	for i, c := range cids {
		targets[i].CID = c
	}
	return targets
}

// Shorter prefixes would match by accident: every CID starts alike for seven letters.
const (
	minCIDPrefix  = 8
	minUUIDPrefix = 4
)

func (v View) byPrefix(word string, kinds []object.Kind) ([]Target, error) {
	named, err := v.NamedWithPrefix(word, maxCandidates+1, kinds...)
	if err != nil {
		return nil, err
	}
	if len(kinds) != 1 {
		claims, err := v.NamedWithPrefix(word, maxCandidates+1, object.KindClaim)
		if err != nil {
			return nil, err
		}
		if len(claims) > 0 && (len(kinds) == 0 || slices.Contains(kinds, object.KindClaim)) {
			named = claims
		}
	}
	targets := entityTargets(named)
	if len(word) >= minCIDPrefix {
		cids, err := v.CIDsWithPrefix(word, maxCandidates+1)
		if err != nil {
			return nil, err
		}
		targets = append(targets, cidTargets(cids)...)
	}
	ids, err := v.byUUIDPrefix(word, kinds)
	return append(targets, ids...), err
}

func (v View) byUUIDPrefix(word string, kinds []object.Kind) ([]Target, error) {
	const zero = "00000000-0000-0000-0000-000000000000"
	if len(word) < minUUIDPrefix || len(word) >= len(zero) {
		return nil, nil
	}
	var start object.EntityID
	if isUUID := start.UnmarshalText([]byte(word+zero[len(word):])) == nil; !isUUID {
		return nil, nil
	}
	var targets []Target
	for id, err := range v.EntitiesFrom(start) {
		if err != nil || !strings.HasPrefix(id.String(), strings.ToLower(word)) || len(targets) > maxCandidates {
			return targets, err
		}
		heads, err := v.Heads(id)
		if err != nil {
			return nil, err
		}
		if len(kinds) == 0 || slices.Contains(kinds, heads[0].Of) {
			targets = append(targets, Target{Entity: id})
		}
	}
	return targets, nil
}

// withEntity fills in the entity of a CID that names a recorded version.
func (v View) withEntity(target Target) (Target, error) {
	if target.CID.Codec() != object.DagCBOR {
		return target, nil
	}
	version, err := object.LoadRecord(v, target.CID)
	if isVersion := err == nil; !isVersion {
		return target, nil
	}
	recorded, err := v.HasVersion(version)
	if recorded {
		target.Entity = version.Entity
	}
	return target, err
}

func (v View) ambiguous(word string, targets []Target) error {
	var candidates []string
	for _, target := range targets[:min(len(targets), maxCandidates)] {
		if heads, err := v.Heads(target.Entity); err == nil && len(heads) > 0 {
			candidates = append(candidates, fmt.Sprintf("%s %s (%s)", heads[0].Of, heads[0].Name, target.Entity))
		} else {
			candidates = append(candidates, target.CID.String())
		}
	}
	if len(targets) > maxCandidates {
		candidates = append(candidates, "and more")
	}
	return object.Errorf(object.BadInput, codeAmbiguousName, "%q could mean: %s", word, strings.Join(candidates, "; ")).
		WithObject(word).WithRemedy("give the whole name, or the ID; if two share a name, `mcl mark ID --rename NEW` parts them")
}
