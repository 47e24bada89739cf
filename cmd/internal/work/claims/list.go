package claims

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// A Filter chooses what to list.
type Filter struct {
	Glob   string
	Kind   object.Kind
	Status verify.Research

	Fidelity     verify.Fidelity
	Verification verify.Verification
	Novelty      object.NoveltyStatus
	Publication  verify.Publication
	Training     object.TrainingStatus
	// Decl and File are globs.
	Decl, File, Axiom string
	Show              []Column
}

// A Column is something more to show of each claim.
type Column string

// Values lists the columns.
func (Column) Values() []string {
	return []string{"decl", "file", "axioms", "novelty", "publication", "training"}
}

// Of returns a claim's cell.
func (c Column) Of(item Listed) string {
	cells := [][]string{item.Declarations, item.Places, item.Axioms, {string(item.Novelty)}, {string(item.Publication)}, {string(item.Training)}}
	if at := slices.Index(c.Values(), string(c)); at >= 0 && len(cells[at]) > 0 {
		return strings.Join(cells[at], ",")
	}
	return "-"
}

func (in Filter) admits(item Listed) bool {
	some := func(glob string, names []string) bool {
		return glob == "" || slices.ContainsFunc(names, func(name string) bool { return glob == name || doublestar.MatchUnvalidated(glob, name) })
	}
	var files []string
	for _, place := range item.Places {
		files = append(files, strings.TrimSuffix(strings.TrimRight(place, "0123456789"), ":"))
	}
	return is(in.Status, item.Research) && is(in.Fidelity, item.Fidelity) && is(in.Verification, item.Verification) &&
		is(in.Novelty, item.Novelty) && is(in.Publication, item.Publication) && is(in.Training, item.Training) &&
		some(in.Decl, item.Declarations) && some(strings.TrimPrefix(filepath.ToSlash(in.File), "./"), files) &&
		(some(in.Axiom, item.Axioms) || in.Axiom == "sorry" && some(sorry, item.Axioms))
}

func is[T comparable](wanted, found T) bool { return cmp.Or(wanted, found) == found }

const sorry = "sorryAx"

// Listed is one row of a [Listing].
type Listed struct {
	Name         string              `json:"name"`
	Entity       object.EntityID     `json:"entity"`
	CID          object.CID          `json:"cid"`
	Research     verify.Research     `json:"research,omitempty"`
	Fidelity     verify.Fidelity     `json:"fidelity,omitempty"`
	Verification verify.Verification `json:"verification,omitempty"`
	Broken       *verify.Broken      `json:"broken,omitempty"`
	Retracted    bool                `json:"retracted,omitempty"`

	Novelty     object.NoveltyStatus  `json:"novelty,omitempty"`
	Publication verify.Publication    `json:"publication,omitempty"`
	Training    object.TrainingStatus `json:"training,omitempty"`
	// Declarations are its statements' theorems, and Places the files and lines of those that are the project's own.
	Declarations []string `json:"declarations,omitempty"`
	Places       []string `json:"places,omitempty"`
	// Axioms are those of its results. A declaration that has none has the sorry or the axiom that was found in its way.
	Axioms []string `json:"axioms,omitempty"`
}

func describe(g object.Graph, policy verify.Policy, claim object.EntityID) (Listed, error) {
	status, err := verify.Assess(g, policy, claim)
	if err != nil {
		return Listed{}, err
	}
	item := Listed{Name: status.Name, Entity: claim, CID: status.CID, Retracted: status.Head.Retracted}
	item.Research, item.Fidelity, item.Verification, item.Broken = status.Research, status.Fidelity, status.Verification, status.Broken
	item.Novelty, item.Publication, item.Training = status.Novelty, status.Publication, status.Training
	for _, statement := range status.Statements {
		if statement.Theorem != "" {
			item.Declarations = append(item.Declarations, statement.Theorem)
		}
		for _, result := range statement.Results {
			if !result.Past && result.Standing != verify.Withdrawn {
				item.Axioms = append(item.Axioms, result.Axioms...)
			}
		}
		if statement.Snapshot == nil {
			continue
		}
		checkout, err := object.CheckoutOf(g)
		if err != nil {
			return item, err
		}
		binding, err := object.Load[*object.Formalization](g, statement.Head.Body)
		if err != nil {
			return item, err
		}
		bound, _, err := checkout.Find(g, object.BoundKey(statement.Entity, binding))
		if err != nil {
			return item, err
		}
		if bound.Place != "" {
			item.Places = append(item.Places, bound.Place)
		}
		if bound.Hole != "" {
			item.Axioms = append(item.Axioms, bound.Hole)
		}
	}
	item.Axioms = slices.Compact(slices.Sorted(slices.Values(item.Axioms)))
	return item, nil
}

// A Listing is the entities of one kind.
type Listing struct {
	Kind    object.Kind `json:"kind"`
	Results []Listed    `json:"results"`
	// Columns are those that were asked for.
	Columns []Column `json:"-"`
}

// List lists the entities of one kind by name, and claims with their status.
func List(ctx context.Context, s *work.Store, in Filter) (Listing, error) {
	out := Listing{object.Kind(strings.ToLower(string(cmp.Or(in.Kind, object.KindClaim)))), []Listed{}, in.Show}
	if object.New(out.Kind) == nil {
		return out, work.Usagef("there is no kind %q", in.Kind)
	}
	for _, glob := range []string{in.Glob, in.Decl, in.File, in.Axiom} {
		if !doublestar.ValidatePattern(glob) {
			return out, work.Usagef("%q is not a valid glob", glob)
		}
	}
	all, err := listAll(ctx, s, out.Kind, in.Glob)
	for _, item := range all {
		if (in.Glob == "" || doublestar.MatchUnvalidated(in.Glob, item.Name)) && in.admits(item) {
			out.Results = append(out.Results, item)
		}
	}
	slices.SortFunc(out.Results, func(a, b Listed) int { return strings.Compare(a.Name, b.Name) })
	return out, err
}

// describeAll describes every claim, by ID.
func describeAll(ctx context.Context, s *work.Store) (all []Listed, err error) {
	err = s.Snapshot(func(view index.View) (err error) {
		all, err = index.Derivation[Listed]{Name: "list", Given: s.Policy, Derive: func(g object.Graph, id object.EntityID) (Listed, error) {
			return describe(g, s.Policy, id)
		}}.All(ctx, view)
		return err
	})
	return all, err
}

// listAll may leave out what the glob does not match.
func listAll(ctx context.Context, s *work.Store, kind object.Kind, glob string) (all []Listed, err error) {
	if kind == object.KindClaim && (glob == "" || !s.Agent) {
		return describeAll(ctx, s)
	}
	for id, err := range s.View.Entities(kind) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		heads, err := s.View.Heads(id)
		if err != nil {
			return nil, err
		}
		head, _ := object.Current(heads)
		item := Listed{Name: head.Label(), Entity: id, CID: head.CID, Retracted: head.Retracted}
		if kind == object.KindClaim && doublestar.MatchUnvalidated(glob, item.Name) {
			if item, err = describe(s.View, s.Policy, id); err != nil {
				return nil, err
			}
		}
		if !head.IsReading() {
			all = append(all, item)
		}
	}
	return all, nil
}
