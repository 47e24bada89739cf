package claims

import (
	"cmp"
	"context"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/porcelain/judging"
	"github.com/mathclaim/mcl/cmd/internal/porcelain/projects"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
)

func init() {
	lean := porcelain.Needs{Store: porcelain.Writes, Daemon: true}
	porcelain.Register(porcelain.Action{
		Name: "formalization propose", Needs: lean, MCP: "formalization.propose",
		Summary: "Add a Lean statement to a claim, beside any that it has",
		Example: "mcl formalization propose odd-sum --lean OverInt.lean --variant integers",
	}, func(ctx context.Context, s *porcelain.Session, in formalizeInput) (Added, error) {
		return formalize(ctx, s, in, false)
	})
	porcelain.Register(porcelain.Action{
		Name: "formalization version", Needs: lean, MCP: "formalization.version",
		Summary: "Correct a Lean statement",
		Help:    "Proofs and reviews carry over only if the statement hash stays the same.",
		Example: "mcl formalization version odd-sum --lean Corrected.lean",
	}, func(ctx context.Context, s *porcelain.Session, in formalizeInput) (Added, error) {
		return formalize(ctx, s, in, true)
	})
	porcelain.Register(porcelain.Action{
		Name: "formalization elaborate", Needs: lean, MCP: "formalization.elaborate",
		Summary: "Have Lean read a statement that was stored unread, and show it",
		Example: "mcl formalization elaborate erdos-647",
	}, func(ctx context.Context, s *porcelain.Session, in elaborateInput) (elaborated, error) {
		return elaborate(ctx, s, in, false)
	})
	porcelain.Register(porcelain.Action{
		Name: "formalization attach-environment", Needs: lean, MCP: "formalization.attach_environment",
		Summary: "Pin one statement to this folder's Lean and libraries",
		Help:    "Its proofs go stale until they are checked again. `mcl bump` does both for every statement.",
		Example: "mcl formalization attach-environment odd-sum",
	}, func(ctx context.Context, s *porcelain.Session, in elaborateInput) (elaborated, error) {
		return elaborate(ctx, s, in, true)
	})
}

// StatementFlags are the flags that give a Lean statement.
type StatementFlags struct {
	Lean    porcelain.File `json:"lean" help:"a Lean file whose theorem ends in sorry"`
	Theorem string         `json:"theorem" help:"the statement's theorem, if several end in sorry"`
	Decl    string         `json:"decl" help:"in place of a file, a built theorem of the Lake project or its libraries"`
	Module  string         `json:"module" only:"cli" help:"the module of --decl, if the project does not import it or several have that name"`
	Variant string         `json:"variant" help:"a name for this statement, if the claim has several"`
	Answers []string       `json:"answer_holes" flag:"answer-hole" only:"cli" help:"a definition that the solver is to fill in"`
	judging.Limits
}

func (f StatementFlags) given() bool { return f.Lean.Given() || f.Decl != "" }

// elaborate returns nil if no statement was given.
func (f StatementFlags) elaborate(ctx context.Context, s *porcelain.Session) (*judging.Elaborated, error) {
	if f.Decl != "" && (f.Lean.Given() || f.Theorem != "") || f.Decl == "" && f.Module != "" {
		return nil, s.Usagef("a statement is either a Lean file with its theorem, or a declaration with its module")
	}
	if f.Decl != "" {
		statement, err := projects.State(ctx, s, f.Decl, f.Module, f.Limits)
		return &statement, err
	}
	if !f.given() {
		if f.Theorem != "" || f.Variant != "" || len(f.Answers) > 0 {
			return nil, s.Usagef("a theorem, a variant or an answer hole needs its Lean statement")
		}
		return nil, nil
	}
	if len(f.Answers) > 0 {
		question, err := judging.Pose(ctx, s, f.Lean, f.Theorem, f.Answers, f.Limits)
		return &question, err
	}
	statement, err := judging.Elaborate(ctx, s, f.Lean, f.Theorem, f.Limits)
	return &statement, err
}

const defaultVariant = "lean"

func variantID(claim object.EntityID, variant string) object.EntityID {
	return object.DeriveEntityID(object.KindFormalization, claim.String(), cmp.Or(variant, defaultVariant))
}

// variantOf returns the formalization that a new statement would replace, or
// an empty record. With no variant named, that is the claim's only one.
func variantOf(view index.View, claim object.Record, variant string) (object.Record, error) {
	id := variantID(claim.Entity, variant)
	if variant == "" {
		live, err := object.Live(view, claim.Entity, object.KindFormalization)
		if err != nil {
			return object.Record{}, err
		}
		if len(live) == 1 {
			id = live[0].Entity
		}
	}
	head, err := object.Head(view, id)
	if object.HasCode(err, object.CodeNotFound) {
		return object.Record{}, nil
	}
	return head, err
}

