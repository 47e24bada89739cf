package projects

import (
	"context"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/lean/kernel/snapshot"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// A Selection picks written declarations of a project.
type Selection struct {
	// Globs match full names. With none, every name does.
	Globs   []string
	Modules []string
	// Definitions takes definitions, instances and types beside theorems. Documented leaves out what has no docstring.
	Definitions, Documented bool
	Campaign, License       string
}

const bindingFormat = "declarations"

// BindAll makes a claim of each selected declaration, with its docstring as text, and binds it. It checks nothing.
func BindAll(ctx context.Context, j *judge.Judge, in Selection) (ingest.Result, error) {
	return bindAll(ctx, j, in, nil)
}

// BindNamed is [BindAll] for those of some full names that are there.
func BindNamed(ctx context.Context, j *judge.Judge, names map[string]bool) error {
	_, err := bindAll(ctx, j, Selection{Definitions: true, License: j.Store().Config.License}, names)
	return err
}

func bindAll(ctx context.Context, j *judge.Judge, in Selection, only map[string]bool) (out ingest.Result, err error) {
	out = ingest.Result{Format: bindingFormat, Counts: map[string]int{"claims": 0, "declarations": 0}, Warnings: []string{}}
	if in.License != "" {
		if in.License, err = verify.NormalizeLicense(in.License); err != nil {
			return out, err
		}
	}
	b, err := openBuild(ctx, j)
	if err != nil {
		return out, err
	} else if b.Project == nil {
		return out, ErrNoProject(j.Store().Dir)
	}
	defer b.close()
	if err := b.capture(ctx, nil, true); err != nil {
		return out, err
	}
	chosen, err := b.selected(in, only)
	if err != nil {
		return out, err
	}
	existing, err := readBindings(b.owner.View)
	if err != nil {
		return out, err
	}
	boundTo := map[string]object.Record{}
	for _, target := range existing.declared {
		boundTo[target.Body.Theorem] = target.Claim
	}
	err = b.store.Write(func(w *work.Writer) error {
		for _, constant := range chosen {
			out.Counts["declarations"]++
			if err := in.bind(w, &out, constant, b.claimOf(constant), boundTo); err != nil {
				return err
			}
		}
		return nil
	})
	return out, err
}

func (b *build) selected(in Selection, only map[string]bool) (chosen []snapshot.Constant, err error) {
	for _, glob := range in.Globs {
		if !doublestar.ValidatePattern(glob) {
			return nil, work.Usagef("%q is not a valid glob", glob)
		}
	}
	isChosen := map[string]bool{}
	for _, m := range b.modules {
		isChosen[snapshot.Canonical(m.Name)] = len(in.Modules) == 0 || slices.ContainsFunc(in.Modules, m.Matches)
	}
	for _, d := range b.code.Declarations() {
		constant, name := snapshot.Constant{Name: d.Name(), Declaration: d}, snapshot.Written(d.Name())
		matches := func(glob string) bool { return glob == name || doublestar.MatchUnvalidated(glob, name) }
		if !isChosen[d.Module()] || only != nil && !only[name] || len(in.Globs) > 0 && !slices.ContainsFunc(in.Globs, matches) || d.IsUnsafe() || d.IsProposition() || d.Keyword() == "opaque" ||
			!d.IsWanted() && (name != d.Name() || d.Keyword() != "theorem" && !in.Definitions) {
			continue
		}
		if note, isWritten := b.code.Note(constant); isWritten && !snapshot.IsAuxiliary(name) && (note.Doc != "" || !in.Documented) {
			chosen = append(chosen, constant)
		}
	}
	if len(chosen) == 0 && only == nil {
		err = object.Errorf(object.BadInput, object.CodeNotFound, "no theorem of the project matches").
			WithRemedy("give full names, such as 'List.*', in quotes; add --definitions for those that are no theorems")
	}
	return chosen, err
}

func (b *build) claimOf(constant snapshot.Constant) (claim *object.Claim) {
	note, _ := b.code.Note(constant)
	if claim = (&object.Claim{Text: note.Doc}); constant.IsWanted() {
		claim.Type = object.ClaimOpenQuestion
	}
	if note.Doc == "" {
		claim.Text, claim.Normalization = snapshot.Written(constant.Name), []string{"the declaration has no docstring, so its name stands for its words"}
	}
	return claim
}

func digestOf(claim *object.Claim) string {
	return object.Sum(object.Raw, []byte(claim.Text+string(claim.Type))).String()
}

// DocstringOf returns the declaration whose docstring a claim still is, or "".
func DocstringOf(head object.Record, claim *object.Claim) string {
	if head.Origin != nil && head.Origin.Format == bindingFormat && head.Origin.Digest == digestOf(claim) {
		return head.Origin.ID
	}
	return ""
}

func (in Selection) bind(w *work.Writer, out *ingest.Result, constant snapshot.Constant, claim *object.Claim, boundTo map[string]object.Record) error {
	name := snapshot.Written(constant.Name)
	id := ingest.ID(object.KindClaim, bindingFormat, name)
	named, err := w.Named(name, object.KindClaim)
	if err != nil {
		return err
	}
	switch other, isBound := boundTo[name]; {
	case isBound && other.Entity != id:
		out.Unchanged++
		return nil
	case object.CheckName(name) != nil || slices.ContainsFunc(named, func(n index.Named) bool { return n.Entity != id }):
		out.Warnings = append(out.Warnings, name+" was left out: another claim has that name, or it cannot be one; bind it with `mcl add NAME TEXT --decl`")
		return nil
	}
	out.Counts["claims"]++
	// An edit made since the last import stays until the docstring changes.
	origin := &object.Origin{Format: bindingFormat, ID: name, Digest: digestOf(claim)}
	heads, err := w.Heads(id)
	switch head, conflict := object.Current(heads); {
	case err != nil:
		return err
	case len(heads) > 0 && (conflict || head.Origin != nil && head.Origin.Digest == origin.Digest):
		out.Unchanged++
	case len(heads) > 0:
		out.Updated++
		_, err = w.Put(work.Draft{Entity: id, Body: claim, Origin: origin})
	default:
		out.Added += 2
		if _, err = w.Put(work.Draft{Entity: id, Name: name, Body: claim, License: in.License, Origin: origin}); err == nil {
			_, err = w.Put(work.Draft{
				Entity: object.DeriveEntityID(object.KindFormalization, id.String(), "lean"), About: []object.EntityID{id}, License: in.License,
				Body: &object.Formalization{System: object.SystemLean4, Module: constant.Module(), Theorem: name, Needs: "a check of its project"},
			})
		}
	}
	if err == nil && in.Campaign != "" {
		err = w.JoinCampaign(in.Campaign, id)
	}
	return err
}
