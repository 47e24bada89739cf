package plumbing

import (
	"cmp"
	"context"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
	"github.com/mathclaim/mcl/refs"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "log", Group: porcelain.Explore, Needs: reads, Summary: "Show what was recorded, newest first",
		Help:    "With a name, it shows that entity's versions and then all that was recorded about it.",
		Example: "mcl log\nmcl log odd-sum",
	}, log)
	porcelain.Register(porcelain.Action{
		Name: "rev-list", Group: porcelain.Plumbing, Needs: reads, Summary: "List a version and its ancestors",
		Example: "mcl rev-list odd-sum\nmcl rev-list --objects odd-sum",
	}, revList)
}

type logInput struct {
	Ref   string `json:"ref" arg:"[NAME]" help:"an entity"`
	Limit int    `json:"limit" short:"n" help:"how many to show (default 100)"`
}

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

type logOutput struct {
	Versions []Logged `json:"versions"`
	// About lists what was recorded about the entity.
	About []Logged `json:"about,omitzero"`
	More  bool     `json:"more"`
}

func (o logOutput) Text(p *porcelain.Printer) {
	printLogged(p, slices.Concat(o.Versions, o.About))
	if len(o.Versions) == 0 {
		p.Linef("nothing has been recorded yet")
	} else if o.More {
		p.Linef("… and more; -n shows as many as you like")
	}
}

func printLogged(p *porcelain.Printer, versions []Logged) {
	var rows [][]any
	for _, v := range versions {
		rows = append(rows, []any{p.Dim(v.CID.Short()), v.Time.UTC().Format("2006-01-02 15:04"), object.ParseActor(v.Actor).Name, v.Kind, v.Summary})
	}
	p.Table(rows)
}

func logged(g object.Graph, records []object.Record) []Logged {
	list := []Logged{}
	for _, r := range records {
		list = append(list, Logged{r.CID, r.Of, r.Name, r.Entity, r.Parents, r.Actor.String(), r.Time, summarize(g, r)})
	}
	return list
}

func log(_ context.Context, s *porcelain.Session, in logInput) (out logOutput, err error) {
	limit := cmp.Or(in.Limit, 100)
	var versions, about []object.Record
	if in.Ref == "" {
		if versions, err = recent(s.View, limit+1); err != nil {
			return out, err
		}
	} else {
		id, err := s.View.ResolveEntity(in.Ref)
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

type revListInput struct {
	objectInput
	Objects bool `json:"objects" help:"also list every block that they need"`
}

type cidList struct {
	CIDs []object.CID `json:"cids"`
}

func (l cidList) Text(p *porcelain.Printer) {
	for _, c := range l.CIDs {
		p.Linef("%s", c)
	}
}

// A cidSink notes which blocks a closure reaches, and keeps none of them.
type cidSink struct {
	cidList
	seen map[object.CID]bool
}

func (s *cidSink) Has(c object.CID) bool { return s.seen[c] }

func (s *cidSink) Put(block object.Block) error {
	s.CIDs, s.seen[block.CID] = append(s.CIDs, block.CID), true
	return nil
}

func revList(ctx context.Context, s *porcelain.Session, in revListInput) (cidList, error) {
	block, err := readBlock(s.View, in.Ref)
	if err != nil {
		return cidList{}, err
	}
	roots := []object.CID{block.CID}
	if tip, err := object.LoadRecord(s.View, block.CID); err == nil {
		versions, err := ancestry(s.View, []object.Record{tip})
		if err != nil {
			return cidList{}, err
		}
		for _, version := range versions[1:] {
			roots = append(roots, version.CID)
		}
	}
	if !in.Objects {
		return cidList{roots}, nil
	}
	reached := cidSink{seen: map[object.CID]bool{}}
	closure := pack.Closure{From: s.View, To: &reached, WithRestricted: true}
	err = closure.Add(ctx, roots...)
	return reached.cidList, err
}
