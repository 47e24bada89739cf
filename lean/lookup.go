package lean

import (
	"context"
	"errors"
	"slices"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
)

// A Wanted describes declarations among some modules and all that they import. A match meets each field that is set.
type Wanted struct {
	Imports []string `json:"-"`
	// Text is a name, or words of one.
	Text string `json:"text"`
	// Pattern is a term with holes, such as ?a + ?b = ?b + ?a, that the type must hold.
	Pattern  string   `json:"pattern"`
	Mentions []string `json:"mentions"`
}

// A Found is a declaration that a search of loaded modules found.
type Found struct{ Name, Kind, Module string }

// Find lists the matches, with the exact name and then the shortest first. If Text names nothing, near has like names.
func (j *Judge) Find(ctx context.Context, env Environment, wanted Wanted, limits Limits) (matches, near []Found, err error) {
	var result struct{ Found, Near []Found }
	wanted.Mentions = append([]string{}, wanted.Mentions...)
	err = j.askImports(ctx, env, wanted.Imports, limits, "find", wanted, &result)
	for _, list := range [][]Found{result.Found, result.Near} {
		for i, f := range list {
			list[i] = Found{printable(f.Name), printable(f.Kind), printable(f.Module)}
		}
	}
	return result.Found, result.Near, err
}

// Signatures gives each declaration the type, and any docstring and line, that it has in those imports.
func (j *Judge) Signatures(ctx context.Context, env Environment, imports []string, declarations []*object.Declaration, limits Limits) error {
	var args struct {
		Names []string `json:"names"`
	}
	for d := range slices.Values(declarations) {
		args.Names = append(args.Names, d.Name)
	}
	if len(args.Names) == 0 {
		return nil
	}
	var printed []object.Declaration
	err := j.askImports(ctx, env, imports, limits, "signatures", args, &printed)
	for i, p := range printed[:min(len(printed), len(declarations))] {
		if d := declarations[i]; p.Type != "" {
			d.Type, d.Doc, d.Line = printable(plaintext.Shorten(p.Type, 4000)), printable(p.Doc), p.Line
		}
	}
	return err
}

func (j *Judge) askImports(ctx context.Context, env Environment, imports []string, limits Limits, name string, args, result any) error {
	_, err := importsOf(importing(imports))
	if err == nil {
		_, err = j.do(ctx, call{env: env, role: worker, header: headerFor(imports), limits: limits, name: name, args: args}, result)
	}
	switch r, refused := errors.AsType[*refusal](err); {
	case refused && r.Reason == object.ReasonElaborationFailed:
		return object.Invalidf("Lean cannot read the pattern: %s", r.explain("")).WithRemedy("write each unknown as ?a or _, as in ?a + ?b = ?b + ?a")
	case refused && (r.Reason == reasonMissingImport || r.Reason == object.ReasonForbiddenImport):
		return object.Invalidf("%s", r.explain("")).WithRemedy("name a module of Lean, or of the built Lake project that you are in")
	case refused:
		return object.Errorf(object.Unknown, string(r.Reason), "the library could not be searched: %s", r.explain("")).WithRemedy("name fewer modules with --import")
	}
	return err
}
