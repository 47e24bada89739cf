package queries

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/query"
)

// A LookUp asks for declarations.
type LookUp struct {
	query.DeclarationSearch
	query.Page
	// Within names an environment, or a claim that has one.
	Within  string
	Pattern string
	// Imports are the modules that Lean searches.
	Imports []string
}

// Declarations is what a look-up found.
type Declarations struct {
	query.Declarations
	// Near holds like names, if the one that was asked for is unknown.
	Near []query.Declaration `json:"near,omitempty"`
	// Searched names the modules that Lean searched, and Omitted counts its matches beyond the limit.
	Searched []string `json:"searched,omitempty"`
	Omitted  int      `json:"omitted,omitempty"`
	Note     string   `json:"note,omitempty"`
}

// LookUpDeclarations searches the catalogues, and has Lean search the built modules for what those lack. Lean also
// prints the types. Without Lean the catalogues' answer stands, with a note.
func LookUpDeclarations(ctx context.Context, j *judge.Judge, in LookUp) (out Declarations, err error) {
	if in.Text = strings.TrimSpace(in.Text); in.Pattern == "" && strings.Contains(" "+strings.ReplaceAll(in.Text, "(", " "), " ?") {
		in.Text, in.Pattern = "", in.Text
	}
	out.Declarations, err = work.Ask(j.Store(), func(e query.Engine) (found query.Declarations, err error) {
		if in.Environment, err = EnvironmentOf(e, in.Within); err != nil {
			return found, err
		}
		return e.Declarations(in.DeclarationSearch, in.Page)
	})
	if err != nil {
		return out, err
	}
	needsLean := in.Pattern != "" || len(in.Imports) > 0
	if needsLean {
		out.Results, out.Next = []query.Declaration{}, ""
	}
	if err = out.complete(ctx, j, in); err != nil && !needsLean && ctx.Err() == nil {
		out.Note, err = "Lean added nothing: "+work.AsError(err).Message, nil
	}
	return out, err
}

func (out *Declarations) complete(ctx context.Context, j *judge.Judge, in LookUp) error {
	isName := strings.ContainsAny(in.Text, "._") && !strings.ContainsAny(in.Text, " \t")
	lacks := len(out.Results) == 0 && (in.Text+in.Pattern+in.Glob+in.Module != "" || len(in.Mentions) > 0) || isName && out.Results[0].Name != in.Text
	isUntyped := func(d query.Declaration) bool { return d.Type == "" }
	if lacks = lacks && in.Cursor == ""; !lacks && !slices.ContainsFunc(out.Results, isUntyped) {
		return nil
	}
	if target, err := judge.TargetOf(j.Store().View, in.Within); in.Within != "" && err == nil && len(in.Imports) == 0 {
		in.Imports = append([]string{"Init"}, target.Body.Imports...)
	} else if strings.HasPrefix(in.Text, "Lean.") && len(in.Imports) == 0 {
		in.Imports = []string{"Lean"}
	}
	shelf, err := j.Shelf(ctx, in.Imports)
	if err == nil && lacks {
		err = out.search(ctx, shelf, in)
	}
	if err == nil {
		untyped, _ := out.untyped()
		err = shelf.Print(ctx, untyped)
	}
	// A catalogue may list modules that the usual ones do not import.
	if untyped, modules := out.untyped(); err == nil && len(untyped) > 0 {
		shelf.Imports = modules
		err = shelf.Print(ctx, untyped)
	}
	return err
}

func (out *Declarations) search(ctx context.Context, shelf judge.Shelf, in LookUp) error {
	matches, near, err := shelf.Find(ctx, lean.Wanted{Text: in.Text, Pattern: in.Pattern, Mentions: in.Mentions})
	passing := func(all []lean.Found) (kept []query.Declaration) {
		for _, f := range all {
			if doublestar.MatchUnvalidated(cmp.Or(in.Glob, "**"), f.Name) && doublestar.MatchUnvalidated(cmp.Or(in.Module, "**"), f.Module) && cmp.Or(in.Kind, f.Kind) == f.Kind {
				kept = append(kept, query.Declaration{Declaration: object.Declaration{Name: f.Name, Kind: f.Kind}, Module: f.Module})
			}
		}
		return kept
	}
	found, limit := passing(matches), cmp.Or(in.Limit, 20)
	if out.Searched = shelf.Imports; len(out.Results) == 0 {
		out.Results, out.Omitted = append(out.Results, found[:min(len(found), limit)]...), max(len(found)-limit, 0)
	} else if len(found) > 0 && found[0].Name == in.Text {
		out.Results = slices.Insert(out.Results, 0, found[0])
	}
	if len(out.Results) == 0 || strings.Contains(in.Text, ".") {
		out.Near = slices.DeleteFunc(passing(near), func(d query.Declaration) bool {
			return slices.ContainsFunc(out.Results, func(shown query.Declaration) bool { return shown.Name == d.Name })
		})
	}
	return err
}

func (out *Declarations) untyped() (declarations []*object.Declaration, modules []string) {
	for _, list := range [][]query.Declaration{out.Results, out.Near} {
		for i := range list {
			if list[i].Type == "" {
				declarations, modules = append(declarations, &list[i].Declaration), append(modules, list[i].Module)
			}
		}
	}
	slices.Sort(modules)
	return declarations, slices.Compact(modules)
}