// formalize records a statement of the added claim, as the next version of head if there is one.
func (a *Added) formalize(w *porcelain.Writer, head object.Record, variant, notes string, statement judging.Elaborated) (err error) {
	body := &object.Formalization{}
	draft := porcelain.Draft{Entity: variantID(a.Entity, variant), Name: a.Record.Label() + "/" + cmp.Or(variant, defaultVariant)}
	if head.Version != nil {
		draft = porcelain.Draft{Entity: head.Entity, Edit: func(v *object.Version) { v.Retracted = false }}
		if body, err = object.Load[*object.Formalization](w, head.Body); err != nil {
			return err
		}
		if body.Elaborated() && body.StatementHash != statement.Hash {
			a.Warnings = append(a.Warnings, "the statement has changed, so its earlier proofs and reviews no longer count")
		}
	}
	body.Claim, body.Notes = object.Mention{CID: a.Body}, cmp.Or(notes, body.Notes)
	body.Answers = statement.Answers
	if err := statement.Save(w, body); err != nil {
		return err
	}
	draft.Body, draft.About = body, []object.EntityID{a.Entity}
	written, err := w.Put(draft)
	a.Formalization, a.Theorem, a.StatementHash = &written, statement.Theorem, statement.Hash
	a.candidate.StatementHashes = []string{statement.Hash}
	if body.Module != "" {
		a.candidate.Declaration = body.Theorem
	}
	if len(statement.AutoBound) > 0 {
		a.Warnings = append(a.Warnings, "Lean made variables of unknown names, which may be typos: "+strings.Join(statement.AutoBound, ", "))
	}
	return err
}

type formalizeInput struct {
	Ref string `json:"ref" arg:"NAME" help:"the claim, or the formalization to correct"`
	StatementFlags
	Notes string `json:"notes" help:"the choices made in stating it"`
}

func formalize(ctx context.Context, s *porcelain.Session, in formalizeInput, correcting bool) (Added, error) {
	if !in.given() {
		return Added{}, s.Usagef("%s needs a Lean statement", s.Action.Name)
	}
	statement, err := in.elaborate(ctx, s)
	if err != nil {
		return Added{}, err
	}
	added := Added{Warnings: []string{}}
	err = s.Write(func(w *porcelain.Writer) error {
		claim, head, err := in.place(w, correcting)
		if err != nil {
			return err
		}
		added.Written = porcelain.Unchanged(claim)
		if err := added.formalize(w, head, in.Variant, in.Notes, *statement); err != nil {
			return err
		}
		if !correcting && head.Version != nil && added.Formalization.Changed {
			return object.Errorf(object.No, "statement_exists", "%s has the statement %s already", claim.Label(), head.Label()).
				WithObject(head.Ref()).WithRemedy("give this one a variant name, or correct that one with `formalization version`")
		}
		return added.advise(s, w)
	})
	if err == nil {
		added.examine(s)
	}
	return added, err
}

// place finds the claim, and the formalization that the statement would replace.
func (in formalizeInput) place(w *porcelain.Writer, correcting bool) (claim, head object.Record, err error) {
	if correcting && in.Variant == "" {
		target, err := judging.TargetOf(w.View, in.Ref)
		if err != nil {
			return claim, head, err
		}
		return target.Claim, target.Formalization, w.Expect(target.Formalization)
	}
	if claim, err = porcelain.HeadIn(w.View, in.Ref, object.KindClaim); err != nil {
		return claim, head, err
	}
	if head, err = variantOf(w.View, claim, in.Variant); err == nil && correcting {
		err = w.Expect(present(head)...)
	}
	return claim, head, err
}

type elaborateInput struct {
	Ref string `json:"ref" arg:"NAME" help:"the claim, or one of its formalizations"`
	judging.Limits
}

type elaborated struct {
	porcelain.Written
	Theorem       string `json:"theorem"`
	StatementHash string `json:"statement_hash"`
	Rendering     string `json:"rendering"`
}

func (e elaborated) Text(p *porcelain.Printer) {
	e.Written.Text(p)
	p.Block("  ", e.Rendering)
}

func elaborate(ctx context.Context, s *porcelain.Session, in elaborateInput, repin bool) (elaborated, error) {
	target, err := judging.TargetOf(s.View, in.Ref)
	if err != nil {
		return elaborated{}, err
	}
	if target.Body.Elaborated() && !repin {
		statement, err := judging.Describe(ctx, s, s.View, target.Body, target.Formalization.About)
		return elaborated{porcelain.Unchanged(target.Formalization), statement.Theorem, statement.Hash, statement.Rendering}, err
	}
	if repin {
		if err := s.Write(func(w *porcelain.Writer) error { return w.Expect(target.Formalization) }); err != nil {
			return elaborated{}, err
		}
	}
	target, written, err := judging.Reelaborate(ctx, s, target, in.Limits)
	if err != nil {
		return elaborated{}, err
	}
	return elaborated{written, target.Body.Theorem, target.Body.StatementHash, target.Body.Rendering}, nil
}
