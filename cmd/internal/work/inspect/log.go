package inspect

import (
	"cmp"
	"context"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/snapshots"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
	"github.com/mathclaim/mcl/refs"
)

// A Logged is one version in brief.
type Logged struct {
	CID     object.CID       `json:"cid"`
	Kind    object.Kind      `json:"kind"`
	Name    string           `json:"name,omitempty"`
	Entity  object.EntityID  `json:"entity"`
	Parents []object.Mention `json:"parents,omitempty"`
	Actor   string           `json:"actor"`
	Time    object.Time      `json:"time"`
	Summary string           `json:"summary"`
}

// A History is some versions, newest first.
type History struct {
	Versions []Logged `json:"versions"`
	// About lists what was recorded about the entity.
	About []Logged `json:"about,omitzero"`
	// Changes is set in place of the others for a declaration.
	Changes []snapshots.Change `json:"changes,omitempty"`
	More    bool               `json:"more"`
}

func logged(g object.Graph, records []object.Record) []Logged {
	list := []Logged{}
	for _, r := range records {
		list = append(list, Logged{r.CID, r.Of, r.Name, r.Entity, r.Parents, r.Actor.String(), r.Time, summarize(g, r)})
	}
	return list
}

// Log lists an entity's versions and all that is about it, or with no name the store's latest.
func Log(ctx context.Context, s *work.Store, ref string, limit int) (out History, err error) {
	limit = cmp.Or(limit, 100)
	if ref != "" {
		if changes, err := snapshots.History(ctx, s, ref); len(changes) > 0 || err != nil {
			return History{Versions: []Logged{}, Changes: changes[:min(len(changes), limit)], More: len(changes) > limit}, err
		}
	}
	var versions, about []object.Record
	if ref == "" {
		if versions, err = recent(s.View, limit+1); err != nil {
			return out, err
		}
	} else {
		id, err := s.View.ResolveEntity(ref)
		if err != nil {
			return out, err
		}
		heads, err := s.View.Heads(id)
		if err != nil {
			return out, err
		}
		if versions, err = ancestry(s.View, heads); err != nil {
			return out, err
		}
		if about, err = s.View.About(id); err != nil {
			return out, err
		}
		newestFirst(about)
		out.About = logged(s.View, about[:min(len(about), limit)])
	}
	out.Versions, out.More = logged(s.View, versions[:min(len(versions), limit)]), max(len(versions), len(about)) > limit
	return out, nil
}

func newestFirst(records []object.Record) {
	slices.SortStableFunc(records, func(a, b object.Record) int { return cmp.Compare(b.Time, a.Time) })
}

// recent returns the latest versions of each journal, newest first.
func recent(view index.View, limit int) ([]object.Record, error) {
	var records []object.Record
	seen := map[object.CID]bool{}
	for journal, err := range view.Refs(refs.JournalPrefix) {
		if err != nil {
			return nil, err
		}
		for _, at := range journal.Targets {
			for enough := len(records) + limit; !at.IsZero() && len(records) < enough; {
				entry, err := object.Load[*object.JournalEntry](view, at)
				if err != nil {
					return nil, err
				}
				for _, c := range slices.Backward(entry.Versions) {
					if seen[c] || len(records) == enough {
						continue
					}
					record, err := object.LoadRecord(view, c)
					if err != nil {
						return nil, err
					}
					seen[c], records = true, append(records, record)
				}
				at = entry.Previous
			}
		}
	}
	newestFirst(records)
	return records, nil
}

// ancestry lists versions with their ancestors, each before its parents.
// Clocks can disagree, so the order comes from the links.
func ancestry(from object.Getter, tips []object.Record) ([]object.Record, error) {
	records, children := map[object.CID]object.Record{}, map[object.CID]int{}
	for pending := slices.Clone(tips); len(pending) > 0; pending = pending[1:] {
		for _, parent := range pending[0].Parents {
			if children[parent.CID]++; children[parent.CID] > 1 {
				continue
			}
			record, err := object.LoadRecord(from, parent.CID)
			if err == nil {
				records[parent.CID], pending = record, append(pending, record)
			} else if !object.HasCode(err, object.CodeMissingObject) {
				return nil, err
			}
		}
	}
	ordered := slices.Clone(tips)
	for i := 0; i < len(ordered); i++ {
		for _, parent := range ordered[i].Parents {
			if children[parent.CID]--; children[parent.CID] == 0 && records[parent.CID].Version != nil {
				ordered = append(ordered, records[parent.CID])
			}
		}
	}
	return ordered, nil
}

// A CIDList names blocks.
type CIDList struct {
	CIDs []object.CID `json:"cids"`
}

// A cidSink notes which blocks a closure reaches, and keeps none of them.
type cidSink struct {
	CIDList
	seen map[object.CID]bool
}

func (s *cidSink) Has(c object.CID) bool { return s.seen[c] }

func (s *cidSink) Put(block object.Block) error {
	s.CIDs, s.seen[block.CID] = append(s.CIDs, block.CID), true
	return nil
}

// RevList lists a version and its ancestors, and with objects every block that they need.
func RevList(ctx context.Context, s *work.Store, ref string, objects bool) (CIDList, error) {
	block, err := readBlock(s.View, ref)
	if err != nil {
		return CIDList{}, err
	}
	roots := []object.CID{block.CID}
	if tip, err := object.LoadRecord(s.View, block.CID); err == nil {
		versions, err := ancestry(s.View, []object.Record{tip})
		if err != nil {
			return CIDList{}, err
		}
		for _, version := range versions[1:] {
			roots = append(roots, version.CID)
		}
	}
	if !objects {
		return CIDList{roots}, nil
	}
	reached := cidSink{seen: map[object.CID]bool{}}
	closure := pack.Closure{From: s.View, To: &reached, WithRestricted: true}
	err = closure.Add(ctx, roots...)
	return reached.CIDList, err
}
