// Package export is what the export formats share: a release as an export may
// see it, and the folder that it writes.
//
// A format reads only through a [Release], which holds back every restricted
// body and, in a public export, everything else that may not be published. So
// no format can leak by forgetting a check.
package export

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// An Origin says which release an export comes from, and on whose word.
type Origin struct {
	Tag string `json:"tag"`
	// Release is the CID of the manifest.
	Release string `json:"release"`
	// Public means that every object passed the checks for publication.
	Public bool `json:"public"`
	// Reported means that results are the publisher's, not the reader's own.
	Reported bool `json:"reported"`
}

// A Release is a graph without the bodies that may not be exported.
type Release struct {
	object.Graph
	Origin
	Policy verify.Policy
	// LeftOut names each object that is held back, with the reason.
	LeftOut []verify.Blocker

	hidden map[object.CID]bool
}

// CodeBlocked means that a public export would hold something that may not be published.
const CodeBlocked = "export_blocked"

// Open screens a graph. A public export is refused if anything in it may not
// be published, unless omitBlocked asks to leave those things out.
func Open(ctx context.Context, g object.Graph, policy verify.Policy, origin Origin, omitBlocked bool) (*Release, error) {
	r := &Release{Graph: g, Origin: origin, Policy: policy, hidden: map[object.CID]bool{}}
	screen := &screen{Release: r, blocked: map[object.EntityID]bool{}}
	if err := screen.run(ctx); err != nil {
		return nil, err
	}
	slices.SortFunc(r.LeftOut, func(a, b verify.Blocker) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Code, b.Code), a.Object.Compare(b.Object))
	})
	r.LeftOut = slices.CompactFunc(r.LeftOut, func(a, b verify.Blocker) bool { return a.String() == b.String() })
	if origin.Public && !omitBlocked && len(r.LeftOut) > 0 {
		return nil, blockedError(r.LeftOut)
	}
	return r, nil
}

func blockedError(blockers []verify.Blocker) error {
	var list strings.Builder
	for _, blocker := range blockers {
		fmt.Fprintf(&list, "\n  %s (%s)", blocker, blocker.Object.Short())
	}
	return object.Errorf(object.No, CodeBlocked, "nothing was exported, since a public export may not hold these:%s", list.String()).
		WithObject(blockers[0].Object.String()).
		WithRemedy("license or release them and build the release again, or leave them out with --omit-blocked")
}

// Get implements [object.Getter]. What is held back reads as withheld.
func (r *Release) Get(c object.CID) ([]byte, error) {
	if r.hidden[c] {
		return nil, object.Missing(c)
	}
	return r.Graph.Get(c)
}

// HoldsBack reports whether it hides any block that the pack has.
func (r *Release) HoldsBack() bool {
	for c := range r.hidden {
		if _, err := r.Graph.Get(c); !object.HasCode(err, object.CodeMissingObject) {
			return true
		}
	}
	return false
}

// Read loads a body. It returns nil for one that is withheld or held back.
func Read[B object.Body](r *Release, c object.CID) (B, error) {
	body, err := object.Load[B](r, c)
	if object.HasCode(err, object.CodeMissingObject) {
		err = nil
	}
	return body, err
}

// Text returns a file's content, or "" if there is none to be had.
func (r *Release) Text(file object.CID) (string, error) {
	if file.IsZero() {
		return "", nil
	}
	content, err := object.LoadFile(r, file)
	if object.HasCode(err, object.CodeMissingObject) {
		return "", nil
	}
	return string(content), err
}

// Current lists the head of each entity of a kind that is not held back. They
// are in the order of their IDs, which is the order that a pack reads fastest in.
func (r *Release) Current(kind object.Kind) ([]object.Record, error) {
	var records []object.Record
	for id, err := range r.Entities(kind) {
		if err != nil {
			return nil, err
		}
		heads, err := r.Heads(id)
		if err != nil {
			return nil, err
		}
		if head, _ := object.Current(heads); len(heads) > 0 && !r.hidden[head.Body] {
			records = append(records, head)
		}
	}
	return records, nil
}

// A Link is an edge with its version's CID and time.
type Link struct {
	object.Edge
	Version object.CID
	Time    object.Time
}

// Links lists every edge that stands.
func (r *Release) Links() ([]Link, error) {
	var links []Link
	for id, err := range r.Entities(object.KindEdge) {
		if err != nil {
			return nil, err
		}
		heads, err := r.Heads(id)
		if err != nil {
			return nil, err
		}
		head, _ := object.Current(heads)
		if len(heads) == 0 || head.Retracted {
			continue
		}
		edge, err := Read[*object.Edge](r, head.Body)
		if err != nil {
			return nil, err
		}
		if edge != nil {
			links = append(links, Link{*edge, head.CID, head.Time})
		}
	}
	return links, nil
}

// Needs reports whether an edge says that From logically rests on To, and
// turns round the one type that says so the other way.
func Needs(edge object.Edge) (from, to object.EntityID, needs bool) {
	switch edge.Type {
	case object.EdgeDependsOn, object.EdgeUsesDefinition, object.EdgeReducesTo:
		return edge.From, edge.To, true
	case object.EdgeOpenObligationOf:
		return edge.To, edge.From, true
	default:
		return edge.From, edge.To, false
	}
}

// Caveat says on whose word the results stand, and whether the export may be published.
func (a Origin) Caveat() string {
	caveat := "Results were weighed under the exporter's own policy."
	if a.Reported {
		caveat = "Results are as reported by the publisher; mcl fsck --replay checks the proofs again."
	}
	if !a.Public {
		caveat += " This export is private: it was not checked for publication."
	}
	return caveat
}
