package claims

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mathclaim/mcl/cmd/internal/work"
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

// describe adds what a claim's status and the current checkout, which may be nil, say of it.
func (item *Listed) describe(g object.Graph, status verify.Status, checkout *object.Checkout) error {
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
		if statement.Snapshot == nil || checkout == nil {
			continue
		}
		binding, err := object.Load[*object.Formalization](g, statement.Head.Body)
		if err != nil {
			return err
		}
		bound, _, err := checkout.Find(g, object.BoundKey(statement.Entity, binding))
		if err != nil {
			return err
		}
		if bound.Place != "" {
			item.Places = append(item.Places, bound.Place)
		}
		if bound.Hole != "" {
			item.Axioms = append(item.Axioms, bound.Hole)
		}
	}
	item.Axioms = slices.Compact(slices.Sorted(slices.Values(item.Axioms)))
	return nil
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
	checkout, err := object.CheckoutOf(s.View)
	if err != nil {
		return out, err
	}
	for id, err := range s.View.Entities(out.Kind) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return out, err
		}
		heads, err := s.View.Heads(id)
		if err != nil {
			return out, err
		}
		head, _ := object.Current(heads)
		if head.IsReading() || in.Glob != "" && !doublestar.MatchUnvalidated(in.Glob, head.Label()) {
			continue
		}
		item := Listed{Name: head.Label(), Entity: id, CID: head.CID, Retracted: head.Retracted}
		if out.Kind == object.KindClaim {
			status, err := s.Status(id)
			if err == nil {
				err = item.describe(s.View, status, checkout)
			}
			if err != nil {
				return out, err
			}
		}
		if in.admits(item) {
			out.Results = append(out.Results, item)
		}
	}
	slices.SortFunc(out.Results, func(a, b Listed) int { return strings.Compare(a.Name, b.Name) })
	return out, nil
}
