package plumbing

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work/inspect"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "show-ref", Needs: porcelain.Reading, Summary: "List refs and what they point at",
		Help:    "A glob may leave out refs/, and one without wildcards matches all that is below it. A conflict shows as one ref on several lines.",
		Example: "mcl show-ref\nmcl show-ref 'refs/claim/*'",
	}, func(ctx context.Context, s *porcelain.Session, in showRefInput) (inspect.RefList, error) {
		return inspect.ListRefs(ctx, s.Store, in.Glob)
	}, func(p *porcelain.Printer, list inspect.RefList) {
		for _, ref := range list.Refs {
			printRef(p, ref)
		}
	})
	porcelain.Register(porcelain.Action{
		Name: "update-ref", Needs: porcelain.Writing, Summary: "Set or delete a tag or a user ref",
		Help:    "Only refs/tags/ and refs/user/ can be set. With OLD or --expect, the ref must be there now; none means that it must not exist.",
		Example: "mcl update-ref refs/user/best odd-sum\nmcl update-ref -d refs/user/best",
	}, func(_ context.Context, s *porcelain.Session, in updateRefInput) (inspect.Ref, error) {
		return inspect.UpdateRef(s.Store, inspect.RefUpdate(in))
	}, printRef)
	porcelain.Register(porcelain.Action{
		Name: "rev-parse", Needs: porcelain.Reading, Summary: "Print the CID that a name stands for",
		Example: "mcl rev-parse odd-sum",
	}, func(_ context.Context, s *porcelain.Session, in objectInput) (inspect.Parsed, error) {
		return inspect.RevParse(s.Store, in.Ref)
	}, func(p *porcelain.Printer, o inspect.Parsed) { p.Linef("%s", o.CID) })
}

type showRefInput struct {
	Glob string `json:"glob" arg:"[GLOB]" help:"only refs that match"`
}

type updateRefInput struct {
	Ref    string `json:"ref" arg:"REF" help:"the ref's full name"`
	Target string `json:"target" arg:"[OBJECT]" help:"what to point it at"`
	Old    string `json:"old" arg:"[OLD]" help:"what it must point at now"`
	Delete bool   `json:"delete" short:"d" help:"delete the ref"`
}

type objectInput struct {
	Ref string `json:"ref" arg:"OBJECT" help:"a name, ref, UUID or CID, or a unique prefix of one"`
}

func printRef(p *porcelain.Printer, r inspect.Ref) {
	if r.CID.IsZero() {
		p.Linef("deleted %s", r.Ref)
	} else {
		p.Linef("%s %s", r.CID, r.Ref)
	}
}
