package packs

import (
	"hash/maphash"
	"slices"

	"golang.org/x/text/unicode/norm"

	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
)

// A Namesake can be told from the other only by its ID.
type Namesake struct {
	Name   string          `json:"name"`
	Kind   object.Kind     `json:"kind"`
	Entity object.EntityID `json:"entity"`
}

// arrivingNames finds the names that two stores gave to different things.
type arrivingNames struct {
	suspects []Namesake
	seen     map[uint64]struct{}
}

var nameSeed = maphash.MakeSeed()

func (a *arrivingNames) note(version object.Record, storeIsEmpty bool) {
	if version.Name == "" || version.Of != object.KindClaim && version.Of != object.KindSource && version.Of != object.KindConcept {
		return
	}
	// A clone need look up only the names that arrive twice.
	if storeIsEmpty {
		if a.seen == nil {
			a.seen = map[uint64]struct{}{}
		}
		key := maphash.Comparable(nameSeed, [2]string{string(version.Of), norm.NFC.String(version.Name)})
		if _, again := a.seen[key]; !again {
			a.seen[key] = struct{}{}
			return
		}
	}
	a.suspects = append(a.suspects, Namesake{version.Name, version.Of, version.Entity})
}

func (a *arrivingNames) shared(view index.View) (found []Namesake, err error) {
	for _, suspect := range a.suspects {
		named, err := view.Named(suspect.Name, suspect.Kind)
		if err != nil {
			return nil, err
		}
		// An alias or what is retracted gives way, and then there is no doubt.
		givesWay := func(other index.Named) bool {
			head, _ := object.Head(view, other.Entity)
			return head.Version == nil || head.Name != other.Name || head.Retracted
		}
		isListed := func(n Namesake) bool { return n.Name == suspect.Name && n.Kind == suspect.Kind }
		if len(named) > 1 && len(slices.DeleteFunc(named, givesWay)) > 1 && len(found) < maxListed && !slices.ContainsFunc(found, isListed) {
			found = append(found, suspect)
		}
	}
	return found, nil
}
